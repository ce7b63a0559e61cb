#include "document.h"

#include "ini_parser.h"

static struct section *add_section(Document *document, const File *file)
{
    guint next = document->assignments->len;
    struct section section = {.file = file->name, .first = next, .end = next};
    g_array_append_val(document->sections, section);
    return &g_array_index(document->sections, struct section, document->sections->len - 1);
}

static void read_header(const Document *document, struct section *section,
                        const struct ini_line *line)
{
    struct span terms;
    section->line = line->number;
    section->line_start = line->start;
    section->broken = !ini_parse_header(line, &terms, document->diagnostics) ||
                      !groups_check_header(document->groups, terms, document->diagnostics);
    if (!section->broken)
        section->patterns = terms;
}

static void read_assignment(Document *document, struct section *section,
                            const struct ini_line *line)
{
    Assignment *assignment = ini_parse_assignment(line, document->diagnostics);
    if (assignment) {
        g_ptr_array_add(document->assignments, assignment);
        section->end++;
    }
}

static void read_file(Document *document, const File *file, guint *group_lines_seen)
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
            read_header(document, section, &line);
        } else if (!is_group_line(&line)) {
            read_assignment(document, section, &line);
        } else if (section->line) {
            groups_report_misplaced(&line, diagnostics);
        } else {
            groups_check_line(document->groups, (*group_lines_seen)++, &line, diagnostics);
        }
    }
}

Document *document_read(File *const *files, size_t count, size_t fault_limit)
{
    Document *document = g_new(Document, 1);
    *document = (Document){
        .files = g_ptr_array_new(),
        .file_indexes = g_hash_table_new(NULL, NULL),
        .groups = groups_collect(files, count),
        .sections = g_array_new(FALSE, FALSE, sizeof(struct section)),
        .assignments = g_ptr_array_new_with_free_func(assignment_free),
        .diagnostics = diagnostics_new(fault_limit),
    };
    guint group_lines_seen = 0;
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(document->files, files[i]);
        g_hash_table_insert(document->file_indexes, files[i]->name, GUINT_TO_POINTER(i));
        read_file(document, files[i], &group_lines_seen);
    }
    return document;
}

void document_free(Document *document)
{
    if (!document)
        return;
    g_ptr_array_unref(document->files);
    g_hash_table_unref(document->file_indexes);
    groups_free(document->groups);
    g_array_unref(document->sections);
    g_ptr_array_unref(document->assignments);
    mca_params_diagnostics_free(document->diagnostics);
    g_free(document);
}

guint document_file_index(const Document *document, const char *file)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(document->file_indexes, file));
}
