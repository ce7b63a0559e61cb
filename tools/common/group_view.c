#include "group_view.h"

#include "cluster_families.h"
#include "ompi/names.h"

struct view_state {
    const OtherSources *others;
    struct families *families;
    IndexSet sections;
    GPtrArray *touched; /* the parameters whose lines the move has changed */
    GPtrArray *stale;   /* the families to decide again */
};

static void mark_stale(struct view_state *state, struct family *family)
{
    if (!family->is_stale)
        g_ptr_array_add(state->stale, family);
    family->is_stale = true;
}

GroupView *group_view_new(const Cluster *cluster, const OtherSources *others)
{
    struct view_state *state = g_new(struct view_state, 1);
    *state = (struct view_state){others, families_new(cluster->document, others), EMPTY_SET,
                                 g_ptr_array_new(), g_ptr_array_new()};
    for (guint i = 0; i < state->families->all->len; i++)
        mark_stale(state, state->families->all->pdata[i]);

    GroupView *view = g_new(GroupView, 1);
    *view = (GroupView){
        .cluster = cluster,
        .outcome = g_new(Outcome, 1),
        .changes = g_array_new(FALSE, FALSE, sizeof(struct winner_change)),
        .entered = index_list_new(),
        .left = index_list_new(),
        .reweighed = index_list_new(),
        .state = state,
    };
    /* It borrows the decisions of all families. */
    *view->outcome =
        (Outcome){.release = others->release, .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return view;
}

static void drop_lists(GroupView *view)
{
    g_clear_pointer(&view->assignments, g_array_unref);
    g_clear_pointer(&view->settings, g_ptr_array_unref);
    g_clear_pointer(&view->outcome->decisions, g_ptr_array_unref);
    g_clear_pointer(&view->outcome->winners, g_ptr_array_unref);
}

void group_view_free(GroupView *view)
{
    if (!view)
        return;
    drop_lists(view);
    g_hash_table_unref(view->outcome->by_name);
    g_free(view->outcome);
    g_array_unref(view->changes);
    g_array_unref(view->entered);
    g_array_unref(view->left);
    g_array_unref(view->reweighed);
    families_free(view->state->families);
    g_ptr_array_unref(view->state->touched);
    g_ptr_array_unref(view->state->stale);
    g_free(view->state);
    g_free(view);
}

static int compare_last_first(const void *left, const void *right)
{
    return index_compare(&(guint){GPOINTER_TO_UINT(right)}, &(guint){GPOINTER_TO_UINT(left)});
}

static void switch_sections(const GroupView *view, const GArray *sections, bool apply)
{
    for (guint i = 0; i < sections->len; i++) {
        const struct section *section =
            document_section(view->cluster->document, index_at(sections, i));
        for (guint line = section->first; line < section->end; line++) {
            struct view_parameter *parameter = view->state->families->of_assignment->pdata[line];
            if (!parameter->lines)
                parameter->lines = g_tree_new(compare_last_first);
            if (apply)
                g_tree_insert(parameter->lines, GUINT_TO_POINTER(line), NULL);
            else
                g_tree_remove(parameter->lines, GUINT_TO_POINTER(line));
            g_ptr_array_add(view->state->touched, parameter);
        }
    }
}

static gboolean take_first(void *line, G_GNUC_UNUSED void *value, void *found)
{
    *(void **)found = line;
    return TRUE;
}

/* A parameter's last line replaces or withdraws all its earlier ones, so those need no weighing. */
static void note_last_line(struct view_state *state, struct view_parameter *parameter)
{
    struct family *family = family_of(state->families, parameter);
    void *before = NULL;
    void *last = NULL;
    bool had_line = g_hash_table_lookup_extended(family->assigned, parameter, NULL, &before);
    bool has_line = g_tree_nnodes(parameter->lines) > 0;
    g_tree_foreach(parameter->lines, take_first, (void *)&last);
    if (has_line == had_line && last == before)
        return;
    if (has_line)
        g_hash_table_insert(family->assigned, parameter, last);
    else
        g_hash_table_remove(family->assigned, parameter);
    mark_stale(state, family);
}

static void add_line(G_GNUC_UNUSED void *parameter, void *line, void *lines)
{
    index_list_add(lines, GPOINTER_TO_UINT(line));
}

static Outcome *decide(GroupView *view, const struct family *family)
{
    g_autoptr(GArray) lines = index_list_new();
    g_hash_table_foreach(family->assigned, add_line, lines);
    index_list_sort(lines);
    index_list_extend(view->reweighed, lines);

    g_autoptr(GPtrArray) assignments = g_ptr_array_sized_new(lines->len);
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(assignments,
                        view->cluster->document->assignments->pdata[index_at(lines, i)]);
    OtherSources others = *view->state->others;
    others.all = family->others;
    return outcome_decide(assignments, &others);
}

/* Notes the changes among the parameters that the outcome speaks of. */
static void note_changes(GroupView *view, const Outcome *outcome)
{
    for (guint i = 0; outcome && i < outcome->decisions->len; i++) {
        const char *name = ((struct decision *)outcome->decisions->pdata[i])->name;
        struct view_parameter *parameter =
            g_hash_table_lookup(view->state->families->by_name, name);
        const struct decision *now = g_hash_table_lookup(view->outcome->by_name, name);
        struct winner_change change = {parameter->name, parameter->winner,
                                       now ? now->winner : NULL};
        if (change.after != change.before)
            g_array_append_val(view->changes, change);
        parameter->winner = change.after;
    }
}

static void decide_again(GroupView *view, struct family *family)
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
    note_changes(view, family->outcome);
    note_changes(view, old);
}

void group_view_move(GroupView *view, const struct host_group *group)
{
    struct view_state *state = view->state;
    const IndexSets *sets = view->cluster->sets;
    drop_lists(view);
    g_array_set_size(view->changes, 0);
    g_array_set_size(view->reweighed, 0);
    index_set_subtract(sets, group->sections, state->sections, g_array_set_size(view->entered, 0));
    index_set_subtract(sets, state->sections, group->sections, g_array_set_size(view->left, 0));
    state->sections = group->sections;
    view->group = group;
    view->section_count += view->entered->len - view->left->len;

    switch_sections(view, view->left, false);
    switch_sections(view, view->entered, true);
    for (guint i = 0; i < state->touched->len; i++)
        note_last_line(state, state->touched->pdata[i]);
    for (guint i = 0; i < state->stale->len; i++)
        decide_again(view, state->stale->pdata[i]);
    g_ptr_array_set_size(state->touched, 0);
    g_ptr_array_set_size(state->stale, 0);
}

static bool find_last_line(const GroupView *view, const char *name, guint *line)
{
    struct families *families = view->state->families;
    struct view_parameter *parameter = g_hash_table_lookup(families->by_name, name);
    void *found = NULL;
    bool has_line =
        parameter && g_hash_table_lookup_extended(family_of(families, parameter)->assigned,
                                                  parameter, NULL, &found);
    *line = GPOINTER_TO_UINT(found);
    return has_line;
}

const Assignment *group_view_last_line(const GroupView *view, const char *key)
{
    g_autofree char *name = parameter_name(key, view->outcome->release);
    guint line;
    return find_last_line(view, name, &line) ? view->cluster->document->assignments->pdata[line]
                                             : NULL;
}

static void list_settings(GroupView *view)
{
    view->settings = g_ptr_array_new();
    for (guint i = 0; i < view->outcome->winners->len; i++) {
        struct setting *winner = view->outcome->winners->pdata[i];
        if (!winner->assignment->other)
            g_ptr_array_add(view->settings, winner);
    }
}

static void list_decision(void *name, void *decision, void *data)
{
    GroupView *view = data;
    g_ptr_array_add(view->outcome->decisions, decision);
    guint line;
    if (find_last_line(view, name, &line))
        index_list_add(view->assignments, line);
}

void group_view_complete(GroupView *view)
{
    if (view->settings)
        return;
    view->assignments = index_list_new();
    view->outcome->decisions = g_ptr_array_new();
    g_hash_table_foreach(view->outcome->by_name, list_decision, view);
    index_list_sort(view->assignments);
    outcome_sort(view->outcome);
    list_settings(view);
}
