#include "cli.h"

#include "base/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

G_GNUC_PRINTF(1, 0) static void complain_with(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = printable(message);
    print_error("%s: %s\n", g_get_prgname(), safe);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain_with(format, arguments);
    va_end(arguments);
}

static void (*last_act)(void);

void before_dying(void (*act)(void))
{
    last_act = act;
}

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain_with(format, arguments);
    va_end(arguments);
    if (last_act)
        last_act();
    _Exit(EXIT_TROUBLE);
}

void die_for_option(int code, char *const *argv)
{
    if (code == ':')
        die("%s needs a value; try --help", argv[optind - 1]);
    if (g_ascii_isgraph(optopt) && !g_str_has_prefix(argv[optind - 1], "--"))
        die("unknown option '-%c'; try --help", optopt);
    die("unknown option '%s'; try --help", argv[optind - 1]);
}

int choose(const char *option, const char *value, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        if (strcmp(value, choices[i]) == 0)
            return i;
    }
    die("%s takes one of %s, not '%s'", option, g_strjoinv(", ", (char **)choices), value);
}

int finish_output(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the output: %s", strerror(errno));
    return status;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void json_print(json_t *value)
{
    json_dumpf(value, stdout, JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    json_decref(value);
}

gboolean fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return FALSE;
}

void given_option(Given **given, const char *text)
{
    if (!*given)
        *given = given_new();
    const char *fault = given_add(*given, text);
    if (fault)
        die("--given: %s", fault);
}

bool input_passed(const Diagnostics *diagnostics, GError **error)
{
    if (!diagnostics->seen)
        return true;
    g_autofree char *text = diagnostic_to_string(mca_params_diagnostics_get(diagnostics, 0));
    return fail(error, "%s", text);
}

bool input_check(const File *file, GError **error)
{
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    file_is_usable(file, diagnostics);
    return input_passed(diagnostics, error);
}

char *checksum_of(const File *file)
{
    return file->failure ? NULL
                         : g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                                       (const guchar *)file->bytes, file->size);
}
