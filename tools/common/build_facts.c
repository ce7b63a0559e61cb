#include "build_facts.h"

#include "elf_file.h"
#include "lasting.h"
#include "opal/abi.h"

/* The fields of opal_install_dirs_t, which follows the header of an `installdirs` component. */
static const char *const folder_names[] = {
    "prefix",  "exec_prefix", "bindir",         "sbindir",       "libexecdir",    "datarootdir",
    "datadir", "sysconfdir",  "sharedstatedir", "localstatedir", "libdir",        "includedir",
    "infodir", "mandir",      "pkgdatadir",     "pkglibdir",     "pkgincludedir",
};

enum {
    FOLDER_COUNT = G_N_ELEMENTS(folder_names)
};

/* The folder as the environment or `configure` gave it, such as "${prefix}/etc". Else NULL. */
static const char *given_folder(const ElfFile *library, size_t table, struct span name)
{
    for (size_t i = 0; i < FOLDER_COUNT; i++) {
        if (!span_equals(name, folder_names[i]))
            continue;
        g_autofree char *upper = g_ascii_strup(folder_names[i], -1);
        g_autofree char *variable = g_strconcat("OPAL_", upper, NULL);
        const char *value = g_getenv(variable);
        return value && *value ? value : elf_file_text(library, table + i * sizeof(char *));
    }
    return NULL;
}

/* Replaces the first "${name}" or "@{name}". Returns false if there is none that names a folder. */
static bool expand_once(GString *path, const ElfFile *library, size_t table)
{
    const char *open = strstr(path->str, "${");
    open = open ? open : strstr(path->str, "@{");
    const char *close = open ? strchr(open, '}') : NULL;
    const char *value = close ? given_folder(library, table, (struct span){open + 2, close}) : NULL;
    if (value) {
        gssize position = open - path->str;
        g_string_insert(g_string_erase(path, position, close + 1 - open), position, value);
    }
    return value != NULL;
}

static const char *find_folder(const ElfFile *library, size_t table, const char *name)
{
    g_autoptr(GString) path = g_string_new(given_folder(library, table, span_of(name)));
    /* More steps than folders would be a circle. */
    for (size_t i = 0; i < FOLDER_COUNT && expand_once(path, library, table); i++)
        continue;
    const char *root = g_getenv("OPAL_DESTDIR");
    g_autofree char *whole = g_build_filename(root ? root : "", path->str, NULL);
    return path->len ? lasting_string(whole) : NULL;
}

bool build_facts_read(Install *install, const char *library_path)
{
    g_autoptr(ElfFile) library = elf_file_open(library_path);
    size_t size = sizeof(struct abi_component) + FOLDER_COUNT * sizeof(char *);
    size_t address = library ? elf_file_find(library, "mca_installdirs_config_component", size) : 0;
    const struct abi_component *component = address ? elf_file_bytes(library, address, size) : NULL;
    if (!component || strncmp(component->name, "config", sizeof component->name) != 0)
        return false;

    const int *number = component->version;
    g_autofree char *version = g_strdup_printf("%d.%d.%d", number[0], number[1], number[2]);
    size_t table = address + sizeof *component;
    g_autofree char *libdir = g_path_get_dirname(library_path);
    install->libdir = lasting_string(libdir);
    install->bindir = find_folder(library, table, "bindir");
    install->pkglibdir = find_folder(library, table, "pkglibdir");
    install->build = (struct ompi_build){
        .version = lasting_string(version),
        .sysconfdir = find_folder(library, table, "sysconfdir"),
        .datadir = find_folder(library, table, "pkgdatadir"),
        .reads_home = elf_file_mentions(library, HOME_COMPONENTS_FOLDER),
    };
    return install->build.sysconfdir && install->build.datadir;
}
