#include "ini_foreign.h"

#include "assignment.h"
#include "ini_lines.h"
#include "ini_value.h"
#include "ompi/names.h"
#include "param_key.h"
#include "printable.h"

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

static bool recognise(struct span line, struct foreign_line *foreign)
{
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

bool ini_report_foreign_syntax(struct span line, Diagnostics *diagnostics)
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
