/* The "@name = terms" lines of all the files that are read together. */
#pragma once

#include "file.h"
#include "group_table.h"
#include "ini_lines.h"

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
