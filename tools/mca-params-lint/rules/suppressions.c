#include "suppressions.h"

#include "ini_parser.h"

struct suppression {
    const struct rule *rule;
    struct location at;
    bool used;
    struct suppression *next; /* for the same line */
};

struct suppressions {
    GPtrArray *all;
    GHashTable *by_line; /* the line that they cover -> the first of them */
    guint placed;        /* how many of them know their line */
};

/* From where the comment starts; empty if there is none. */
static struct span comment_of(const struct ini_line *line)
{
    if (ini_line_is_comment(line))
        return line->text;
    struct span code = ini_strip_comment(line->text);
    const char *equals = span_find(code, '=');
    if (equals)
        code.end = ini_split_value((struct span){equals + 1, line->text.end}, &(struct span){0},
                                   &(bool){0});
    return (struct span){code.end, line->text.end};
}

static void report_unknown_rule(Lint *lint, struct location at, struct span name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct rule *rule = rules; rule->name; rule++)
        g_ptr_array_add(names, (char *)rule->name);
    finding_suggest(findings_add(&lint->findings, RULE_UNUSED_SUPPRESSION, at,
                                 "there is no rule '%s'", EXCERPT(name)),
                    lint_suggest(lint, name, names));
}

/* Rule names go on after a comma. Other words after the first are the author's reason. */
static void read_comment(struct suppressions *suppressions, Lint *lint, const struct ini_line *line)
{
    struct span rest = comment_of(line);
    const char *mark = memmem(rest.start, span_length(rest), "lint:", strlen("lint:"));
    if (!mark)
        return;
    rest.start = mark + strlen("lint:");
    if (!span_equals(span_take_word(&rest), "allow"))
        return;

    for (bool expected = true;; expected = span_skip_nocase(&rest, ",")) {
        rest = span_trim(rest);
        struct span name = {rest.start, rest.start};
        while (name.end < rest.end && (g_ascii_isalnum(*name.end) || is_one_of(*name.end, "-_")))
            name.end++;
        rest = span_trim((struct span){name.end, rest.end});
        struct location at = lint_at_part(
            lint, (struct location){whole_file(lint->whole, 0)->name, line->number, {0}}, name);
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
        if (find(suppressions, suppression->rule, line))
            continue;
        suppression->next = g_hash_table_lookup(suppressions->by_line, GUINT_TO_POINTER(line));
        g_hash_table_insert(suppressions->by_line, GUINT_TO_POINTER(line), suppression);
    }
}

/* Line 0, the whole file, is covered by the comments that come before any other text. */
static void read_suppressions(struct suppressions *suppressions, Lint *lint, unsigned *first_line)
{
    struct line_reader reader = {file_text(whole_file(lint->whole, 0)), 0};
    *first_line = 0;
    for (struct ini_line line; lint->document->sections->len && line_reader_next(&reader, &line);) {
        read_comment(suppressions, lint, &line);
        if (!ini_line_is_comment(&line)) {
            cover_line(suppressions, line.number);
            *first_line = *first_line ? *first_line : line.number;
        }
    }
    if (!*first_line)
        cover_line(suppressions, 0);
}

static bool use(const struct suppressions *suppressions, const struct rule *rule, unsigned line)
{
    struct suppression *suppression = find(suppressions, rule, line);
    if (suppression)
        suppression->used = true;
    return suppression != NULL;
}

static bool could_run(const Lint *lint, const struct rule *rule)
{
    const struct target *target = lint->target;
    unsigned at_hand = (target->registry ? NEEDS_REGISTRY : 0) | (target->hosts ? NEEDS_HOSTS : 0) |
                       (target->interfaces ? NEEDS_INTERFACES : 0);
    return (rule->needs & ~at_hand) == 0;
}

void apply_suppressions(Lint *lint)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_line = g_hash_table_new(NULL, NULL);
    struct suppressions suppressions = {all, by_line, 0};
    unsigned first_line;
    read_suppressions(&suppressions, lint, &first_line);

    GPtrArray *findings = lint->findings.all;
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        bool here =
            use(&suppressions, finding->rule, finding->at.line ? finding->at.line : first_line);
        bool there = finding->other_line && !finding->other_text &&
                     use(&suppressions, finding->rule, finding->other_line);
        finding->suppressed = here || there;
    }
    for (guint i = 0; i < all->len; i++) {
        const struct suppression *suppression = all->pdata[i];
        if (!suppression->used && could_run(lint, suppression->rule))
            finding_hint(findings_add(&lint->findings, RULE_UNUSED_SUPPRESSION, suppression->at,
                                      "this comment suppresses nothing"),
                         "remove it, or put it on or above the line that it is for");
    }
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        finding->suppressed =
            finding->suppressed || g_hash_table_contains(lint->target->ignored, finding->rule);
    }
}
