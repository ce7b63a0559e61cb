#include "resolve.h"

#include "host_match.h"
#include "ini_parser.h"
#include "text_file.h"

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
static bool enter_section(Settings *result, const struct ini_line *line,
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

static void apply_file(Settings *result, const TextFile *file, const struct host_name *host)
{
    Diagnostics *diagnostics = result->diagnostics;
    if (!text_file_is_usable(file, diagnostics))
        return;
    diagnostics->file = g_string_chunk_insert(result->strings, file->name);

    bool applies = true;
    struct line_reader reader = {text_file_span(file), 0};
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

Settings *mca_params_resolve(TextFile *const *files, size_t count, const char *host_text)
{
    Settings *result = g_new(Settings, 1);
    result->assignments = g_ptr_array_new_with_free_func(assignment_free);
    result->sections = g_array_new(FALSE, FALSE, sizeof(struct mca_params_section));
    result->strings = g_string_chunk_new(256);
    result->diagnostics = diagnostics_new(1);

    struct host_name host;
    if (!host_name_init(&host, host_text)) {
        result->diagnostics->file = count ? files[0]->name : "";
        diagnostics_add(result->diagnostics, "limit", (struct span){0},
                        "the host name is longer than %d bytes", HOST_NAME_BYTES_MAX);
    }
    for (size_t i = 0; i < count && !result->diagnostics->seen; i++)
        apply_file(result, files[i], &host);

    if (result->diagnostics->seen) {
        g_ptr_array_set_size(result->assignments, 0);
        g_array_set_size(result->sections, 0);
    }
    result->settings = assignments_merge(result->assignments);
    return result;
}

const struct mca_params_diagnostic *mca_params_settings_error(const Settings *settings)
{
    return mca_params_diagnostics_get(settings->diagnostics, 0);
}

size_t mca_params_settings_count(const Settings *settings)
{
    return settings->settings->len;
}

const struct mca_params_setting *mca_params_settings_get(const Settings *settings, size_t index)
{
    return index < settings->settings->len ? settings->settings->pdata[index] : NULL;
}

const struct mca_params_setting *mca_params_settings_find(const Settings *settings, const char *key)
{
    const struct setting *setting = settings_find(settings->settings, key);
    return setting ? &setting->public : NULL;
}

const struct mca_params_section *mca_params_settings_section(const Settings *settings, size_t index)
{
    if (index >= settings->sections->len)
        return NULL;
    return &g_array_index(settings->sections, struct mca_params_section, index);
}

void mca_params_settings_free(Settings *settings)
{
    if (!settings)
        return;
    g_ptr_array_unref(settings->settings);
    g_ptr_array_unref(settings->assignments);
    g_array_unref(settings->sections);
    g_string_chunk_free(settings->strings);
    mca_params_diagnostics_free(settings->diagnostics);
    g_free(settings);
}
