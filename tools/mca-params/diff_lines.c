#include "diff_lines.h"

#include "display.h"
#include "model/levels.h"

static void append_line(GString *text, const char *sign, const struct setting *setting,
                        const char *condition, Release release)
{
    gsize start = text->len;
    const char *limit = limit_of_setting(setting, release);
    bool has_remark = limit || !is_from_ini(setting);
    display_assignment(g_string_append(text, sign), setting->key, setting->value);
    if (condition || has_remark)
        display_comment(text, start);
    if (limit)
        g_string_append(text, limit);
    else if (has_remark)
        display_place(text, setting->file, setting->line);
    if (condition)
        g_string_append_printf(text, "%sif %s", has_remark ? ", " : "", condition);
    g_string_append_c(text, '\n');
}

void append_change(GString *text, const struct setting *before, const struct setting *after,
                   const char *condition, Release release)
{
    /* A flat file's value is news only where no line of an INI file shows the change. */
    bool shows_flat_value = !is_from_ini(before) && !is_from_ini(after);
    if (before && (is_from_ini(before) || shows_flat_value))
        append_line(text, "- ", before, condition, release);
    if (after && (is_from_ini(after) || shows_flat_value))
        append_line(text, "+ ", after, condition, release);
}
