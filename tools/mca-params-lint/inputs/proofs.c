#include "proofs.h"

#include "format/host_pattern.h"
#include "indexes.h"
#include "search.h"

/* --- Classes of host names --- */

/*
 * All patterns become one automaton, which is walked breadth first, one set of nodes at a time.
 * Each new set of matched patterns is a class, and the way there spells its name.
 */

/* A digit is its own index. The last character stands for all that no pattern can spell out. */
static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyz-_.+";
#define ANY_CHARACTER G_MAXUINT64

struct edge {
    guint64 characters; /* a bit for each of the alphabet */
    guint target;
    guint next; /* the node's next edge, or 0 */
};

struct node {
    guint first_edge;
    /* At the end of a pattern: the node that stays matched once the name's first dot has come. */
    guint matched;
};

struct automaton {
    GArray *nodes; /* index 0 of both is unused, so that 0 can mean none */
    GArray *edges;
};

static struct node *node_at(const struct automaton *automaton, guint index)
{
    return &g_array_index(automaton->nodes, struct node, index);
}

static guint add_node(struct automaton *automaton)
{
    return g_array_append_vals(automaton->nodes, &(struct node){0}, 1)->len - 1;
}

/* Returns the target. */
static guint add_edge(struct automaton *automaton, guint from, guint64 characters, guint target)
{
    struct edge edge = {characters, target, node_at(automaton, from)->first_edge};
    node_at(automaton, from)->first_edge = automaton->edges->len;
    g_array_append_val(automaton->edges, edge);
    return target;
}

static guint64 digits_between(guint64 low, guint64 high)
{
    return low > high ? 0 : (G_GUINT64_CONSTANT(2) << high) - (G_GUINT64_CONSTANT(1) << low);
}

/* Follows the digits of one bound of a range. After a digit that lies inside the range, any
 * digits may follow. */
static void add_bound(struct automaton *automaton, guint from, guint64 bound, bool is_low,
                      guint64 unit, const guint *free_run)
{
    for (; unit; unit /= 10, free_run++) {
        guint64 digit = bound / unit % 10;
        guint64 inner = is_low ? digits_between(digit + 1, 9) : digits_between(0, digit) >> 1;
        add_edge(automaton, from, inner, *free_run);
        from = add_edge(automaton, from, digits_between(digit, digit),
                        unit > 1 ? add_node(automaton) : *free_run);
    }
}

static void add_range(struct automaton *automaton, guint from, struct number_range range, guint end)
{
    /* After the digit at each position, free_run[position] takes any digits up to the end. */
    guint free_run[NUMBER_DIGITS_MAX + 2];
    guint64 unit = 1;
    free_run[range.width - 1] = end;
    for (unsigned i = range.width - 1; i-- > 0; unit *= 10) {
        free_run[i] = add_node(automaton);
        add_edge(automaton, free_run[i], digits_between(0, 9), free_run[i + 1]);
    }

    const guint *run = free_run;
    for (; unit > 1 && range.low / unit == range.high / unit; unit /= 10, run++) {
        guint64 digit = range.low / unit % 10;
        from = add_edge(automaton, from, digits_between(digit, digit), add_node(automaton));
    }
    guint64 low = range.low / unit % 10;
    guint64 high = range.high / unit % 10;
    if (unit == 1) {
        add_edge(automaton, from, digits_between(low, high), end);
        return;
    }
    add_edge(automaton, from, digits_between(low + 1, high - 1), *run);
    guint lowest = add_edge(automaton, from, digits_between(low, low), add_node(automaton));
    guint highest = add_edge(automaton, from, digits_between(high, high), add_node(automaton));
    add_bound(automaton, lowest, range.low, true, unit / 10, run + 1);
    add_bound(automaton, highest, range.high, false, unit / 10, run + 1);
}

static guint add_numbers(struct automaton *automaton, guint from, struct span numbers)
{
    guint end = add_node(automaton);
    for (struct number_range range, fixed; numbers_next_range(&numbers, &range);) {
        while (number_range_take_fixed(&range, &fixed))
            add_range(automaton, from, fixed, end);
    }
    return end;
}

static guint add_literal(struct automaton *automaton, guint from, struct span text)
{
    for (const char *p = text.start; p < text.end; p++) {
        size_t index = (size_t)(strchrnul(alphabet, g_ascii_tolower(*p)) - alphabet);
        from = add_edge(automaton, from, G_GUINT64_CONSTANT(1) << index, add_node(automaton));
    }
    return from;
}

static guint64 characters_of_class(struct span class)
{
    guint64 characters = 0;
    for (size_t i = 0; alphabet[i]; i++)
        characters |= (guint64)class_contains(class, alphabet[i]) << i;
    return characters;
}

/* Returns the node at the token's end. */
static guint add_token(struct automaton *automaton, guint from, const struct token *token)
{
    switch (token->kind) {
    case TOKEN_STAR:
        return add_edge(automaton, from, ANY_CHARACTER, from);
    case TOKEN_ANY:
        return add_edge(automaton, from, ANY_CHARACTER, add_node(automaton));
    case TOKEN_CLASS:
        return add_edge(automaton, from, characters_of_class(token->text), add_node(automaton));
    case TOKEN_NUMBERS:
        return add_numbers(automaton, from, token->text);
    default:
        return add_literal(automaton, from, token->text);
    }
}

/* Returns the node at the pattern's start. */
static guint add_pattern(struct automaton *automaton, struct span pattern)
{
    guint start = add_node(automaton);
    guint end = start;
    for (struct token token; pattern_next_token(&pattern, &token);)
        end = add_token(automaton, end, &token);
    guint matched = add_node(automaton);
    add_edge(automaton, matched, ANY_CHARACTER, matched);
    node_at(automaton, end)->matched = node_at(automaton, matched)->matched = matched;
    return start;
}

/* The nodes that a name leads to. The list holds 0 once the name has a dot. */
static GArray *step(const struct automaton *automaton, const GArray *nodes, size_t character)
{
    GArray *next = index_list_new();
    bool has_dot = nodes->len && index_at(nodes, 0) == 0;
    if (has_dot || alphabet[character] == '.')
        g_array_append_vals(next, &(guint){0}, 1);
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = node_at(automaton, index_at(nodes, i));
        if (!has_dot && alphabet[character] == '.' && node->matched)
            g_array_append_val(next, node->matched);
        for (guint index = node->first_edge; index;) {
            const struct edge *edge = &g_array_index(automaton->edges, struct edge, index);
            if (edge->characters >> character & 1)
                g_array_append_val(next, edge->target);
            index = edge->next;
        }
    }
    index_list_sort(next);
    return next;
}

/* Most characters lead to the same nodes as another does; this has a bit for the first of each. */
static guint64 telling_characters(const struct automaton *automaton, const GArray *nodes)
{
    guint64 dot = G_GUINT64_CONSTANT(1) << (strchr(alphabet, '.') - alphabet);
    guint64 borders = 1 | dot | dot << 1;
    for (guint i = 0; i < nodes->len; i++) {
        for (guint index = node_at(automaton, index_at(nodes, i))->first_edge; index;) {
            const struct edge *edge = &g_array_index(automaton->edges, struct edge, index);
            borders |= edge->characters ^ edge->characters << 1;
            index = edge->next;
        }
    }
    return borders;
}

static GArray *matched_patterns(const struct automaton *automaton, const GArray *nodes)
{
    GArray *matched = index_list_new();
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = node_at(automaton, index_at(nodes, i));
        if (node->matched)
            g_array_append_val(matched, node->matched);
    }
    index_list_sort(matched);
    return matched;
}

struct walk {
    const struct automaton *automaton;
    GHashTable *name_by_nodes;
    GPtrArray *queue; /* the keys of that table, in the order found */
    GHashTable *classes;
    GPtrArray *names;
    gssize *budget;
};

static void walk_on(struct walk *walk, const GArray *from, const char *name)
{
    guint64 telling = telling_characters(walk->automaton, from);
    for (size_t character = 0; alphabet[character]; character++) {
        if (!(telling >> character & 1) || (!*name && alphabet[character] == '.'))
            continue;
        *walk->budget -= 8 + (gssize)from->len;
        g_autoptr(GArray) nodes = step(walk->automaton, from, character);
        if (g_hash_table_contains(walk->name_by_nodes, nodes))
            continue;
        char *longer = g_strconcat(name, (char[]){alphabet[character], '\0'}, NULL);
        g_hash_table_insert(walk->name_by_nodes, g_array_ref(nodes), longer);
        g_ptr_array_add(walk->queue, nodes);
        if (g_hash_table_add(walk->classes, matched_patterns(walk->automaton, nodes)))
            g_ptr_array_add(walk->names, g_strdup(longer));
    }
}

static GPtrArray *find_names(const struct automaton *automaton, const GArray *starts,
                             gssize *budget)
{
    g_autoptr(GHashTable) name_by_nodes = index_list_table_new(g_free);
    g_autoptr(GHashTable) classes = index_list_table_new(NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct walk walk = {automaton, name_by_nodes, queue, classes, names, budget};
    walk_on(&walk, starts, "");
    for (guint i = 0; *budget > 0 && i < queue->len; i++) {
        const char *name = g_hash_table_lookup(name_by_nodes, queue->pdata[i]);
        if (strlen(name) < HOST_NAME_BYTES_MAX)
            walk_on(&walk, queue->pdata[i], name);
    }
    return *budget > 0 ? g_steal_pointer(&names) : NULL;
}

GPtrArray *name_classes(const GArray *patterns, gssize *budget)
{
    g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct node)), 1);
    g_autoptr(GArray) edges = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct edge)), 1);
    g_autoptr(GArray) starts = index_list_new();
    struct automaton automaton = {nodes, edges};
    for (guint i = 0; i < patterns->len; i++) {
        struct span pattern = g_array_index(patterns, struct span, i);
        *budget -= 8 * (gssize)span_length(pattern);
        if (*budget <= 0)
            return NULL;
        g_array_append_vals(starts, &(guint){add_pattern(&automaton, pattern)}, 1);
    }
    return find_names(&automaton, starts, budget);
}

/* --- Proofs over those classes and the unknown facts --- */

enum {
    ASSUMPTIONS_MAX = 32,
    COST_OF_AN_ASSUMPTION = 100,
};

struct proof {
    const Groups *groups;
    const GArray *headers;
    overlap_claim *claim;
    void *data;
    gssize *budget;

    gssize term_count;
    bool *applies; /* for each header */
};

static bool holds_in_scenario(struct proof *proof, Search *search)
{
    g_autoptr(Evaluator) evaluator = evaluator_new(proof->groups, &search->host);
    for (guint i = 0; i < proof->headers->len; i++) {
        enum answer answer = search_decide(
            search, evaluator, g_array_index(proof->headers, struct span, i), ASSUMPTIONS_MAX);
        if (answer == ANSWER_UNKNOWN || (answer == ANSWER_NO && i == 0))
            return answer == ANSWER_NO;
        proof->applies[i] = answer == ANSWER_YES;
    }
    return proof->claim && proof->claim(proof->applies, proof->data);
}

static bool holds_for_host(struct proof *proof, const char *name)
{
    g_auto(Search) search = search_start(&(Host){.name = name}, true);
    do {
        if (!holds_in_scenario(proof, &search))
            return false;
        *proof->budget -= 16 + proof->term_count +
                          (COST_OF_AN_ASSUMPTION + proof->term_count) * search_depth(&search);
    } while (*proof->budget > 0 && search_next(&search));
    return *proof->budget > 0;
}

/* Those of the headers, and of every group that they use. */
static GArray *collect_patterns(struct proof *proof)
{
    GArray *patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) lists = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_array_append_vals(lists, proof->headers->data, proof->headers->len);
    for (guint i = 0; i<lists->len && * proof->budget> 0; i++) {
        struct span rest = g_array_index(lists, struct span, i);
        for (struct term term; terms_next(&rest, &term); proof->term_count++, --*proof->budget) {
            if (term.kind == TERM_PATTERN)
                g_array_append_val(patterns, term.text);
            struct group *group =
                term.kind == TERM_GROUP ? groups_find(proof->groups, term_group_name(&term)) : NULL;
            if (!group || !g_hash_table_add(seen, group))
                continue;
            for (const struct group_line *line = groups_line(proof->groups, group->first_line);
                 line; line = groups_next_line(proof->groups, line)) {
                if (group_line_counts(line))
                    g_array_append_val(lists, line->terms);
            }
        }
    }
    return patterns;
}

bool overlap_proves(const Groups *groups, const GArray *headers, overlap_claim *claim, void *data,
                    gssize *budget)
{
    g_autofree bool *applies = g_new(bool, headers->len);
    struct proof proof = {groups, headers, claim, data, budget, .applies = applies};
    g_autoptr(GArray) patterns = collect_patterns(&proof);
    g_autoptr(GPtrArray) names = name_classes(patterns, budget);
    for (guint i = 0; names && i < names->len; i++) {
        if (!holds_for_host(&proof, names->pdata[i]))
            return false;
    }
    return names != NULL;
}
