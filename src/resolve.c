#include "resolve.h"

#include "file.h"
#include "host_match.h"
#include "ini_parser.h"

static bool is_one_glob(struct span patterns)
{
    const char *p = patterns.start;
    while ((p = skip_host_characters(p, patterns.end)) < patterns.end && (*p == '*' || *p == '?'))
        p++;
    return p == patterns.end;
}

/*
 * A rank meets thousands of headers, so the usual ones take short cuts: valid patterns between two
 * brackets hold no comment and no bad byte, and one name or glob is valid as it stands.
 */
static bool header_applies(const struct ini_line *line, const struct host_name *host,
                           struct span *patterns, Diagnostics *diagnostics)
{
    if (span_length(line->text) > 2 && *line->text.start == '[' && line->text.end[-1] == ']') {
        *patterns = (struct span){line->text.start + 1, line->text.end - 1};
        if (is_one_glob(*patterns))
            return pattern_matches(*patterns, host);
        if (header_check(*patterns, &(Diagnostics){.limit = 0}))
            return header_matches(*patterns, host);
    }
    return ini_parse_header(line, patterns, diagnostics) && header_check(*patterns, diagnostics) &&
           header_matches(*patterns, host);
}

/* Returns whether the section applies to the host. */
static bool enter_section(Resolution *result, const struct ini_line *line,
                          const struct host_name *host)
{
    struct span patterns;
    if (!header_applies(line, host, &patterns, result->diagnostics))
        return false;
    struct mca_params_section section = {
        g_string_chunk_insert_len(result->strings, patterns.start, (gssize)span_length(patterns)),
        result->diagnostics->file, line->number};
    g_array_append_val(result->sections, section);
    return true;
}

static void apply_file(Resolution *result, const File *file, const struct host_name *host)
{
    Diagnostics *diagnostics = result->diagnostics;
    if (!file_is_usable(file, diagnostics))
        return;
    diagnostics->file = g_string_chunk_insert(result->strings, file->name);

    bool applies = true;
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; !diagnostics->seen && line_reader_next(&reader, &line);) {
        if (ini_line_is_header(&line)) {
            applies = enter_section(result, &line, host);
        } else if (applies) {
            Assignment *assignment = ini_parse_assignment(&line, diagnostics);
            if (assignment)
                g_ptr_array_add(result->assignments, assignment);
        }
    }
}

Resolution *resolve(File *const *files, size_t count, const char *host_text)
{
    Resolution *result = g_new(Resolution, 1);
    result->assignments = g_ptr_array_new_with_free_func(assignment_free);
    result->sections = g_array_new(FALSE, FALSE, sizeof(struct mca_params_section));
    result->strings = g_string_chunk_new(256);
    result->diagnostics = diagnostics_new(1);

    struct host_name host;
    if (!host_name_init(&host, host_text)) {
        result->diagnostics->file = count ? files[0]->name : "";
        diagnostics_add(result->diagnostics, FAULT_LIMIT, (struct span){0},
                        "the host name is longer than %d bytes", HOST_NAME_BYTES_MAX);
    }
    for (size_t i = 0; i < count && !result->diagnostics->seen; i++)
        apply_file(result, files[i], &host);

    if (result->diagnostics->seen) {
        g_ptr_array_set_size(result->assignments, 0);
        g_array_set_size(result->sections, 0);
    }
    return result;
}

void resolution_free(Resolution *resolution)
{
    if (!resolution)
        return;
    g_ptr_array_unref(resolution->assignments);
    g_array_unref(resolution->sections);
    g_string_chunk_free(resolution->strings);
    mca_params_diagnostics_free(resolution->diagnostics);
    g_free(resolution);
}
