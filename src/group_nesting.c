#include "group_nesting.h"

/* A group's depth is 0 until the walk reaches it, and this until the walk leaves it. */
static const guint being_measured = G_MAXUINT;

/* A group that the walk is inside. */
struct visit {
    struct group *group;
    struct group_line *line;
    struct span rest; /* of the line's terms */
    guint deepest;    /* of the groups that it has used so far */
};

static void enter_line(struct visit *visit, const Groups *groups, struct group_line *line)
{
    while (line && !line->uses_groups)
        line = groups_next_line(groups, line);
    visit->line = line;
    if (line)
        visit->rest = line->terms;
}

static void enter_group(GArray *stack, const Groups *groups, struct group *group)
{
    struct visit visit = {.group = group};
    enter_line(&visit, groups, groups_line(groups, group->first_line));
    group->depth = being_measured;
    g_array_append_val(stack, visit);
}

static void mark(struct group_line *line, enum group_line_fault fault, const struct term *term)
{
    if (line->fault == GROUP_LINE_SOUND || line->fault == GROUP_LINE_OVER_TOO_DEEP) {
        line->fault = fault;
        line->faulty_term = term->text;
    }
}

static void note_use(struct visit *visit, const struct term *term, const struct group *used)
{
    if (!used) {
        mark(visit->line, GROUP_LINE_BAD_TEXT, term);
    } else if (used->depth == being_measured) {
        mark(visit->line, GROUP_LINE_IN_CYCLE, term);
    } else {
        if (used->depth == GROUP_DEPTH_MAX)
            mark(visit->line, GROUP_LINE_TOO_DEEP, term);
        else if (used->depth > GROUP_DEPTH_MAX)
            mark(visit->line, GROUP_LINE_OVER_TOO_DEEP, term);
        visit->deepest = MAX(visit->deepest, MIN(used->depth, GROUP_DEPTH_MAX));
    }
}

/* Returns the next group that must be measured first, or NULL at the end of the visit. */
static struct group *go_on(struct visit *visit, const Groups *groups)
{
    while (visit->line) {
        struct span rest = visit->rest;
        for (struct term term; terms_next(&rest, &term); visit->rest = rest) {
            if (term.kind != TERM_GROUP)
                continue;
            struct group *used = groups_find(groups, term_group_name(&term));
            if (used && used->depth == 0)
                return used;
            note_use(visit, &term, used);
        }
        enter_line(visit, groups, groups_next_line(groups, visit->line));
    }
    return NULL;
}

void groups_measure_nesting(Groups *groups)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct visit));
    for (guint i = 0; i < groups->all->len; i++) {
        if (((struct group *)groups->all->pdata[i])->depth == 0)
            enter_group(stack, groups, groups->all->pdata[i]);
        while (stack->len) {
            struct visit *visit = &g_array_index(stack, struct visit, stack->len - 1);
            struct group *used = go_on(visit, groups);
            if (used) {
                enter_group(stack, groups, used);
            } else {
                visit->group->depth = visit->deepest + 1;
                g_array_set_size(stack, stack->len - 1);
            }
        }
    }
}
