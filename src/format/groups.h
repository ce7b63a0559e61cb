/* Collects and checks the "@name = terms" lines of all the files that are read together. */
#pragma once

#include "base/file.h"
#include "lines.h"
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
    bool needs_first_term; /* the first term is a pattern, and no other includes a host */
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
    bool lacks_a_file; /* one could not be read, and it may define any group */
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

/* An empty definition adds no host, although empty terms would otherwise match every host. */
static inline bool group_line_counts(const struct group_line *line)
{
    return line->fault == GROUP_LINE_SOUND && !terms_are_empty(line->terms);
}

typedef struct groups Groups;

/* The files must outlive the result. It reports nothing: groups_check_line() does, in order. */
struct groups *groups_collect(File *const *files, size_t count);
void groups_free(struct groups *groups);

/* For a line that is no header. */
static inline bool is_group_line(const struct ini_line *line)
{
    return !span_is_empty(line->text) && *line->text.start == '@';
}

/* True for the group line of that index, which is then known to be no header. */
static inline bool groups_line_is(const struct groups *groups, guint index,
                                  const struct ini_line *line)
{
    return index < groups->lines->len && groups_line(groups, index)->line_start == line->start;
}

/* Reports the faults of the line, which has that index among the group lines. */
void groups_check_line(struct groups *groups, guint index, const struct ini_line *line,
                       Diagnostics *diagnostics);
/* Reports every fault of a header's terms, and each group that no line defines. */
bool groups_check_header(struct groups *groups, struct span terms, Diagnostics *diagnostics);

/* For a group line that stands in a section: its group, if lines in their right place define it. */
const struct group *groups_find_misplaced(const struct groups *groups, const struct ini_line *line);
void groups_report_misplaced(const struct ini_line *line, Diagnostics *diagnostics);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)
