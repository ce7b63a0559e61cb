/* The groups and their lines, as groups.c collects them. */
#pragma once

#include "terms.h"

enum {
    GROUP_DEPTH_MAX = 64
};

enum group_line_fault {
    GROUP_LINE_SOUND,
    GROUP_LINE_BAD_TEXT, /* or it uses a group that no line defines */
    GROUP_LINE_IN_CYCLE,
    GROUP_LINE_TOO_DEEP,
    GROUP_LINE_OVER_TOO_DEEP, /* it uses a group that is too deep, which has the fault to report */
};

struct group;

struct group_line {
    const char *file;
    const char *line_start;
    struct span name;  /* without the '@' */
    struct span terms; /* checked only if the line is sound; a line with a fault adds no host */
    struct span faulty_term; /* the group that closes the cycle, or is too deep */
    struct group *group;     /* NULL if the name cannot be read */
    unsigned line;
    guint next; /* the index of the group's next line, or 0 */
    enum group_line_fault fault;
    bool uses_groups;
    bool needs_first_term; /* that is a pattern, and no other term includes a host */
};

struct group {
    struct span name; /* as its first line spells it */
    guint index;
    guint first_line;
    guint last_line;
    guint depth; /* 1 if it uses no group, and else more than that of any group which it uses */
};

struct groups {
    GArray *lines;  /* struct group_line, in order */
    GPtrArray *all; /* struct group */
    GHashTable *by_name;
    bool lacks_a_file; /* which may define any group */
    gssize suggestion_budget;
};

/* Takes any letter case. NULL if there is none. */
static inline struct group *groups_find(const struct groups *groups, struct span name)
{
    return g_hash_table_lookup(groups->by_name, &name);
}

static inline struct group_line *groups_line(const struct groups *groups, guint index)
{
    return &g_array_index(groups->lines, struct group_line, index);
}

/* NULL after the group's last line. */
static inline struct group_line *groups_next_line(const struct groups *groups,
                                                  const struct group_line *line)
{
    return line->next ? groups_line(groups, line->next) : NULL;
}

/* An empty definition adds no host, though its terms would hold none back. */
static inline bool group_line_counts(const struct group_line *line)
{
    return line->fault == GROUP_LINE_SOUND && !terms_are_empty(line->terms);
}

typedef struct groups Groups;
