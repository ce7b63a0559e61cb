/* Spells out the names that a pattern stands for. */
#include "patterns.h"

#define STAR_RUN "****************"

struct numbered_range {
    struct number_range range;
    guint64 before; /* how many numbers the earlier ranges hold */
};

/* One token, with the choices that it offers. */
struct part {
    struct token token;
    guint64 count;
    GArray *ranges;
    GString *characters;
};

struct pattern_names {
    GArray *parts;
    guint64 count;
    GString *name;
};

static void clear_part(void *data)
{
    struct part *part = data;
    if (part->ranges)
        g_array_unref(part->ranges);
    if (part->characters)
        g_string_free(part->characters, TRUE);
}

static void list_numbers(struct part *part)
{
    part->ranges = g_array_new(FALSE, FALSE, sizeof(struct numbered_range));
    part->count = 0;
    struct span rest = part->token.text;
    for (struct number_range range; numbers_next_range(&rest, &range);) {
        g_array_append_vals(part->ranges, &(struct numbered_range){range, part->count}, 1);
        if (!g_uint64_checked_add(&part->count, part->count, range.high - range.low + 1))
            part->count = G_MAXUINT64;
    }
}

static void list_characters(struct part *part)
{
    part->characters = g_string_new(NULL);
    for (const char *c = "0123456789abcdefghijklmnopqrstuvwxyz._"; *c; c++) {
        if (class_contains(part->token.text, *c))
            g_string_append_c(part->characters, *c);
    }
    /* A negated class may list all of those. */
    if (part->characters->len == 0)
        g_string_append_c(part->characters, '-');
    part->count = part->characters->len;
}

PatternNames *pattern_names_new(struct span pattern)
{
    PatternNames *names = g_new(PatternNames, 1);
    *names = (PatternNames){g_array_new(FALSE, FALSE, sizeof(struct part)), 1, g_string_new(NULL)};
    g_array_set_clear_func(names->parts, clear_part);
    for (struct token token; pattern_next_token(&pattern, &token);) {
        struct part part = {.token = token, .count = 1};
        if (token.kind == TOKEN_NUMBERS)
            list_numbers(&part);
        else if (token.kind == TOKEN_CLASS)
            list_characters(&part);
        if (!g_uint64_checked_mul(&names->count, names->count, part.count))
            names->count = G_MAXUINT64;
        g_array_append_val(names->parts, part);
    }
    return names;
}

void pattern_names_free(PatternNames *names)
{
    if (!names)
        return;
    g_array_unref(names->parts);
    g_string_free(names->name, TRUE);
    g_free(names);
}

guint64 pattern_names_count(const PatternNames *names)
{
    return names->count;
}

static void prepend_number(GString *name, const GArray *ranges, guint64 choice)
{
    const struct numbered_range *found = &g_array_index(ranges, struct numbered_range, 0);
    for (guint left = ranges->len; left > 1; left -= left / 2) {
        if (found[left / 2].before <= choice)
            found += left / 2;
    }
    guint64 number = found->range.low + (choice - found->before);
    for (unsigned width = 0; number || width < found->range.width; width++, number /= 10)
        g_string_prepend_c(name, (char)('0' + number % 10));
}

const GString *pattern_names_get(PatternNames *names, guint64 index)
{
    GString *name = g_string_truncate(names->name, 0);
    /* From the end, so that the last bracket runs fastest. A name that is too long may be cut. */
    for (guint i = names->parts->len; i-- > 0 && name->len <= HOST_NAME_BYTES_MAX;) {
        const struct part *part = &g_array_index(names->parts, struct part, i);
        guint64 choice = index % part->count;
        index /= part->count;
        struct span text = part->token.kind == TOKEN_STAR ? span_of(STAR_RUN) : part->token.text;
        if (part->ranges)
            prepend_number(name, part->ranges, choice);
        else if (part->characters)
            g_string_prepend_c(name, part->characters->str[choice]);
        else
            g_string_prepend_len(name, text.start,
                                 (gssize)MIN(span_length(text), HOST_NAME_BYTES_MAX + 1));
    }
    return name;
}
