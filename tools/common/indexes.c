#include "indexes.h"

#include <stdlib.h>
#include <string.h>

void index_list_free(void *list)
{
    if (list)
        g_array_unref(list);
}

int index_compare(const void *left, const void *right)
{
    guint a = *(const guint *)left;
    guint b = *(const guint *)right;
    return (a > b) - (a < b);
}

void index_list_sort(GArray *list)
{
    g_array_sort(list, index_compare);
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        if (kept == 0 || index_at(list, i) != index_at(list, kept - 1))
            g_array_index(list, guint, kept++) = index_at(list, i);
    }
    g_array_set_size(list, kept);
}

gboolean index_list_contains(const GArray *list, guint index)
{
    return list->len && bsearch(&index, list->data, list->len, sizeof index, index_compare);
}

static guint hash(const void *data)
{
    const GArray *list = data;
    guint result = list->len;
    for (guint i = 0; i < list->len; i++)
        result = (result ^ index_at(list, i)) * 2654435761U + (result >> 15);
    return result;
}

static gboolean equal(const void *left, const void *right)
{
    const GArray *a = left;
    const GArray *b = right;
    return a->len == b->len &&
           (a->len == 0 || memcmp(a->data, b->data, a->len * sizeof(guint)) == 0);
}

GHashTable *index_list_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash, equal, index_list_free, free_value);
}

/* A set is a tree of fixed height, and equal nodes are stored once. That bounds the recursion. */
// NOLINTBEGIN(misc-no-recursion)

enum {
    SLOT_BITS = 4,
    SLOTS = 1 << SLOT_BITS,
    WORD_BITS = 5, /* a slot of a leaf holds 32 members */
};

struct node {
    guint32 slots[SLOTS]; /* the members in a leaf, and elsewhere the numbers of nodes */
    IndexSet number;
};

struct index_sets {
    GPtrArray *nodes;
    GHashTable *by_slots;
    unsigned top_shift; /* how far an index is shifted to give its slot in a root */
};

static guint hash_node(const void *data)
{
    const struct node *node = data;
    guint64 hash = 0;
    for (int i = 0; i < SLOTS; i++)
        hash = (hash ^ hash >> 29 ^ node->slots[i]) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return (guint)(hash >> 32);
}

static gboolean same_node(const void *left, const void *right)
{
    const struct node *a = left;
    return memcmp(a->slots, ((const struct node *)right)->slots, sizeof a->slots) == 0;
}

static IndexSet store(IndexSets *sets, const struct node *wanted)
{
    struct node *node = g_hash_table_lookup(sets->by_slots, wanted);
    if (!node) {
        node = g_new(struct node, 1);
        *node = *wanted;
        node->number = sets->nodes->len;
        g_ptr_array_add(sets->nodes, node);
        g_hash_table_add(sets->by_slots, node);
    }
    return node->number;
}

IndexSets *index_sets_new(guint limit)
{
    IndexSets *sets = g_new(IndexSets, 1);
    *sets = (IndexSets){g_ptr_array_new_with_free_func(g_free),
                        g_hash_table_new(hash_node, same_node), WORD_BITS};
    while (limit >> sets->top_shift >= SLOTS)
        sets->top_shift += SLOT_BITS;
    store(sets, &(struct node){0});
    return sets;
}

void index_sets_free(IndexSets *sets)
{
    g_hash_table_unref(sets->by_slots);
    g_ptr_array_unref(sets->nodes);
    g_free(sets);
}

static const struct node *node_of(const IndexSets *sets, IndexSet set)
{
    return sets->nodes->pdata[set];
}

static IndexSet toggle(IndexSets *sets, IndexSet set, unsigned shift, const guint *first,
                       const guint *end)
{
    struct node node = *node_of(sets, set);
    while (first < end) {
        guint32 *slot = &node.slots[(*first >> shift) % SLOTS];
        const guint *next = first + 1;
        if (shift == WORD_BITS) {
            *slot ^= 1U << *first % 32;
        } else {
            while (next < end && *next >> shift == *first >> shift)
                next++;
            *slot = toggle(sets, *slot, shift - SLOT_BITS, first, next);
        }
        first = next;
    }
    return store(sets, &node);
}

IndexSet index_set_toggle(IndexSets *sets, IndexSet set, GArray *indexes)
{
    if (indexes->len == 0)
        return set;
    g_array_sort(indexes, index_compare);
    const guint *first = &g_array_index(indexes, guint, 0);
    return toggle(sets, set, sets->top_shift, first, first + indexes->len);
}

gboolean index_set_contains(const IndexSets *sets, IndexSet set, guint index)
{
    guint32 slot = set;
    for (unsigned shift = sets->top_shift; shift >= WORD_BITS; shift -= SLOT_BITS)
        slot = node_of(sets, slot)->slots[(index >> shift) % SLOTS];
    return (slot >> index % 32 & 1) != 0;
}

static void subtract(const IndexSets *sets, IndexSet first, IndexSet second, unsigned shift,
                     guint base, GArray *indexes)
{
    if (first == second || first == EMPTY_SET)
        return;
    for (guint i = 0; i < SLOTS; i++) {
        guint32 has = node_of(sets, first)->slots[i];
        guint32 lacks = node_of(sets, second)->slots[i];
        guint start = base + (i << shift);
        if (shift > WORD_BITS) {
            subtract(sets, has, lacks, shift - SLOT_BITS, start, indexes);
            continue;
        }
        for (guint32 bits = has & ~lacks; bits; bits &= bits - 1)
            index_list_add(indexes, start + (guint)__builtin_ctz(bits));
    }
}

void index_set_subtract(const IndexSets *sets, IndexSet first, IndexSet second, GArray *indexes)
{
    subtract(sets, first, second, sets->top_shift, 0, indexes);
}

GArray *index_set_list(const IndexSets *sets, IndexSet set)
{
    GArray *indexes = index_list_new();
    index_set_subtract(sets, set, EMPTY_SET, indexes);
    return indexes;
}
// NOLINTEND(misc-no-recursion)

struct text_groups text_groups_new(void)
{
    return (struct text_groups){
        g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, index_list_free)};
}

void text_groups_clear(struct text_groups *groups)
{
    g_hash_table_unref(groups->members);
    g_ptr_array_unref(groups->texts);
}

void text_groups_add(struct text_groups *groups, char *text, guint index)
{
    GArray *members = g_hash_table_lookup(groups->members, text);
    if (members) {
        g_free(text);
    } else {
        members = index_list_new();
        g_ptr_array_add(groups->texts, text);
        g_hash_table_insert(groups->members, text, members);
    }
    index_list_add(members, index);
}

GArray *text_groups_members(const struct text_groups *groups, guint group)
{
    return g_hash_table_lookup(groups->members, groups->texts->pdata[group]);
}
