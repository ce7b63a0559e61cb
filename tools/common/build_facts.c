/* Reads an Open MPI's version and folders from the file of its libopen-pal. */
#include "base/text.h"
#include "install.h"
#include "plugins/ompi/abi.h"

#include <link.h>

typedef ElfW(Ehdr) Header;
typedef ElfW(Shdr) Section;
typedef ElfW(Sym) Symbol;
typedef ElfW(Rela) Relocation;

/* A shared library whose constants we read without running any of its code. */
typedef struct {
    GMappedFile *mapping;
    const Section *sections;
    size_t section_count;
} ElfFile;

static void elf_file_free(ElfFile *file)
{
    if (file)
        g_mapped_file_unref(file->mapping);
    g_free(file);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_free)

static const void *bytes_at(const ElfFile *file, size_t offset, size_t size)
{
    size_t length = g_mapped_file_get_length(file->mapping);
    return offset < length && size <= length - offset
               ? g_mapped_file_get_contents(file->mapping) + offset
               : NULL;
}

static const void *table_at(const ElfFile *file, size_t offset, size_t size)
{
    return offset % sizeof(size_t) == 0 ? bytes_at(file, offset, size) : NULL;
}

static const char *text_in(const ElfFile *file, const Section *section, size_t offset)
{
    const char *start = section ? bytes_at(file, section->sh_offset, section->sh_size) : NULL;
    bool has_end = start && offset < section->sh_size &&
                   memchr(start + offset, '\0', section->sh_size - offset);
    return has_end ? start + offset : NULL;
}

static bool is_native(const Header *header)
{
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_shentsize == sizeof(Section);
}

/* NULL unless it is an ELF file with this program's word size and byte order. */
static ElfFile *elf_file_open(const char *path)
{
    GMappedFile *mapping = g_mapped_file_new(path, FALSE, NULL);
    if (!mapping)
        return NULL;
    g_autoptr(ElfFile) file = g_new0(ElfFile, 1);
    file->mapping = mapping;
    const Header *header = table_at(file, 0, sizeof(Header));
    if (!header || !is_native(header))
        return NULL;
    file->section_count = header->e_shnum;
    file->sections = table_at(file, header->e_shoff, file->section_count * sizeof(Section));
    return file->sections ? g_steal_pointer(&file) : NULL;
}

bool is_native_program(const char *path)
{
    g_autoptr(ElfFile) file = elf_file_open(path);
    return file != NULL;
}

/* The entries of a section of that type, or none. */
static const void *entries_of(const ElfFile *file, const Section *section, unsigned type,
                              size_t entry_size, size_t *count)
{
    const void *entries =
        section->sh_type == type ? table_at(file, section->sh_offset, section->sh_size) : NULL;
    *count = entries ? section->sh_size / entry_size : 0;
    return entries;
}

/* The address of an exported object that has at least that size, or 0. */
static size_t elf_file_find(const ElfFile *file, const char *symbol, size_t size)
{
    for (size_t i = 0, count; i < file->section_count; i++) {
        const Section *section = &file->sections[i];
        const Symbol *symbols = entries_of(file, section, SHT_DYNSYM, sizeof(Symbol), &count);
        for (size_t j = 0; j < count && section->sh_link < file->section_count; j++) {
            const char *name = text_in(file, &file->sections[section->sh_link], symbols[j].st_name);
            if (symbols[j].st_size >= size && g_strcmp0(name, symbol) == 0)
                return symbols[j].st_value;
        }
    }
    return 0;
}

static const Section *section_at(const ElfFile *file, size_t address)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const Section *section = &file->sections[i];
        if (section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_ALLOC &&
            address - section->sh_addr < section->sh_size)
            return section;
    }
    return NULL;
}

/* Both give NULL for what is not in the file. The results live as long as it does. */
static const void *elf_file_bytes(const ElfFile *file, size_t address, size_t size)
{
    const Section *section = section_at(file, address);
    return section ? table_at(file, section->sh_offset + address - section->sh_addr, size) : NULL;
}

/* A linker leaves a pointer's value in a relocation, in the pointer's place, or in both. */
static size_t pointer_at(const ElfFile *file, size_t address)
{
    for (size_t i = 0, count; i < file->section_count; i++) {
        const Relocation *relocations =
            entries_of(file, &file->sections[i], SHT_RELA, sizeof(Relocation), &count);
        for (size_t j = 0; j < count; j++) {
            if (relocations[j].r_offset == address)
                return (size_t)relocations[j].r_addend;
        }
    }
    const size_t *pointer = elf_file_bytes(file, address, sizeof(size_t));
    return pointer ? *pointer : 0;
}

/* The text that a `char *` at the address points to. */
static const char *elf_file_text(const ElfFile *file, size_t address)
{
    size_t target = pointer_at(file, address);
    const Section *section = section_at(file, target);
    return section ? text_in(file, section, target - section->sh_addr) : NULL;
}

static bool elf_file_mentions(const ElfFile *file, const char *text)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const Section *section = &file->sections[i];
        const void *bytes = bytes_at(file, section->sh_offset, section->sh_size);
        if (bytes && section->sh_type == SHT_PROGBITS &&
            (section->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
            memmem(bytes, section->sh_size, text, strlen(text)))
            return true;
    }
    return false;
}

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
