/* One host's settings as the lines of an INI file, with all else in comments. */
#include "display.h"
#include "evaluator.h"
#include "param_key.h"
#include "printable.h"
#include "shown.h"

#include <stdio.h>

static void end_with_place(GString *out, gsize line_start, const Assignment *assignment,
                           const char *remark)
{
    g_autofree char *place = place_of_assignment(assignment);
    display_comment(out, line_start);
    g_string_append(out, place);
    if (remark)
        g_string_append_printf(out, " (%s)", remark);
    g_string_append_c(out, '\n');
}

static void add_setting(GString *out, const char *lead, const struct setting *setting,
                        const char *remark)
{
    gsize start = out->len;
    display_assignment(g_string_append(out, lead), setting->key, setting->value);
    end_with_place(out, start, setting->assignment, remark);
}

static void add_losers(GString *out, const char *lead, const struct decision *decision)
{
    for (guint i = 0; i < loser_count(decision); i++)
        add_setting(out, lead, decision->losers->pdata[i], NULL);
}

static void add_withdrawal(GString *out, const struct decision *decision)
{
    const Assignment *by = decision->withdrawn_by;
    gsize start = out->len;
    g_string_append_printf(out, "# %s ", EXCERPT_STR(withdrawn_key(decision)));
    if (!by->value)
        g_string_append(out, "is unset");
    else if (!link_key_parse(by->key, &(struct link_key){0}))
        g_string_append_printf(out, "gives way to %s", EXCERPT_STR(by->key));
    else
        g_string_append_printf(out, "is not in the %s list", by->other ? "higher" : "later");
    end_with_place(out, start, by, NULL);
    add_losers(out, "#   withdraws ", decision);
}

static void add_reason(GString *out, const struct reason *reason)
{
    gsize start = out->len;
    g_autofree char *text = reason_to_string(reason);
    g_string_append_printf(out, "#     %*s%s", 2 * (int)reason->depth, "", text);
    if (reason->file) {
        display_comment(out, start);
        display_place(out, reason->file, reason->line);
    }
    g_string_append_c(out, '\n');
}

/* Under a heading that says whether it matches, a header of one pattern explains itself. */
static bool explains_itself(const struct verdict *verdict)
{
    struct span rest = span_of(verdict->section.patterns);
    struct term term;
    return terms_next(&rest, &term) && term.kind == TERM_PATTERN && !term.excludes &&
           !terms_next(&rest, &term);
}

static void add_verdicts(GString *out, const GArray *verdicts, enum answer answer,
                         const char *heading)
{
    for (guint i = 0; i < verdicts->len; i++) {
        const struct verdict *verdict = &g_array_index(verdicts, struct verdict, i);
        if (verdict->answer != answer)
            continue;
        if (heading)
            g_string_append_printf(out, "# %s\n", (const char *)g_steal_pointer(&heading));
        display_section(out, &verdict->section);
        for (guint j = 0; j < verdict->reasons->len && !explains_itself(verdict); j++)
            add_reason(out, &g_array_index(verdict->reasons, struct reason, j));
    }
}

static void add_sections(GString *out, const struct shown *shown)
{
    const Resolution *resolution = shown->resolution;
    g_string_append_printf(out, "# %s that match %s\n",
                           resolution->sections->len ? "Sections" : "There are no sections",
                           EXCERPT_STR(shown->host));
    add_verdicts(out, resolution->verdicts, ANSWER_YES, NULL);
    add_verdicts(out, resolution->verdicts, ANSWER_NO, "Sections that do not match");
    add_verdicts(out, resolution->verdicts, ANSWER_UNKNOWN, UNDECIDED_HEADING);
}

void show_as_text(const struct shown *shown)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (shown->trace)
        add_sections(out, shown);
    for (guint i = 0; i < shown->settled->len; i++) {
        const struct decision *decision = shown->settled->pdata[i];
        add_setting(out, "", decision->winner, limit_of_setting(decision->winner, shown->release));
        if (shown->trace)
            add_losers(out, "#   overrides ", decision);
    }
    for (guint i = 0; shown->trace && i < shown->withdrawn->len; i++)
        add_withdrawal(out, shown->withdrawn->pdata[i]);
    display_ineffective(out, shown->ineffective);
    if (!shown->trace)
        display_undecided(out, shown->resolution->undecided);
    fputs(out->str, stdout);
}
