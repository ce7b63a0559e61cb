#include "catalog_successors.h"

#include "catalog.h"
#include "catalog_policies.h"
#include "ompi/names.h"
#include "ompi_reading.h"
#include "printable.h"

static const char gone_before_4_1[] =
    "btl_openib_want_fork_support btl_scif_* coll_ml_* mpi_paffinity_alone mtl_mxm_* "
    "oob_tcp_disable_family oob_tcp_listen_mode oob_ud_* opal_paffinity_alone orte_abort_timeout "
    "pml_bfo_* pml_ob1_use_early_completion";

static const char gone_in_5[] =
    "btl_*_single_copy_mechanism btl_openib_* btl_vader_*_alignment btl_vader_*rdma_pipeline_* "
    "btl_vader_bandwidth btl_vader_get_limit btl_vader_latency btl_vader_put_limit dss_buffer_* "
    "ess_base_stream_buffering event event_external_event_include fcoll_two_phase_* io_romio321_* "
    "mpi_oversubscribe mtl_psm_* osc_pt2pt_* osc_rdma_mtls pml_yalla_* rte rte_base_verbose";

static const char left_with_orte[] =
    "errmgr_default_* ess_base_jobid ess_base_num_procs ess_base_vpid ess_singleton_* ess_tool_* "
    "hwloc_base_bind* "
    "hwloc_base_cpu_list "
    "hwloc_base_mem_alloc_policy hwloc_base_report_bindings hwloc_base_topo_file iof_base_* "
    "odls_base_sigkill_timeout odls_default_maxfd orte_* plm_rsh_* plm_slurm_warning "
    "ras_simulator_topologies regx regx_* rmaps_base_* rmaps_dist_device rmaps_mindist_* "
    "rmaps_rank_file_* rmaps_resilient_* rml routed schizo_base_personalities";

#define MAPPING "rmaps_default_mapping_policy"
#define BINDING "hwloc_default_binding_policy"

/* In a value or an option, '$' stands for the old value. A row without one is for a switch. */
static const struct successor {
    const char *old_name;
    const char *key; /* NULL if only an option has the effect */
    const char *value;
    const char *option; /* for a release that does not take the key or its value */
} successors[] = {
    {"hwloc_base_bind_to_core", BINDING, "core", NULL},
    {"hwloc_base_bind_to_socket", BINDING, "package", NULL},
    {"hwloc_base_binding_policy", BINDING, "$", NULL},
    {"hwloc_base_cpu_list", "hwloc_default_cpu_list", "$", NULL},
    {"hwloc_base_report_bindings", "display", "bind", "--display bind"},
    {"iof_tag_output", NULL, NULL, "--output tag"},
    {"iof_timestamp_output", NULL, NULL, "--output timestamp"},
    {"iof_xml_output", NULL, NULL, "--output xml"},
    {"orte_abort_on_non_zero_status", "state_base_error_non_zero_exit", "$", NULL},
    {"orte_allocation_required", "prte_allocation_required", "$", NULL},
    {"orte_default_hostfile", "prte_default_hostfile", "$", NULL},
    {"orte_display_alloc", "display", "allocation", "--display allocation"},
    {"orte_keep_fqdn_hostnames", "prte_keep_fqdn_hostnames", "$", NULL},
    {"orte_launch_agent", "prte_launch_agent", "$", NULL},
    {"orte_local_tmpdir_base", "prte_local_tmpdir_base", "$", NULL},
    {"orte_max_vm_size", "prte_max_vm_size", "$", NULL},
    {"orte_no_session_dirs", "prte_no_session_dirs", "$", NULL},
    {"orte_remote_tmpdir_base", "prte_remote_tmpdir_base", "$", NULL},
    {"orte_report_launch_progress", "state_base_show_launch_progress", "$", NULL},
    {"orte_set_default_slots", "prte_set_default_slots", "$", NULL},
    {"orte_strip_prefix", "prte_strip_prefix", "$", NULL},
    {"orte_tag_output", NULL, NULL, "--output tag"},
    {"orte_timestamp_output", NULL, NULL, "--output timestamp"},
    {"orte_tmpdir_base", "prte_tmpdir_base", "$", NULL},
    {"orte_xml_output", NULL, NULL, "--output xml"},
    {"plm_rsh_agent", "plm_ssh_agent", "$", NULL},
    {"plm_rsh_args", "plm_ssh_args", "$", NULL},
    {"plm_rsh_no_tree_spawn", "plm_ssh_no_tree_spawn", "$", NULL},
    {"prte_default_dash_host", NULL, NULL, "--host $"},
    {"rmaps_base_bycore", MAPPING, "core", NULL},
    {"rmaps_base_bynode", MAPPING, "node", NULL},
    {"rmaps_base_byslot", MAPPING, "slot", NULL},
    {"rmaps_base_cpus_per_proc", MAPPING, "slot:pe=$", "--map-by slot:pe=$"},
    {"rmaps_base_display_devel_map", "display", "map-devel", "--display map-devel"},
    {"rmaps_base_display_map", "display", "map", "--display map"},
    {"rmaps_base_mapping_policy", MAPPING, "$", "--map-by $"},
    {"rmaps_base_n_pernode", MAPPING, "ppr:$:node", NULL},
    {"rmaps_base_n_persocket", MAPPING, "ppr:$:package", NULL},
    {"rmaps_base_no_oversubscribe", MAPPING, ":nooversubscribe", NULL},
    {"rmaps_base_no_schedule_local", MAPPING, ":nolocal", NULL},
    {"rmaps_base_oversubscribe", MAPPING, ":oversubscribe", NULL},
    {"rmaps_base_pernode", MAPPING, "ppr:1:node", NULL},
    {"rmaps_base_ranking_policy", "rmaps_default_ranking_policy", "$", NULL},
    {"ess_base_stream_buffering", "ompi_stream_buffering", "$", NULL},
};

/* Open MPI picks the heir where it can run. To force it would stop jobs everywhere else. */
static const struct {
    const char *old_names;
    const char *heir;
} replaced_components[] = {
    {"btl_openib_* pml_yalla_*", "the ucx PML for InfiniBand and RoCE"},
    {"fcoll_two_phase_*", "another fcoll component"},
    {"mtl_psm_*", "the psm2 or ofi MTL where their hardware is"},
    {"osc_pt2pt_*", "the rdma or ucx component of osc"},
};

enum fate fate_of(const struct registry *registry, const char *key)
{
    g_autofree char *name = parameter_name(key, releases_with(TRAIT_HAS_ORTE));
    if (is_among(name, gone_before_4_1))
        return FATE_GONE_BEFORE_4_1;
    if (release_has(registry->release, TRAIT_HAS_ORTE))
        return FATE_UNKNOWN;
    if (is_among(name, gone_in_5))
        return FATE_GONE_IN_5;
    return is_among(name, left_with_orte) ? FATE_LEFT_WITH_ORTE : FATE_UNKNOWN;
}

static char *replace_all(const char *text, const char *old, const char *new)
{
    g_auto(GStrv) pieces = g_strsplit(text, old, -1);
    return g_strjoinv(new, pieces);
}

/* 4.1 says "socket" for a package, and has commas between modifiers. */
static char *policy_for_prrte(const char *policy)
{
    g_autofree char *lower = g_ascii_strdown(policy, -1);
    return g_strdelimit(replace_all(lower, "socket", "package"), ",", ':');
}

static char *stream_buffering_as_number(const char *mode)
{
    static const char *const modes[] = {"unbuffered", "line_buffered", "fully_buffered"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (g_ascii_strcasecmp(mode, modes[i]) == 0)
            return g_strdup_printf("%zu", i);
    }
    return g_strdup(g_ascii_strcasecmp(mode, "default") == 0 ? "-1" : mode);
}

static bool read_as_on_4(const char *value, long long *is_on)
{
    return read_choice(&(struct parameter){.type = "bool"}, value, is_on);
}

/* The old value in the words of its new reader. */
static char *translate(const struct registry *registry, const struct successor *successor,
                       const char *value)
{
    if (g_str_has_suffix(successor->old_name, "_policy"))
        return policy_for_prrte(value);
    if (g_str_has_suffix(successor->old_name, "_buffering"))
        return stream_buffering_as_number(value);
    if (g_str_has_suffix(successor->old_name, "_launch_agent"))
        return replace_all(value, "orted", "prted");
    const struct parameter *new = successor->key ? registry_find(registry, successor->key) : NULL;
    long long is_on;
    if (new &&strcmp(new->type, "bool") == 0 && read_as_on_4(value, &is_on))
        return g_strdup(is_on ? "true" : "false");
    return g_strdup(value);
}

static char *advise_line(const struct registry *registry, const char *key, const char *value)
{
    /* PRRTE binds a rank only within the object that it mapped the rank to. */
    struct span object = placement_of("bindto", value).object;
    if (strcmp(key, BINDING) == 0 && object_is_larger(object, placement_of("mapby", NULL).object))
        return g_strdup_printf("write '%s = %s' and '" MAPPING " = %s'", key, EXCERPT_STR(value),
                               EXCERPT(object));
    return g_strdup_printf("write '%s = %s'%s", key, EXCERPT_STR(value),
                           is_too_early(key, registry->release) ? " in openmpi-mca-params.conf"
                                                                : "");
}

static char *advise(const struct registry *registry, const struct successor *successor,
                    const char *old_value)
{
    long long is_on;
    bool is_switch = !strchr(successor->key ? successor->value : successor->option, '$');
    if (is_switch && read_as_on_4(old_value, &is_on) && !is_on)
        return NULL;

    g_autofree char *translated = translate(registry, successor, old_value);
    if (successor->key && registry_find(registry, successor->key)) {
        g_autofree char *value = replace_all(successor->value, "$", translated);
        struct policy_fault fault;
        if (!find_policy_fault(registry, successor->key, value, &fault))
            return advise_line(registry, successor->key, value);
        if (!fault.is_an_option)
            return g_strdup_printf("%s has no '%s'; it takes: %s", successor->key,
                                   EXCERPT(fault.word), fault.choices);
    }
    if (!successor->option)
        return NULL;
    g_autofree char *option = replace_all(successor->option, "$", translated);
    return g_strdup_printf("give mpirun '%s'", EXCERPT_STR(option));
}

static char *advise_single_copy(const struct registry *registry, const char *mechanism)
{
    bool is_named = registry_has_component(registry, "smsc", mechanism);
    if (!is_named && !is_among(mechanism, "none emulated"))
        return NULL;
    return g_strdup_printf("write 'smsc = %s'", is_named ? mechanism : "^cma,knem,xpmem");
}

char *successor_advice(const struct registry *registry, const char *key, const char *value)
{
    g_autofree char *name = parameter_name(key, releases_with(TRAIT_HAS_ORTE));
    for (size_t i = 0; i < G_N_ELEMENTS(replaced_components); i++) {
        if (is_among(name, replaced_components[i].old_names))
            return g_strdup_printf("remove the line; by itself, Open MPI now picks %s",
                                   replaced_components[i].heir);
    }
    if (value && g_str_has_suffix(name, "_single_copy_mechanism"))
        return advise_single_copy(registry, value);
    for (size_t i = 0; value && i < G_N_ELEMENTS(successors); i++) {
        if (strcmp(name, successors[i].old_name) == 0)
            return advise(registry, &successors[i], value);
    }
    return NULL;
}

const char *renamed_parameter(const struct registry *registry, const char *key)
{
    static const char *const renamings[][2] = {
        {"orte_", "prte_"}, {"plm_rsh_", "plm_ssh_"}, {"io_romio321_", "io_romio341_"}};
    g_autofree char *name = parameter_name(key, releases_with(TRAIT_HAS_ORTE));
    for (size_t i = 0; i < G_N_ELEMENTS(renamings); i++) {
        if (!g_str_has_prefix(name, renamings[i][0]))
            continue;
        g_autofree char *renamed = replace_all(name, renamings[i][0], renamings[i][1]);
        g_autofree char *for_ssh = replace_all(renamed, "_force_rsh", "_force_ssh");
        const struct parameter *parameter = registry_find(registry, for_ssh);
        return parameter && !catalog_is_never_read(parameter->name, registry->release)
                   ? parameter->name
                   : NULL;
    }
    return NULL;
}
