#include "given.h"

#include "base/text.h"
#include "format/terms.h"

struct entry {
    struct statement statement;
    /* For a version or local rank: the values that it leaves, with the statements below it. */
    GPtrArray *values;
    char *own_value; /* condition_own_value(), which `values` may point at */
};

struct given {
    GArray *entries;
    GStringChunk *texts;
};

static void clear_entry(void *data)
{
    struct entry *entry = data;
    g_clear_pointer(&entry->values, g_ptr_array_unref);
    g_free(entry->own_value);
}

Given *given_new(void)
{
    Given *given = g_new(Given, 1);
    *given = (Given){g_array_new(FALSE, FALSE, sizeof(struct entry)), g_string_chunk_new(64)};
    g_array_set_clear_func(given->entries, clear_entry);
    return given;
}

void given_free(Given *given)
{
    if (!given)
        return;
    g_array_unref(given->entries);
    g_string_chunk_free(given->texts);
    g_free(given);
}

guint given_count(const Given *given)
{
    return given ? given->entries->len : 0;
}

const struct statement *given_statement(const Given *given, guint index)
{
    return &g_array_index(given->entries, struct entry, index).statement;
}

bool given_allows(const Given *given, enum condition_kind kind, const char *value)
{
    for (guint i = given_count(given); i-- > 0;) {
        const struct statement *statement = given_statement(given, i);
        if (statement->condition.kind == kind &&
            condition_matches(&statement->condition, value) != statement->holds)
            return false;
    }
    return true;
}

const GPtrArray *given_values(const Given *given, enum condition_kind kind)
{
    for (guint i = given_count(given); i-- > 0;) {
        if (given_statement(given, i)->condition.kind == kind)
            return g_array_index(given->entries, struct entry, i).values;
    }
    return condition_likely_values(kind);
}

static void narrow_values(const Given *given, struct entry *entry)
{
    const struct condition *condition = &entry->statement.condition;
    const GPtrArray *before = given_values(given, condition->kind);
    entry->values = g_ptr_array_new();
    for (guint i = 0; i < before->len; i++) {
        if (condition_matches(condition, before->pdata[i]) == entry->statement.holds)
            g_ptr_array_add(entry->values, before->pdata[i]);
    }
    char *own = entry->own_value = condition_own_value(condition);
    if (own && condition_matches(condition, own) == entry->statement.holds &&
        given_allows(given, condition->kind, own))
        g_ptr_array_add(entry->values, own);
}

void given_push(Given *given, struct statement statement)
{
    struct entry entry = {.statement = statement};
    if (condition_has_one_value(statement.condition.kind))
        narrow_values(given, &entry);
    g_array_append_val(given->entries, entry);
}

struct statement given_pop(Given *given)
{
    struct statement statement = *given_statement(given, given->entries->len - 1);
    g_array_set_size(given->entries, given->entries->len - 1);
    return statement;
}

/* Tries the condition on each value that the statements leave possible. */
static enum answer answer_by_values(const Given *given, const struct condition *condition)
{
    const GPtrArray *values = given_values(given, condition->kind);
    if (values == condition_likely_values(condition->kind))
        return ANSWER_UNKNOWN;

    bool seen[2] = {false, false};
    g_autofree char *own = condition_own_value(condition);
    if (own && given_allows(given, condition->kind, own))
        seen[condition_matches(condition, own)] = true;
    for (guint i = 0; i < values->len && !(seen[false] && seen[true]); i++)
        seen[condition_matches(condition, values->pdata[i])] = true;
    return seen[false] && seen[true] ? ANSWER_UNKNOWN : answer_of(seen[true]);
}

enum answer given_answer(const Given *given, const struct condition *condition)
{
    if (given_count(given) > 0 && condition_has_one_value(condition->kind))
        return answer_by_values(given, condition);
    for (guint i = given_count(given); i-- > 0;) {
        const struct statement *statement = given_statement(given, i);
        if (statement->holds ? condition_implies(&statement->condition, condition)
                             : condition_implies(condition, &statement->condition))
            return answer_of(statement->holds);
    }
    return ANSWER_UNKNOWN;
}

char *given_add(Given *given, const char *text)
{
    struct span rest = span_of(g_string_chunk_insert(given->texts, text));
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    diagnostics_enter_line(diagnostics, 0, rest.start);
    struct term term;
    if (!terms_next(&rest, &term) || term.kind != TERM_CONDITION ||
        terms_next(&rest, &(struct term){0}))
        return g_strdup_printf("'%s' is not one condition, such as local_rank=2",
                               EXCERPT_STR(text));
    if (!condition_check(term.text, diagnostics))
        return diagnostics_first_message(diagnostics);

    struct statement statement = {condition_of(term.text), !term.excludes};
    if (!condition_can_hold(&statement.condition))
        return g_strdup_printf("'%s' can never hold", EXCERPT(term.text));
    if (given_answer(given, &statement.condition) == answer_of(!statement.holds))
        return g_strdup_printf("'%s' contradicts an earlier statement", EXCERPT_STR(text));
    given_push(given, statement);
    return NULL;
}
