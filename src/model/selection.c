#include "selection.h"

#include "span.h"

#define ANY_ONE ""

/* Without these a launcher fails or hangs, and a daemon does so without a word. */
static const struct need {
    const char *framework;
    const char *of_mpirun;
    const char *of_daemon;
} needs[] = {
    {"bfrops", ANY_ONE, ANY_ONE},  {"errmgr", "dvm", "prted"},          {"ess", "hnp", NULL},
    {"gds", "hash", "hash"},       {"grpcomm", ANY_ONE, ANY_ONE},       {"iof", "hnp", "prted"},
    {"odls", ANY_ONE, ANY_ONE},    {"oob", ANY_ONE, ANY_ONE},           {"plm", ANY_ONE, NULL},
    {"preg", ANY_ONE, ANY_ONE},    {"prtereachable", ANY_ONE, ANY_ONE}, {"psec", ANY_ONE, ANY_ONE},
    {"psquash", ANY_ONE, ANY_ONE}, {"ptl", "server", "server"},         {"rmaps", ANY_ONE, NULL},
    {"schizo", ANY_ONE, ANY_ONE},  {"state", "dvm", "prted"},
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

static const struct need *need_for(const char *framework)
{
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        if (strcmp(framework, needs[i].framework) == 0)
            return &needs[i];
    }
    return NULL;
}

bool launcher_needs_framework(const char *framework)
{
    return need_for(framework) != NULL;
}

const char *selection_starves_launcher(const char *framework, const char *selection,
                                       const GPtrArray *built, bool is_daemon)
{
    const struct need *need = need_for(framework);
    if (!need)
        return NULL;
    const char *needed = is_daemon ? need->of_daemon : need->of_mpirun;
    if (needed && *needed)
        return selection_allows(selection, needed) ? NULL : needed;
    return built && !allows_one_of(selection, built) ? needed : NULL;
}

const char *framework_needed_by_launcher(size_t index)
{
    return index < G_N_ELEMENTS(needs) ? needs[index].framework : NULL;
}
