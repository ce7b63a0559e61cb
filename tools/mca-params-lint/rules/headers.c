#include "headers.h"

#include "overlap.h"
#include "printable.h"
#include "term_lists.h"

enum {
    RESPELLING_BUDGET = 2000000
};

/* One note stands for all: a list may name a small part of a large group. */
static void report_unmatched_terms(Lint *lint, const struct term_summary *summary)
{
    if (summary->unmatched_count == 0)
        return;
    struct span term = lint_text(lint, summary->unmatched);
    g_autofree char *more =
        summary->unmatched_count > 1
            ? g_strdup_printf(" (like %u more after it)", summary->unmatched_count - 1)
            : g_strdup("");
    struct finding *finding = findings_add(&lint->findings, RULE_UNMATCHED_TERM, summary->unmatched,
                                           "'%s' %s none of the listed hosts%s", EXCERPT(term),
                                           span_find(term, '=') ? "holds on" : "matches", more);
    finding->severity = SEVERITY_NOTE;
    finding_suggest(finding, summary->suggestion);
}

static bool is_empty_group(const Groups *groups, const struct group *group)
{
    const struct group_line *line = groups_line(groups, group->first_line);
    while (line && span_is_empty(line->terms))
        line = groups_next_line(groups, line);
    return !line;
}

static bool names_empty_group(const Groups *groups, struct span terms)
{
    for (struct term term; terms_next(&terms, &term);) {
        if (term.kind == TERM_GROUP && !term.excludes &&
            is_empty_group(groups, groups_find(groups, term_group_name(&term))))
            return true;
    }
    return false;
}

static bool can_never_apply(Lint *lint, struct span terms)
{
    if (!span_find(terms, '!') && !span_find(terms, '=') && !span_find(terms, '@'))
        return false;
    g_autoptr(GArray) headers = g_array_new(FALSE, FALSE, sizeof terms);
    g_array_append_val(headers, terms);
    return overlap_proves(lint->document->groups, headers, NULL, NULL, &lint->proof_budget);
}

static void report_never_applies(Lint *lint, struct location at, struct span terms)
{
    struct finding *finding =
        findings_add(&lint->findings, RULE_NEVER_APPLIES, at, "this header can never apply");
    /* A generated group may be empty for a while. */
    if (names_empty_group(lint->document->groups, terms)) {
        finding->severity = SEVERITY_NOTE;
        finding_hint(finding, "its group is empty");
    } else {
        finding_hint(finding, "all conditions must hold at once, and a '!' beats every other term");
    }
}

static void report_unmatched_section(Lint *lint, struct location at,
                                     const struct term_summary *summary)
{
    struct finding *finding = findings_add(&lint->findings, RULE_UNMATCHED_SECTION, at,
                                           "this section matches none of the listed hosts");
    struct span term = summary->unmatched_count ? lint_text(lint, summary->unmatched) : span_of("");
    if (span_find(term, '='))
        finding_hint(finding, "'%s' holds on none of them", EXCERPT(term));
    finding_suggest(finding, summary->suggestion);
}

static void check_section(struct term_check *check, guint index)
{
    Lint *lint = check->lint;
    const struct section *section = document_section(lint->document, index);
    struct location at = lint_at_header(lint, section, section->patterns);
    bool is_used = cluster_uses_section(lint->cluster, index);
    struct term_summary summary = {0};
    check_terms(check, at, section->patterns,
                is_used ? RULE_UNMATCHED_TERM : RULE_UNMATCHED_SECTION, &summary);

    /* A fault in a group's line takes hosts from the group. */
    if (!is_used && !summary.has_finding && !lint->document->diagnostics->seen &&
        can_never_apply(lint, section->patterns))
        report_never_applies(lint, at, section->patterns);
    else if (is_used)
        report_unmatched_terms(lint, &summary);
    else if (!lint->samples && !summary.has_finding)
        report_unmatched_section(lint, at, &summary);
    g_free(summary.suggestion);
}

static struct location at_group_line(const Lint *lint, const struct group_line *line)
{
    return lint_at_part(lint, (struct location){line->file, line->line, {0}}, line->name);
}

static void check_group(struct term_check *check, const struct group *group)
{
    const Groups *groups = check->lint->document->groups;
    struct term_summary summary = {0};
    for (const struct group_line *line = groups_line(groups, group->first_line); line;
         line = groups_next_line(groups, line)) {
        if (group_line_counts(line))
            check_terms(check, at_group_line(check->lint, line), line->terms, RULE_UNMATCHED_TERM,
                        &summary);
    }
    report_unmatched_terms(check->lint, &summary);
    g_free(summary.suggestion);
}

/* Such a file is generated, and lists every partition whether a section needs it or not. */
static bool holds_only_groups(const Lint *lint, const char *file)
{
    const struct section *last = lint_section_at(lint, (struct location){file, G_MAXUINT, {0}});
    return last->line == 0 && last->first == last->end;
}

static void report_unused(Lint *lint, const struct group *group)
{
    const struct group_line *line = groups_line(lint->document->groups, group->first_line);
    struct finding *finding =
        findings_add(&lint->findings, RULE_UNUSED_GROUP, at_group_line(lint, line),
                     "nothing uses the group '@%s'", EXCERPT(group->name));
    if (holds_only_groups(lint, line->file))
        finding->severity = SEVERITY_NOTE;
    else
        finding_hint(finding, "write [@%s] for its hosts, or remove it", EXCERPT(group->name));
}

static void check_groups(struct term_check *check)
{
    const GPtrArray *all = check->lint->document->groups->all;
    for (guint i = 0; i < all->len; i++)
        check_group(check, all->pdata[i]);
    /* A header or a line that cannot be read may use any group. */
    for (guint i = 0; i < all->len && !check->lint->document->diagnostics->seen; i++) {
        if (!g_hash_table_contains(check->used_groups, all->pdata[i]))
            report_unused(check->lint, all->pdata[i]);
    }
}

void check_headers(Lint *lint)
{
    g_autoptr(GHashTable) used_groups = g_hash_table_new(NULL, NULL);
    struct term_check check = {lint, NULL, RESPELLING_BUDGET, used_groups};
    g_autoptr(Respeller) respeller =
        lint->samples ? NULL : respeller_new(lint->hosts, &check.budget);
    check.respeller = respeller;
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        if (section->line && !section->broken)
            check_section(&check, i);
    }
    check_groups(&check);
}
