#include "suppositions.h"

struct supposition {
    const GPtrArray *statements;
    GHashTable *all; /* text -> struct supposition; the root's */
    char *text;
    GPtrArray *terms;
    Given *given;
    GHashTable *answers;  /* a condition's text -> its answer + 1 */
    GHashTable *children; /* a term -> struct supposition */
};

static void state_all(Given *given, const GPtrArray *terms)
{
    for (guint i = 0; i < terms->len; i++)
        g_free(given_add(given, terms->pdata[i]));
}

static void free_one(void *data)
{
    struct supposition *supposition = data;
    g_hash_table_unref(supposition->children);
    g_hash_table_unref(supposition->answers);
    given_free(supposition->given);
    g_ptr_array_unref(supposition->terms);
    g_free(supposition->text);
    g_free(supposition);
}

static char *join(const GPtrArray *terms)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < terms->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)terms->pdata[i]);
    return g_string_free(text, FALSE);
}

static struct supposition *find_or_make(GHashTable *all, const GPtrArray *statements,
                                        GPtrArray *terms)
{
    g_autofree char *text = join(terms);
    struct supposition *supposition = g_hash_table_lookup(all, text);
    if (supposition)
        return supposition;
    supposition = g_new(struct supposition, 1);
    *supposition = (struct supposition){
        .statements = statements,
        .all = all,
        .text = g_steal_pointer(&text),
        .terms = g_ptr_array_ref(terms),
        .given = given_new(),
        .answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    state_all(supposition->given, statements);
    state_all(supposition->given, terms);
    g_hash_table_insert(all, supposition->text, supposition);
    return supposition;
}

struct supposition *supposition_new(const GPtrArray *statements)
{
    g_autoptr(GPtrArray) no_terms = g_ptr_array_new();
    return find_or_make(g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_one), statements,
                        no_terms);
}

void supposition_free(struct supposition *root)
{
    g_hash_table_unref(root->all);
}

/* Leaves out what follows from the new term, as "!local_rank=1" does from "local_rank=0". */
static GPtrArray *terms_with(const GPtrArray *earlier, const char *term)
{
    g_autoptr(Given) alone = given_new();
    g_free(given_add(alone, term));
    GPtrArray *terms = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < earlier->len; i++) {
        const char *text = earlier->pdata[i];
        bool holds = *text != '!';
        struct condition condition = condition_of(span_of(text + !holds));
        if (given_answer(alone, &condition) != answer_of(holds))
            g_ptr_array_add(terms, g_strdup(text));
    }
    g_ptr_array_add(terms, g_strdup(term));
    return terms;
}

struct supposition *supposition_with(struct supposition *parent, struct span condition, bool holds)
{
    g_autofree char *term =
        g_strdup_printf("%s%.*s", holds ? "" : "!", (int)span_length(condition), condition.start);
    struct supposition *child = g_hash_table_lookup(parent->children, term);
    if (!child) {
        g_autoptr(GPtrArray) terms = terms_with(parent->terms, term);
        child = find_or_make(parent->all, parent->statements, terms);
        g_hash_table_insert(parent->children, g_steal_pointer(&term), child);
    }
    return child;
}

const char *supposition_text(const struct supposition *supposition)
{
    return supposition->text;
}

static enum answer ask(Facts *facts, const struct condition *condition)
{
    const struct supposed_facts *supposed = (const struct supposed_facts *)facts;
    GHashTable *answers = supposed->supposition->answers;
    g_autofree char *text = condition_to_string(condition);
    guint kept = GPOINTER_TO_UINT(g_hash_table_lookup(answers, text));
    if (!kept) {
        const Given *given = supposed->supposition->given;
        kept = (condition_can_hold(condition) ? given_answer(given, condition) : ANSWER_NO) + 1;
        g_hash_table_insert(answers, g_steal_pointer(&text), GUINT_TO_POINTER(kept));
    }
    enum answer known = facts_ask(supposed->known, condition);
    return known == ANSWER_UNKNOWN ? (enum answer)(kept - 1) : known;
}

struct supposed_facts supposed_facts(struct supposition *supposition, Facts *known)
{
    return (struct supposed_facts){{.ask = ask}, known, supposition};
}
