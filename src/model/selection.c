#include "selection.h"

#include "span.h"

#define ANY_ONE ""

/* Without these a launcher fails or hangs, and a daemon does so without a word. */
static const struct need {
    const char *framework;
    const char *of_mpirun;
    const char *of_daemon;
} needs[] = {
    {"bfrops", "v41", "v41"},
    {"errmgr", "dvm", "prted"},
    {"ess", "hnp", NULL},
    {"gds", "hash", "hash"},
    {"grpcomm", ANY_ONE, ANY_ONE},
    {"iof", "hnp", "prted"},
    {"odls", ANY_ONE, ANY_ONE},
    {"oob", ANY_ONE, ANY_ONE},
    {"plm", ANY_ONE, NULL},
    {"preg", ANY_ONE, ANY_ONE},
    {"prtereachable", ANY_ONE, ANY_ONE},
    {"psec", ANY_ONE, ANY_ONE},
    {"psquash", "flex128", "flex128"},
    /* The host's ranks and its prun get the same line. */
    {"ptl", "client", "client"},
    {"ptl", "server", "server"},
    {"ptl", "tool", NULL},
    {"rmaps", ANY_ONE, NULL},
    {"schizo", "ompi", "prte"},
    {"state", "dvm", "prted"},
};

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

const char *component_lacking_in_launcher(const char *framework, const char *selection,
                                          const GPtrArray *built, bool is_daemon)
{
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        const char *needed = is_daemon ? needs[i].of_daemon : needs[i].of_mpirun;
        if (needed && strcmp(framework, needs[i].framework) == 0 &&
            !is_met(needed, selection, built))
            return needed;
    }
    return NULL;
}

bool launcher_needs_framework(const char *framework)
{
    bool found = false;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(needs); i++)
        found = strcmp(framework, needs[i].framework) == 0;
    return found;
}
