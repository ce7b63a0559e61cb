/* Reads files whole, with every section and every fault, for checks and for many hosts at once. */
#pragma once

#include "groups.h"

struct section {
    const char *file;
    unsigned line;        /* 0 for the lines before the first header */
    struct span patterns; /* its terms; empty for those lines, and for a broken header */
    const char *line_start;
    bool broken;
    bool is_for_launchers; /* see split_off_launcher_sections() */
    /* The section's part of the document's assignments. */
    guint first;
    guint end;
};

struct document {
    GPtrArray *files; /* borrowed, in order */
    GHashTable *file_indexes;
    Groups *groups;
    GArray *sections;
    GPtrArray *assignments;
    Diagnostics *diagnostics;
};

/* Reads the files as one whole, in which later ones win. They must outlive the document. It stops
 * reading after `fault_limit` faults. */
struct document *document_read(File *const *files, size_t count, size_t fault_limit);
void document_free(struct document *document);

/* `file` must be the very pointer that a section, group line, assignment or setting holds. */
guint document_file_index(const struct document *document, const char *file);

/* A number that grows from line to line through all the files. */
static inline guint64 document_order(const struct document *document, const char *file,
                                     unsigned line)
{
    return (guint64)document_file_index(document, file) << 32 | line;
}

static inline const struct section *document_section(const struct document *document, guint index)
{
    return &g_array_index(document->sections, struct section, index);
}

typedef struct document Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)
