/* The recursion goes only through group lines without a fault, so GROUP_DEPTH_MAX bounds it. */
// NOLINTBEGIN(misc-no-recursion)
#include "evaluator.h"

#include "base/text.h"
#include "host_match.h"

enum {
    REASONS_MAX = 200
};

struct membership {
    bool is_known;
    enum answer answer;
    /* The line that takes the host in, may do so, or would but for an exclusion or a condition.
     * NULL if there is none. */
    const struct group_line *line;
};

struct evaluator {
    const Groups *groups;
    const Host *host;
    struct host_name name;
    struct membership *memberships; /* for each group */
    bool asked_for_rank;
};

struct judgement {
    enum answer answer;
    struct term obstacle; /* an exclusion or condition that says no; its text is NULL for none */
    bool was_ruled_out;   /* by that, or by an obstacle in a group that the terms include */
};

Evaluator *evaluator_new(const Groups *groups, const Host *host)
{
    Evaluator *evaluator = g_new(Evaluator, 1);
    *evaluator =
        (Evaluator){groups, host, .memberships = g_new0(struct membership, groups->all->len)};
    if (host->name)
        host_name_init(&evaluator->name, host->name);
    return evaluator;
}

void evaluator_reset(Evaluator *evaluator)
{
    for (guint i = 0; i < evaluator->groups->all->len; i++)
        evaluator->memberships[i] = (struct membership){0};
}

bool evaluator_asked_for_rank(const Evaluator *evaluator)
{
    return evaluator->asked_for_rank;
}

void evaluator_free(Evaluator *evaluator)
{
    if (!evaluator)
        return;
    g_free(evaluator->memberships);
    g_free(evaluator);
}

static struct judgement judge(Evaluator *evaluator, struct span terms);

static bool is_for_others(const Evaluator *evaluator, const struct group_line *line)
{
    return line->needs_first_term && evaluator->host->name &&
           pattern_starts_otherwise(line->terms, &evaluator->name);
}

static const struct membership *membership_of(Evaluator *evaluator, const struct term *term)
{
    const Groups *groups = evaluator->groups;
    const struct group *group = groups_find(groups, term_group_name(term));
    struct membership *membership = &evaluator->memberships[group->index];
    if (membership->is_known)
        return membership;
    for (const struct group_line *line = groups_line(groups, group->first_line);
         line && membership->answer != ANSWER_YES; line = groups_next_line(groups, line)) {
        if (is_for_others(evaluator, line) || !group_line_counts(line))
            continue;
        struct judgement judgement = judge(evaluator, line->terms);
        if (judgement.answer > membership->answer || (!membership->line && judgement.was_ruled_out))
            *membership = (struct membership){false, judgement.answer, line};
    }
    membership->is_known = true;
    return membership;
}

static enum answer answer_pattern(const Evaluator *evaluator, struct span pattern)
{
    if (!evaluator->host->name)
        return span_equals(pattern, "*") ? ANSWER_YES : ANSWER_UNKNOWN;
    return answer_of(pattern_matches(pattern, &evaluator->name));
}

static enum answer answer_term(Evaluator *evaluator, const struct term *term)
{
    if (term->kind == TERM_PATTERN)
        return answer_pattern(evaluator, term->text);
    if (term->kind == TERM_GROUP)
        return membership_of(evaluator, term)->answer;
    struct condition condition = condition_of(term->text);
    evaluator->asked_for_rank |= condition.kind == CONDITION_LOCAL_RANK;
    return host_answer(evaluator->host, &condition);
}

/* Terms are asked in these steps, so that a fact is fetched only where the names leave it open. */
enum step {
    STEP_NAMES,
    STEP_EXCLUDED_NAMES,
    STEP_GROUPS,
    STEP_EXCLUDED_GROUPS,
    STEP_CONDITIONS,
};

static enum step step_of(const struct term *term)
{
    if (term->kind == TERM_CONDITION)
        return STEP_CONDITIONS;
    if (term->kind == TERM_GROUP)
        return term->excludes ? STEP_EXCLUDED_GROUPS : STEP_GROUPS;
    return term->excludes ? STEP_EXCLUDED_NAMES : STEP_NAMES;
}

static struct judgement judge(Evaluator *evaluator, struct span terms)
{
    if (is_one_glob(terms))
        return (struct judgement){.answer = answer_pattern(evaluator, terms)};

    struct tally tally = {0};
    bool was_ruled_out = false;
    unsigned steps_left = 1U << STEP_NAMES;
    for (enum step step = STEP_NAMES; steps_left; steps_left &= ~(1U << step++)) {
        struct span rest = terms;
        for (struct term term; (steps_left & 1U << step) && terms_next(&rest, &term);) {
            steps_left |= step == STEP_NAMES ? 1U << step_of(&term) : 0;
            if (step_of(&term) != step || (term_includes(&term) && tally.includes[ANSWER_YES]))
                continue;
            const struct membership *member =
                step == STEP_GROUPS ? membership_of(evaluator, &term) : NULL;
            tally_add(&tally, &term, member ? member->answer : answer_term(evaluator, &term), 1);
            if (tally.demands[ANSWER_NO])
                return (struct judgement){ANSWER_NO, term, true};
            was_ruled_out |= member && member->line;
        }
        bool has_all_includes = step >= STEP_GROUPS || !(steps_left & 1U << STEP_GROUPS);
        if (has_all_includes && tally_included(&tally) == ANSWER_NO)
            break;
    }
    return (struct judgement){.answer = tally_answer(&tally), .was_ruled_out = was_ruled_out};
}

enum answer evaluator_answer(Evaluator *evaluator, struct span terms)
{
    return judge(evaluator, terms).answer;
}

static void explain_terms(Evaluator *evaluator, struct span terms, struct reason place,
                          GArray *reasons);

static void explain_term(Evaluator *evaluator, const struct term *term, struct reason reason,
                         GArray *reasons)
{
    reason.term = *term;
    reason.answer = answer_term(evaluator, term);
    g_array_append_val(reasons, reason);
    const struct group_line *line =
        term->kind == TERM_GROUP ? membership_of(evaluator, term)->line : NULL;
    if (line)
        explain_terms(
            evaluator, line->terms,
            (struct reason){.depth = reason.depth + 1, .file = line->file, .line = line->line},
            reasons);
}

static bool has_match(Evaluator *evaluator, struct span terms, struct term *match)
{
    for (enum term_kind kind = TERM_PATTERN; kind <= TERM_GROUP; kind++) {
        for (struct span rest = terms; terms_next(&rest, match);) {
            if (match->kind == kind && !match->excludes &&
                answer_term(evaluator, match) == ANSWER_YES)
                return true;
        }
    }
    return false;
}

static void explain_terms(Evaluator *evaluator, struct span terms, struct reason place,
                          GArray *reasons)
{
    struct judgement judgement = judge(evaluator, terms);
    if (judgement.obstacle.text.start) {
        explain_term(evaluator, &judgement.obstacle, place, reasons);
        return;
    }
    struct term term;
    bool is_included = judgement.answer != ANSWER_NO && has_match(evaluator, terms, &term);
    if (is_included)
        explain_term(evaluator, &term, place, reasons);
    while (reasons->len < REASONS_MAX && terms_next(&terms, &term)) {
        if (term_includes(&term) ? !is_included : judgement.answer != ANSWER_NO)
            explain_term(evaluator, &term, place, reasons);
    }
}

struct condition evaluator_open_condition(Evaluator *evaluator, struct span terms)
{
    struct term term;
    bool is_included = has_match(evaluator, terms, &term);
    while (terms_next(&terms, &term)) {
        if (!(is_included && term_includes(&term)) &&
            answer_term(evaluator, &term) == ANSWER_UNKNOWN)
            break;
    }
    return term.kind == TERM_GROUP
               ? evaluator_open_condition(evaluator, membership_of(evaluator, &term)->line->terms)
               : condition_of(term.text);
}

GArray *evaluator_explain(Evaluator *evaluator, struct span terms)
{
    GArray *reasons = g_array_new(FALSE, FALSE, sizeof(struct reason));
    explain_terms(evaluator, terms, (struct reason){0}, reasons);
    return reasons;
}

char *reason_to_string(const struct reason *reason)
{
    static const char *const words[][ANSWER_YES + 1] = {
        [TERM_PATTERN] = {"does not match", "may match", "matches"},
        [TERM_GROUP] = {"does not match", "may match", "matches"},
        [TERM_CONDITION] = {"does not hold", "is not known", "holds"},
    };
    const struct term *term = &reason->term;
    return g_strconcat(EXCERPT(term->text), " ", words[term->kind][reason->answer],
                       term->excludes && reason->answer == ANSWER_YES ? ", and is excluded" : NULL,
                       NULL);
}
// NOLINTEND(misc-no-recursion)
