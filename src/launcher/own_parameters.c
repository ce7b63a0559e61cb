#include "own_parameters.h"

#include "components.h"
#include "pmix/value_lists.h"

void own_parameters_show(const struct libpmix *pmix, const Resolution *resolution)
{
    static char *version;
    static char *sections;
    static char *components;
    g_autofree char *text = resolution_describe_sections(resolution);
    libpmix_show(pmix, "ini_version", "Version of the mca-params plug-in", MCA_PARAMS_VERSION,
                 &version);
    libpmix_show(pmix, "ini_sections", "The sections of mca-params.ini that match this host", text,
                 &sections);
    /* Not every PMIx comes with pmix_info, and the linter must know them. */
    g_autofree char *list =
        value_lists_check_layout(pmix) ? g_strdup("") : components_describe(pmix);
    libpmix_show(pmix, "ini_pmix_components", "The components that this PMIx has", list,
                 &components);
}
