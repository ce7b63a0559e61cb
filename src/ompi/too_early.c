#include "too_early.h"

#include <string.h>

const struct too_early too_early_parameters[] = {
    /* They choose the files. */
    {"mca_base_ini_files", OMPI_ANY},
    {"mca_base_ini_hostname", OMPI_ANY},
    {"mca_base_ini_sections", OMPI_ANY},
    {"mca_base_param_files", OMPI_ANY},
    {"mca_param_files", OMPI_ANY},
    {"mca_base_override_param_file", OMPI_ANY},
    {"mca_base_suppress_override_warning", OMPI_ANY},
    {"mca_base_param_file_prefix", OMPI_ANY},
    {"mca_base_envar_file_prefix", OMPI_ANY},
    {"mca_base_param_file_path", OMPI_ANY},
    {"mca_base_param_file_path_force", OMPI_ANY},
    /* They steer the loading of plug-ins. */
    {"mca_base_component_path", OMPI_ANY},
    {"mca_component_path", OMPI_ANY},
    {"mca_base_component_disable_dlopen", OMPI_ANY},
    {"mca_component_disable_dlopen", OMPI_ANY},
    {"mca_base_component_show_load_errors", OMPI_5},
    {"mca_component_show_load_errors", OMPI_5},
    {"mca_base_verbose", OMPI_ANY},
    {"mca_verbose", OMPI_ANY},
    {"dl", OMPI_ANY},
    {"dl_base_verbose", OMPI_ANY},
    {"dl_dlopen_filename_suffixes", OMPI_ANY},
    /* opal_init_util() has used them. */
    {"mca_base_env_list", OMPI_ANY},
    {"mca_base_env_list_delimiter", OMPI_ANY},
    {"mca_base_env_list_internal", OMPI_ANY},
    {"opal_signal", OMPI_ANY},
    {"opal_stacktrace_output", OMPI_ANY},
    {"opal_set_max_sys_limits", OMPI_ANY},
    {"opal_net_private_ipv4", OMPI_4},
    {"opal_ddt_verbose", OMPI_4},
    {"opal_var_dump_color", OMPI_5},
    /* ompi_mpi_register_params() has used them. */
    {"mpi_ft_enable", OMPI_5},
    {"mpi_ft_verbose", OMPI_5},
    {"mpi_show_mca_params", OMPI_5},
    {"ompi_stream_buffering", OMPI_5},
    {NULL, 0},
};

bool is_too_early(const char *key, enum ompi_series series)
{
    for (const struct too_early *entry = too_early_parameters; entry->key; entry++) {
        if (strcmp(key, entry->key) == 0)
            return (entry->series & series) == series;
    }
    return false;
}
