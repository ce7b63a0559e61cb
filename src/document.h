/* Files read whole, with every section and every fault: for checks, and for many hosts at once. */
#pragma once

#include "assignment.h"
#include "file.h"

struct section {
    const char *file;
    unsigned line;        /* 0 for the lines before the first header */
    struct span patterns; /* empty for those lines, and for a broken header */
    const char *line_start;
    bool broken;
    /* The section's part of the document's assignments. */
    guint first;
    guint end;
};

struct document {
    GArray *sections;
    GPtrArray *assignments;
    Diagnostics *diagnostics;
};

/* Keeps that many faults, and stops reading after them. */
struct document *document_new(size_t fault_limit);
/* The file must outlive the document. Later files win. */
void document_append(struct document *document, const File *file);
void document_free(struct document *document);

static inline const struct section *document_section(const struct document *document, guint index)
{
    return &g_array_index(document->sections, struct section, index);
}

typedef struct document Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)
