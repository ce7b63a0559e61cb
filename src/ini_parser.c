#include "ini_parser.h"

#include "base/text.h"
#include "ompi/names.h"

#include <dlfcn.h>
#include <ini.h>
#include <link.h>

/* The first quote like the opening one that ends a word. */
static const char *find_closing_quote(struct span text)
{
    for (const char *p = text.start + 1; p < text.end; p++) {
        if (*p == *text.start && (p + 1 == text.end || is_blank(p[1]) || p[1] == ','))
            return p;
    }
    return NULL;
}

static bool starts_with_quote(struct span text)
{
    return !span_is_empty(text) && is_one_of(*text.start, "\"'");
}

const char *ini_split_value(struct span text, struct span *value, bool *quoted)
{
    struct span trimmed = span_trim(text);
    const char *closing = starts_with_quote(trimmed) ? find_closing_quote(trimmed) : NULL;
    *quoted = closing && ini_strip_comment((struct span){closing, text.end}).end == closing + 1;
    if (*quoted) {
        *value = (struct span){trimmed.start + 1, closing};
        return closing + 1;
    }
    *value = ini_strip_comment(text);
    return value->end;
}

/* For a value without quotes around it: reports a quote that was meant to be one. */
static bool ini_check_stray_quotes(struct span value, Diagnostics *diagnostics)
{
    static const char *const curly[] = {"\u201c", "\u201d", "\u201e", "\u2018", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(curly); i++) {
        if (span_has_prefix_nocase(value, curly[i])) {
            diagnostics_add(diagnostics, FAULT_SYNTAX, value,
                            "the value starts with a curly quote");
            return diagnostics_hint(diagnostics, "type plain quotes, or none");
        }
    }
    if (starts_with_quote(value) &&
        !span_find((struct span){value.start + 1, value.end}, *value.start))
        return diagnostics_add(diagnostics, FAULT_SYNTAX, value, "the quote is never closed");
    return true;
}

/* --- Reading a line with inih --- */

enum line_kind {
    LINE_COMMENT, /* or blank */
    LINE_ASSIGNMENT,
    LINE_MALFORMED,
};

struct inih_reading {
    enum line_kind kind;
    /* For an assignment, as parts of the line: */
    struct span key;
    struct span after_equals;
};

typedef __typeof__(ini_parse_stream) ParseStream;

#ifdef INIH_IS_SHARED
/*
 * UCX exports an ini_parse_stream of its own, and a plain call binds to whichever came first. A
 * search from our own handle covers only us and the libraries that we link.
 */
static void *find_own_copy(G_GNUC_UNUSED void *data)
{
    static const char inside_us = 0;
    Dl_info info;
    struct link_map *us;
    dladdr1(&inside_us, &info, (void **)&us, RTLD_DL_LINKMAP);
    void *handle = dlopen(us->l_name, RTLD_LAZY | RTLD_NOLOAD);
    void *function = dlsym(handle, "ini_parse_stream");
    dlclose(handle);
    return function;
}

static ParseStream *parse_stream(void)
{
    /* This reference keeps the linker from dropping the library as unused. */
    G_GNUC_UNUSED static ParseStream *volatile const linked = ini_parse_stream;
    static GOnce once = G_ONCE_INIT;
    ParseStream *function;
    *(void **)&function = g_once(&once, find_own_copy, NULL);
    return function;
}
#else
/* The version scripts hide the archive's copy, so no other can take its place. */
static ParseStream *parse_stream(void)
{
    return ini_parse_stream;
}
#endif

struct exchange {
    struct span line;
    bool was_read;
    const char *equals; /* of an assignment */
    const char *equals_past_buffer;
};

/*
 * Gives inih the byte itself, but for two differences in syntax. It splits at ':' and trims odd
 * bytes by the locale, so those become plain letters. It knows our other comment marks as ';'.
 */
static char byte_for_inih(struct span line, const char *at)
{
    if (*at == ':' || !(g_ascii_isprint(*at) || *at == '\t'))
        return '_';
    if (at == line.start ? span_has_prefix_nocase(line, "//") : *at == '#' && is_blank(at[-1]))
        return ';';
    return *at;
}

/* inih holds 200 bytes and reads the rest as further lines, so it gets only what fits. */
static char *give_line(char *buffer, int size, void *data)
{
    struct exchange *exchange = data;
    if (exchange->was_read)
        return NULL;
    exchange->was_read = true;

    struct span line = exchange->line;
    size_t length = MIN(span_length(line), (size_t)size - 3);
    for (size_t i = 0; i < length; i++)
        buffer[i] = byte_for_inih(line, line.start + i);
    if (length < span_length(line) && !memchr(buffer, '=', length))
        exchange->equals_past_buffer = span_find(ini_strip_comment(line), '=');
    if (exchange->equals_past_buffer)
        buffer[length++] = '=';
    memcpy(buffer + length, "\n", 2);
    return buffer;
}

static int take_assignment(void *data, G_GNUC_UNUSED const char *section, const char *name,
                           const char *value)
{
    struct exchange *exchange = data;
    struct span after_name = {exchange->line.start + strlen(name), exchange->line.end};
    exchange->equals =
        exchange->equals_past_buffer ? exchange->equals_past_buffer : span_trim(after_name).start;
    /* Some builds of inih let a name stand without a value. */
    return value != NULL;
}

/* Lets inih say what a line is. It never gets a header, which it would cut at the first ']'. The
 * line is trimmed, so that inih cannot take it for the rest of another. */
static struct inih_reading inih_read(struct span line)
{
    struct exchange exchange = {.line = line};
    if (parse_stream()(give_line, &exchange, take_assignment, &exchange) != 0)
        return (struct inih_reading){.kind = LINE_MALFORMED};
    if (!exchange.equals)
        return (struct inih_reading){.kind = LINE_COMMENT};
    return (struct inih_reading){LINE_ASSIGNMENT,
                                 span_trim((struct span){line.start, exchange.equals}),
                                 {exchange.equals + 1, line.end}};
}

/* --- Lines pasted from a shell, an mpirun command or YAML --- */

struct foreign_line {
    const char *form;
    struct span key;
    struct span value; /* with its comment; NULL start if there is none */
    bool is_variable;  /* the key names an environment variable */
    bool from_shell;   /* the value is one shell word */
    bool is_doubtful;  /* the key may mean something else than the corrected line says */
};

static bool is_option(struct span word, const char *name)
{
    if (!span_skip_nocase(&word, "-"))
        return false;
    span_skip_nocase(&word, "-");
    return span_equals(word, name);
}

static bool has_capital(struct span text)
{
    for (const char *p = text.start; p < text.end; p++) {
        if (g_ascii_isupper(*p))
            return true;
    }
    return false;
}

static void split_variable(struct span rest, struct foreign_line *foreign)
{
    const char *equals = span_find(ini_strip_comment(rest), '=');
    foreign->key = ini_strip_comment((struct span){rest.start, equals ? equals : rest.end});
    foreign->value = (struct span){equals ? equals + 1 : NULL, rest.end};
    foreign->is_variable = !span_skip_nocase(&foreign->key, MCA_ENV_PREFIX);
}

/* Without OMPI_MCA_ a shell sets no parameter, but "export btl=tcp" was surely meant to. */
static void split_export(struct span rest, struct foreign_line *foreign)
{
    split_variable(rest, foreign);
    g_autofree char *key = span_dup(foreign->key);
    if (!foreign->is_variable || has_capital(foreign->key) || !starts_like_parameter(key))
        return;
    foreign->is_variable = false;
    foreign->is_doubtful = !is_framework(key);
}

/* In "gpu01: btl=tcp" the key is a host, and "[a, b]" or "*x" are structures of YAML's. */
static bool is_plain_pair(const struct foreign_line *foreign)
{
    g_autofree char *key = g_ascii_strdown(foreign->key.start, (gssize)span_length(foreign->key));
    struct span value = ini_strip_comment(foreign->value);
    bool names_setting = starts_like_parameter(key) || param_key_env_name(key) ||
                         span_has_prefix_nocase(foreign->key, MCA_ENV_PREFIX);
    return names_setting && !span_is_empty(value) && !is_one_of(*value.start, "[{|>*&~!") &&
           !span_equals(value, "null");
}

/* A module file has setenv("NAME", "value") in Lua, and "setenv NAME value" in Tcl, as csh does. */
static bool split_setenv(struct span rest, struct foreign_line *foreign)
{
    if (!span_skip_nocase(&rest, "setenv") || span_is_empty(rest) ||
        !is_one_of(*rest.start, "( \t"))
        return false;
    rest = span_trim(rest);
    struct span code = ini_strip_comment(rest);
    struct span name = {0};
    if (span_skip_nocase(&code, "(") && span_find(code, ',') && code.end[-1] == ')') {
        span_split(&code, ',', &name);
        ini_split_value(name, &name, &(bool){0});
        rest = span_trim((struct span){code.start, code.end - 1});
    } else if (!span_is_empty(rest) && g_ascii_isalpha(*rest.start)) {
        name = span_take_word(&rest);
    } else {
        return false;
    }
    /* Lua and Tcl expand other things than a shell does, so --fix leaves the line alone. */
    *foreign = (struct foreign_line){"'setenv' belongs in a module file", name, rest,
                                     .from_shell = true, .is_doubtful = true};
    foreign->is_variable = !span_skip_nocase(&foreign->key, MCA_ENV_PREFIX);
    return true;
}

static bool recognise(struct span line, struct foreign_line *foreign)
{
    if (split_setenv(line, foreign))
        return true;
    struct span rest = line;
    struct span word = span_take_word(&rest);
    if (span_find(word, '=') || (!span_is_empty(rest) && *rest.start == '='))
        return false;

    *foreign = (struct foreign_line){.from_shell = true};
    if (is_option(word, "mca") || is_option(word, "gmca") || is_option(word, "prtemca") ||
        is_option(word, "pmixmca")) {
        foreign->form = "'--mca key value' belongs on the mpirun command line";
        foreign->key = span_take_word(&rest);
        foreign->value = (struct span){span_is_empty(rest) ? NULL : foreign->key.end, rest.end};
    } else if (is_option(word, "x")) {
        foreign->form = "'-x NAME=value' belongs on the mpirun command line";
        split_variable(rest, foreign);
    } else if (span_equals(word, "export")) {
        foreign->form = "'export' belongs in a shell script";
        split_export(rest, foreign);
    } else {
        const char *colon = word.end[-1] == ':' ? word.end - 1 : span_find(word, ':');
        if (!span_is_empty(rest) && *rest.start == ':')
            colon = rest.start;
        if (!colon)
            return false;
        foreign->form = "':' does not assign a value";
        foreign->key = span_trim((struct span){line.start, colon});
        foreign->value = (struct span){colon + 1, line.end};
        foreign->from_shell = false;
        foreign->is_doubtful = !is_plain_pair(foreign);
    }
    return true;
}

/* False where a shell or Open MPI would have made something else of the value. */
static bool is_literal(const struct foreign_line *foreign, struct span value, bool quoted)
{
    if (!foreign->from_shell)
        return true;
    for (const char *p = value.start; p < value.end; p++) {
        if (is_one_of(*p, quoted ? "$`\\" : "$`\\ \t\"';~&|"))
            return false;
    }
    return quoted || !is_unset(value);
}

static void report_block(const struct foreign_line *foreign, struct span at,
                         Diagnostics *diagnostics)
{
    diagnostics_add(diagnostics, FAULT_FOREIGN_SYNTAX, at, "':' does not start a section");
    diagnostics_hint(diagnostics, "write '[%s]' for hosts, and 'key = value' lines below it",
                     EXCERPT(foreign->key));
}

/* Reports a line in a foreign syntax, with its correction. Returns whether it was one. */
static bool ini_report_foreign_syntax(struct span line, Diagnostics *diagnostics)
{
    struct foreign_line foreign;
    if (!recognise(line, &foreign))
        return false;

    struct span at = ini_strip_comment(line);
    if (!foreign.from_shell && at.end[-1] == ':' && at.end == foreign.value.start) {
        report_block(&foreign, at, diagnostics);
        return true;
    }
    struct span value = span_of("VALUE");
    struct span written = value;
    bool quoted = false;
    if (foreign.value.start) {
        const char *end = ini_split_value(foreign.value, &value, &quoted);
        written = span_trim((struct span){foreign.value.start, end});
        at = span_trim((struct span){line.start, end});
    }
    g_autofree char *key = g_strdup_printf("%s%.*s", foreign.is_variable ? ENV_KEY_PREFIX : "",
                                           (int)span_length(foreign.key), foreign.key.start);
    g_autofree char *corrected =
        g_strdup_printf("%s = %.*s", key, (int)span_length(written), written.start);
    g_strchomp(corrected);

    diagnostics_add(diagnostics, FAULT_FOREIGN_SYNTAX, at, "%s", foreign.form);
    diagnostics_hint(diagnostics, "write '%s'", EXCERPT_STR(corrected));

    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    g_autofree char *canonical = param_key_parse(span_of(key), unreported);
    bool starts_comment = !span_is_empty(written) && is_one_of(*written.start, "#;");
    if (canonical && !foreign.is_doubtful && foreign.value.start && !starts_comment &&
        is_literal(&foreign, value, quoted))
        diagnostics_fix(diagnostics, corrected);
    return true;
}

/* --- Assignments and headers --- */

/* A word is a prefix only if another word follows it, so "pick = 1" still sets a
 * key of that name. */
static unsigned take_prefixes(struct span *key)
{
    static const char *const words[] = {"force", "each", "pick"};
    unsigned prefixes = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words);) {
        struct span rest = *key;
        bool is_next = !(prefixes & 1U << i) && span_skip_nocase(&rest, words[i]) &&
                       !span_is_empty(rest) && is_blank(*rest.start);
        if (is_next) {
            prefixes |= 1U << i;
            *key = span_trim(rest);
        }
        i = is_next ? 0 : i + 1;
    }
    return prefixes;
}

struct assignment *ini_parse_assignment(const struct ini_line *line, Diagnostics *diagnostics)
{
    diagnostics_enter_line(diagnostics, line->number, line->start);
    struct inih_reading reading = inih_read(line->text);
    if (reading.kind == LINE_COMMENT) {
        ini_line_check_bytes(line, (struct span){line->start, line->start}, diagnostics);
        return NULL;
    }

    struct span code = ini_strip_comment(line->text);
    struct assignment_text text = {.key = reading.key};
    if (reading.kind == LINE_ASSIGNMENT)
        code.end = ini_split_value(reading.after_equals, &text.value, &text.quoted);

    if (!ini_line_check_bytes(line, code, diagnostics) ||
        ini_report_foreign_syntax(line->text, diagnostics))
        return NULL;
    if (reading.kind == LINE_MALFORMED) {
        diagnostics_add(diagnostics, FAULT_SYNTAX, code, "expected 'key = value' or '[hosts]'");
        diagnostics_hint(diagnostics,
                         "a value stays on its key's line, and a comment starts with '#'");
        return NULL;
    }
    if (!text.quoted && !ini_check_stray_quotes(text.value, diagnostics))
        return NULL;
    text.prefixes = take_prefixes(&text.key);
    return assignment_new(&text, diagnostics);
}

bool ini_parse_header(const struct ini_line *line, struct span *patterns, Diagnostics *diagnostics)
{
    diagnostics_enter_line(diagnostics, line->number, line->start);
    struct span code = ini_strip_comment(line->text);
    if (ini_line_is_comment(line))
        code.end = code.start;
    if (!ini_line_check_bytes(line, code, diagnostics))
        return false;
    if (*code.start != '[') {
        diagnostics_add(diagnostics, FAULT_SECTION_HEADER, code, "the header has no opening '['");
        return diagnostics_hint(diagnostics, "write [HOSTS]");
    }

    int depth = 0;
    for (const char *p = code.start; p < code.end; p++) {
        if (*p == '[')
            depth++;
        if (*p != ']' || --depth > 0)
            continue;
        *patterns = (struct span){code.start + 1, p};
        struct span extra = span_trim((struct span){p + 1, code.end});
        if (span_is_empty(extra))
            return true;
        diagnostics_add(diagnostics, FAULT_SECTION_HEADER, extra,
                        "'%s' follows the header's closing ']'", EXCERPT(extra));
        return diagnostics_hint(diagnostics, "a header stands alone, with balanced brackets");
    }
    diagnostics_add(diagnostics, FAULT_SECTION_HEADER, code, "the header has no closing ']'");
    return diagnostics_hint(diagnostics, "write [HOSTS], with balanced brackets");
}

static bool reads_back_as(const char *key, const char *text, const char *value)
{
    g_autofree char *written =
        g_strconcat(param_key_env_name(key) ? "env.K = " : "k = ", text, NULL);
    struct ini_line line = {1, written, span_trim(span_of(written))};
    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    g_autoptr(Assignment) assignment = ini_parse_assignment(&line, unreported);
    return assignment && g_strcmp0(assignment->value, value) == 0;
}

char *ini_quote_value(const char *key, const char *value)
{
    static const char *const quotes[] = {"", "\"", "'"};
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        g_autofree char *text = g_strconcat(quotes[i], value, quotes[i], NULL);
        if (reads_back_as(key, text, value))
            return g_steal_pointer(&text);
    }
    return NULL;
}
