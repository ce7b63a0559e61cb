#include "findings.h"

#include "index_list.h"

static void finding_free(void *data)
{
    struct finding *finding = data;
    g_free(finding->message);
    g_free(finding->hint);
    g_free(finding->fix);
    g_free(finding->other_text);
    index_list_free(finding->groups);
    index_list_free(finding->other_groups);
    g_free(finding);
}

static guint hash_cause(const void *data)
{
    const struct finding *finding = data;
    return (finding->at.line * 2654435761U + finding->at.place.column) * 40503U +
           finding->other_line;
}

static gboolean same_cause(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    return a->rule == b->rule && a->at.line == b->at.line &&
           a->at.place.column == b->at.place.column && a->other_line == b->other_line;
}

void findings_init(struct findings *findings)
{
    findings->all = g_ptr_array_new_with_free_func(finding_free);
    findings->by_cause = g_hash_table_new(hash_cause, same_cause);
}

void findings_clear(struct findings *findings)
{
    g_hash_table_unref(findings->by_cause);
    g_ptr_array_unref(findings->all);
}

static struct finding *add(struct findings *findings, struct finding model)
{
    struct finding *finding = g_new(struct finding, 1);
    *finding = model;
    g_ptr_array_add(findings->all, finding);
    return finding;
}

struct finding *findings_add(struct findings *findings, enum rule_id rule, struct location at,
                             const char *format, ...)
{
    struct finding *finding = add(findings, (struct finding){.rule = &rules[rule], .at = at});
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return finding;
}

struct finding *findings_add_for_group(struct findings *findings, enum rule_id rule,
                                       struct location at, unsigned other_line, guint group)
{
    struct finding cause = {.rule = &rules[rule], .at = at, .other_line = other_line};
    struct finding *known = g_hash_table_lookup(findings->by_cause, &cause);
    if (known) {
        if (index_at(known->groups, known->groups->len - 1) != group)
            g_array_append_val(known->groups, group);
        return NULL;
    }
    cause.groups = g_array_append_val(index_list_new(), group);
    struct finding *finding = add(findings, cause);
    g_hash_table_add(findings->by_cause, finding);
    return finding;
}

void finding_say(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void finding_hint(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->hint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void finding_suggest(struct finding *finding, const char *name)
{
    if (name)
        finding_hint(finding, "did you mean '%s'?", EXCERPT_STR(name));
}

static int compare_places(const void *left, const void *right)
{
    const struct location *a = &(*(const struct finding *const *)left)->at;
    const struct location *b = &(*(const struct finding *const *)right)->at;
    if (a->line != b->line)
        return a->line - 1 < b->line - 1 ? -1 : 1;
    return (int)a->place.column - (int)b->place.column;
}

void findings_sort(struct findings *findings)
{
    g_ptr_array_sort(findings->all, compare_places);
}
