#include "values.h"

#include <errno.h>
#include <stdlib.h>

struct integer_reading read_integer(const char *text)
{
    struct integer_reading reading = {.ignored = text};
    const char *digits = text + strspn(text, " \t");
    reading.is_negative = *digits == '-';
    digits += is_one_of(*digits, "+-");

    reading.has_digits = g_ascii_isdigit(*digits);
    if (!reading.has_digits)
        return reading;

    char *end;
    errno = 0;
    guint64 size = strtoull(digits, &end, 0);
    reading.overflows = errno == ERANGE;
    reading.ignored = end;
    reading.is_octal =
        *digits == '0' && g_ascii_isdigit(digits[1]) && size != strtoull(digits, NULL, 10);

    static const char suffixes[] = "KMG";
    char suffix = g_ascii_toupper(*reading.ignored);
    if (is_one_of(suffix, suffixes)) {
        int shift = 10 * (int)(strchr(suffixes, suffix) - suffixes + 1);
        reading.overflows = reading.overflows || size > G_MAXUINT64 >> shift;
        size <<= shift;
        reading.ignored++;
    }
    reading.overflows = reading.overflows || (reading.is_negative && size > 1ULL << 63);
    reading.bits = reading.is_negative ? 0 - size : size;
    return reading;
}

bool is_list_of_launcher_ports(const char *name)
{
    return (g_str_has_prefix(name, "oob_tcp_") || g_str_has_prefix(name, "prte_")) &&
           g_str_has_suffix(name, "_ports");
}

/* Returns whether the text is nothing but a port. */
static bool read_port(struct span text, long *port)
{
    g_autofree char *digits = span_dup(span_trim(text));
    *port = strtol(digits, NULL, 10);
    return g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT16, NULL, NULL);
}

bool port_list_next(struct span *rest, struct port_range *range)
{
    struct span item = {0};
    while (span_is_empty(item)) {
        if (!span_split(rest, ',', &item))
            return false;
    }
    /* A leading '-' is a sign. */
    const char *dash = span_find((struct span){item.start + 1, item.end}, '-');
    struct span first = {item.start, dash ? dash : item.end};
    bool has_last = dash && dash + 1 < item.end;
    bool are_ports = read_port(first, &range->first);
    are_ports &= read_port(has_last ? (struct span){dash + 1, item.end} : first, &range->last);
    range->text = item;
    range->is_well_formed = are_ports && range->first <= range->last && has_last == (dash != NULL);
    return true;
}

int switch_of(const char *value)
{
    static const char *const yes[] = {"true", "t", "yes", "y", "enabled", NULL};
    static const char *const no[] = {"false", "f", "no", "n", "disabled", NULL};
    char *end;
    bool is_on = strtoll(value, &end, 10) != 0;
    if (*value && !*end)
        return is_on;
    if (g_strv_contains(yes, value))
        return 1;
    return g_strv_contains(no, value) ? 0 : -1;
}

/* They take a number, or the start of "true" or "false" in any letter case. */
int launcher_switch_of(const char *value)
{
    char *end;
    bool is_on = strtoull(value, &end, 0) != 0;
    if (!*end)
        return is_on;
    if (g_ascii_strncasecmp(value, "true", strlen(value)) == 0)
        return 1;
    return g_ascii_strncasecmp(value, "false", strlen(value)) == 0 ? 0 : -1;
}

bool launcher_key_empties_tmpdir(const char *key, Release pmix)
{
    const char *name = launcher_parameter_name(key);
    return release_has(pmix, TRAIT_SYSTEM_SERVER_EMPTIES_TMPDIR) &&
           (strcmp(name, "pmix_system_server") == 0 || strcmp(name, "pmix_system_controller") == 0);
}

bool session_folder_is_forbidden(const char *folder, const char *list)
{
    g_auto(GStrv) starts = g_strsplit(list, ",", -1);
    for (char **start = starts; *start; start++) {
        if (**start && g_str_has_prefix(folder, *start))
            return true;
    }
    return false;
}

bool selection_allows(const char *selection, const char *component)
{
    if (!selection || !*selection)
        return true;
    bool excludes = *selection == '^';
    struct span rest = span_of(selection + strspn(selection, "^"));
    for (struct span name; span_split(&rest, ',', &name);) {
        /* A stray '^' has a finding of its own, and should cause no others. */
        span_skip_nocase(&name, "^");
        if (span_equals(name, component))
            return !excludes;
    }
    return excludes;
}

static bool allows_one_of(const char *selection, const GPtrArray *components)
{
    bool found = false;
    for (guint i = 0; !found && i < components->len; i++)
        found = selection_allows(selection, components->pdata[i]);
    return found;
}

bool selection_is_malformed(const char *selection)
{
    return strchr(selection + strspn(selection, "^"), '^') != NULL;
}

/* Another release may have renamed the component. */
static bool is_met(const char *needed, const char *selection, const GPtrArray *built)
{
    if (!built)
        return !*needed || selection_allows(selection, needed);
    if (g_ptr_array_find_with_equal_func((GPtrArray *)built, needed, g_str_equal, NULL))
        return selection_allows(selection, needed);
    return allows_one_of(selection, built);
}

static const struct fact *needs_of(enum process_kind kind)
{
    static const struct fact *const tables[] = {[PROCESS_RANK] = facts_needed_by_rank,
                                                [PROCESS_SINGLETON] = facts_needed_by_singleton,
                                                [PROCESS_MPIRUN] = facts_needed_by_mpirun,
                                                [PROCESS_DAEMON] = facts_needed_by_daemon};
    return tables[kind];
}

const char *component_lacking_in_process(const char *framework, const char *selection,
                                         const GPtrArray *built, enum process_kind kind)
{
    for (const struct fact *need = needs_of(kind); need->name; need++) {
        if (strcmp(framework, need->name) == 0 && !is_met(need->value, selection, built))
            return need->value;
    }
    return NULL;
}

bool launcher_needs_framework(const char *framework)
{
    return fact_find(facts_needed_by_mpirun, framework, ANY_RELEASE);
}
