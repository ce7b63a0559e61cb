#include "elf_file.h"

#include <link.h>
#include <string.h>

typedef ElfW(Ehdr) Header;
typedef ElfW(Shdr) Section;
typedef ElfW(Sym) Symbol;
typedef ElfW(Rela) Relocation;

struct elf_file {
    GMappedFile *mapping;
    const Section *sections;
    size_t section_count;
};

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

ElfFile *elf_file_open(const char *path)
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

void elf_file_free(ElfFile *file)
{
    if (file)
        g_mapped_file_unref(file->mapping);
    g_free(file);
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

size_t elf_file_find(const ElfFile *file, const char *symbol, size_t size)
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

const void *elf_file_bytes(const ElfFile *file, size_t address, size_t size)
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

const char *elf_file_text(const ElfFile *file, size_t address)
{
    size_t target = pointer_at(file, address);
    const Section *section = section_at(file, target);
    return section ? text_in(file, section, target - section->sh_addr) : NULL;
}

bool elf_file_mentions(const ElfFile *file, const char *text)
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
