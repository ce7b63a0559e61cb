/* Finds each host's flat file, and its files of variables, in a folder. */
#include "cli.h"
#include "format/host_pattern.h"
#include "import.h"
#include "process/sources.h"

#include <sys/stat.h>

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *list_folder(const char *path)
{
    GError *error = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &error);
    if (!folder)
        die("%s", error->message);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

/* How likely a file in a host's folder is to be its parameter file. The lowest wins. This
 * is no MPI rank. */
enum rank {
    RANK_SYSTEM,
    RANK_USER,
    RANK_OTHER,
    RANK_NEVER,
    RANK_VARIABLES, /* all of these are taken, beside it */
    RANK_UNRELATED
};

static enum rank rank_of_name(const char *name)
{
    if (strcmp(name, SYSTEM_CONF_NAME) == 0)
        return RANK_SYSTEM;
    if (is_name_of_variable_file(name))
        return RANK_VARIABLES;
    if (strcmp(name, "mca-params.conf") == 0)
        return RANK_USER;
    if (g_str_has_suffix(name, "-mca-params-override.conf") ||
        g_str_has_suffix(name, "-mca-params.conf"))
        return RANK_NEVER;
    return g_str_has_suffix(name, ".conf") ? RANK_OTHER : RANK_UNRELATED;
}

static enum rank rank_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    enum rank rank = rank_of_name(strrchr(path, '/') + 1);
    bool is_launchers = g_str_has_suffix(folder, "/.prte") || g_str_has_suffix(folder, "/.pmix");
    return is_launchers && rank < RANK_NEVER ? RANK_NEVER : rank;
}

static GPtrArray *find_candidates(const char *top)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(top));
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GPtrArray) names = list_folder(folders->pdata[i]);
        for (guint j = 0; j < names->len; j++) {
            g_autofree char *path = g_build_filename(folders->pdata[i], names->pdata[j], NULL);
            struct stat status;
            bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
            if (is_folder || rank_of(path) != RANK_UNRELATED)
                g_ptr_array_add(is_folder ? folders : found, g_steal_pointer(&path));
        }
    }
    return found;
}

static void add_files_in_folder(GPtrArray *paths, const char *folder)
{
    g_autoptr(GPtrArray) candidates = find_candidates(folder);
    const char *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        if (rank_of(candidates->pdata[i]) < (best ? rank_of(best) : RANK_NEVER))
            best = candidates->pdata[i];
    }
    if (best)
        g_ptr_array_add(paths, g_strdup(best));
    for (guint i = 0; i < candidates->len; i++) {
        const char *other = candidates->pdata[i];
        if (rank_of(other) == RANK_VARIABLES)
            g_ptr_array_add(paths, g_strdup(other));
        else if (best && other != best && rank_of(other) == rank_of(best))
            die("cannot tell which is the parameter file: %s or %s", best, other);
        else if (other != best && rank_of(other) != RANK_OTHER && paths->len > 0)
            complain("left out %s: one file for each host is imported", other);
    }
    if (paths->len == 0)
        die("%s holds no parameter file", folder);
}

/* What editors and package managers leave behind a file's name. */
static bool is_backup_ending(const char *ending)
{
    static const char *const endings[] = {
        "bak",       "orig",     "old",      "swp",      "rpmsave",  "rpmnew",  "rpmorig",
        "dpkg-dist", "dpkg-old", "dpkg-new", "dpkg-bak", "ucf-dist", "ucf-old", NULL,
    };
    const char *dot = strrchr(ending, '.');
    return g_str_has_suffix(ending, "~") || g_strv_contains(endings, dot ? dot + 1 : ending);
}

static char *leave_out(const char *path, const char *cause)
{
    complain("left out %s: %s", path, cause);
    return NULL;
}

#define OTHER_KIND "it is an override file, or not Open MPI's own"

/* `clush --rcopy` appends ".HOST" to the name of what it copies. */
static char *host_of_copy(const char *path, struct span copied_name, const char *host)
{
    g_autofree char *name = span_dup(copied_name);
    if (rank_of_name(name) == RANK_NEVER)
        return leave_out(path, OTHER_KIND);
    return is_backup_ending(host) ? leave_out(path, "it is a backup") : g_strdup(host);
}

static char *host_of_file(const char *path, const char *name)
{
    enum rank rank = rank_of_name(name);
    if (rank == RANK_NEVER)
        return leave_out(path, OTHER_KIND);
    if (rank != RANK_OTHER && g_str_has_suffix(name, ".conf"))
        return leave_out(path, "its name does not say which host it is for");
    return span_dup((struct span){name, strrchr(name, '.')});
}

static char *host_of_folder(const char *path, const char *name)
{
    static const char *const open_mpis_own[] = {"openmpi", "mca-params.d", "amca-param-sets", NULL};
    struct span host = span_of(name);
    if (!span_skip_nocase(&host, ".openmpi."))
        span_skip_nocase(&host, "openmpi.");
    if (*host.start == '.' || g_strv_contains(open_mpis_own, name))
        return leave_out(path, "its name does not say which host it is for");
    return span_dup(host);
}

/* Returns NULL for an entry that is no host's, and says so. */
static char *host_of(const char *name, const char *path, bool *is_folder)
{
    const char *copied = strstr(name, ".conf.");
    *is_folder = false;
    if (copied && (g_strstr_len(name, copied - name, "params") || strstr(name, "nccl.conf.") ||
                   g_str_has_prefix(name, "ucx.conf.")))
        return host_of_copy(path, (struct span){name, copied + strlen(".conf")},
                            copied + strlen(".conf."));
    const char *script = strstr(name, ".sh.");
    if (script)
        return host_of_copy(path, (struct span){name, script + strlen(".sh")},
                            script + strlen(".sh."));
    if (*name != '.' && (g_str_has_suffix(name, ".conf") || is_name_of_variable_file(name)))
        return host_of_file(path, name);
    *is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    return *is_folder ? host_of_folder(path, name)
                      : leave_out(path, "it is not HOST.conf or a host's folder");
}

/* A host has one parameter file or folder, and any number of files of variables. */
static void add_entry(GPtrArray *own, const char *path, bool is_folder)
{
    if (own->len > 0) {
        g_autoptr(File) earlier = mca_params_file_load(own->pdata[own->len - 1]);
        g_autoptr(File) file = mca_params_file_load(path);
        if (is_folder || (!is_variable_file(earlier) && !is_variable_file(file)))
            die("%s and %s are for the same host", (char *)own->pdata[0], path);
    }
    if (is_folder)
        add_files_in_folder(own, path);
    else
        g_ptr_array_add(own, g_strdup(path));
}

GPtrArray *import_scan(const char *folder, const HostSet *chosen, HostSet *hosts)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) names = list_folder(folder);
    guint index;
    for (guint i = 0; i < names->len; i++) {
        bool is_folder;
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *host = host_of(names->pdata[i], path, &is_folder);
        if (!host || (chosen && !host_set_find(chosen, host, &index)))
            continue;
        if (!is_host_name(host))
            die("%s: '%s' is no host name", path, host);
        if (paths->len == HOSTS_MAX)
            die("%s holds more hosts than the limit of 2,000,000", folder);
        if ((index = host_set_add(hosts, host)) == paths->len)
            g_ptr_array_add(paths, g_ptr_array_new_with_free_func(g_free));
        add_entry(paths->pdata[index], path, is_folder);
    }
    for (guint i = 0; chosen && i < chosen->names->len; i++) {
        if (!host_set_find(hosts, chosen->names->pdata[i], &index))
            die("%s holds no file for %s", folder, (char *)chosen->names->pdata[i]);
    }
    if (paths->len == 0)
        die("%s holds no HOST.conf and no host's folder", folder);
    return paths;
}
