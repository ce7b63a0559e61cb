#include "input.h"

#include "cli.h"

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
