#include "diff_cases.h"

#include "diff_lines.h"
#include "evaluator.h"
#include "ompi/names.h"
#include "param_key.h"
#include "sources/host_lines.h"

enum {
    CASES_MAX = 4096 /* for one parameter */
};

struct line {
    const Assignment *assignment;
    const struct section *section; /* NULL if it is sure to apply */
};

struct trial {
    const struct comparison *comparison;
    struct host_name host;
    Facts *known;
    GHashTable *undecided[SIDE_COUNT]; /* a parameter's name -> its struct line, in order */
};

/* One change, and the cases that lead to it. */
struct result {
    const struct setting *winners[SIDE_COUNT];
    GString *cases;
};

static char *name_of(const struct trial *trial, const char *key)
{
    return parameter_name(key, trial->comparison->others->release);
}

static GHashTable *index_undecided(const struct trial *trial, const struct side *side)
{
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) sections = index_set_list(side->cluster->sets, side->view->group->undecided);
    for (guint i = 0; i < sections->len; i++) {
        const struct section *section = document_section(side->document, index_at(sections, i));
        for (guint j = section->first; j < section->end; j++) {
            struct line line = {side->document->assignments->pdata[j], section};
            g_autofree char *name = name_of(trial, line.assignment->key);
            GArray *lines = g_hash_table_lookup(by_name, name);
            if (!lines) {
                lines = g_array_new(FALSE, FALSE, sizeof line);
                g_hash_table_insert(by_name, g_steal_pointer(&name), lines);
            }
            g_array_append_val(lines, line);
        }
    }
    return by_name;
}

/* The parameters whose lines can decide this one: itself, its list, and its opposites. */
static GPtrArray *deciding_names(const struct trial *trial, const char *name)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup(name));
    struct link_key link;
    if (link_key_parse(name, &link) && link.interface)
        g_ptr_array_add(names, span_dup(link.list));
    struct opposites opposites = opposites_of(name, trial->comparison->others->release);
    for (const char *const *other = opposites.names; *other; other++)
        g_ptr_array_add(names, g_strdup(*other));
    return names;
}

static guint64 order_of(const Document *document, const Assignment *assignment)
{
    return document_order(document, assignment->file, assignment->line);
}

static int compare_lines(const void *left, const void *right, void *document)
{
    guint64 a = order_of(document, *(const Assignment *const *)left);
    guint64 b = order_of(document, *(const Assignment *const *)right);
    return (a > b) - (a < b);
}

static struct span first_unknown_condition(Evaluator *evaluator, const struct section *section)
{
    g_autoptr(GArray) reasons = evaluator_explain(evaluator, section->patterns);
    for (guint i = 0; i < reasons->len; i++) {
        const struct reason *reason = &g_array_index(reasons, struct reason, i);
        if (reason->term.kind == TERM_CONDITION && reason->answer == ANSWER_UNKNOWN)
            return reason->term.text;
    }
    return span_of("");
}

/* Adds the parameter's last line that applies. Gives a condition instead if that is open. */
static struct span add_last_line(GPtrArray *lines, const struct trial *trial, guint which,
                                 Evaluator *evaluator, const char *name)
{
    const struct side *side = &trial->comparison->sides[which];
    const Assignment *last = group_view_last_line(side->view, name);
    const GArray *undecided = g_hash_table_lookup(trial->undecided[which], name);
    for (guint i = undecided ? undecided->len : 0; i-- > 0;) {
        const struct line *line = &g_array_index(undecided, struct line, i);
        if (last && order_of(side->document, last) > order_of(side->document, line->assignment))
            break;
        enum answer answer = evaluator_answer(evaluator, line->section->patterns);
        if (answer == ANSWER_UNKNOWN)
            return first_unknown_condition(evaluator, line->section);
        if (answer == ANSWER_YES)
            last = line->assignment;
    }
    if (last)
        g_ptr_array_add(lines, (void *)last);
    return (struct span){0};
}

/* The first name is the parameter's. Gives a condition instead of the winner if that is open. */
static struct span find_winner(const struct setting **winner, const struct trial *trial,
                               guint which, struct supposition *supposition, const GPtrArray *names)
{
    const Document *document = trial->comparison->sides[which].document;
    struct supposed_facts supposed = supposed_facts(supposition, trial->known);
    struct process_facts facts = process_facts(
        &supposed.facts, only_daemons_read(names->pdata[0], trial->comparison->others->release));
    g_autoptr(Evaluator) evaluator = evaluator_new(document->groups, &trial->host, &facts.facts);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        struct span open = add_last_line(lines, trial, which, evaluator, names->pdata[i]);
        if (open.start)
            return open;
    }
    g_ptr_array_sort_with_data(lines, compare_lines, (void *)document);
    g_autoptr(Outcome) outcome = outcome_decide(lines, trial->comparison->others);
    *winner = outcome_winner(outcome, names->pdata[0]);
    return (struct span){0};
}

static void clear_result(void *data)
{
    g_string_free(((struct result *)data)->cases, TRUE);
}

static void add_result(GArray *results, struct result result, const char *case_text)
{
    for (guint i = 0; i < results->len; i++) {
        const struct result *earlier = &g_array_index(results, struct result, i);
        if (!is_change(earlier->winners[OLD], result.winners[OLD]) &&
            !is_change(earlier->winners[NEW], result.winners[NEW])) {
            g_string_append_printf(earlier->cases, " or %s", case_text);
            return;
        }
    }
    result.cases = g_string_new(case_text);
    g_array_append_val(results, result);
}

/* Returns false if there are too many cases. */
static bool try_cases(GArray *results, const struct trial *trial, const char *name)
{
    g_autoptr(GPtrArray) names = deciding_names(trial, name);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, trial->comparison->no_supposition);
    for (guint count = 0; waiting->len > 0; count++) {
        struct supposition *supposition = g_ptr_array_remove_index(waiting, waiting->len - 1);
        struct result result;
        struct span open = {0};
        for (guint which = 0; which < SIDE_COUNT && !open.start; which++)
            open = find_winner(&result.winners[which], trial, which, supposition, names);
        if (!open.start) {
            add_result(results, result, supposition_text(supposition));
        } else if (span_is_empty(open) || count > 2 * CASES_MAX) {
            return false;
        } else {
            g_ptr_array_add(waiting, supposition_with(supposition, open, false));
            g_ptr_array_add(waiting, supposition_with(supposition, open, true));
        }
    }
    return true;
}

static char *describe_parameter(const struct trial *trial, const char *name)
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(struct result));
    g_array_set_clear_func(results, clear_result);
    if (!try_cases(results, trial, name))
        return g_strdup_printf("? %s hangs on too many unknown facts to compare\n", name);
    GString *text = g_string_new(NULL);
    /* The cases of the last lines come first. */
    for (guint i = results->len; i-- > 0;) {
        const struct result *result = &g_array_index(results, struct result, i);
        if (is_change(result->winners[OLD], result->winners[NEW]))
            append_change(text, result->winners[OLD], result->winners[NEW],
                          results->len > 1 ? result->cases->str : NULL,
                          trial->comparison->others->release);
    }
    return g_string_free(text, FALSE);
}

static void describe_once(struct undecided_changes *changes, const struct trial *trial,
                          const char *key)
{
    g_autofree char *name = name_of(trial, key);
    if (g_hash_table_contains(changes->lines, name))
        return;
    g_hash_table_insert(changes->lines, g_strdup(name), describe_parameter(trial, name));
    g_autoptr(GPtrArray) inputs = deciding_names(trial, name);
    for (guint i = 0; i < inputs->len; i++)
        g_hash_table_add(changes->inputs, g_strdup(inputs->pdata[i]));
}

static void describe_items(struct undecided_changes *changes, const struct trial *trial,
                           const Assignment *list)
{
    for (unsigned i = 0; list && i < list->setting_count; i++)
        describe_once(changes, trial, list->settings[i].key);
}

/* A line can also take away the items of any other list for its key, or its opposite. */
static void describe_reach(struct undecided_changes *changes, const struct trial *trial,
                           const char *name, const GArray *lines)
{
    const struct comparison *comparison = trial->comparison;
    describe_once(changes, trial, name);
    struct opposites opposites = opposites_of(name, trial->comparison->others->release);
    for (const char *const *other = opposites.names; *other; other++)
        describe_once(changes, trial, *other);
    for (guint i = 0; i < lines->len; i++)
        describe_items(changes, trial, g_array_index(lines, struct line, i).assignment);
    for (guint which = 0; which < SIDE_COUNT; which++)
        describe_items(changes, trial, group_view_last_line(comparison->sides[which].view, name));
    for (guint i = 0; i < comparison->others->all->len; i++) {
        const struct other_assignment *other = comparison->others->all->pdata[i];
        if (other->is_list)
            describe_items(changes, trial, other->assignment);
    }
}

struct undecided_changes *undecided_changes_new(const struct comparison *comparison,
                                                const char *host)
{
    struct undecided_changes *changes = g_new(struct undecided_changes, 1);
    *changes = (struct undecided_changes){
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .groups = {comparison->sides[OLD].view->group, comparison->sides[NEW].view->group},
    };
    g_autoptr(Facts) known = host_facts_new(comparison->known, host);
    struct trial trial = {.comparison = comparison, .known = known};
    host_name_init(&trial.host, host);
    for (guint which = 0; which < SIDE_COUNT; which++)
        trial.undecided[which] = index_undecided(&trial, &comparison->sides[which]);
    for (guint which = 0; which < SIDE_COUNT; which++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, trial.undecided[which]);
        for (void *name, *lines; g_hash_table_iter_next(&iterator, &name, &lines);)
            describe_reach(changes, &trial, name, lines);
    }
    for (guint which = 0; which < SIDE_COUNT; which++)
        g_hash_table_unref(trial.undecided[which]);
    return changes;
}

void undecided_changes_free(struct undecided_changes *changes)
{
    if (!changes)
        return;
    g_hash_table_unref(changes->inputs);
    g_hash_table_unref(changes->lines);
    g_free(changes);
}

static bool assigns_any(const struct side *side, const GArray *sections, GHashTable *names)
{
    for (guint i = 0; i < sections->len; i++) {
        const struct section *section = document_section(side->document, index_at(sections, i));
        for (guint j = section->first; j < section->end; j++) {
            const Assignment *line = side->document->assignments->pdata[j];
            g_autofree char *name = parameter_name(line->key, side->view->outcome->release);
            if (g_hash_table_contains(names, name))
                return true;
        }
    }
    return false;
}

bool undecided_changes_hold(const struct undecided_changes *changes,
                            const struct comparison *comparison)
{
    for (guint which = 0; which < SIDE_COUNT; which++) {
        const struct side *side = &comparison->sides[which];
        const struct host_group *now = side->view->group;
        const struct host_group *then = changes->groups[which];
        if (now->undecided != then->undecided || now->doubts != then->doubts ||
            assigns_any(side, side->view->entered, changes->inputs) ||
            assigns_any(side, side->view->left, changes->inputs))
            return false;
    }
    return true;
}
