#include "daemon_sections.h"

#include "ompi/names.h"

/* `group_asks` has an entry for each group. */
static bool asks_for_rank(struct span terms, const Groups *groups, const bool *group_asks)
{
    for (struct term term; terms_next(&terms, &term);) {
        if (term_is_local_rank(&term))
            return true;
        if (term.kind == TERM_GROUP &&
            group_asks[groups_find(groups, term_group_name(&term))->index])
            return true;
    }
    return false;
}

/* A line may use a group that a later one defines, so one pass is not enough. */
static bool *find_asking_groups(const Groups *groups)
{
    bool *group_asks = g_new0(bool, groups->all->len);
    for (bool has_news = true; has_news;) {
        has_news = false;
        for (guint i = 0; i < groups->lines->len; i++) {
            const struct group_line *line = groups_line(groups, i);
            if (group_line_counts(line) && !group_asks[line->group->index] &&
                asks_for_rank(line->terms, groups, group_asks))
                has_news = group_asks[line->group->index] = true;
        }
    }
    return group_asks;
}

/* No line of one kind bears on a line of the other. Returns where the ranks' lines now start. */
static guint put_daemons_lines_first(GPtrArray *lines, const struct section *section,
                                     Release release)
{
    g_autoptr(GPtrArray) for_ranks = g_ptr_array_new();
    guint next = section->first;
    for (guint i = section->first; i < section->end; i++) {
        Assignment *line = lines->pdata[i];
        if (only_daemons_read(line->key, release))
            lines->pdata[next++] = line;
        else
            g_ptr_array_add(for_ranks, line);
    }
    for (guint i = 0; i < for_ranks->len; i++)
        lines->pdata[next + i] = for_ranks->pdata[i];
    return next;
}

void split_off_daemon_sections(Document *document, Release release)
{
    g_autofree bool *group_asks = find_asking_groups(document->groups);
    g_autoptr(GArray) whole = document->sections;
    document->sections = g_array_sized_new(FALSE, FALSE, sizeof(struct section), whole->len);
    for (guint i = 0; i < whole->len; i++) {
        struct section section = g_array_index(whole, struct section, i);
        struct section daemons = section;
        if (asks_for_rank(section.patterns, document->groups, group_asks))
            section.first = put_daemons_lines_first(document->assignments, &section, release);
        daemons.end = section.first;
        if (daemons.end > daemons.first)
            g_array_append_val(document->sections, daemons);
        g_array_append_val(document->sections, section);
    }
}
