#include "flat_file.h"

#include "format/lines.h"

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

/* Reads "-mca key value", "-x NAME=value" or "-x NAME". False if the text starts with none. */
static bool read_option(const struct flat_reader *reader, struct span *text)
{
    struct span rest = *text;
    struct span option = take_key(&rest);
    struct flat_entry entry = {.key = take_key(&rest)};
    entry.is_variable = span_equals(option, "-x") || span_equals(option, "--x");
    bool is_parameter = (span_equals(option, "-mca") || span_equals(option, "--mca")) &&
                        !span_is_empty(rest) && rest.start > entry.key.end;
    if (span_is_empty(entry.key) || !(entry.is_variable || is_parameter))
        return false;
    if (is_parameter || span_skip_nocase(&rest, "="))
        entry.value = take_option_value(&rest);
    reader->visit(&entry, reader->data);
    *text = rest;
    return true;
}

/* Reads "key = value", which takes the rest of the line. */
static bool read_assignment(const struct flat_reader *reader, struct span *text)
{
    struct span rest = *text;
    struct flat_entry entry = {.key = take_key(&rest)};
    if (span_is_empty(entry.key) || !span_skip_nocase(&rest, "="))
        return false;
    entry.value = span_trim(rest);
    reader->visit(&entry, reader->data);
    text->start = text->end;
    return true;
}

static bool is_at_end(struct span text)
{
    return span_is_empty(text) || *text.start == '#' || span_has_prefix_nocase(text, "//");
}

/* Moves past a word, an '=' with its value, or any other byte. Returns whether it was a word. */
static bool skip_token(struct span *text)
{
    if (!span_is_empty(take_key(text)))
        return true;
    bool takes_all = is_at_end(*text) || *text->start == '=';
    *text = span_trim((struct span){takes_all ? text->end : text->start + 1, text->end});
    return false;
}

/*
 * Open MPI reads on after a fault, so that "; key = 3" sets the key. A stray word takes the next
 * token with it, so that "export key=3" does not. Returns false if there was a fault.
 */
static bool read_line(struct flat_reader *reader, struct span text)
{
    bool is_clean = true;
    while (!is_at_end(text = skip_block_comments(reader, text))) {
        if (read_option(reader, &text) || read_assignment(reader, &text))
            continue;
        is_clean = false;
        if (skip_token(&text))
            skip_token(&text);
    }
    return is_clean;
}

void flat_file_read(const File *file, Diagnostics *diagnostics,
                    void (*visit)(const struct flat_entry *entry, void *data), void *data)
{
    if (!file_is_usable(file, diagnostics))
        return;
    struct flat_reader reader = {diagnostics, visit, data, false};
    struct line_reader lines = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        diagnostics_enter_line(diagnostics, line.number, line.start);
        if (ini_line_is_comment(&line) &&
            !ini_line_check_bytes(&line, (struct span){line.start, line.start}, diagnostics))
            continue;
        if (!read_line(&reader, line.text))
            diagnostics_add(diagnostics, FAULT_SYNTAX, line.text, "expected 'key = value'");
    }
}

struct loading {
    void (*visit)(const struct other_value *value, void *data);
    void *data;
    bool wants_variables;
    bool has_found_one;
    const Diagnostics *position;
};

static void visit_wanted(const struct flat_entry *entry, void *data)
{
    struct loading *loading = data;
    if (entry->is_variable != loading->wants_variables)
        return;
    loading->has_found_one = true;
    if (!entry->value.start)
        return;
    g_autofree char *key = span_dup(entry->key);
    g_autofree char *text = span_dup(entry->value);
    struct other_value value = {key, text, loading->position->file, loading->position->line, {0}};
    loading->visit(&value, loading->data);
}

static bool load(const char *path, struct loading loading)
{
    g_autoptr(File) file = mca_params_file_load(path);
    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    loading.position = unreported;
    flat_file_read(file, unreported, visit_wanted, &loading);
    return loading.has_found_one;
}

void flat_file_load(const char *path, void (*visit)(const struct other_value *value, void *data),
                    void *data)
{
    load(path, (struct loading){visit, data, .wants_variables = false});
}

bool flat_file_load_variables(const char *path,
                              void (*visit)(const struct other_value *value, void *data),
                              void *data)
{
    return load(path, (struct loading){visit, data, .wants_variables = true});
}
