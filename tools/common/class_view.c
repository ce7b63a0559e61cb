#include "class_view.h"

#include "ompi/names.h"
#include "process/on_host.h"

#define NO_LINE G_MAXUINT

/* The parameters that are decided together; see parameter_family(). */
struct family {
    GPtrArray *others;    /* their struct other_assignment */
    GHashTable *assigned; /* the set of those that have a line which applies */
    Outcome *outcome;     /* NULL until it is decided */
    bool is_stale;
};

struct view_parameter {
    const char *name;
    struct family *family; /* NULL until it is needed */
    GTree *lines; /* the indexes of the assignments to it that apply, last first; or NULL */
    guint last_line;
    const struct setting *winner;
    guint changed_in_step;
};

struct view_state {
    const OtherSources *others;
    GStringChunk *strings;
    GHashTable *by_name; /* owns the struct view_parameter */
    GHashTable *by_key;
    GHashTable *families;
    struct view_parameter **of_line; /* for each assignment; NULL until it has applied */
    IndexSet sections;
    guint step;
    GArray *switched;   /* scratch: the sections that a step switches on or off */
    GPtrArray *touched; /* the parameters whose lines the step has changed */
    GPtrArray *stale;   /* the families to decide again */

    Host host;                  /* of the class */
    GHashTable *open_families;  /* the set of those with a line whose value depends on the host */
    GHashTable *lines_on_hosts; /* the set of struct line_on_host, so that settings stay valid */
    GPtrArray *made;
};

struct line_on_host {
    struct {
        const Assignment *written;
        const Hardware *hardware;
        const char *local_rank;
    } key;
    const Assignment *line;
};

static guint hash_line_on_host(const void *data)
{
    const struct line_on_host *it = data;
    return (g_direct_hash(it->key.written) * 31 + g_direct_hash(it->key.hardware)) * 31 +
           g_direct_hash(it->key.local_rank);
}

static gboolean same_line_on_host(const void *left, const void *right)
{
    const struct line_on_host *a = left;
    const struct line_on_host *b = right;
    return a->key.written == b->key.written && a->key.hardware == b->key.hardware &&
           a->key.local_rank == b->key.local_rank;
}

static void parameter_free(void *data)
{
    struct view_parameter *parameter = data;
    g_clear_pointer(&parameter->lines, g_tree_unref);
    g_free(parameter);
}

static void family_free(void *data)
{
    struct family *family = data;
    g_ptr_array_unref(family->others);
    g_hash_table_unref(family->assigned);
    outcome_free(family->outcome);
    g_free(family);
}

static struct view_parameter *parameter_named(struct view_state *state, const char *name)
{
    struct view_parameter *parameter = g_hash_table_lookup(state->by_name, name);
    if (!parameter) {
        parameter = g_new(struct view_parameter, 1);
        *parameter = (struct view_parameter){g_string_chunk_insert(state->strings, name),
                                             .last_line = NO_LINE};
        g_hash_table_insert(state->by_name, (char *)parameter->name, parameter);
    }
    return parameter;
}

static struct view_parameter *parameter_for(struct view_state *state, const char *key)
{
    struct view_parameter *parameter = g_hash_table_lookup(state->by_key, key);
    if (!parameter) {
        g_autofree char *name = parameter_name(key, state->others->release);
        parameter = parameter_named(state, name);
        g_hash_table_insert(state->by_key, g_string_chunk_insert(state->strings, key), parameter);
    }
    return parameter;
}

static void make_stale(void *data, G_GNUC_UNUSED void *same, void *state)
{
    struct family *family = data;
    if (!family->is_stale)
        g_ptr_array_add(((struct view_state *)state)->stale, family);
    family->is_stale = true;
}

/* Finds or makes the parameter's family, and has it decided again in this step. */
static struct family *touch_family(struct view_state *state, struct view_parameter *parameter)
{
    g_autofree char *name =
        parameter->family ? NULL : parameter_family(parameter->name, state->others->release);
    struct family *family = name ? g_hash_table_lookup(state->families, name) : parameter->family;
    if (!family) {
        family = g_new(struct family, 1);
        *family =
            (struct family){.others = g_ptr_array_new(), .assigned = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(state->families, g_steal_pointer(&name), family);
    }
    make_stale(family, NULL, state);
    return parameter->family = family;
}

ClassView *class_view_new(const Cluster *cluster, const OtherSources *others)
{
    struct view_state *state = g_new(struct view_state, 1);
    *state = (struct view_state){
        .others = others,
        .strings = g_string_chunk_new(4096),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, parameter_free),
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, family_free),
        .of_line = g_new0(struct view_parameter *, cluster->document->assignments->len),
        .switched = index_list_new(),
        .touched = g_ptr_array_new(),
        .stale = g_ptr_array_new(),
        .open_families = g_hash_table_new(NULL, NULL),
        .lines_on_hosts = g_hash_table_new_full(hash_line_on_host, same_line_on_host, g_free, NULL),
        .made = host_lines_new(),
    };
    for (guint i = 0; i < others->all->len; i++) {
        struct other_assignment *other = others->all->pdata[i];
        g_ptr_array_add(touch_family(state, parameter_for(state, other->assignment->key))->others,
                        other);
    }

    ClassView *view = g_new(ClassView, 1);
    *view = (ClassView){cluster, .outcome = g_new(Outcome, 1), .changed = g_ptr_array_new(),
                        .state = state};
    /* It borrows the decisions of all families. */
    *view->outcome =
        (Outcome){.release = others->release, .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return view;
}

static void drop_lists(ClassView *view)
{
    g_clear_pointer(&view->settings, g_ptr_array_unref);
    g_clear_pointer(&view->outcome->decisions, g_ptr_array_unref);
    g_clear_pointer(&view->outcome->winners, g_ptr_array_unref);
}

void class_view_free(ClassView *view)
{
    if (!view)
        return;
    struct view_state *state = view->state;
    drop_lists(view);
    g_hash_table_unref(view->outcome->by_name);
    g_free(view->outcome);
    g_ptr_array_unref(view->changed);
    g_hash_table_unref(state->families);
    g_hash_table_unref(state->by_key);
    g_hash_table_unref(state->by_name);
    g_string_chunk_free(state->strings);
    g_free((void *)state->of_line);
    g_array_unref(state->switched);
    g_ptr_array_unref(state->touched);
    g_ptr_array_unref(state->stale);
    g_hash_table_unref(state->open_families);
    g_hash_table_unref(state->lines_on_hosts);
    g_ptr_array_unref(state->made);
    g_free(state);
    g_free(view);
}

static const Assignment *line_at(const ClassView *view, guint index)
{
    return index == NO_LINE ? NULL : view->cluster->document->assignments->pdata[index];
}

static int compare_last_first(const void *left, const void *right)
{
    return index_compare(&(guint){GPOINTER_TO_UINT(right)}, &(guint){GPOINTER_TO_UINT(left)});
}

static void switch_line(const ClassView *view, guint line, bool applies)
{
    struct view_state *state = view->state;
    if (!state->of_line[line])
        state->of_line[line] = parameter_for(state, line_at(view, line)->key);
    struct view_parameter *parameter = state->of_line[line];
    if (!parameter->lines)
        parameter->lines = g_tree_new(compare_last_first);
    if (applies)
        g_tree_insert(parameter->lines, GUINT_TO_POINTER(line), NULL);
    else
        g_tree_remove(parameter->lines, GUINT_TO_POINTER(line));
    g_ptr_array_add(state->touched, parameter);
}

/* Switches the sections that the first set has and the second lacks. */
static void switch_sections(const ClassView *view, IndexSet first, IndexSet second, bool apply)
{
    GArray *sections = g_array_set_size(view->state->switched, 0);
    index_set_subtract(view->cluster->sets, first, second, sections);
    for (guint i = 0; i < sections->len; i++) {
        const struct section *section =
            document_section(view->cluster->document, index_at(sections, i));
        for (guint line = section->first; line < section->end; line++)
            switch_line(view, line, apply);
    }
}

static void note_change(ClassView *view, struct view_parameter *parameter)
{
    if (parameter->changed_in_step != view->state->step)
        g_ptr_array_add(view->changed, (char *)parameter->name);
    parameter->changed_in_step = view->state->step;
}

static gboolean take_first(void *line, G_GNUC_UNUSED void *value, void *found)
{
    *(guint *)found = GPOINTER_TO_UINT(line);
    return TRUE;
}

/* A parameter's last line replaces or withdraws all its earlier ones, so those need no weighing. */
static void note_last_line(ClassView *view, struct view_parameter *parameter)
{
    guint last = NO_LINE;
    g_tree_foreach(parameter->lines, take_first, &last);
    if (last == parameter->last_line)
        return;
    parameter->last_line = last;
    note_change(view, parameter);
    struct family *family = touch_family(view->state, parameter);
    if (last == NO_LINE)
        g_hash_table_remove(family->assigned, parameter);
    else
        g_hash_table_add(family->assigned, parameter);
}

static void add_last_line(void *parameter, G_GNUC_UNUSED void *same, void *lines)
{
    index_list_add(lines, ((const struct view_parameter *)parameter)->last_line);
}

static const Assignment *on_this_host(struct view_state *state, const Assignment *written)
{
    struct line_on_host wanted = {.key = {written, state->host.hardware, state->host.local_rank}};
    struct line_on_host *known = g_hash_table_lookup(state->lines_on_hosts, &wanted);
    if (!known) {
        known = g_new(struct line_on_host, 1);
        *known = (struct line_on_host){wanted.key,
                                       line_on_host(written, &state->host, false, state->made)};
        g_hash_table_add(state->lines_on_hosts, known);
    }
    return known->line ? known->line : written;
}

static Outcome *decide(const ClassView *view, struct family *family)
{
    struct view_state *state = view->state;
    g_autoptr(GArray) indexes = index_list_new();
    g_hash_table_foreach(family->assigned, add_last_line, indexes);
    index_list_sort(indexes);
    g_autoptr(GPtrArray) lines = g_ptr_array_sized_new(indexes->len);
    g_hash_table_remove(state->open_families, family);
    for (guint i = 0; i < indexes->len; i++) {
        const Assignment *line = line_at(view, index_at(indexes, i));
        if (assignment_is_open(line)) {
            g_hash_table_add(state->open_families, family);
            line = on_this_host(state, line);
        }
        g_ptr_array_add(lines, (void *)line);
    }

    OtherSources others = *state->others;
    others.all = family->others;
    Outcome *outcome = outcome_decide(lines, &others);
    for (guint i = 0; view->takes_effect && i < indexes->len; i++) {
        bool *takes_effect = &view->takes_effect[index_at(indexes, i)];
        *takes_effect = *takes_effect || line_takes_effect(outcome, lines->pdata[i]);
    }
    return outcome;
}

/* Updates the winner of each parameter that has a decision in the outcome, which may be NULL. */
static void update_winners(ClassView *view, const Outcome *outcome)
{
    for (guint i = 0; outcome && i < outcome->decisions->len; i++) {
        const char *name = ((struct decision *)outcome->decisions->pdata[i])->name;
        struct view_parameter *parameter = parameter_named(view->state, name);
        const struct decision *now = g_hash_table_lookup(view->outcome->by_name, name);
        if (parameter->winner != (now ? now->winner : NULL))
            note_change(view, parameter);
        parameter->winner = now ? now->winner : NULL;
    }
}

static void decide_again(ClassView *view, struct family *family)
{
    g_autoptr(Outcome) old = family->outcome;
    for (guint i = 0; old && i < old->decisions->len; i++)
        g_hash_table_remove(view->outcome->by_name,
                            ((struct decision *)old->decisions->pdata[i])->name);
    family->outcome = decide(view, family);
    family->is_stale = false;
    for (guint i = 0; i < family->outcome->decisions->len; i++) {
        struct decision *decision = family->outcome->decisions->pdata[i];
        g_hash_table_insert(view->outcome->by_name, decision->name, decision);
    }
    update_winners(view, family->outcome);
    update_winners(view, old);
}

void class_view_move(ClassView *view, const struct host_class *class)
{
    struct view_state *state = view->state;
    drop_lists(view);
    g_ptr_array_set_size(view->changed, 0);
    switch_sections(view, state->sections, class->sections, false);
    switch_sections(view, class->sections, state->sections, true);
    state->sections = class->sections;
    state->step++;
    view->class = class;
    Host host = cluster_host_of(view->cluster, class);
    if (host.hardware != state->host.hardware || host.local_rank != state->host.local_rank)
        g_hash_table_foreach(state->open_families, make_stale, state);
    state->host = host;

    for (guint i = 0; i < state->touched->len; i++)
        note_last_line(view, state->touched->pdata[i]);
    for (guint i = 0; i < state->stale->len; i++)
        decide_again(view, state->stale->pdata[i]);
    g_ptr_array_set_size(state->touched, 0);
    g_ptr_array_set_size(state->stale, 0);
}

bool class_view_next(ClassView *view)
{
    guint next = view->class ? view->index + 1 : 0;
    if (next == view->cluster->classes->len)
        return false;
    view->index = next;
    class_view_move(view, cluster_class(view->cluster, next));
    return true;
}

const struct setting *class_view_winner(const ClassView *view, const char *key)
{
    return parameter_for(view->state, key)->winner;
}

const Assignment *class_view_last_line(const ClassView *view, const char *key)
{
    return line_at(view, parameter_for(view->state, key)->last_line);
}

static void list_decision(G_GNUC_UNUSED void *name, void *decision, void *decisions)
{
    g_ptr_array_add(decisions, decision);
}

void class_view_complete(ClassView *view)
{
    if (view->settings)
        return;
    Outcome *outcome = view->outcome;
    outcome->decisions = g_ptr_array_new();
    g_hash_table_foreach(outcome->by_name, list_decision, outcome->decisions);
    outcome_sort(outcome);
    view->settings = g_ptr_array_new();
    for (guint i = 0; i < outcome->winners->len; i++) {
        if (is_from_ini(outcome->winners->pdata[i]))
            g_ptr_array_add(view->settings, outcome->winners->pdata[i]);
    }
}
