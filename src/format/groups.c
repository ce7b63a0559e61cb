#include "groups.h"

#include "base/text.h"
#include "host_pattern.h"

/* --- Nesting and cycles --- */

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

/* Sets each group's depth, and marks the lines that close a cycle, go too deep or use an undefined
 * group. A file decides how deep groups nest, so this does not recurse. */
static void groups_measure_nesting(Groups *groups)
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

/* --- Collecting and checking the lines --- */

enum {
    SUGGESTION_BUDGET = 200000
};

static guint hash_name(const void *key)
{
    const struct span *name = key;
    guint hash = 5381;
    for (const char *p = name->start; p < name->end; p++)
        hash = hash * 33 + (guchar)host_characters[(guchar)*p];
    return hash;
}

static gboolean same_name(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    return span_same(*a, *b) || (span_length(*a) == span_length(*b) &&
                                 g_ascii_strncasecmp(a->start, b->start, span_length(*a)) == 0);
}

static bool report_undefined(Groups *groups, const struct term *term, Diagnostics *diagnostics)
{
    diagnostics_add(diagnostics, FAULT_GROUP, term->text, "the group '%s' is not defined",
                    EXCERPT(term->text));
    if (diagnostics->seen > diagnostics->limit)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < groups->all->len && i < groups->suggestion_budget; i++)
        g_ptr_array_add(names, span_dup(((struct group *)groups->all->pdata[i])->name));
    g_autofree char *typo = span_dup(term_group_name(term));
    const char *meant = suggest(typo, names, &groups->suggestion_budget);
    if (meant)
        return diagnostics_hint(diagnostics, "did you mean '@%s'?", meant);
    return diagnostics_hint(diagnostics, "write '%s = HOSTS' before the first section of a file",
                            EXCERPT(term->text));
}

static bool check_defined(Groups *groups, const struct term *term, Diagnostics *diagnostics)
{
    if (groups_find(groups, term_group_name(term)))
        return true;
    /* The file that could not be read is the fault to report. */
    return !groups->lacks_a_file && report_undefined(groups, term, diagnostics);
}

static bool check_terms(Groups *groups, struct span terms, Diagnostics *diagnostics)
{
    bool valid = true;
    for (struct term term; terms_next(&terms, &term);) {
        if (!term_check(&term, diagnostics) ||
            (term.kind == TERM_GROUP && !check_defined(groups, &term, diagnostics)))
            valid = false;
    }
    return valid;
}

bool groups_check_header(Groups *groups, struct span terms, Diagnostics *diagnostics)
{
    if (!terms_are_empty(terms))
        return check_terms(groups, terms, diagnostics);
    diagnostics_add(diagnostics, FAULT_SECTION_HEADER, terms, "the header names no host");
    return diagnostics_hint(diagnostics, "write [*] for every host");
}

static struct span leading_name(const struct ini_line *line)
{
    const char *start = line->text.start + 1;
    return (struct span){start, skip_host_characters(start, line->text.end)};
}

static bool split_line(const struct ini_line *line, struct span *terms, Diagnostics *diagnostics)
{
    struct span code = ini_strip_comment(line->text);
    if (!ini_line_check_bytes(line, code, diagnostics))
        return false;
    const char *equals = span_find(code, '=');
    if (!equals) {
        diagnostics_add(diagnostics, FAULT_GROUP, code, "expected '@name = hosts'");
        return diagnostics_hint(diagnostics, "a header has brackets, as in [@name]");
    }
    *terms = span_trim((struct span){equals + 1, code.end});
    struct span before = span_trim((struct span){code.start, equals});
    return group_name_check((struct span){before.start + 1, before.end}, diagnostics);
}

/* Returns whether the terms are valid, and sets the flags that let later walks skip the line. */
static bool survey_terms(struct group_line *line)
{
    line->uses_groups = false;
    line->needs_first_term = is_one_glob(line->terms);
    if (line->needs_first_term)
        return true;
    Diagnostics unreported = {.limit = 0};
    struct span rest = line->terms;
    for (struct term term; terms_next(&rest, &term);) {
        if (!term_check(&term, &unreported))
            return false;
        line->uses_groups = line->uses_groups || term.kind == TERM_GROUP;
        if (term_includes(&term))
            line->needs_first_term =
                term.kind == TERM_PATTERN && term.text.start == line->terms.start;
    }
    return true;
}

/* The fast path, since a rank reads thousands of lines. Valid patterns and groups hold no comment
 * and no bad byte, so a line of those needs no further check. */
static bool is_plain(const struct ini_line *text, struct group_line *line)
{
    struct span rest = span_trim((struct span){line->name.end, text->text.end});
    if (span_is_empty(line->name) || span_is_empty(rest) || *rest.start != '=')
        return false;
    line->terms = span_trim((struct span){rest.start + 1, rest.end});
    return !span_find(line->terms, '=') && survey_terms(line);
}

static void join_group(Groups *groups, struct group_line *line)
{
    guint index = groups->lines->len;
    struct group *group = groups_find(groups, line->name);
    if (group) {
        groups_line(groups, group->last_line)->next = index;
    } else {
        group = g_new(struct group, 1);
        *group = (struct group){.name = line->name, .index = groups->all->len, .first_line = index};
        g_ptr_array_add(groups->all, group);
        g_hash_table_add(groups->by_name, group);
    }
    group->last_line = index;
    line->group = group;
}

/* Returns false if it turns out to be a header, as a line that lost its bracket may. */
static bool add_line(Groups *groups, const File *file, const struct ini_line *text)
{
    struct group_line line = {.file = file->name,
                              .line_start = text->start,
                              .name = leading_name(text),
                              .line = text->number};
    if (!is_plain(text, &line)) {
        if (ini_line_is_header(text))
            return false;
        if (!split_line(text, &line.terms, &(Diagnostics){.limit = 0}) || !survey_terms(&line)) {
            line.fault = GROUP_LINE_BAD_TEXT;
            line.uses_groups = false;
        }
    }
    if (!span_is_empty(line.name))
        join_group(groups, &line);
    g_array_append_val(groups->lines, line);
    return true;
}

static void collect_file(Groups *groups, const File *file)
{
    if (!file_is_usable(file, &(Diagnostics){.limit = 0})) {
        groups->lacks_a_file = true;
        return;
    }
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);) {
        if (is_group_line(&line) ? !add_line(groups, file, &line) : ini_line_is_header(&line))
            return;
    }
}

Groups *groups_collect(File *const *files, size_t count)
{
    Groups *groups = g_new(Groups, 1);
    *groups = (Groups){
        .lines = g_array_new(FALSE, FALSE, sizeof(struct group_line)),
        .all = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new(hash_name, same_name),
        .suggestion_budget = SUGGESTION_BUDGET,
    };
    for (size_t i = 0; i < count; i++)
        collect_file(groups, files[i]);
    groups_measure_nesting(groups);
    return groups;
}

void groups_free(Groups *groups)
{
    if (!groups)
        return;
    g_hash_table_unref(groups->by_name);
    g_ptr_array_unref(groups->all);
    g_array_unref(groups->lines);
    g_free(groups);
}

static void report_cycle(const struct group_line *line, Diagnostics *diagnostics)
{
    struct span used = line->faulty_term;
    if (same_name(&line->name, &(struct span){used.start + 1, used.end})) {
        diagnostics_add(diagnostics, FAULT_GROUP, used, "a cycle: the group '%s' contains itself",
                        EXCERPT(used));
        diagnostics_hint(diagnostics, "to add hosts, define the name again without itself");
    } else {
        diagnostics_add(diagnostics, FAULT_GROUP, used,
                        "a cycle: the group '@%s' contains '%s', which leads back to it",
                        EXCERPT(line->name), EXCERPT(used));
    }
}

void groups_check_line(Groups *groups, guint index, const struct ini_line *text,
                       Diagnostics *diagnostics)
{
    const struct group_line *line = groups_line(groups, index);
    if (line->fault == GROUP_LINE_SOUND)
        return;
    diagnostics_enter_line(diagnostics, text->number, text->start);
    struct span terms = {0};
    if (line->fault == GROUP_LINE_IN_CYCLE)
        report_cycle(line, diagnostics);
    else if (line->fault == GROUP_LINE_TOO_DEEP)
        diagnostics_add(diagnostics, FAULT_LIMIT, line->faulty_term,
                        "groups are nested deeper than the limit of %d", GROUP_DEPTH_MAX);
    else if (split_line(text, &terms, diagnostics))
        check_terms(groups, terms, diagnostics);
}

const struct group *groups_find_misplaced(const Groups *groups, const struct ini_line *line)
{
    return groups_find(groups, leading_name(line));
}

void groups_report_misplaced(const struct ini_line *line, Diagnostics *diagnostics)
{
    diagnostics_enter_line(diagnostics, line->number, line->start);
    diagnostics_add(diagnostics, FAULT_GROUP,
                    (struct span){line->text.start, leading_name(line).end},
                    "a group is defined inside a section");
    diagnostics_hint(diagnostics, "move the line before the file's first section");
}
