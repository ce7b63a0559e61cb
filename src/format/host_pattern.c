#include "host_pattern.h"

#include "base/text.h"

#define LETTERS                                                                                    \
    'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm', 'n', 'o', 'p', 'q', 'r', 's', \
        't', 'u', 'v', 'w', 'x', 'y', 'z'
#define DIGITS '0', '1', '2', '3', '4', '5', '6', '7', '8', '9'

const char host_characters[256] = {
    ['-'] = '-', ['.'] = '.', ['0'] = DIGITS, ['A'] = LETTERS, ['_'] = '_', ['a'] = LETTERS,
};

static bool is_separator(char c)
{
    return c == ',' || is_blank(c);
}

static bool is_negated(struct span class)
{
    return !span_is_empty(class) && (*class.start == '!' || *class.start == '^');
}

static bool is_class(struct span inside)
{
    for (const char *p = inside.start; p < inside.end; p++) {
        if (g_ascii_isalpha(*p))
            return true;
    }
    return is_negated(inside);
}

bool pattern_next_token(struct span *rest, struct token *token)
{
    if (span_is_empty(*rest))
        return false;
    const char *p = rest->start;
    const char *closing = *p == '[' ? span_find(*rest, ']') : NULL;
    if (closing) {
        token->text = (struct span){p + 1, closing};
        token->kind = is_class(token->text) ? TOKEN_CLASS : TOKEN_NUMBERS;
        rest->start = closing + 1;
        return true;
    }
    if (*p == '?') {
        token->kind = TOKEN_ANY;
        p++;
    } else if (*p == '*') {
        token->kind = TOKEN_STAR;
        while (p < rest->end && *p == '*')
            p++;
    } else {
        token->kind = TOKEN_LITERAL;
        do
            p = skip_host_characters(p + 1, rest->end);
        while (p < rest->end && *p != '*' && *p != '?' && *p != '[');
    }
    token->text = (struct span){rest->start, p};
    rest->start = p;
    return true;
}

/* Leaves in the item what follows the bounds. */
static void split_bounds(struct span *item, struct span *low, struct span *high)
{
    *high = *low = span_take_digits(item);
    *item = span_trim(*item);
    if (span_skip_nocase(item, "-")) {
        *item = span_trim(*item);
        *high = span_take_digits(item);
    }
}

bool numbers_next_range(struct span *rest, struct number_range *range)
{
    struct span item;
    struct span low;
    struct span high;
    if (!span_split(rest, ',', &item))
        return false;
    split_bounds(&item, &low, &high);
    *range = (struct number_range){span_to_number(low), span_to_number(high),
                                   (unsigned)span_length(low)};
    return true;
}

bool number_range_take_fixed(struct number_range *range, struct number_range *fixed)
{
    if (range->low > range->high)
        return false;
    guint64 limit = 1;
    for (unsigned i = 0; i < range->width; i++)
        limit *= 10;
    *fixed = (struct number_range){range->low, MIN(range->high, limit - 1), range->width};
    range->low = limit;
    range->width++;
    return true;
}

/* Takes one member of a class: a character, or a range of them. */
static bool class_next_member(struct span *rest, char *low, char *high)
{
    if (span_is_empty(*rest))
        return false;
    bool is_range = span_length(*rest) >= 3 && rest->start[1] == '-';
    *low = rest->start[0];
    *high = rest->start[is_range ? 2 : 0];
    rest->start += is_range ? 3 : 1;
    return true;
}

static bool class_has(struct span class, char c, bool keeps_case)
{
    bool negated = is_negated(class);
    class.start += negated;
    for (char low, high; class_next_member(&class, &low, &high);) {
        if (keeps_case ? c >= low && c <= high
                       : c >= g_ascii_tolower(low) && c <= g_ascii_tolower(high))
            return !negated;
    }
    /* In the linter's sample names a wildcard stands for any character, the listed ones too. */
    return negated && c != '*' && c != '?';
}

bool class_contains(struct span class, char c)
{
    return class_has(class, c, false);
}

bool class_contains_in_case(struct span class, char c)
{
    return class_has(class, c, true);
}

static bool check_number_item(struct span item, Diagnostics *diagnostics)
{
    struct span extra = item;
    struct span low;
    struct span high;
    split_bounds(&extra, &low, &high);

    if (span_is_empty(item))
        return diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item, "an empty item in brackets");
    if (span_has_prefix_nocase(extra, "/") || span_has_prefix_nocase(extra, ":")) {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item, "the range '%s' has a step",
                        EXCERPT(item));
        return diagnostics_hint(diagnostics, "write LOW-HIGH, or list the numbers");
    }
    if (!span_is_empty(extra)) {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item, "'%s' is no number or range",
                        EXCERPT(item));
        return diagnostics_hint(diagnostics, "write ranges as in [01-16,20]");
    }
    if (span_is_empty(low) || span_is_empty(high)) {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item, "the range '%s' is open",
                        EXCERPT(item));
        return diagnostics_hint(diagnostics, "give both bounds");
    }
    if (MAX(span_length(low), span_length(high)) > NUMBER_DIGITS_MAX)
        return diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item,
                               "a number has more than %d digits", NUMBER_DIGITS_MAX);
    if (span_to_number(low) > span_to_number(high)) {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item, "the range '%s' is descending",
                        EXCERPT(item));
        return diagnostics_hint(diagnostics, "write '%s-%s'", EXCERPT(high), EXCERPT(low));
    }
    return true;
}

static bool check_numbers(struct span numbers, Diagnostics *diagnostics)
{
    bool valid = true;
    for (struct span item; span_split(&numbers, ',', &item);)
        valid = check_number_item(item, diagnostics) && valid;
    return valid;
}

static const char *class_member_fault(char low, char high)
{
    if (low == '-' || high == '-')
        return "has an open range";
    if (low > high)
        return "has a descending range";
    if (low != high && !(g_ascii_isdigit(low) && g_ascii_isdigit(high)) &&
        !(g_ascii_isalpha(low) && g_ascii_isalpha(high)))
        return "has a range that mixes digits and letters";
    if (!is_host_character(low) && !is_separator(low))
        return "holds a character that no host name has";
    return NULL;
}

static bool check_class(struct span class, Diagnostics *diagnostics)
{
    struct span rest = {class.start + is_negated(class), class.end};
    const char *fault = span_is_empty(rest) ? "is empty" : NULL;
    for (char low, high; !fault && class_next_member(&rest, &low, &high);)
        fault = class_member_fault(g_ascii_tolower(low), g_ascii_tolower(high));
    if (!fault)
        return true;
    diagnostics_add(diagnostics, FAULT_HOST_PATTERN, class, "'[%s]' %s", EXCERPT(class), fault);
    return diagnostics_hint(diagnostics, "brackets hold numbers, [01-16], or one character, [a-d]");
}

static bool check_literal(struct span literal, Diagnostics *diagnostics)
{
    const char *p = skip_host_characters(literal.start, literal.end);
    if (p == literal.end)
        return true;
    struct span at = {p, p + MIN(g_utf8_next_char(p) - p, literal.end - p)};
    if (*p == '[' || *p == ']')
        return diagnostics_add(diagnostics, FAULT_HOST_PATTERN, at, "unbalanced '%c'", *p);
    diagnostics_add(diagnostics, FAULT_HOST_PATTERN, at, "'%s' cannot stand in a host name",
                    EXCERPT(at));
    return diagnostics_hint(diagnostics, "patterns use '*', '?', [01-16], [a-d] and a leading '!'");
}

bool pattern_check(struct span pattern, Diagnostics *diagnostics)
{
    if (span_is_empty(pattern)) {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, pattern, "no pattern follows '!'");
        return diagnostics_hint(diagnostics, "write '!name' with no space");
    }
    bool valid = true;
    unsigned numbers = 0;
    struct span rest = pattern;
    for (struct token token; pattern_next_token(&rest, &token);) {
        if (token.kind == TOKEN_LITERAL && !check_literal(token.text, diagnostics))
            return false;
        if (token.kind == TOKEN_CLASS)
            valid = check_class(token.text, diagnostics) && valid;
        if (token.kind == TOKEN_NUMBERS)
            valid = check_numbers(token.text, diagnostics) && valid;
        numbers += token.kind == TOKEN_NUMBERS;
    }
    if (numbers > PATTERN_NUMBERS_MAX)
        return diagnostics_add(diagnostics, FAULT_HOST_PATTERN, pattern,
                               "the pattern has more than %d brackets of numbers",
                               PATTERN_NUMBERS_MAX);
    return valid;
}
