/* Finds the changes that depend on unknown facts. Each parameter is tried only in the scenarios
 * that it needs. */
#include "diff.h"
#include "ompi/names.h"
#include "process/on_host.h"
#include "search.h"

enum {
    SCENARIOS_MAX = 4096 /* for one parameter */
};

struct line {
    const Assignment *assignment;
    const struct section *section;
};

struct class_comparison {
    const struct comparison *comparison;
    Host host;
    GPtrArray *made;                   /* see line_on_host() */
    GHashTable *undecided[SIDE_COUNT]; /* a parameter's name -> its struct line, in order */
};

/* One change, and the scenarios that lead to it. */
struct result {
    const struct setting *winners[SIDE_COUNT];
    GString *scenarios;
};

static char *name_of(const struct class_comparison *class, const char *key)
{
    return parameter_name(key, class->comparison->others->release);
}

static GHashTable *index_undecided(const struct class_comparison *class, const struct side *side)
{
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) sections = index_set_list(side->cluster->sets, side->view->class->undecided);
    for (guint i = 0; i < sections->len; i++) {
        const struct section *section = document_section(side->document, index_at(sections, i));
        for (guint j = section->first; j < section->end; j++) {
            struct line line = {side->document->assignments->pdata[j], section};
            g_autofree char *name = name_of(class, line.assignment->key);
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

/* Looks for one parameter's last line on one side, from the end of its undecided lines back. */
struct cursor {
    guint side;
    const Assignment *last_sure; /* or NULL */
    const GArray *undecided;     /* or NULL */
    GArray *passed; /* for each line that does not apply, the depth of the search that shows so */
};

static void clear_cursor(void *cursor)
{
    g_array_unref(((struct cursor *)cursor)->passed);
}

static GArray *cursors_for(const struct class_comparison *class, const char *name)
{
    g_autoptr(GPtrArray) names = deciding_parameters(name, class->comparison->others->release);
    GArray *cursors = g_array_new(FALSE, FALSE, sizeof(struct cursor));
    g_array_set_clear_func(cursors, clear_cursor);
    for (guint side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < names->len; i++) {
            struct cursor cursor = {
                side, class_view_last_line(class->comparison->sides[side].view, names->pdata[i]),
                g_hash_table_lookup(class->undecided[side], names->pdata[i]), index_list_new()};
            g_array_append_val(cursors, cursor);
        }
    }
    return cursors;
}

/* Gives the last line that applies or may, and says which. The line is NULL if there is none. */
static enum answer advance(struct cursor *cursor, const Document *document, Evaluator *evaluator,
                           guint depth, struct line *found)
{
    for (guint left = cursor->undecided ? cursor->undecided->len - cursor->passed->len : 0;
         left > 0; left--) {
        *found = g_array_index(cursor->undecided, struct line, left - 1);
        if (cursor->last_sure &&
            order_of(document, cursor->last_sure) > order_of(document, found->assignment))
            break;
        enum answer answer = evaluator_answer(evaluator, found->section->patterns);
        if (answer != ANSWER_NO)
            return answer;
        index_list_add(cursor->passed, depth);
    }
    *found = (struct line){cursor->last_sure, NULL};
    return ANSWER_YES;
}

/* The search has just flipped its latest assumption, so what rested on that is open again. */
static void rewind_cursors(GArray *cursors, guint depth)
{
    for (guint i = 0; i < cursors->len; i++) {
        GArray *passed = g_array_index(cursors, struct cursor, i).passed;
        while (passed->len && index_at(passed, passed->len - 1) >= depth)
            g_array_set_size(passed, passed->len - 1);
    }
}

/*
 * Adds one side's deciding lines. All cursors go as far as the assumptions so far take them, so
 * that the next scenario can keep their progress. Notes the first condition that is still open.
 */
static void find_lines(GPtrArray *lines, const struct class_comparison *class, guint side,
                       GArray *cursors, const Search *search, struct condition *open)
{
    const Document *document = class->comparison->sides[side].document;
    g_autoptr(Evaluator) evaluator = evaluator_new(document->groups, &search->host);
    for (guint i = 0; i < cursors->len; i++) {
        struct cursor *cursor = &g_array_index(cursors, struct cursor, i);
        struct line last;
        if (cursor->side != side)
            continue;
        if (advance(cursor, document, evaluator, search_depth(search), &last) == ANSWER_UNKNOWN &&
            !open->value.start)
            *open = evaluator_open_condition(evaluator, last.section->patterns);
        if (last.assignment)
            g_ptr_array_add(lines, (void *)last.assignment);
    }
    g_ptr_array_sort_with_data(lines, compare_lines, (void *)document);
}

/* Assumes one more condition and returns false, until both sides have their winner. */
static bool find_winners(struct result *result, const struct class_comparison *class,
                         const char *name, GArray *cursors, Search *search)
{
    g_autoptr(GPtrArray) old = g_ptr_array_new();
    g_autoptr(GPtrArray) new = g_ptr_array_new();
    struct condition open = {0};
    find_lines(old, class, OLD, cursors, search, &open);
    find_lines(new, class, NEW, cursors, search, &open);
    if (open.value.start) {
        search_assume(search, open);
        return false;
    }
    for (guint side = 0; side < SIDE_COUNT; side++) {
        lines_on_host(side == OLD ? old : new, &search->host, false, class->made);
        g_autoptr(Outcome) outcome =
            outcome_decide(side == OLD ? old : new, class->comparison->others);
        result->winners[side] = outcome_winner(outcome, name);
    }
    return true;
}

static void clear_result(void *data)
{
    g_string_free(((struct result *)data)->scenarios, TRUE);
}

static void add_result(GArray *results, struct result result, const Search *search)
{
    g_autofree char *scenario = search_describe(search);
    for (guint i = 0; i < results->len; i++) {
        const struct result *earlier = &g_array_index(results, struct result, i);
        if (!is_change(earlier->winners[OLD], result.winners[OLD]) &&
            !is_change(earlier->winners[NEW], result.winners[NEW])) {
            g_string_append_printf(earlier->scenarios, " or %s", scenario);
            return;
        }
    }
    result.scenarios = g_string_new(scenario);
    g_array_append_val(results, result);
}

/* Adds the changes, and tells if any scenario has none. Returns false if there are too many. */
static bool try_scenarios(GArray *results, bool *may_stay, const struct class_comparison *class,
                          const char *name)
{
    g_autoptr(GArray) cursors = cursors_for(class, name);
    g_auto(Search) search = search_start(&class->host, true);
    search.host.is_launcher = only_daemons_read(name, class->comparison->others->release);
    for (guint steps = 0; steps <= 2 * SCENARIOS_MAX; steps++) {
        struct result result;
        if (!find_winners(&result, class, name, cursors, &search))
            continue;
        if (is_change(result.winners[OLD], result.winners[NEW]))
            add_result(results, result, &search);
        else
            *may_stay = true;
        if (!search_next(&search))
            return true;
        rewind_cursors(cursors, search_depth(&search));
    }
    return false;
}

static char *describe_parameter(const struct class_comparison *class, const char *name)
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(struct result));
    g_array_set_clear_func(results, clear_result);
    bool may_stay = false;
    if (!try_scenarios(results, &may_stay, class, name))
        return g_strdup_printf("? %s hangs on too many unknown facts to compare\n", name);
    GString *text = g_string_new(NULL);
    /* The scenarios of the last lines come first. */
    for (guint i = results->len; i-- > 0;) {
        const struct result *result = &g_array_index(results, struct result, i);
        append_change(text, result->winners[OLD], result->winners[NEW],
                      results->len > 1 || may_stay ? result->scenarios->str : NULL,
                      class->comparison->others->release);
    }
    return g_string_free(text, FALSE);
}

static void describe_once(struct undecided_changes *changes, const struct class_comparison *class,
                          const char *key)
{
    g_autofree char *name = name_of(class, key);
    if (g_hash_table_contains(changes->lines, name))
        return;
    g_hash_table_insert(changes->lines, g_strdup(name), describe_parameter(class, name));
    g_autoptr(GPtrArray) inputs = deciding_parameters(name, class->comparison->others->release);
    for (guint i = 0; i < inputs->len; i++)
        g_hash_table_add(changes->inputs, g_strdup(inputs->pdata[i]));
}

static void describe_items(struct undecided_changes *changes, const struct class_comparison *class,
                           const Assignment *list)
{
    list = list ? line_on_host(list, &class->host, false, class->made) : NULL;
    for (unsigned i = 0; list && i < list->setting_count; i++)
        describe_once(changes, class, list->settings[i].key);
}

/* A line can also take away the items of any other list for its key, or its opposite. */
static void describe_reach(struct undecided_changes *changes, const struct class_comparison *class,
                           const char *name, const GArray *lines)
{
    const struct comparison *comparison = class->comparison;
    describe_once(changes, class, name);
    struct opposites opposites = opposites_of(name, class->comparison->others->release);
    for (const char *const *other = opposites.names; *other; other++)
        describe_once(changes, class, *other);
    for (guint i = 0; i < lines->len; i++)
        describe_items(changes, class, g_array_index(lines, struct line, i).assignment);
    for (guint which = 0; which < SIDE_COUNT; which++)
        describe_items(changes, class, class_view_last_line(comparison->sides[which].view, name));
    for (guint i = 0; i < comparison->others->all->len; i++) {
        const struct other_assignment *other = comparison->others->all->pdata[i];
        if (other->is_list)
            describe_items(changes, class, other->assignment);
    }
}

struct undecided_changes *undecided_changes_new(const struct comparison *comparison,
                                                const char *host)
{
    struct undecided_changes *changes = g_new(struct undecided_changes, 1);
    *changes = (struct undecided_changes){
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .classes = {comparison->sides[OLD].view->class, comparison->sides[NEW].view->class},
    };
    g_autoptr(Hardware) hardware = inventory_of_host(comparison->inventory, host);
    g_autoptr(GPtrArray) made = host_lines_new();
    struct class_comparison class = {
        comparison, {host, comparison->given, .hardware = hardware}, .made = made};
    for (guint which = 0; which < SIDE_COUNT; which++)
        class.undecided[which] = index_undecided(&class, &comparison->sides[which]);
    for (guint which = 0; which < SIDE_COUNT; which++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, class.undecided[which]);
        for (void *name, *lines; g_hash_table_iter_next(&iterator, &name, &lines);)
            describe_reach(changes, &class, name, lines);
    }
    for (guint which = 0; which < SIDE_COUNT; which++)
        g_hash_table_unref(class.undecided[which]);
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

bool undecided_changes_hold(const struct undecided_changes *changes,
                            const struct comparison *comparison)
{
    for (guint which = 0; which < SIDE_COUNT; which++) {
        const struct side *side = &comparison->sides[which];
        const struct host_class *now = side->view->class;
        const struct host_class *then = changes->classes[which];
        if (now->undecided != then->undecided || now->unknowns != then->unknowns ||
            now->hardware != then->hardware)
            return false;
        for (guint i = 0; i < side->view->changed->len; i++) {
            if (g_hash_table_contains(changes->inputs, side->view->changed->pdata[i]))
                return false;
        }
    }
    return true;
}
