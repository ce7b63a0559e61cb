#include "document.h"

#include "host_pattern.h"
#include "ini_parser.h"

Document *document_new(size_t fault_limit)
{
    Document *document = g_new(Document, 1);
    document->sections = g_array_new(FALSE, FALSE, sizeof(struct section));
    document->assignments = g_ptr_array_new_with_free_func(assignment_free);
    document->diagnostics = diagnostics_new(fault_limit);
    return document;
}

void document_free(Document *document)
{
    if (!document)
        return;
    g_array_unref(document->sections);
    g_ptr_array_unref(document->assignments);
    mca_params_diagnostics_free(document->diagnostics);
    g_free(document);
}

static struct section *add_section(Document *document, const File *file)
{
    guint next = document->assignments->len;
    struct section section = {.file = file->name, .first = next, .end = next};
    g_array_append_val(document->sections, section);
    return &g_array_index(document->sections, struct section, document->sections->len - 1);
}

static void read_header(struct section *section, const struct ini_line *line,
                        Diagnostics *diagnostics)
{
    struct span patterns;
    section->line = line->number;
    section->line_start = line->start;
    section->broken =
        !ini_parse_header(line, &patterns, diagnostics) || !header_check(patterns, diagnostics);
    if (!section->broken)
        section->patterns = patterns;
}

void document_append(Document *document, const File *file)
{
    Diagnostics *diagnostics = document->diagnostics;
    if (!file_is_usable(file, diagnostics))
        return;

    struct section *section = add_section(document, file);
    struct line_reader reader = {file_text(file), 0};
    struct ini_line line;
    while (diagnostics->seen < diagnostics->limit && line_reader_next(&reader, &line)) {
        if (ini_line_is_header(&line)) {
            section = add_section(document, file);
            read_header(section, &line, diagnostics);
            continue;
        }
        Assignment *assignment = ini_parse_assignment(&line, diagnostics);
        if (assignment) {
            g_ptr_array_add(document->assignments, assignment);
            section->end++;
        }
    }
}

Diagnostics *mca_params_file_check(const File *file)
{
    g_autoptr(Document) document = document_new(DIAGNOSTICS_MAX);
    document_append(document, file);
    return g_steal_pointer(&document->diagnostics);
}
