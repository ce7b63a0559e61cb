#include "prrte.h"

#include "process/launcher_sources.h"

#include <dlfcn.h>
#include <stdint.h>
#include <unistd.h>

const char *command_line_value(const LauncherFlags *flags, const char *key)
{
    for (guint i = flags->all->len; i-- > 0;) {
        const struct launcher_flag *flag = flags->all->pdata[i];
        if (flag->value && strcmp(flag->argument, key) == 0)
            return flag->value;
    }
    return NULL;
}

static void set_variable(Environment *environment, enum launcher_project project, const char *key,
                         const char *value)
{
    g_autofree char *name = g_strconcat(launcher_variable_prefix(project), key, NULL);
    environment_set(environment, name, value);
}

static void set_for_owner(Environment *environment, const char *open_mpi_key, const char *value)
{
    g_autofree char *key = launcher_key_for_old_name(open_mpi_key);
    enum launcher_project project = launcher_project_of(key);
    if (project && launcher_project_of(open_mpi_key))
        set_variable(environment, project, key, value);
}

void command_line_set_launcher_variables(const LauncherFlags *flags, Environment *environment)
{
    for (guint i = 0; i < flags->all->len; i++) {
        const struct launcher_flag *flag = flags->all->pdata[i];
        if (!flag->is_read_first)
            continue;
        if (strcmp(flag->option, "prtemca") == 0)
            set_variable(environment, PROJECT_PRRTE, flag->argument, flag->value);
        else if (g_str_has_suffix(flag->option, "pmixmca"))
            set_variable(environment, PROJECT_PMIX, flag->argument, flag->value);
        else if (strcmp(flag->option, "mca") == 0)
            set_for_owner(environment, flag->argument, flag->value);
    }
}

static enum process_kind kind_of(const char *program)
{
    if (strcmp(program, "prte") == 0 || strcmp(program, "prterun") == 0)
        return PROCESS_MPIRUN;
    if (strcmp(program, "prted") == 0)
        return PROCESS_DAEMON;
    return strcmp(program, "prte_info") == 0 ? PROCESS_PRTE_INFO : PROCESS_PRRTE_TOOL;
}

Prrte *prrte_find(void)
{
    /* Each of PRRTE's programs sets this first of all, whatever its file is called. */
    const char *const *program = dlsym(RTLD_DEFAULT, "prte_tool_actual");
    if (!program || !*program)
        return NULL;
    const char *version = dlsym(RTLD_DEFAULT, "prte_version_string");
    char *(*expand)(const char *text);
    *(void **)&expand = dlsym(RTLD_DEFAULT, "prte_install_dirs_expand");
    if (!version || !expand)
        return NULL;

    Prrte *prrte = g_new(Prrte, 1);
    *prrte = (Prrte){kind_of(*program), version, expand("${sysconfdir}"), expand("${datadir}"),
                     launcher_flags_of_process(releases_with(TRAIT_HAS_PRRTE))};
    launcher_flags_follow_release(prrte->flags, version);
    return prrte;
}

void prrte_free(Prrte *prrte)
{
    if (!prrte)
        return;
    g_free(prrte->sysconfdir);
    g_free(prrte->datadir);
    launcher_flags_free(prrte->flags);
    g_free(prrte);
}

bool prrte_serves_one_job(const Prrte *prrte)
{
    const char *daemons = command_line_value(prrte->flags, "ess_base_nspace");
    return daemons && g_str_has_prefix(daemons, "prterun-");
}

/* srun, a parent daemon and a prte in the background all discard a daemon's output. */
bool prrte_is_heard(const Prrte *prrte)
{
    if (prrte->kind != PROCESS_DAEMON)
        return true;
    const char *parent = command_line_value(prrte->flags, "prte_parent_uri");
    const char *head = command_line_value(prrte->flags, "prte_hnp_uri");
    bool came_over_ssh = g_strcmp0(command_line_value(prrte->flags, "ess"), "env") == 0;
    return came_over_ssh && prrte_serves_one_job(prrte) &&
           (!parent || g_strcmp0(parent, head) == 0);
}

static bool flag_is(const char *symbol, bool value)
{
    const bool *flag = dlsym(RTLD_DEFAULT, symbol);
    return flag && *flag == value;
}

/* When the srun that starts the daemons fails, mpirun only leaves its loop before all is ready. */
static bool quit_while_launching(void)
{
    return flag_is("prte_event_base_active", false) && flag_is("prte_dvm_ready", false) &&
           flag_is("prte_never_launched", false);
}

bool prrte_gave_up_on_daemons(void)
{
    const uint32_t *placed_ranks = dlsym(RTLD_DEFAULT, "prte_total_procs");
    return placed_ranks && *placed_ranks == 0 &&
           (flag_is("prte_routing_is_enabled", false) ||
            flag_is("prte_abnormal_term_ordered", true) || quit_while_launching());
}

/* PRRTE releases the array and its strings with free(), which GLib's allocator allows. */
void prrte_save_environment_again(void)
{
    char ***saved = dlsym(RTLD_DEFAULT, "prte_launch_environ");
    if (!saved || !*saved)
        return;
    GPtrArray *entries = g_ptr_array_new();
    for (char **entry = environ; *entry; entry++) {
        if (!g_str_has_prefix(*entry, "PMIX_") && !g_str_has_prefix(*entry, "PRTE_"))
            g_ptr_array_add(entries, g_strdup(*entry));
    }
    g_ptr_array_add(entries, NULL);
    g_strfreev(*saved);
    *saved = (char **)g_ptr_array_free(entries, FALSE);
}

bool prrte_is_mpirun(const Environment *environment)
{
    return g_strcmp0(environment_get(environment, "PRTE_MCA_schizo_proxy"), "ompi") == 0;
}

bool prrte_takes_open_mpis_sources(const Prrte *prrte, const Environment *environment)
{
    const struct launcher_flag *personality = launcher_flags_find(prrte->flags, "personality");
    if (personality && personality->argument)
        return strstr(personality->argument, "ompi") != NULL;
    return prrte_is_mpirun(environment) &&
           release_has(release_of(prrte->version), TRAIT_PRRTE_READS_OPEN_MPIS_SOURCES);
}
