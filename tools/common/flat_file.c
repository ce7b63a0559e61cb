#include "flat_file.h"

#include "ini_lines.h"

struct flat_reader {
    Diagnostics *diagnostics;
    void (*visit)(const struct flat_entry *entry, void *data);
    void *data;
    bool in_comment;
};

static struct span skip_block_comments(struct flat_reader *reader, struct span text)
{
    while (reader->in_comment || span_skip_nocase(&text, "/*")) {
        const char *end = memmem(text.start, span_length(text), "*/", 2);
        reader->in_comment = !end;
        if (!end)
            return (struct span){text.end, text.end};
        text = span_trim((struct span){end + 2, text.end});
    }
    return text;
}

static struct span take_key(struct span *rest)
{
    struct span key = {rest->start, rest->start};
    while (key.end < rest->end && (g_ascii_isalnum(*key.end) || is_one_of(*key.end, "_-.")))
        key.end++;
    *rest = span_trim((struct span){key.end, rest->end});
    return key;
}

static struct span take_option_value(struct span *rest)
{
    *rest = span_trim(*rest);
    const char *closing = !span_is_empty(*rest) && is_one_of(*rest->start, "\"'")
                              ? span_find((struct span){rest->start + 1, rest->end}, *rest->start)
                              : NULL;
    if (!closing)
        return span_take_word(rest);
    struct span value = {rest->start + 1, closing};
    *rest = span_trim((struct span){closing + 1, rest->end});
    return value;
}

/* One line may hold several of "-mca key value" and "-x NAME=value". */
static bool read_options(const struct flat_reader *reader, struct span rest)
{
    while (!span_is_empty(rest) && *rest.start != '#') {
        struct span option = span_take_word(&rest);
        struct flat_entry entry = {.key = take_key(&rest)};
        entry.is_variable = span_equals(option, "-x") || span_equals(option, "--x");
        bool is_parameter = span_equals(option, "-mca") || span_equals(option, "--mca");
        if (span_is_empty(entry.key) ||
            !(entry.is_variable ? span_skip_nocase(&rest, "=") : is_parameter))
            return false;
        entry.value = take_option_value(&rest);
        reader->visit(&entry, reader->data);
    }
    return true;
}

static bool read_line(struct flat_reader *reader, struct span text)
{
    text = skip_block_comments(reader, text);
    if (span_is_empty(text) || *text.start == '#' || span_has_prefix_nocase(text, "//"))
        return true;
    if (*text.start == '-')
        return read_options(reader, text);
    struct flat_entry entry = {.key = take_key(&text)};
    if (span_is_empty(entry.key) || !span_skip_nocase(&text, "="))
        return false;
    entry.value = span_trim(text);
    reader->visit(&entry, reader->data);
    return true;
}

void flat_file_read(const TextFile *file, Diagnostics *diagnostics,
                    void (*visit)(const struct flat_entry *entry, void *data), void *data)
{
    if (!text_file_is_usable(file, diagnostics))
        return;
    struct flat_reader reader = {diagnostics, visit, data, false};
    struct line_reader lines = {text_file_span(file), 0};
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        diagnostics_enter_line(diagnostics, line.number, line.start);
        if (ini_line_is_comment(&line) &&
            !ini_line_check_bytes(&line, (struct span){line.start, line.start}, diagnostics))
            continue;
        if (!read_line(&reader, line.text))
            diagnostics_add(diagnostics, "syntax", line.text, "expected 'key = value'");
    }
}

static void flat_value_free(void *data)
{
    struct flat_value *value = data;
    g_free(value->value);
    g_free(value->file);
    g_free(value);
}

GHashTable *flat_values_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, flat_value_free);
}

void flat_values_set(GHashTable *values, struct span key, struct span value, struct span file,
                     unsigned line)
{
    struct flat_value *entry = g_new(struct flat_value, 1);
    *entry = (struct flat_value){span_dup(value), span_dup(file), line};
    g_hash_table_replace(values, span_dup(key), entry);
}

struct loading {
    GHashTable *values;
    const Diagnostics *position;
};

static void keep_entry(const struct flat_entry *entry, void *data)
{
    const struct loading *loading = data;
    if (!entry->is_variable)
        flat_values_set(loading->values, entry->key, entry->value, span_of(loading->position->file),
                        loading->position->line);
}

void flat_values_load(GHashTable *values, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(TextFile) file = mca_params_file_load(path);
    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    flat_file_read(file, unreported, keep_entry, &(struct loading){values, unreported});
}
