#include "deployment.h"

#include "index_list.h"

static void check_interface_data(Lint *lint)
{
    g_autoptr(GArray) unknown = index_list_new();
    for (guint group = 0; group < lint->cluster->groups->len; group++) {
        if (cluster_group(lint->cluster, group)->tag == 0)
            g_array_append_val(unknown, group);
    }
    if (unknown->len)
        findings_add(&lint->findings, RULE_CHECKS_SKIPPED, AT_WHOLE,
                     "left out missing-interface for hosts that --interfaces does not list")
            ->groups = g_steal_pointer(&unknown);
}

void check_deployment(Lint *lint)
{
    struct findings *findings = &lint->findings;
    if (!lint->registry)
        finding_hint(
            findings_add(findings, RULE_CHECKS_SKIPPED, AT_WHOLE,
                         "found no ompi_info, so left out the checks of parameter names, value "
                         "types, component names, flat files and the plug-in"),
            "give --ompi-info or --registry");
    else if (!registry_find(lint->registry, "mca_base_ini_files"))
        finding_hint(
            findings_add(
                findings, RULE_PLUGIN_MISSING, AT_WHOLE,
                "the plug-in is not installed in this Open MPI %s, so the file would do nothing",
                lint->registry->version),
            "install it, or start ranks with 'mca-params exec'");

    if (lint->target->interfaces)
        check_interface_data(lint);
}
