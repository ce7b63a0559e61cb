/* Reports headers, groups and single terms that do not mean what they seem to, or reach no host. */
#include "base/text.h"
#include "checks.h"
#include "format/evaluator.h"
#include "inputs/proofs.h"
#include "inputs/respell.h"
#include "patterns.h"

const struct rule RULE_SUSPICIOUS_RANGE = {
    "suspicious-range",
    SEVERITY_WARNING,
    0,
    "brackets that match less than they seem to",
    "Digits in brackets are numbers, so n[12] matches n12 and neither n1 nor n2. Brackets with a "
    "letter match one character, so [gpu,cpu] does not match a word.",
};

static void report_lone_number(Lint *lint, struct location line, struct span pattern,
                               struct span digits)
{
    struct span before = {pattern.start, digits.start - 1};
    struct span after = {digits.end + 1, pattern.end};
    g_autoptr(GString) each = g_string_new(NULL);
    for (const char *p = digits.start; p < digits.end; p++)
        g_string_append_printf(each, "%s%c", each->len ? "," : "", *p);
    g_autofree char *plain = g_strconcat(EXCERPT(before), EXCERPT(digits), EXCERPT(after), NULL);

    struct finding *finding =
        findings_add(&lint->findings, &RULE_SUSPICIOUS_RANGE, lint_at_part(lint, line, digits),
                     "'%s' matches '%s' only", EXCERPT(pattern), plain);
    finding_hint(finding, "write '%s[%s]%s' or '%s'", EXCERPT(before), each->str, EXCERPT(after),
                 plain);
}

/* As in [gpu,cpu]: a comma in a class, beside more than one letter in a row. */
static bool lists_words(struct span class)
{
    for (const char *p = class.start; p + 1 < class.end; p++) {
        if (g_ascii_isalnum(p[0]) && g_ascii_isalnum(p[1]))
            return span_find(class, ',');
    }
    return false;
}

static void check_brackets(Lint *lint, struct location line, struct span pattern)
{
    struct span rest = pattern;
    for (struct token token; pattern_next_token(&rest, &token);) {
        struct span after_digits = token.text;
        if (token.kind == TOKEN_NUMBERS && span_length(span_take_digits(&after_digits)) > 1 &&
            span_is_empty(after_digits))
            report_lone_number(lint, line, pattern, token.text);
        if (token.kind == TOKEN_CLASS && lists_words(token.text))
            finding_hint(findings_add(&lint->findings, &RULE_SUSPICIOUS_RANGE,
                                      lint_at_part(lint, line, token.text),
                                      "'[%s]' matches one character, not a word",
                                      EXCERPT(token.text)),
                         "write one pattern for each word");
    }
}

/* What other INI files, ssh_config and queries mean by a word that is a host's name here. */
static const char *habit_of(struct span word, bool stands_alone)
{
    static const char *const everyone[] = {
        "default", "defaults", "global", "general",  "common", "all",         "any",       "mca",
        "mpi",     "openmpi",  "ompi",   "settings", "env",    "environment", "localhost", NULL};
    static const char *const keywords[] = {"host",      "hosts",   "match", "group",
                                           "partition", "profile", NULL};
    static const char *const operators[] = {"and", "or", "not", "except", NULL};
    g_autofree char *lower = g_ascii_strdown(word.start, (gssize)span_length(word));
    if (g_strv_contains(everyone, lower))
        return "write [*] for all hosts";
    if (!stands_alone && g_strv_contains(keywords, lower))
        return "a header holds only the names; leave this word out";
    if (!stands_alone && g_strv_contains(operators, lower))
        return "a comma adds hosts, and a '!' leaves hosts out";
    return NULL;
}

static bool is_listed(const Lint *lint, const struct term *term)
{
    return !lint->samples && cluster_term_holds(lint->cluster, term) != ANSWER_NO;
}

/* As in [gpu] for [@gpu], unless the group spells out a host of its own name. */
static bool is_group_without_at_sign(const Groups *groups, struct span word)
{
    const struct group *group = groups_find(groups, word);
    for (const struct group_line *line = group ? groups_line(groups, group->first_line) : NULL;
         line; line = groups_next_line(groups, line)) {
        struct span rest = line->terms;
        for (struct term term; group_line_counts(line) && terms_next(&rest, &term);) {
            if (term.kind == TERM_PATTERN && groups_find(groups, term.text) == group)
                return false;
        }
    }
    return group != NULL;
}

const struct rule RULE_NOT_A_HOST = {
    "not-a-host",
    SEVERITY_WARNING,
    0,
    "a word or an address that is taken for a host name",
    "[DEFAULT], [global] and [all] match only a host of that name: write [*]. Sections never "
    "match addresses, in a header or in a list of hosts: write network=. A group needs its '@'.",
};

static bool check_word(Lint *lint, struct location line, const struct term *term, bool stands_alone)
{
    const char *habit = habit_of(term->text, stands_alone);
    bool is_group = lint_section_at(lint, line)->line &&
                    is_group_without_at_sign(lint->document->groups, term->text);
    if ((!habit && !is_group) || is_listed(lint, term))
        return false;
    struct finding *finding =
        findings_add(&lint->findings, &RULE_NOT_A_HOST, lint_at_part(lint, line, term->text),
                     "'%s' is a host name here, and has no other meaning", EXCERPT(term->text));
    if (is_group)
        finding_hint(finding, "write '@%s' for the group", EXCERPT(term->text));
    else
        finding_hint(finding, "%s", habit);
    return true;
}

/* As in 10.77.0.1, 10.77.* and 10.77.0.[1-9]. */
static bool looks_like_address(struct span pattern)
{
    const char *p = pattern.start;
    while (p < pattern.end && is_one_of(*p, "0123456789.*?[],- "))
        p++;
    struct span rest = pattern;
    return p == pattern.end && !span_is_empty(span_take_digits(&rest)) &&
           span_skip_nocase(&rest, ".");
}

/* The network of the numbers before the first wildcard or bracket. */
static char *network_around(struct span pattern)
{
    GString *network = g_string_new(NULL);
    unsigned bits = 0;
    for (unsigned i = 0; i < 4; i++) {
        struct span part;
        bool is_plain = bits == 8 * i && span_split(&pattern, '.', &part) && !span_is_empty(part) &&
                        span_length(part) <= 3 &&
                        span_same(span_take_digits((struct span[]){part}), part);
        bits += is_plain ? 8 : 0;
        g_string_append_printf(network, "%s%s", i ? "." : "", is_plain ? EXCERPT(part) : "0");
    }
    g_string_append_printf(network, "/%u", bits);
    return g_string_free(network, FALSE);
}

static bool check_address(Lint *lint, struct location line, struct span pattern, bool stands_alone)
{
    if (!looks_like_address(pattern))
        return false;
    g_autofree char *network = network_around(pattern);
    struct finding *finding =
        findings_add(&lint->findings, &RULE_NOT_A_HOST, lint_at_part(lint, line, pattern),
                     "sections match host names, never addresses such as '%s'", EXCERPT(pattern));
    /* Any one name of a header is enough, but all of its conditions must hold. */
    if (stands_alone)
        finding_hint(finding, "write 'network=%s'", network);
    else
        finding_hint(finding, "name a group here, and give it the line '@NAME = network=%s'",
                     network);
    return true;
}

/* As in n1-n4, which is one name. */
static bool check_range_of_names(Lint *lint, struct location line, const struct term *term)
{
    struct span rest = term->text;
    struct span stem = {rest.start, rest.start};
    while (stem.end < rest.end && !g_ascii_isdigit(*stem.end))
        stem.end++;
    rest.start = stem.end;
    struct span low = span_take_digits(&rest);
    if (span_is_empty(stem) || span_is_empty(low) || !span_skip_nocase(&rest, "-"))
        return false;
    /* Without the second stem it may be a rack and a node, unless the hosts are listed. */
    bool repeats_stem = span_skip_nocase(&rest, EXCERPT(stem));
    struct span high = span_take_digits(&rest);
    g_autofree char *first = span_dup((struct span){stem.start, low.end});
    if (span_is_empty(high) || !span_is_empty(rest) || is_listed(lint, term) ||
        span_to_number(low) >= span_to_number(high) ||
        !(repeats_stem || (!lint->samples && host_set_find(lint->hosts, first, &(guint){0}))))
        return false;
    finding_hint(findings_add(&lint->findings, &RULE_SUSPICIOUS_RANGE,
                              lint_at_part(lint, line, term->text),
                              "'%s' is one host's name, and no range", EXCERPT(term->text)),
                 "write '%s[%s-%s]'", EXCERPT(stem), EXCERPT(low), EXCERPT(high));
    return true;
}

/* Returns false, after a finding, if it was not meant as a name. */
static bool check_pattern(Lint *lint, struct location line, const struct term *term,
                          bool stands_alone)
{
    check_brackets(lint, line, term->text);
    return !check_range_of_names(lint, line, term) &&
           !check_address(lint, line, term->text, stands_alone || term->excludes) &&
           !check_word(lint, line, term, stands_alone);
}

/* Checks each term of a header or group line on its own, since one may be wrong
 * beside good ones. */
struct term_check {
    Lint *lint;
    Respeller *respeller; /* over the listed hosts; NULL if there are none */
    gssize budget;
    GHashTable *used_groups; /* gets each struct group that a term names */
};

/* What the terms of a header, or of all the lines of a group, leave for the caller to say. */
struct term_summary {
    bool has_finding; /* that explains why it may reach no host */
    /* The terms that may merely be outside the list of hosts, and the first of them. */
    guint unmatched_count;
    struct location unmatched;
    char *suggestion; /* for that one; the caller frees it */
};

const struct rule RULE_NEVER_APPLIES = {
    "never-applies",
    SEVERITY_WARNING,
    0,
    "a header or a condition that no process can meet",
    "All conditions must hold at once, so [local_rank=0, local_rank=1] never does: write "
    "local_rank=[0-1]. A '!' beats every other term. It is a note if the cause is an empty group.",
};

static void report_impossible(Lint *lint, struct location at, const struct condition *condition)
{
    struct finding *finding = findings_add(&lint->findings, &RULE_NEVER_APPLIES, at,
                                           "'%s' can never hold", EXCERPT(lint_text(lint, at)));
    finding_hint(finding, condition->kind == CONDITION_OPENMPI
                              ? "write a version's start, as in openmpi=4.1 or openmpi=[5-6]"
                              : "write ranks as in local_rank=2 or local_rank=[0-3]");
}

static struct finding *report_typo(Lint *lint, const struct rule *rule, struct location at,
                                   const char *verdict, const char *meant)
{
    struct finding *finding =
        findings_add(&lint->findings, rule, at, "'%s' %s", EXCERPT(lint_text(lint, at)), verdict);
    finding->severity = SEVERITY_WARNING;
    finding_suggest(finding, meant);
    return finding;
}

const struct rule RULE_UNMATCHED_TERM = {
    "unmatched-term",
    SEVERITY_WARNING,
    NEEDS_HOSTS,
    "one term of a header or a group that matches no host",
    "In [gpu[01-16], !gpu7] nothing is excluded, since the host is gpu07. A term that may merely "
    "be outside the list of hosts is a note.",
};

/* Returns whether it found one to report. */
static bool check_ranges(Lint *lint, Respeller *respeller, struct location line,
                         struct span pattern)
{
    struct span range;
    g_autofree char *meant =
        span_find(pattern, '[') ? respell_range(respeller, pattern, &range) : NULL;
    if (meant)
        report_typo(lint, &RULE_UNMATCHED_TERM, lint_at_part(lint, line, range),
                    "misses hosts whose numbers have other zeros", meant);
    return meant != NULL;
}

static void check_listed(struct term_check *check, struct location line, const struct term *term,
                         const struct rule *rule, struct term_summary *summary)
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
    if (meant.pattern && meant.is_typo) {
        report_typo(lint, term->excludes ? &RULE_UNMATCHED_TERM : rule, at,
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
    struct finding *finding = report_typo(lint, &RULE_UNMATCHED_TERM, at,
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
    finding_hint(findings_add(&lint->findings, &RULE_NOT_A_HOST,
                              lint_at_part(lint, line, term->text),
                              "a comma ends the condition, so '%s' is a host name here",
                              EXCERPT(term->text)),
                 "list numbers in brackets, as in local_rank=[0,1], or give a group one line for "
                 "each value");
}

/* As the "H100" in "product=DGX H100". */
static bool check_second_word(Lint *lint, struct location line, struct span terms,
                              const struct term *term)
{
    struct span before = span_trim((struct span){terms.start, term->text.start});
    struct span word = {before.end, before.end};
    while (word.start > before.start && !is_one_of(word.start[-1], " \t,!"))
        word.start--;
    if (!span_has_prefix_nocase(word, "product=") && !span_has_prefix_nocase(word, "cpu="))
        return true;
    finding_hint(findings_add(&lint->findings, &RULE_NOT_A_HOST,
                              lint_at_part(lint, line, term->text),
                              "a blank ends the condition, so '%s' is a host name here",
                              EXCERPT(term->text)),
                 "write '?' for the blank, or put a comma before a host");
    return false;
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
        return check_second_word(check->lint, line, terms, term) &&
               check_pattern(check->lint, line, term, span_same(span_trim(terms), term->text)) &&
               (!may_exclude_nothing(check->lint, term) ||
                check_exclusion(check, line, terms, term));
    struct condition condition = condition_of(term->text);
    if (condition_can_hold(&condition))
        return true;
    report_impossible(check->lint, lint_at_part(check->lint, line, term->text), &condition);
    return false;
}

/* A typo in a term that includes hosts is reported under the given rule. */
static void check_terms(struct term_check *check, struct location line, struct span terms,
                        const struct rule *rule, struct term_summary *summary)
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
    struct finding *finding =
        findings_add(&lint->findings, &RULE_UNMATCHED_TERM, summary->unmatched,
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
        findings_add(&lint->findings, &RULE_NEVER_APPLIES, at, "this header can never apply");
    /* A generated group may be empty for a while. */
    if (names_empty_group(lint->document->groups, terms)) {
        finding->severity = SEVERITY_NOTE;
        finding_hint(finding, "its group is empty");
    } else {
        finding_hint(finding, "all conditions must hold at once, and a '!' beats every other term");
    }
}

const struct rule RULE_UNMATCHED_SECTION = {
    "unmatched-section",
    SEVERITY_NOTE,
    NEEDS_HOSTS,
    "a section that matches no listed host",
    "It is only a note, since the list may name a part of the cluster. It is a warning if the "
    "pattern would match with other zeros or without a slip of the hand.",
};

static void report_unmatched_section(Lint *lint, struct location at,
                                     const struct term_summary *summary)
{
    struct finding *finding = findings_add(&lint->findings, &RULE_UNMATCHED_SECTION, at,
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
                is_used ? &RULE_UNMATCHED_TERM : &RULE_UNMATCHED_SECTION, &summary);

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
            check_terms(check, at_group_line(check->lint, line), line->terms, &RULE_UNMATCHED_TERM,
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

const struct rule RULE_UNUSED_GROUP = {
    "unused-group",
    SEVERITY_WARNING,
    0,
    "a group that no header and no other group uses",
    "Its name may be misspelt where it is defined. In a file that holds only groups, as a "
    "generated one does, it is a note.",
};

static void report_unused(Lint *lint, const struct group *group)
{
    const struct group_line *line = groups_line(lint->document->groups, group->first_line);
    struct finding *finding =
        findings_add(&lint->findings, &RULE_UNUSED_GROUP, at_group_line(lint, line),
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
        if (!g_hash_table_contains(check->used_groups, all->pdata[i]) &&
            !g_hash_table_contains(check->lint->site->groups, all->pdata[i]))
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
