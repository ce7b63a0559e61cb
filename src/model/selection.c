#include "selection.h"

#include "ompi/release.h"
#include "span.h"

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
