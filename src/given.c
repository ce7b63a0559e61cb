#include "given.h"

#include "terms.h"

struct statement {
    struct condition condition;
    bool holds;
};

struct given {
    GArray *statements;
    GStringChunk *texts;
};

Given *given_new(void)
{
    Given *given = g_new(Given, 1);
    *given = (Given){g_array_new(FALSE, FALSE, sizeof(struct statement)), g_string_chunk_new(64)};
    return given;
}

void given_free(Given *given)
{
    if (!given)
        return;
    g_array_unref(given->statements);
    g_string_chunk_free(given->texts);
    g_free(given);
}

static const struct statement *statement_at(const Given *given, guint index)
{
    return given && index < given->statements->len
               ? &g_array_index(given->statements, struct statement, index)
               : NULL;
}

bool given_allows(const Given *given, enum condition_kind kind, const char *value)
{
    const struct statement *statement;
    for (guint i = 0; (statement = statement_at(given, i)); i++) {
        if (statement->condition.kind == kind &&
            condition_matches(&statement->condition, value) != statement->holds)
            return false;
    }
    return true;
}

bool given_add_own_values(const Given *given, enum condition_kind kind, GPtrArray *values)
{
    bool speaks_of_kind = false;
    const struct statement *statement;
    for (guint i = 0; (statement = statement_at(given, i)); i++) {
        if (statement->condition.kind == kind) {
            condition_add_own_value(&statement->condition, values);
            speaks_of_kind = true;
        }
    }
    return speaks_of_kind;
}

/* Tries the condition on each value that the statements leave possible. */
static enum answer answer_by_values(const Given *given, const struct condition *condition)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    if (!given_add_own_values(given, condition->kind, values))
        return ANSWER_UNKNOWN;
    condition_add_own_value(condition, values);
    condition_add_likely_values(condition->kind, values);
    bool seen[2] = {false, false};
    for (guint i = 0; i < values->len; i++) {
        if (given_allows(given, condition->kind, values->pdata[i]))
            seen[condition_matches(condition, values->pdata[i])] = true;
    }
    return seen[false] && seen[true] ? ANSWER_UNKNOWN : answer_of(seen[true]);
}

enum answer given_answer(const Given *given, const struct condition *condition)
{
    if (condition_has_one_value(condition->kind))
        return answer_by_values(given, condition);
    const struct statement *statement;
    for (guint i = 0; (statement = statement_at(given, i)); i++) {
        if (statement->holds ? condition_implies(&statement->condition, condition)
                             : condition_implies(condition, &statement->condition))
            return answer_of(statement->holds);
    }
    return ANSWER_UNKNOWN;
}

static char *fault_to_string(const Diagnostics *diagnostics)
{
    const struct mca_params_diagnostic *fault = mca_params_diagnostics_get(diagnostics, 0);
    return g_strjoin("; ", fault->message, fault->hint, NULL);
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
        return fault_to_string(diagnostics);

    struct statement statement = {condition_of(term.text), !term.excludes};
    if (!condition_can_hold(&statement.condition))
        return g_strdup_printf("'%s' can never hold", EXCERPT(term.text));
    if (given_answer(given, &statement.condition) == answer_of(!statement.holds))
        return g_strdup_printf("'%s' contradicts an earlier statement", EXCERPT_STR(text));
    g_array_append_val(given->statements, statement);
    return NULL;
}

struct layered_facts {
    Facts facts;
    const Given *given;
    Facts *others;
    GHashTable *answers; /* condition -> answer, since trying every version takes a while */
};

static enum answer ask_layers(Facts *facts, const struct condition *condition)
{
    struct layered_facts *layers = (struct layered_facts *)facts;
    g_autofree char *key = condition_to_string(condition);
    void *known;
    if (g_hash_table_lookup_extended(layers->answers, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    enum answer answer = given_answer(layers->given, condition);
    if (answer == ANSWER_UNKNOWN)
        answer = facts_ask(layers->others, condition);
    g_hash_table_insert(layers->answers, g_steal_pointer(&key), GUINT_TO_POINTER(answer));
    return answer;
}

static void destroy_layers(Facts *facts)
{
    g_hash_table_unref(((struct layered_facts *)facts)->answers);
    g_free(facts);
}

Facts *given_over(const Given *given, Facts *others)
{
    struct layered_facts *layers = g_new(struct layered_facts, 1);
    *layers = (struct layered_facts){{ask_layers, destroy_layers},
                                     given,
                                     others,
                                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return &layers->facts;
}
