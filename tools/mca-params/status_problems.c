#include "status.h"

void status_add_problem(struct status *status, enum problem_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = printable(raw);
    for (guint i = 0; i < status->problems->len; i++) {
        if (strcmp(message, g_array_index(status->problems, struct problem, i).message) == 0)
            return;
    }
    struct problem problem = {kind, g_steal_pointer(&message)};
    g_array_append_val(status->problems, problem);
}
