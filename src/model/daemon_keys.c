#include "daemon_keys.h"

#include "launcher_keys.h"
#include "names.h"

#include <glib.h>
#include <string.h>

/* Ranks of 4.1 read some of the launcher's other parameters. */
static const char *const orte_frameworks[] = {"odls", "oob", "plm", "ras", "rmaps", "routed", NULL};

/* Only a server or a tool opens these. */
static const char *const pmix_frameworks[] = {"pfexec",  "pgpu",  "pmdl", "pnet",
                                              "psensor", "pstat", NULL};

/* A rank follows its daemon's choice of security, and does not listen. */
static const char *const pmix_parameters[] = {PMIX_SECURITY,
                                              PMIX_INCLUDE_LIST,
                                              PMIX_EXCLUDE_LIST,
                                              "ptl_base_disable_ipv4_family",
                                              "ptl_base_disable_ipv6_family",
                                              "ptl_base_ipv4_port",
                                              "ptl_base_ipv6_port",
                                              "ptl_base_report_uri",
                                              NULL};

bool only_daemons_read(const char *key, enum ompi_series series)
{
    g_autofree char *name = parameter_name(key, series);
    g_autofree char *framework = g_strndup(name, strcspn(name, "_"));
    if (!series_within(series, OMPI_FROM_5))
        return g_strv_contains(orte_frameworks, framework);
    return launcher_project_of(name) == PROJECT_PRRTE ||
           g_strv_contains(pmix_frameworks, framework) || g_strv_contains(pmix_parameters, name);
}
