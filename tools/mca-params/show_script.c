#include "show_script.h"

#include "export.h"
#include "param_key.h"
#include "setups.h"
#include "string_order.h"

#include <stdio.h>

void print_conf_line(const struct setting *setting, Release release)
{
    struct span value = span_of(setting->value);
    if (param_key_env_name(setting->key))
        name_left_out(setting, "a flat file holds no environment variables");
    else if (strchr(setting->key, ':'))
        name_left_out(setting, "a flat file holds no key with a ':'");
    else if (!span_same(span_trim(value), value))
        name_left_out(setting, "a flat file holds no value with white space at an end");
    else if (would_reach_other_hosts(setting->key, release))
        name_launcher_line(setting, this_setup());
    else
        printf("%s =%s%s\n", setting->key, *setting->value ? " " : "", setting->value);
}

/* A script for another host may be saved, and its reader cannot see what outranked a line here. */
static void name_outranked_lines(const Outcome *outcome)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const Assignment *by =
            decision->winner ? decision->winner->assignment : decision->withdrawn_by;
        for (guint j = 0; by && level_of(by) > LEVEL_INI && j < loser_count(decision); j++) {
            const struct setting *loser = decision->losers->pdata[j];
            if (loser->assignment->other)
                continue;
            g_autofree char *place = place_of_assignment(by);
            g_autofree char *cause = g_strconcat("it is overridden by ", place, NULL);
            name_left_out(loser, cause);
            break;
        }
    }
}

static void print_removals(const Environment *present, const Environment *wanted)
{
    g_autoptr(GPtrArray) names = environment_names(present, "");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!environment_get(wanted, name) && is_shell_name(name))
            printf("unset %s\n", name);
    }
}

/* What an earlier script has exported is printed again, so that each script is complete. */
static void print_exports(const Environment *present, const Environment *wanted)
{
    g_autoptr(Environment) own = own_environment();
    g_autoptr(GPtrArray) names = environment_names(wanted, "");
    g_ptr_array_sort(names, compare_strings);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *value = environment_get(wanted, name);
        bool is_untouched = g_strcmp0(value, environment_get(present, name)) == 0 &&
                            g_strcmp0(value, environment_get(own, name)) == 0;
        g_autofree char *quoted = g_shell_quote(value);
        if (!is_untouched && is_shell_name(name))
            printf("export %s=%s\n", name, quoted);
    }
}

void print_shell_script(const ProcessValues *values, const char *host, bool from_named_files,
                        const ProcessValues *any_rank)
{
    g_autoptr(Environment) present = environment_capture();
    g_autoptr(Environment) wanted = own_environment();

    /* Whoever asks for another host's values means them there, or here as a preview. */
    bool is_elsewhere = !is_this_host(host);
    g_autofree char *hosts = g_strjoin(",", host, is_elsewhere ? this_setup()->host : NULL, NULL);
    export_winners(wanted, &(struct export_request){values, hosts, from_named_files || is_elsewhere,
                                                    RECEIVER_SHELL, this_setup(), any_rank});
    if (is_elsewhere)
        name_outranked_lines(values->outcome);
    print_removals(present, wanted);
    print_exports(present, wanted);
}
