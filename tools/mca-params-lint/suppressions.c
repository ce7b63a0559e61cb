/* Applies the "lint: allow" comments, which allow a rule on a line. */
#include "base/text.h"
#include "lint.h"

struct suppression {
    const struct rule *rule;
    struct location at;
    unsigned covered_line;
    bool used;
    struct suppression *next; /* for the same line */
};

/* Those of one file. */
struct suppressions {
    const char *file;
    unsigned first_line; /* that is no comment, or 0 */
    GPtrArray *all;
    GHashTable *by_line; /* the line that they cover -> the first of them */
    guint placed;        /* how many of them know their line */
};

const struct rule RULE_UNUSED_SUPPRESSION = {
    "unused-suppression",
    SEVERITY_WARNING,
    0,
    "a 'lint: allow' comment that suppresses nothing",
    "It names no rule, or the rule finds nothing on its line. Rules that could not run "
    "are not counted.",
};

static void report_unknown_rule(Lint *lint, struct location at, struct span name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct rule *const *each = rules, *rule; (rule = *each); each++)
        g_ptr_array_add(names, (char *)rule->name);
    finding_suggest(findings_add(&lint->findings, &RULE_UNUSED_SUPPRESSION, at,
                                 "there is no rule '%s'", EXCERPT(name)),
                    lint_suggest(lint, name, names));
}

/* Rule names go on after a comma. Other words after the first are the author's reason. */
static void read_comment(struct suppressions *suppressions, Lint *lint, const struct ini_line *line)
{
    struct span rest = lint_comment_of(line);
    if (!rest.start || !span_equals(span_take_word(&rest), "allow"))
        return;

    for (bool expected = true;; expected = span_skip_nocase(&rest, ",")) {
        rest = span_trim(rest);
        struct span name = {rest.start, rest.start};
        while (name.end < rest.end && (g_ascii_isalnum(*name.end) || is_one_of(*name.end, "-_")))
            name.end++;
        rest = span_trim((struct span){name.end, rest.end});
        struct location at =
            lint_at_part(lint, (struct location){suppressions->file, line->number, {0}}, name);
        const struct rule *rule = rule_find(EXCERPT(name));
        if (!rule) {
            if (expected)
                report_unknown_rule(lint, at, name);
            return;
        }
        struct suppression *suppression = g_new(struct suppression, 1);
        *suppression = (struct suppression){.rule = rule, .at = at};
        g_ptr_array_add(suppressions->all, suppression);
    }
}

static struct suppression *find(const struct suppressions *suppressions, const struct rule *rule,
                                unsigned line)
{
    struct suppression *suppression =
        g_hash_table_lookup(suppressions->by_line, GUINT_TO_POINTER(line));
    while (suppression && suppression->rule != rule)
        suppression = suppression->next;
    return suppression;
}

static void cover_line(struct suppressions *suppressions, unsigned line)
{
    for (; suppressions->placed < suppressions->all->len; suppressions->placed++) {
        struct suppression *suppression = suppressions->all->pdata[suppressions->placed];
        suppression->covered_line = line;
        if (find(suppressions, suppression->rule, line))
            continue;
        suppression->next = g_hash_table_lookup(suppressions->by_line, GUINT_TO_POINTER(line));
        g_hash_table_insert(suppressions->by_line, GUINT_TO_POINTER(line), suppression);
    }
}

/* Line 0, the whole file, is covered by the comments that come before any other text. */
static struct suppressions read_suppressions(Lint *lint, const File *file)
{
    struct suppressions suppressions = {file->name, 0, g_ptr_array_new_with_free_func(g_free),
                                        g_hash_table_new(NULL, NULL), 0};
    if (!file_set_has_lint_comment(lint->file_set, file))
        return suppressions;
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);) {
        read_comment(&suppressions, lint, &line);
        if (!ini_line_is_comment(&line)) {
            cover_line(&suppressions, line.number);
            suppressions.first_line =
                suppressions.first_line ? suppressions.first_line : line.number;
        }
    }
    if (!suppressions.first_line)
        cover_line(&suppressions, 0);
    return suppressions;
}

static bool use(const struct suppressions *suppressions, const struct rule *rule, unsigned line)
{
    struct suppression *suppression =
        find(suppressions, rule, line ? line : suppressions->first_line);
    if (suppression)
        suppression->used = true;
    return suppression != NULL;
}

/* A finding about all the files may be allowed at the top of any. */
static bool is_allowed(const Lint *lint, const struct suppressions *by_file,
                       const struct finding *finding)
{
    bool allowed = false;
    for (guint i = 0; !finding->at.file && i < lint->file_set->files->len; i++)
        allowed |= use(&by_file[i], finding->rule, 0);
    int here = file_set_index_of(lint->file_set, finding->at.file);
    int there = file_set_index_of(lint->file_set, finding->other_file);
    allowed |= here >= 0 && use(&by_file[here], finding->rule, finding->at.line);
    allowed |= there >= 0 && use(&by_file[there], finding->rule, finding->other_line);
    return allowed;
}

static bool could_run(const Lint *lint, const struct suppression *suppression)
{
    struct location covered = {suppression->at.file, suppression->covered_line, {0}};
    unsigned at_hand = (lint_build(lint, 0)->registry ? NEEDS_REGISTRY : 0) |
                       (lint->target->hosts ? NEEDS_HOSTS : 0) |
                       (lint->target->inventory ? NEEDS_INTERFACES : 0);
    return (suppression->rule->needs & ~at_hand) == 0 && lint_builds_at(lint, covered) != 0;
}

static void report_unused(Lint *lint, const struct suppressions *suppressions)
{
    for (guint i = 0; i < suppressions->all->len; i++) {
        const struct suppression *suppression = suppressions->all->pdata[i];
        if (!suppression->used && could_run(lint, suppression))
            finding_hint(findings_add(&lint->findings, &RULE_UNUSED_SUPPRESSION, suppression->at,
                                      "this comment suppresses nothing"),
                         "remove it, or put it on or above the line that it is for");
    }
}

void apply_suppressions(Lint *lint)
{
    guint count = lint->file_set->files->len;
    g_autofree struct suppressions *by_file = g_new(struct suppressions, count);
    for (guint i = 0; i < count; i++)
        by_file[i] = read_suppressions(lint, file_set_file(lint->file_set, i));

    GPtrArray *findings = lint->findings.all;
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        finding->suppressed = is_allowed(lint, by_file, finding);
    }
    for (guint i = 0; i < count; i++) {
        report_unused(lint, &by_file[i]);
        g_ptr_array_unref(by_file[i].all);
        g_hash_table_unref(by_file[i].by_line);
    }
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        finding->suppressed =
            finding->suppressed || g_hash_table_contains(lint->target->ignored, finding->rule);
    }
}
