#include "pmix_lines.h"

#include "base/text.h"
#include "ompi/names.h"
#include "precedence/levels.h"

#include <dlfcn.h>

/*
 * NULL, or an array that ends with a NULL key. The two plug-ins may be of different releases, so it
 * holds the public struct.
 */
struct mca_params_setting *mca_params_pmix_settings;

static GPtrArray *pmix_lines_among(const GPtrArray *assignments)
{
    GPtrArray *lines = g_ptr_array_new();
    for (guint i = 0; assignments && i < assignments->len; i++) {
        const Assignment *line = assignments->pdata[i];
        if (launcher_project_of(line->key) == PROJECT_PMIX && !assignment_is_open(line))
            g_ptr_array_add(lines, assignments->pdata[i]);
    }
    return lines;
}

void pmix_lines_publish(const GPtrArray *ini_assignments, Release release)
{
    g_clear_pointer(&mca_params_pmix_settings, g_free);
    if (!release_has(release, TRAIT_HAS_PRRTE))
        return;
    g_autoptr(GPtrArray) lines = pmix_lines_among(ini_assignments);
    if (lines->len == 0)
        return;
    g_autoptr(OtherSources) no_others = other_sources_new(release);
    g_autoptr(Outcome) outcome = outcome_decide(lines, no_others);
    mca_params_pmix_settings = g_new0(struct mca_params_setting, outcome->winners->len + 1);
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *winner = outcome->winners->pdata[i];
        mca_params_pmix_settings[i] =
            (struct mca_params_setting){lasting_string(winner->key), lasting_string(winner->value),
                                        lasting_string(winner->file), winner->line};
    }
}

GPtrArray *pmix_lines_fetch(void)
{
    /* This is the soname, which finds the plug-in under either of its file names. */
    void *plugin = dlopen("mca_if_ini.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!plugin)
        return NULL;
    const struct mca_params_setting *const *settings = dlsym(plugin, "mca_params_pmix_settings");
    dlclose(plugin);
    if (!settings || !*settings)
        return NULL;

    GPtrArray *lines = g_ptr_array_new_with_free_func(assignment_free);
    for (const struct mca_params_setting *each = *settings; each->key; each++)
        g_ptr_array_add(lines,
                        assignment_new_verbatim(each->key, each->value, each->file, each->line));
    return lines;
}
