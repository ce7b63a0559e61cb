#include "selection.h"

#include "span.h"

#define ANY_ONE ""

/* Without these a process fails or hangs. A daemon does so without a word, and srun waits on. */
static const struct need {
    const char *framework;
    const char *component[PROCESS_KIND_COUNT];
} needs[] = {
    {"bfrops", {"v41", "v41", "v41", ANY_ONE}},
    {"errmgr", {"dvm", "prted"}},
    {"ess", {"hnp"}},
    {"gds", {"hash", "hash", "hash", ANY_ONE}},
    {"grpcomm", {ANY_ONE, ANY_ONE}},
    {"iof", {"hnp", "prted"}},
    {"odls", {ANY_ONE, ANY_ONE}},
    {"oob", {ANY_ONE, ANY_ONE}},
    {"plm", {ANY_ONE}},
    {"preg", {ANY_ONE, ANY_ONE, ANY_ONE, ANY_ONE}},
    {"prm", {ANY_ONE, ANY_ONE, ANY_ONE, ANY_ONE}},
    {"prtereachable", {ANY_ONE, ANY_ONE}},
    /* A rank follows its server's choice. */
    {"psec", {ANY_ONE, ANY_ONE, NULL, ANY_ONE}},
    {"psquash", {"flex128", "flex128", "flex128", ANY_ONE}},
    /* The host's ranks and its prun get the same line. */
    {"ptl", {"client", "client", "client", "client"}},
    {"ptl", {"server", "server"}},
    {"ptl", {"tool"}},
    {"rmaps", {ANY_ONE}},
    {"schizo", {"ompi", "prte"}},
    {"state", {"dvm", "prted"}},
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

const char *component_lacking_in_process(const char *framework, const char *selection,
                                         const GPtrArray *built, enum process_kind kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        const char *needed = needs[i].component[kind];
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
