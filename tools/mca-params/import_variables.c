/* Reads a host's file of variables: nccl.conf, ucx.conf, or a shell's `export` lines. */
#include "base/text.h"
#include "cli.h"
#include "export.h"
#include "import.h"

static bool is_script(const char *name)
{
    return g_str_has_suffix(name, ".sh") || g_str_has_suffix(name, ".env") ||
           strstr(name, ".sh.") || strstr(name, ".env.");
}

bool is_name_of_variable_file(const char *name)
{
    return g_str_has_suffix(name, ".sh") || g_str_has_suffix(name, ".env") ||
           g_strv_contains((const char *[]){"nccl.conf", ".nccl.conf", "ucx.conf", NULL}, name);
}

static bool sets_variable(struct span text)
{
    struct span name = text;
    if (span_equals(span_take_word(&name), "export"))
        return true;
    span_split(&text, '=', &name);
    g_autofree char *lower = g_ascii_strdown(name.start, (gssize)span_length(name));
    bool is_parameter =
        starts_like_parameter(lower) && !span_has_prefix_nocase(name, MCA_ENV_PREFIX);
    return text.start && span_is_made_of(name, G_CSET_A_2_Z G_CSET_DIGITS "_") && !is_parameter;
}

/* Open MPI ignores such lines in its own files, so importing those must not turn
 * them into variables. */
bool is_variable_file(const File *file)
{
    g_autofree char *name = g_path_get_basename(file->name);
    if (strstr(name, "mca-params.conf"))
        return false;
    if (is_script(name) || strstr(name, "nccl.conf") || strstr(name, "ucx.conf"))
        return true;
    struct line_reader lines = {file_text(file), 0};
    bool has_variable = false;
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        if (ini_line_is_comment(&line))
            continue;
        if (!sets_variable(line.text))
            return false;
        has_variable = true;
    }
    return has_variable;
}

struct variable_reader {
    Diagnostics *diagnostics;
    void (*visit)(const struct flat_entry *entry, void *data);
    void *data;
};

static void visit_variable(const struct variable_reader *reader, struct span name,
                           struct span value)
{
    bool is_parameter = span_skip_nocase(&name, MCA_ENV_PREFIX);
    reader->visit(&(struct flat_entry){name, value, !is_parameter}, reader->data);
}

/* The first character outside quotes with which a shell would do more than assign, or NULL. */
static const char *find_shell_syntax(struct span text)
{
    char quote = '\0';
    for (const char *p = text.start; p < text.end; p++) {
        if (quote != '\'' && *p == '\\')
            p++;
        else if (quote ? *p == quote : is_one_of(*p, "\"'"))
            quote = (char)(quote ? '\0' : *p);
        else if (!quote && *p == '#' && p > text.start && is_blank(p[-1]))
            break;
        else if (is_one_of(*p, quote == '\'' ? "" : quote ? "$`" : "$`;&|<>()~"))
            return p;
    }
    return NULL;
}

static bool are_assignments(char **words, bool is_export)
{
    for (char **word = words; *word; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
        if (!is_shell_name(name) || !(is_export || strchr(*word, '=')))
            return false;
    }
    return true;
}

static void read_command(const struct variable_reader *reader, const struct ini_line *line,
                         struct span command)
{
    Diagnostics *diagnostics = reader->diagnostics;
    g_autofree char *text = span_dup(command);
    g_auto(GStrv) words = NULL;
    bool is_parsed = g_shell_parse_argv(text, NULL, &words, NULL);
    bool is_export = is_parsed && strcmp(words[0], "export") == 0;
    const char *syntax = find_shell_syntax(command);
    bool expands = syntax && is_one_of(*syntax, "$`~");
    if (expands && sets_variable(command)) {
        complain("%s:%u: left out '%s': an INI file expands nothing", diagnostics->file,
                 line->number, EXCERPT(command));
    } else if (syntax || !is_parsed || !are_assignments(words + is_export, is_export)) {
        diagnostics_add(diagnostics, FAULT_SYNTAX, command,
                        "only a shell can tell what this line does");
        diagnostics_hint(diagnostics, "keep only lines such as 'export NAME=value'");
    } else {
        for (char **word = words + is_export; *word; word++) {
            const char *equals = strchr(*word, '=');
            /* A fault in this word gets its column from the word's own start. */
            diagnostics_enter_line(diagnostics, line->number, *word);
            if (equals)
                visit_variable(reader, (struct span){*word, equals}, span_of(equals + 1));
        }
    }
}

/* As in "NAME=value; export NAME". */
static void read_commands(const struct variable_reader *reader, const struct ini_line *line)
{
    for (struct span rest = line->text; !span_is_empty(rest) && *rest.start != '#';) {
        const char *syntax = find_shell_syntax(rest);
        const char *end = syntax && *syntax == ';' ? syntax : rest.end;
        diagnostics_enter_line(reader->diagnostics, line->number, line->start);
        read_command(reader, line, (struct span){rest.start, end});
        rest = span_trim((struct span){MIN(end + 1, rest.end), rest.end});
    }
}

void variable_file_read(const File *file, Diagnostics *diagnostics,
                        void (*visit)(const struct flat_entry *entry, void *data), void *data)
{
    if (!file_is_usable(file, diagnostics))
        return;
    g_autofree char *name = g_path_get_basename(file->name);
    struct variable_reader reader = {diagnostics, visit, data};
    struct line_reader lines = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        diagnostics_enter_line(diagnostics, line.number, line.start);
        if (ini_line_is_comment(&line) || !ini_line_check_bytes(&line, line.text, diagnostics))
            continue;
        /* NCCL and UCX read their own files without a shell. */
        struct span value = ini_strip_comment(line.text);
        struct span key = value;
        span_split(&value, '=', &key);
        if (is_script(name) || !value.start || span_find(key, ' ') || span_find(value, '"') ||
            span_find(value, '\''))
            read_commands(&reader, &line);
        else
            visit_variable(&reader, key, span_trim(value));
    }
}
