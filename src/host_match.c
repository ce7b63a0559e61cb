#include "host_match.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    LONG_TEXT_BYTES = 128
};

/*
 * A bracket of numbers becomes a run of digits with a callout after each, and the callout looks the
 * digits up. So the expression stays small however many ranges the bracket lists.
 */
struct bracket {
    size_t expression_end;
    GArray *ranges; /* of one width each, sorted, without overlaps */
};

struct compiled_pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    size_t workspace_size;
    GArray *brackets;
};

bool host_name_init(struct host_name *host, const char *name)
{
    host->length = strlen(name);
    if (host->length > HOST_NAME_BYTES_MAX)
        return false;
    for (size_t i = 0; i <= host->length; i++)
        host->text[i] = g_ascii_tolower(name[i]);
    host->short_length = strcspn(name, ".");
    return true;
}

/* Overlapping ranges compare equal, which makes this the comparison for a search too. */
static int compare_ranges(const void *left, const void *right)
{
    const struct number_range *a = left;
    const struct number_range *b = right;
    if (a->width != b->width)
        return a->width < b->width ? -1 : 1;
    return (a->low > b->high) - (a->high < b->low);
}

static int compare_range_starts(const void *left, const void *right)
{
    struct number_range a = *(const struct number_range *)left;
    struct number_range b = *(const struct number_range *)right;
    a.high = a.low;
    b.high = b.low;
    return compare_ranges(&a, &b);
}

static GArray *sorted_ranges(struct span numbers)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct number_range));
    for (struct number_range range, fixed; numbers_next_range(&numbers, &range);) {
        while (number_range_take_fixed(&range, &fixed))
            g_array_append_val(ranges, fixed);
    }
    g_array_sort(ranges, compare_range_starts);

    struct number_range *all = &g_array_index(ranges, struct number_range, 0);
    guint last = 0;
    for (guint i = 1; i < ranges->len; i++) {
        if (compare_ranges(&all[last], &all[i]) == 0)
            all[last].high = MAX(all[last].high, all[i].high);
        else
            all[++last] = all[i];
    }
    return g_array_set_size(ranges, last + 1);
}

static int check_digits(pcre2_callout_block *block, void *data)
{
    const struct bracket *bracket = data;
    while (bracket->expression_end < block->pattern_position)
        bracket++;
    const char *end = (const char *)block->subject + block->current_position;
    guint64 number = span_to_number((struct span){end - block->callout_number, end});
    struct number_range wanted = {number, number, block->callout_number};
    return !bsearch(&wanted, bracket->ranges->data, bracket->ranges->len, sizeof wanted,
                    compare_ranges);
}

static void append_numbers(GString *expression, struct span numbers, GArray *brackets)
{
    GArray *ranges = sorted_ranges(numbers);
    unsigned widest = g_array_index(ranges, struct number_range, ranges->len - 1).width;
    for (unsigned width = 1; width <= widest; width++)
        g_string_append_printf(expression, "[0-9](?:(?C%u)%s", width, width < widest ? "|" : "");
    for (unsigned width = 1; width <= widest; width++)
        g_string_append_c(expression, ')');
    struct bracket bracket = {expression->len, ranges};
    g_array_append_val(brackets, bracket);
}

static bool class_fits(const struct matcher *matcher, struct span class, char c)
{
    return matcher->keeps_case ? class_contains_in_case(class, c) : class_contains(class, c);
}

/* A literal's character as it stands in a name that matches. */
static char folded(const struct matcher *matcher, char c)
{
    return (char)(!matcher->keeps_case && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static void append_class(GString *expression, const struct matcher *matcher, struct span class)
{
    /* Lists whichever side is finite: a negated class holds every byte outside ASCII too. */
    bool negated = class_contains(class, '\x80');
    g_string_append(expression, negated ? "[^" : "[");
    for (int c = ' '; c <= '~'; c++) {
        if (class_fits(matcher, class, (char)c) != negated)
            g_string_append_printf(expression, "\\x%02x", c);
    }
    g_string_append(expression, "\\x00]");
}

static GString *translate(const struct matcher *matcher, GArray *brackets)
{
    struct span pattern = matcher->pattern;
    GString *expression = g_string_new(NULL);
    for (struct token token; pattern_next_token(&pattern, &token);) {
        if (token.kind == TOKEN_NUMBERS)
            append_numbers(expression, token.text, brackets);
        else if (token.kind == TOKEN_CLASS)
            append_class(expression, matcher, token.text);
        else if (token.kind == TOKEN_LITERAL)
            for (const char *p = token.text.start; p < token.text.end; p++)
                g_string_append_printf(expression, "\\x%02x", folded(matcher, *p));
        else
            g_string_append(expression, token.kind == TOKEN_STAR ? ".*" : ".");
    }
    /* PCRE2_ENDANCHORED gives false matches with the DFA matcher. */
    return g_string_append(expression, "\\z");
}

static void clear_bracket(void *bracket)
{
    g_array_unref(((struct bracket *)bracket)->ranges);
}

static struct compiled_pattern *compile(const struct matcher *matcher)
{
    struct compiled_pattern *compiled = g_new(struct compiled_pattern, 1);
    compiled->brackets = g_array_new(FALSE, FALSE, sizeof(struct bracket));
    g_array_set_clear_func(compiled->brackets, clear_bracket);
    g_autoptr(GString) expression = translate(matcher, compiled->brackets);

    int error;
    PCRE2_SIZE offset;
    compiled->code = pcre2_compile((PCRE2_SPTR)expression->str, expression->len,
                                   PCRE2_ANCHORED | PCRE2_DOTALL | PCRE2_NO_AUTO_POSSESS |
                                       PCRE2_NO_START_OPTIMIZE,
                                   &error, &offset, NULL);
    compiled->match = pcre2_match_data_create(1, NULL);
    compiled->context = pcre2_match_context_create(NULL);
    /* The pattern fits a host name and so PCRE2's limits: only memory can have run out. */
    if (!compiled->code || !compiled->match || !compiled->context)
        abort();
    pcre2_set_callout(compiled->context, check_digits, compiled->brackets->data);
    /* Six ints for each state, and no more states than about the bytes of the expression. */
    compiled->workspace_size = 64 + 16 * expression->len;
    return compiled;
}

void matcher_clear(struct matcher *matcher)
{
    struct compiled_pattern *compiled = g_steal_pointer(&matcher->compiled);
    if (!compiled)
        return;
    pcre2_code_free(compiled->code);
    pcre2_match_data_free(compiled->match);
    pcre2_match_context_free(compiled->context);
    g_array_unref(compiled->brackets);
    g_free(compiled);
}

/* The DFA matcher never backtracks, so "*a*a*a*a*b" costs no more than it looks. */
static bool run(const struct compiled_pattern *compiled, struct span name)
{
    g_autofree int *workspace = g_new(int, compiled->workspace_size);
    return pcre2_dfa_match(compiled->code, (PCRE2_SPTR)name.start, span_length(name), 0, 0,
                           compiled->match, compiled->context, workspace,
                           compiled->workspace_size) >= 0;
}

static bool literal_stands_at(const struct matcher *matcher, struct span literal, const char *at)
{
    for (const char *p = literal.start; p < literal.end; p++) {
        if (folded(matcher, *p) != *at++)
            return false;
    }
    return true;
}

/* The numbers' lengths that fit at the start of the name, as bits. */
static guint32 fitting_widths(struct span numbers, struct span name)
{
    struct span digits = span_take_digits(&name);
    guint32 widths = 0;
    struct number_range range;
    struct number_range fixed;
    while (!span_is_empty(digits) && numbers_next_range(&numbers, &range)) {
        while (number_range_take_fixed(&range, &fixed) && fixed.width <= span_length(digits)) {
            guint64 number =
                span_to_number((struct span){digits.start, digits.start + fixed.width});
            if (number >= fixed.low && number <= fixed.high)
                widths |= 1U << fixed.width;
        }
    }
    return widths;
}

/* The fewest bytes that the token can take at the start of the name, or 0 if it does not fit. */
static size_t shortest_fit(const struct matcher *matcher, const struct token *token,
                           struct span name, bool *only_fit)
{
    if (span_is_empty(name))
        return 0;
    if (token->kind == TOKEN_LITERAL) {
        size_t length = span_length(token->text);
        return length <= span_length(name) && literal_stands_at(matcher, token->text, name.start)
                   ? length
                   : 0;
    }
    if (token->kind != TOKEN_NUMBERS)
        return token->kind == TOKEN_ANY || class_fits(matcher, token->text, *name.start);

    /* A long list of numbers is left to the compiled pattern, which searches it faster. */
    guint32 widths = span_length(token->text) <= LONG_TEXT_BYTES
                         ? fitting_widths(token->text, name)
                         : (g_ascii_isdigit(*name.start) ? ~1U : 0);
    *only_fit = *only_fit && (widths & (widths - 1)) == 0;
    return widths ? (size_t)g_bit_nth_lsf(widths, -1) : 0;
}

/*
 * Places each token as early as it can stand. If one has no place, the pattern cannot match, and
 * that rules out nearly every other host's pattern without compiling it. A match is certain if each
 * token had only one place or is a literal that follows a star.
 */
static bool may_match(const struct matcher *matcher, struct span name, bool *is_certain)
{
    struct span pattern = matcher->pattern;
    bool anchored = true;
    *is_certain = true;
    enum token_kind previous = TOKEN_LITERAL;
    for (struct token token; pattern_next_token(&pattern, &token); previous = token.kind) {
        if (token.kind == TOKEN_STAR) {
            anchored = false;
            continue;
        }
        bool floats = token.kind == TOKEN_LITERAL && previous == TOKEN_STAR;
        if (token.kind == TOKEN_LITERAL && span_is_empty(pattern) &&
            span_length(token.text) <= span_length(name) && !anchored) {
            *is_certain = *is_certain && floats;
            return literal_stands_at(matcher, token.text, name.end - span_length(token.text));
        }

        size_t length;
        while (!(length = shortest_fit(matcher, &token, name, &anchored))) {
            if (anchored || span_is_empty(name))
                return false;
            name.start++;
        }
        *is_certain = *is_certain && (anchored || floats);
        /* Unanchored, a later and shorter number may end before this one does. */
        name.start += token.kind == TOKEN_NUMBERS && !anchored ? 1 : length;
    }
    return !anchored || span_is_empty(name);
}

static size_t shortest_name(struct span pattern)
{
    size_t length = 0;
    for (struct token token; pattern_next_token(&pattern, &token);)
        length += token.kind == TOKEN_LITERAL ? span_length(token.text) : token.kind != TOKEN_STAR;
    return length;
}

bool matcher_matches_text(struct matcher *matcher, struct span name)
{
    /* The cheap checks reread the pattern, which costs too much for a long one and many hosts. */
    bool check_first = !matcher->was_used || span_length(matcher->pattern) <= LONG_TEXT_BYTES;
    bool is_certain = false;
    if (matcher->fits_no_name || (check_first && !may_match(matcher, name, &is_certain)))
        return false;
    if (is_certain)
        return true;
    if (!matcher->compiled) {
        matcher->fits_no_name = shortest_name(matcher->pattern) > HOST_NAME_BYTES_MAX;
        if (matcher->fits_no_name)
            return false;
        matcher->compiled = compile(matcher);
    }
    return run(matcher->compiled, name);
}

bool matcher_matches(struct matcher *matcher, const struct host_name *host)
{
    bool matches =
        matcher_matches_text(matcher, (struct span){host->text, host->text + host->length}) ||
        (host->short_length < host->length &&
         matcher_matches_text(matcher, (struct span){host->text, host->text + host->short_length}));
    matcher->was_used = true;
    return matches;
}

bool pattern_starts_otherwise(struct span pattern, const struct host_name *host)
{
    const char *name = host->text;
    for (const char *p = pattern.start; p < pattern.end && is_host_character(*p); p++) {
        if (host_characters[(guchar)*p] != *name++)
            return true;
    }
    return false;
}

bool pattern_matches(struct span pattern, const struct host_name *host)
{
    if (pattern_starts_otherwise(pattern, host))
        return false;
    struct matcher matcher = {.pattern = pattern};
    bool matches = matcher_matches(&matcher, host);
    matcher_clear(&matcher);
    return matches;
}

bool is_same_host(const char *one, const char *other)
{
    size_t length = MIN(strlen(one), strlen(other));
    return g_ascii_strncasecmp(one, other, length) == 0 && strchr(".", one[length]) &&
           strchr(".", other[length]);
}
