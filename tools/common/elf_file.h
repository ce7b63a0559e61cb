/* Reads a shared library's constants from its file, without running any of its code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct elf_file;

/* NULL unless it is an ELF file with this program's word size and byte order. */
struct elf_file *elf_file_open(const char *path);
void elf_file_free(struct elf_file *file);

/* The address of an exported object that has at least that size, or 0. */
size_t elf_file_find(const struct elf_file *file, const char *symbol, size_t size);

/* Both give NULL for what is not in the file. The results live as long as it does. */
const void *elf_file_bytes(const struct elf_file *file, size_t address, size_t size);
/* The text that a `char *` at the address points to. */
const char *elf_file_text(const struct elf_file *file, size_t address);

bool elf_file_mentions(const struct elf_file *file, const char *text);

typedef struct elf_file ElfFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_free)
