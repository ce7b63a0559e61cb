#include "report.h"

#include "host_output.h"
#include "ompi/names.h"
#include "ompi/values.h"
#include "printable.h"
#include "sources/env_journal.h"
#include "sources/launcher_sources.h"

#include <stdlib.h>

enum {
    VALUE_BYTES_MAX = 300
};

struct report {
    const struct report_subject *subject;
    GString *text;
};

static bool is_asked(const struct report_subject *subject)
{
    const struct setting *winner = outcome_winner(subject->outcome, INI_REPORT_PARAMETER);
    g_autofree char *word = winner ? g_strstrip(g_strdup(winner->value)) : NULL;
    return word && switch_of(word) == 1;
}

/* Cuts the text between two characters. The caller frees the result. */
static char *shortened(const char *text, size_t most)
{
    g_autofree char *safe = printable(text);
    if (strlen(safe) <= most)
        return g_steal_pointer(&safe);
    const char *end = g_utf8_find_prev_char(safe, safe + most - strlen("..."));
    return g_strdup_printf("%.*s...", (int)(end - safe), safe);
}

G_GNUC_PRINTF(2, 3) static void say(const struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *whole = g_strconcat(report->subject->setup->host, ": ", message, NULL);
    g_autofree char *line = shortened(whole, HOST_LINE_BYTES_MAX - 1);
    g_string_append_c(g_string_append(report->text, line), '\n');
}

/* "key = value (FILE:LINE)" */
static char *describe(const struct setting *setting)
{
    g_autofree char *value = shortened(setting->value, VALUE_BYTES_MAX);
    g_autofree char *place = place_of_assignment(setting->assignment);
    return g_strdup_printf("%s =%s%s (%s)", setting->key, *value ? " " : "", value, place);
}

static bool was_exported(const struct decision *decision, const struct setting *line)
{
    return decision->winner && level_of(decision->winner->assignment) == LEVEL_EXPORTED &&
           strcmp(decision->winner->value, line->value) == 0;
}

/* A rank sees what the user gave to PMIx, but not what the user gave to PRRTE. */
static const char *fate_of_launcher_line(const struct report_subject *subject, const char *key)
{
    g_autofree char *variable =
        g_strconcat(launcher_variable_prefix(PROJECT_PMIX), launcher_parameter_name(key), NULL);
    if (journal_is_exported(subject->environment, variable))
        return "";
    if (subject->from_named_files)
        return " is not exported";
    if (launcher_project_of(key) == PROJECT_PMIX)
        return " is left to the PMIx plug-in";
    return launcher_reach_of(key) == REACH_MPIRUN_HOST
               ? " counts only where mpirun runs, unless a higher source sets it"
               : " is left to the launcher, unless a higher source sets it";
}

static void say_in_force(const struct report *report, const struct setting *line, bool is_exported)
{
    Release release = report->subject->outcome->release;
    bool is_launchers = is_launcher_key(line->key, release);
    bool is_set_ahead = is_exported || (report->subject->is_exec && !is_launchers);
    g_autofree char *text = describe(line);
    if (!is_set_ahead && is_too_early(line->key, release))
        say(report, "%s has no effect: it is read too early, before any plug-in loads", text);
    else
        say(report, "%s%s", text,
            is_launchers ? fate_of_launcher_line(report->subject, line->key) : "");
}

static void say_lost(const struct report *report, const struct decision *decision,
                     const struct setting *line)
{
    const struct setting *winner = decision->winner;
    g_autofree char *loser = describe(line);
    g_autofree char *in_force = winner ? describe(winner) : NULL;
    if (winner && level_of(winner->assignment) > LEVEL_INI) {
        g_autofree char *place = place_of_assignment(line->assignment);
        say(report, "%s overrides %s", in_force, place);
    } else if (winner) {
        say(report, "%s is withdrawn, which leaves %s", loser, in_force);
    } else {
        g_autofree char *place = place_of_assignment(decision->withdrawn_by);
        say(report, "%s is %s %s", loser,
            decision->withdrawn_by->value ? "overridden by" : "unset at", place);
    }
}

static void say_overruled(const struct report *report, const struct setting *line)
{
    g_autofree char *text = describe(line);
    say(report, "%s has no effect: Open MPI decides this value itself", text);
}

static void say_only_unset(const struct report *report, const struct decision *decision)
{
    g_autofree char *place = place_of_assignment(decision->unset_by);
    g_autofree char *in_force = decision->winner ? describe(decision->winner) : NULL;
    say(report, "%s is unset at %s%s%s", decision->unset_by->key, place,
        in_force ? ", which leaves " : "", in_force ? in_force : "");
}

static void say_decision(const struct report *report, const struct decision *decision)
{
    const struct setting *line = decision_ini_line(decision);
    GHashTable *overruled = report->subject->overruled;
    if (!line && decision->unset_by)
        say_only_unset(report, decision);
    else if (line && line == decision->winner && overruled &&
             g_hash_table_contains(overruled, decision->name))
        say_overruled(report, line);
    else if (line && (line == decision->winner || was_exported(decision, line)))
        say_in_force(report, line, line != decision->winner);
    else if (line)
        say_lost(report, decision, line);
}

static void say_decisions(const struct report *report, const Outcome *outcome, bool of_launcher)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (of_launcher == (is_launcher_key(decision->name, outcome->release) ||
                            only_daemons_read(decision->name, outcome->release)))
            say_decision(report, decision);
    }
}

static OtherSources *read_launchers_sources(G_GNUC_UNUSED const GPtrArray *lines, void *data)
{
    const struct report_subject *subject = data;
    const Setup *setup = subject->setup;
    if (!release_has(setup->release, TRAIT_HAS_PRRTE))
        return setup_read_sources(setup, subject->environment);
    OtherSources *sources = other_sources_new(setup->release);
    launcher_sources_predict_in_rank(sources, &setup->build, subject->environment);
    return sources;
}

static void say_launchers(const struct report *report, const ProcessValues *values)
{
    say_decisions(report, values->outcome, true);
    for (guint i = 0; i < values->ineffective->len; i++) {
        const Assignment *line = values->ineffective->pdata[i];
        say(report, "%s (%s:%u) has no effect: " NO_RANK_IN_DAEMONS, line->key, line->file,
            line->line);
    }
}

static void say_all(const struct report *report)
{
    const struct report_subject *subject = report->subject;
    struct query query = *subject->query;
    query.with_launcher = true;
    query.read_sources = read_launchers_sources;
    query.data = (void *)subject;
    g_autoptr(ProcessValues) values = process_values(&query);
    const struct mca_params_section *section;
    for (size_t i = 0; (section = resolution_section(values->resolution, i)); i++) {
        g_autofree char *patterns = shortened(section->patterns, VALUE_BYTES_MAX);
        say(report, "section [%s] (%s:%u)", patterns, section->file, section->line);
    }
    say_decisions(report, subject->outcome, false);
    say_launchers(report, values);
    if (report->text->len == 0)
        say(report, "no line of an INI file applies");
}

void report_if_asked(const struct report_subject *subject)
{
    if (!is_asked(subject))
        return;
    g_autoptr(GString) body = g_string_new(NULL);
    say_all(&(struct report){subject, body});
    if (!host_output_claim(body->str))
        return;

    g_autoptr(GString) text = g_string_new(NULL);
    const char *rank = own_local_rank();
    say(&(struct report){subject, text}, "mca-params report%s%s", *rank ? " from local rank " : "",
        rank);
    host_output_print(g_string_append(text, body->str)->str);
}
