#include "term_lists.h"

#include "evaluator.h"
#include "host_pattern.h"
#include "inputs/samples.h"
#include "overlap.h"
#include "pattern_names.h"
#include "patterns.h"
#include "printable.h"

static void report_impossible(Lint *lint, struct location at, const struct condition *condition)
{
    struct finding *finding = findings_add(&lint->findings, RULE_NEVER_APPLIES, at,
                                           "'%s' can never hold", EXCERPT(lint_text(lint, at)));
    finding_hint(finding, condition->kind == CONDITION_OPENMPI
                              ? "write a version's start, as in openmpi=4.1 or openmpi=[5-6]"
                              : "write ranks as in local_rank=2 or local_rank=[0-3]");
}

static struct finding *report_slip(Lint *lint, enum rule_id rule, struct location at,
                                   const char *verdict, const char *meant)
{
    struct finding *finding =
        findings_add(&lint->findings, rule, at, "'%s' %s", EXCERPT(lint_text(lint, at)), verdict);
    finding->severity = SEVERITY_WARNING;
    finding_suggest(finding, meant);
    return finding;
}

/* Returns whether it found one to report. */
static bool check_ranges(Lint *lint, Respeller *respeller, struct location line,
                         struct span pattern)
{
    struct span range;
    g_autofree char *meant =
        span_find(pattern, '[') ? respell_range(respeller, pattern, &range) : NULL;
    if (meant)
        report_slip(lint, RULE_UNMATCHED_TERM, lint_at_part(lint, line, range),
                    "misses hosts whose numbers have other zeros", meant);
    return meant != NULL;
}

static void check_listed(struct term_check *check, struct location line, const struct term *term,
                         enum rule_id rule, struct term_summary *summary)
{
    Lint *lint = check->lint;
    bool is_pattern = term->kind == TERM_PATTERN;
    if (cluster_term_holds(lint->cluster, term) != ANSWER_NO) {
        if (is_pattern)
            check_ranges(lint, check->respeller, line, term->text);
        return;
    }
    struct location at = lint_at_part(lint, line, term->text);
    struct respelling meant =
        is_pattern ? respell(check->respeller, term->text) : (struct respelling){0};
    if (meant.pattern && meant.is_slip) {
        report_slip(lint, term->excludes ? RULE_UNMATCHED_TERM : rule, at,
                    "matches none of the listed hosts", meant.pattern);
        summary->has_finding = true;
    } else if (summary->unmatched_count++ == 0) {
        summary->unmatched = at;
        summary->suggestion = g_steal_pointer(&meant.pattern);
    }
    g_free(meant.pattern);
}

/* The exclusion, and then each term that includes hosts. */
static GArray *exclusion_and_inclusions(struct span terms, const struct term *exclusion)
{
    GArray *headers = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_array_append_val(headers, exclusion->text);
    for (struct term term; terms_next(&terms, &term);) {
        if (term_includes(&term))
            g_array_append_val(headers, term.text);
    }
    return headers;
}

static bool includes_first_name(const Groups *groups, const GArray *headers)
{
    g_autoptr(PatternNames) names = pattern_names_new(g_array_index(headers, struct span, 0));
    Host host = {.name = pattern_names_count(names) ? pattern_names_get(names, 0)->str : ""};
    if (!*host.name || strlen(host.name) > HOST_NAME_BYTES_MAX)
        return false;
    g_autoptr(Evaluator) evaluator = evaluator_new(groups, &host);
    for (guint i = 1; i < headers->len; i++) {
        if (evaluator_answer(evaluator, g_array_index(headers, struct span, i)) != ANSWER_NO)
            return true;
    }
    return false;
}

static bool includes_none(const bool *applies, void *headers)
{
    for (guint i = 1; i < ((const GArray *)headers)->len; i++) {
        if (applies[i])
            return false;
    }
    return true;
}

/* One name mostly shows that it does exclude something, and spares the proof. */
static bool excludes_nothing(struct term_check *check, struct span terms, const struct term *term)
{
    const Groups *groups = check->lint->document->groups;
    g_autoptr(GArray) headers = exclusion_and_inclusions(terms, term);
    return headers->len > 1 && !includes_first_name(groups, headers) &&
           overlap_proves(groups, headers, includes_none, headers, &check->budget);
}

static bool report_idle_exclusion(Lint *lint, Respeller *included, struct location at)
{
    struct span pattern = lint_text(lint, at);
    g_autofree char *meant = respell(included, pattern).pattern;
    /* With a list it gets a note anyway, and a wildcard may be there just in case. */
    if (!meant && (!lint->samples || span_find(pattern, '*')))
        return false;
    struct finding *finding = report_slip(lint, RULE_UNMATCHED_TERM, at,
                                          "matches no host that the other terms take in", meant);
    if (!meant)
        finding->severity = SEVERITY_NOTE;
    return true;
}

/* The terms beside an exclusion say which hosts it is about, so it needs no list of them. */
static bool check_exclusion(struct term_check *check, struct location line, struct span terms,
                            const struct term *term)
{
    Lint *lint = check->lint;
    check->budget -= (gssize)span_length(terms);
    if (check->budget <= 0)
        return true;
    bool is_idle = excludes_nothing(check, terms, term);
    if (!is_idle && !span_find(term->text, '['))
        return true;
    g_autoptr(HostSet) hosts = sample_hosts_of_terms(lint->document->groups, terms);
    g_autoptr(Respeller) included = respeller_new(hosts, &check->budget);
    check->budget -= (gssize)hosts->names->len;
    if (is_idle)
        return !report_idle_exclusion(lint, included, lint_at_part(lint, line, term->text));
    return !check_ranges(lint, included, line, term->text);
}

static bool may_exclude_nothing(const Lint *lint, const struct term *term)
{
    return term->excludes && term->kind == TERM_PATTERN &&
           (lint->samples || cluster_term_holds(lint->cluster, term) == ANSWER_NO);
}

/* As the "1" in "local_rank=0,1", or the "ib1" in "interface=ib0,ib1". */
static bool looks_like_second_value(struct span terms, const struct term *term)
{
    const char *word = term->text.start;
    while (word > terms.start && !is_blank(word[-1]))
        word--;
    struct span before = {word, term->text.start};
    if (span_is_empty(before) || before.end[-1] != ',' || !span_find(before, '='))
        return false;
    return g_ascii_isdigit(*term->text.start) ||
           (memmem(word, span_length(before), "interface=", strlen("interface=")) &&
            is_usual_interface(term->text));
}

static void report_second_value(Lint *lint, struct location line, const struct term *term)
{
    finding_hint(findings_add(&lint->findings, RULE_NOT_A_HOST,
                              lint_at_part(lint, line, term->text),
                              "a comma ends the condition, so '%s' is a host name here",
                              EXCERPT(term->text)),
                 "list numbers in brackets, as in local_rank=[0,1], or give a group one line for "
                 "each value");
}

/* Returns false after a finding. */
static bool check_spelling(struct term_check *check, struct location line, struct span terms,
                           const struct term *term)
{
    if (term->kind == TERM_PATTERN && looks_like_second_value(terms, term)) {
        report_second_value(check->lint, line, term);
        return false;
    }
    if (term->kind == TERM_PATTERN)
        return check_pattern(check->lint, line, term, span_same(span_trim(terms), term->text)) &&
               (!may_exclude_nothing(check->lint, term) ||
                check_exclusion(check, line, terms, term));
    struct condition condition = condition_of(term->text);
    if (condition_can_hold(&condition))
        return true;
    report_impossible(check->lint, lint_at_part(check->lint, line, term->text), &condition);
    return false;
}

void check_terms(struct term_check *check, struct location line, struct span terms,
                 enum rule_id rule, struct term_summary *summary)
{
    struct span rest = terms;
    for (struct term term; terms_next(&rest, &term);) {
        if (term.kind == TERM_GROUP)
            g_hash_table_add(check->used_groups,
                             groups_find(check->lint->document->groups, term_group_name(&term)));
        else if (!check_spelling(check, line, terms, &term))
            summary->has_finding = true;
        else if (check->respeller)
            check_listed(check, line, &term, rule, summary);
    }
}
