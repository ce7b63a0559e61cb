#include "diagnostics.h"

#include "text.h"

static const char *const fault_names[] = {
#define RULE(id, name, ...) [FAULT_##id] = (name),
#include "base/fault_table.h"
#undef RULE
};

static void diagnostic_free(gpointer data)
{
    struct mca_params_diagnostic *diagnostic = data;
    g_free((char *)diagnostic->file);
    g_free((char *)diagnostic->message);
    g_free((char *)diagnostic->hint);
    g_free((char *)diagnostic->fix);
    g_free(diagnostic);
}

Diagnostics *diagnostics_new(size_t limit)
{
    Diagnostics *diagnostics = g_new0(Diagnostics, 1);
    diagnostics->faults = g_ptr_array_new_with_free_func(diagnostic_free);
    diagnostics->limit = limit;
    diagnostics->file = "";
    return diagnostics;
}

void mca_params_diagnostics_free(Diagnostics *diagnostics)
{
    if (!diagnostics)
        return;
    g_ptr_array_unref(diagnostics->faults);
    g_free(diagnostics);
}

size_t mca_params_diagnostics_count(const Diagnostics *diagnostics)
{
    return diagnostics->faults->len;
}

const struct mca_params_diagnostic *mca_params_diagnostics_get(const Diagnostics *diagnostics,
                                                               size_t index)
{
    return index < diagnostics->faults->len ? diagnostics->faults->pdata[index] : NULL;
}

void diagnostics_enter_line(Diagnostics *diagnostics, unsigned line, const char *line_start)
{
    diagnostics->line = line;
    diagnostics->line_start = line_start;
}

bool diagnostics_add(Diagnostics *diagnostics, enum fault_id fault, struct span at,
                     const char *format, ...)
{
    if (++diagnostics->seen > diagnostics->limit)
        return false;

    struct mca_params_diagnostic *diagnostic = g_new0(struct mca_params_diagnostic, 1);
    diagnostic->file = g_strdup(diagnostics->file);
    diagnostic->line = diagnostics->line;
    diagnostic->column = (unsigned)(at.start - diagnostics->line_start) + 1;
    diagnostic->length = (unsigned)span_length(at);
    diagnostic->rule = fault_names[fault];
    va_list arguments;
    va_start(arguments, format);
    diagnostic->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(diagnostics->faults, diagnostic);
    return false;
}

static struct mca_params_diagnostic *latest(Diagnostics *diagnostics)
{
    if (diagnostics->seen > diagnostics->limit)
        return NULL;
    return diagnostics->faults->pdata[diagnostics->faults->len - 1];
}

bool diagnostics_hint(Diagnostics *diagnostics, const char *format, ...)
{
    struct mca_params_diagnostic *diagnostic = latest(diagnostics);
    if (diagnostic) {
        va_list arguments;
        va_start(arguments, format);
        diagnostic->hint = g_strdup_vprintf(format, arguments);
        va_end(arguments);
    }
    return false;
}

bool diagnostics_fix(Diagnostics *diagnostics, const char *replacement)
{
    struct mca_params_diagnostic *diagnostic = latest(diagnostics);
    if (diagnostic)
        diagnostic->fix = g_strdup(replacement);
    return false;
}

char *diagnostic_to_string(const struct mca_params_diagnostic *diagnostic)
{
    GString *out = g_string_new(NULL);
    printable_append(out, span_of(diagnostic->file));
    if (diagnostic->line)
        g_string_append_printf(out, ":%u:%u", diagnostic->line, diagnostic->column);
    g_string_append_printf(out, ": %s", diagnostic->message);
    if (diagnostic->hint)
        g_string_append_printf(out, "; %s", diagnostic->hint);
    return g_string_free(out, FALSE);
}

char *diagnostics_first_message(const Diagnostics *diagnostics)
{
    const struct mca_params_diagnostic *fault = diagnostics->faults->pdata[0];
    return g_strjoin("; ", fault->message, fault->hint, NULL);
}
