#include "term_lists.h"

#include "evaluator.h"
#include "inputs/samples.h"
#include "patterns.h"

static void report_impossible(Lint *lint, struct location at, const struct condition *condition)
{
    struct finding *finding = findings_add(&lint->findings, RULE_NEVER_APPLIES, at,
                                           "'%s' can never hold", EXCERPT(lint_text(lint, at)));
    finding_hint(finding, condition->kind == CONDITION_OPENMPI
                              ? "write a version's start, as in openmpi=4.1 or openmpi=[5-6]"
                              : "write ranks as in local_rank=2 or local_rank=[0-3]");
}

static void report_slip(Lint *lint, enum rule_id rule, struct location at, const char *verdict,
                        const char *meant)
{
    struct finding *finding =
        findings_add(&lint->findings, rule, at, "'%s' %s", EXCERPT(lint_text(lint, at)), verdict);
    finding->severity = SEVERITY_WARNING;
    finding_suggest(finding, meant);
}

static void check_ranges(Lint *lint, Respeller *respeller, struct location line,
                         struct span pattern)
{
    struct span range;
    g_autofree char *meant =
        span_find(pattern, '[') ? respell_range(respeller, pattern, &range) : NULL;
    if (meant)
        report_slip(lint, RULE_UNMATCHED_TERM, lint_at_part(lint, line, range),
                    "misses hosts whose numbers have other zeros", meant);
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

/* Whether the other terms could take in a host that this exclusion names. */
static bool excludes_something(const Lint *lint, struct span terms, const struct term *exclusion)
{
    g_autoptr(HostSet) hosts = sample_hosts_of_pattern(exclusion->text);
    bool includes = false;
    for (guint i = 0; !includes && i < hosts->names->len; i++) {
        struct host_name host;
        host_name_init(&host, hosts->names->pdata[i]);
        g_autoptr(Evaluator) evaluator = evaluator_new(lint->document->groups, &host, NULL);
        struct tally tally = {0};
        struct span rest = terms;
        for (struct term term; terms_next(&rest, &term);) {
            if (term_includes(&term))
                tally_add(&tally, &term, evaluator_answer(evaluator, term.text), 1);
        }
        includes = tally_included(&tally) != ANSWER_NO;
    }
    return includes;
}

/* The terms beside an exclusion say which hosts it is about, so it needs no list of them. */
static bool check_exclusion(struct term_check *check, struct location line, struct span terms,
                            const struct term *term)
{
    Lint *lint = check->lint;
    check->budget -= (gssize)span_length(terms);
    if (span_find(term->text, '*') || check->budget <= 0 || excludes_something(lint, terms, term))
        return true;
    g_autoptr(HostSet) included = sample_hosts_of_terms(lint->document->groups, terms);
    g_autoptr(Respeller) respeller = respeller_new(included, &check->budget);
    check->budget -= (gssize)included->names->len;
    g_autofree char *meant = respell(respeller, term->text).pattern;
    if (meant)
        report_slip(lint, RULE_UNMATCHED_TERM, lint_at_part(lint, line, term->text),
                    "matches no host that the other terms take in", meant);
    return !meant;
}

static bool may_exclude_nothing(const Lint *lint, const struct term *term)
{
    return term->excludes && term->kind == TERM_PATTERN &&
           (lint->samples || cluster_term_holds(lint->cluster, term) == ANSWER_NO);
}

/* Returns false after a finding. */
static bool check_spelling(struct term_check *check, struct location line, struct span terms,
                           const struct term *term)
{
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
