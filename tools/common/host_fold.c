/* Folds host names into "node[001-128],r[1-2]n[1-4]". */
#include "format/host_pattern.h"
#include "host_set.h"

#include <stdlib.h>

/* A name whose end is folded already. Each pass folds the last number before that end. */
struct name {
    const char *text;
    guint digits;   /* where that number starts */
    guint unfolded; /* where it ends; 0 when no number is left */
    guint64 number;
};

static void find_last_number(struct name *name, guint before)
{
    guint start = before;
    guint end;
    do {
        end = start;
        while (end > 0 && !g_ascii_isdigit(name->text[end - 1]))
            end--;
        start = end;
        while (start > 0 && g_ascii_isdigit(name->text[start - 1]))
            start--;
    } while (end - start > NUMBER_DIGITS_MAX);
    name->digits = start;
    name->unfolded = end;
    name->number = span_to_number((struct span){name->text + start, name->text + end});
}

static guint width_of(const struct name *name)
{
    return name->unfolded - name->digits;
}

/* Zero for names that differ in that one number only. */
static int compare_surroundings(const struct name *a, const struct name *b)
{
    if (a->digits != b->digits || !a->unfolded != !b->unfolded)
        return a->digits != b->digits ? (int)a->digits - (int)b->digits : (a->unfolded ? 1 : -1);
    int order = memcmp(a->text, b->text, a->digits);
    return order ? order : strcmp(a->text + a->unfolded, b->text + b->unfolded);
}

static int compare_for_folding(const void *left, const void *right)
{
    const struct name *a = left;
    const struct name *b = right;
    int order = compare_surroundings(a, b);
    if (order == 0)
        order = (int)width_of(a) - (int)width_of(b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static bool is_padded(const struct name *name)
{
    return width_of(name) > 1 && name->text[name->digits] == '0';
}

static bool continues_range(const struct name *first, const struct name *next)
{
    if (next->number != next[-1].number + 1)
        return false;
    return is_padded(first) ? width_of(next) == width_of(first) : !is_padded(next);
}

static void append_number(GString *out, const struct name *name)
{
    g_string_append_len(out, name->text + name->digits, width_of(name));
}

static void write_folded(GString *out, const struct name *first, const struct name *end)
{
    g_string_append_len(g_string_truncate(out, 0), first->text, first->digits);
    g_string_append_c(out, '[');
    for (const struct name *low = first, *next = first; low < end; low = next) {
        do
            next++;
        while (next < end && continues_range(low, next));
        append_number(out, low);
        if (next - low > 1)
            append_number(g_string_append_c(out, '-'), next - 1);
        g_string_append_c(out, next < end ? ',' : ']');
    }
    g_string_append(out, first->text + first->unfolded);
}

/* Returns whether any name has another number to fold. */
static bool fold_last_number(GArray *names, GStringChunk *strings)
{
    g_autoptr(GString) folded = g_string_new(NULL);
    g_array_sort(names, compare_for_folding);
    struct name *all = &g_array_index(names, struct name, 0);
    guint kept = 0;
    bool more = false;
    for (guint first = 0, end = 0; first < names->len; first = end) {
        do
            end++;
        while (end < names->len && compare_surroundings(&all[first], &all[end]) == 0);
        struct name name = all[first];
        if (end - first > 1 && name.unfolded) {
            write_folded(folded, &all[first], &all[end]);
            name.text = g_string_chunk_insert(strings, folded->str);
        }
        find_last_number(&name, name.digits);
        more = more || name.unfolded;
        all[kept++] = name;
    }
    g_array_set_size(names, kept);
    return more;
}

/* Takes one character of a folded name's shape, in which every number or bracket is a '%'. */
static char next_of_shape(const char **text)
{
    if (**text != '[' && !g_ascii_isdigit(**text))
        return *(*text)++;
    *text = **text == '[' ? strchr(*text, ']') + 1 : *text + strspn(*text, "0123456789");
    return '%';
}

/* By shape, as ClusterShell does, and then in natural order. */
static int compare_for_reading(const void *left, const void *right)
{
    const char *a = ((const struct name *)left)->text;
    const char *b = ((const struct name *)right)->text;
    int by_numbers = 0;
    for (;;) {
        guint64 number_a =
            g_ascii_isdigit(*a) || *a == '[' ? strtoull(a + (*a == '['), NULL, 10) : 0;
        guint64 number_b =
            g_ascii_isdigit(*b) || *b == '[' ? strtoull(b + (*b == '['), NULL, 10) : 0;
        char shape_a = next_of_shape(&a);
        char shape_b = next_of_shape(&b);
        if (shape_a != shape_b)
            return shape_a - shape_b;
        if (!shape_a)
            return by_numbers;
        if (!by_numbers)
            by_numbers = (number_a > number_b) - (number_a < number_b);
    }
}

char *host_fold(const HostSet *hosts, const GArray *indexes)
{
    g_autoptr(GArray) names =
        g_array_sized_new(FALSE, FALSE, sizeof(struct name), indexes->len + 1);
    for (guint i = 0; i < indexes->len; i++) {
        struct name name = {.text = hosts->names->pdata[g_array_index(indexes, guint, i)]};
        find_last_number(&name, (guint)strlen(name.text));
        g_array_append_val(names, name);
    }

    GStringChunk *strings = g_string_chunk_new(256);
    for (int pass = 0; pass < PATTERN_NUMBERS_MAX && fold_last_number(names, strings); pass++)
        continue;
    g_array_sort(names, compare_for_reading);

    GString *out = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append(i ? g_string_append_c(out, ',') : out,
                        g_array_index(names, struct name, i).text);
    g_string_chunk_free(strings);
    return g_string_free(out, FALSE);
}
