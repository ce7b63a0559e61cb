#include "respell.h"

#include "base/text.h"
#include "patterns.h"

enum {
    WIDTH_MAX = 8,
    LOOKUPS_MAX = 64, /* a pattern with more names is held against each host instead */
    COST_OF_A_TRY = 16,
};

struct respeller {
    const HostSet *hosts;
    gssize *budget;
    /* These are made on first use. */
    ShortNames *short_names;
    HostSet *words; /* what stands between the digits and dots of the names */
};

Respeller *respeller_new(const HostSet *hosts, gssize *budget)
{
    Respeller *respeller = g_new(Respeller, 1);
    *respeller = (Respeller){hosts, budget, NULL, NULL};
    return respeller;
}

void respeller_free(Respeller *respeller)
{
    if (!respeller)
        return;
    host_set_free(respeller->words);
    short_names_free(respeller->short_names);
    g_free(respeller);
}

static bool is_listed(Respeller *respeller, const char *name)
{
    guint index;
    if (host_set_find(respeller->hosts, name, &index))
        return true;
    if (!respeller->short_names)
        respeller->short_names = short_names_new(respeller->hosts);
    return short_names_find(respeller->short_names, name, &index);
}

static bool matches_some_host(const Respeller *respeller, struct span pattern)
{
    const GPtrArray *names = respeller->hosts->names;
    struct matcher matcher = {.pattern = pattern};
    struct host_name host;
    bool matches = false;
    for (guint i = 0; !matches && i < names->len && --*respeller->budget > 0; i++)
        matches = host_name_init(&host, names->pdata[i]) && matcher_matches(&matcher, &host);
    matcher_clear(&matcher);
    return matches;
}

static bool matches_any(Respeller *respeller, const char *pattern)
{
    --*respeller->budget;
    if (is_host_name(pattern))
        return is_listed(respeller, pattern);
    if (!pattern_check(span_of(pattern), &(Diagnostics){.limit = 0}))
        return false;
    g_autoptr(PatternNames) names = pattern_names_new(span_of(pattern));
    if (strpbrk(pattern, "*?!^") || pattern_names_count(names) > LOOKUPS_MAX)
        return matches_some_host(respeller, span_of(pattern));
    for (guint64 i = 0; i < pattern_names_count(names); i++, --*respeller->budget) {
        if (is_listed(respeller, pattern_names_get(names, i)->str))
            return true;
    }
    return false;
}

static char *replace_part(struct span whole, struct span part, const char *text)
{
    GString *out = g_string_new_len(whole.start, part.start - whole.start);
    g_string_append_len(g_string_append(out, text), part.end, whole.end - part.end);
    return g_string_free(out, FALSE);
}

/* Gives every number in the text that many digits, or as many as it needs. */
static char *with_width(struct span text, size_t width)
{
    GString *out = g_string_new(NULL);
    while (!span_is_empty(text)) {
        struct span digits = span_take_digits(&text);
        while (span_length(digits) > width && *digits.start == '0')
            digits.start++;
        for (size_t i = span_length(digits); i && i < width; i++)
            g_string_append_c(out, '0');
        g_string_append_len(out, digits.start, (gssize)span_length(digits));
        if (!span_is_empty(text))
            g_string_append_c(out, *text.start++);
    }
    return g_string_free(out, FALSE);
}

static bool is_word_character(char c)
{
    return g_ascii_isalpha(c) || c == '-' || c == '_';
}

/* Takes the next run of digits, or of letters and dashes, or else one character. */
static struct span take_run(struct span *rest)
{
    struct span run = span_take_digits(rest);
    if (!span_is_empty(run))
        return run;
    run.end++;
    while (is_word_character(*run.start) && run.end < rest->end && is_word_character(*run.end))
        run.end++;
    rest->start = run.end;
    return run;
}

static char *try_widths(Respeller *respeller, struct span pattern, struct span numbers)
{
    for (size_t width = 1; width <= WIDTH_MAX && *respeller->budget > 0; width++) {
        g_autofree char *padded = with_width(numbers, width);
        g_autofree char *other = replace_part(pattern, numbers, padded);
        if (!span_equals(pattern, other) && matches_any(respeller, other))
            return g_steal_pointer(&other);
    }
    return NULL;
}

static const HostSet *words_of_hosts(Respeller *respeller)
{
    if (respeller->words)
        return respeller->words;
    respeller->words = host_set_new();
    g_autoptr(GString) word = g_string_new(NULL);
    for (guint i = 0; i < respeller->hosts->names->len; i++) {
        for (struct span rest = span_of(respeller->hosts->names->pdata[i]); !span_is_empty(rest);) {
            struct span run = take_run(&rest);
            if (!is_word_character(*run.start))
                continue;
            g_string_append_len(g_string_truncate(word, 0), run.start, (gssize)span_length(run));
            host_set_add(respeller->words, word->str);
        }
    }
    return respeller->words;
}

static char *letters_of(const char *word)
{
    GString *letters = g_string_new(NULL);
    for (; *word; word++) {
        if (g_ascii_isalpha(*word))
            g_string_append_c(letters, g_ascii_tolower(*word));
    }
    return g_string_free(letters, FALSE);
}

/* Sites tell their hosts apart by one other letter, or by one more at either end. */
static bool is_typo(const char *typo, const char *meant)
{
    g_autofree char *a = letters_of(strlen(typo) < strlen(meant) ? typo : meant);
    g_autofree char *b = letters_of(strlen(typo) < strlen(meant) ? meant : typo);
    size_t i = 0;
    while (a[i] && a[i] == b[i])
        i++;
    if (!a[i])
        return !b[i] || (i > 0 && b[i] == b[i - 1] && !b[i + 1]);
    if (!b[i])
        return false;
    bool is_swap = a[i] == b[i + 1] && a[i + 1] == b[i] && strcmp(a + i + 2, b + i + 2) == 0;
    return is_swap || (i > 0 && strlen(b) > 3 && strcmp(a + i, b + i + 1) == 0);
}

static struct respelling try_words(Respeller *respeller, struct span pattern, struct span word)
{
    g_autofree char *typo = span_dup(word);
    if (host_set_find(words_of_hosts(respeller), typo, &(guint){0}))
        return (struct respelling){0};
    const char *meant = suggest(typo, words_of_hosts(respeller)->names, respeller->budget);
    g_autofree char *other = meant ? replace_part(pattern, word, meant) : NULL;
    if (!other || !matches_any(respeller, other))
        return (struct respelling){0};
    return (struct respelling){g_steal_pointer(&other), is_typo(typo, meant)};
}

static struct respelling try_token(Respeller *respeller, struct span pattern, struct token token)
{
    struct respelling found = {0};
    if (token.kind == TOKEN_NUMBERS)
        return (struct respelling){try_widths(respeller, pattern, token.text), true};
    while (token.kind == TOKEN_LITERAL && !found.pattern && !span_is_empty(token.text)) {
        struct span run = take_run(&token.text);
        if (g_ascii_isdigit(*run.start))
            found = (struct respelling){try_widths(respeller, pattern, run), true};
        else if (is_word_character(*run.start))
            found = try_words(respeller, pattern, run);
    }
    return found;
}

struct respelling respell(Respeller *respeller, struct span pattern)
{
    struct span rest = span_length(pattern) <= HOST_NAME_BYTES_MAX ? pattern : span_of("");
    for (struct token token; *respeller->budget > 0 && pattern_next_token(&rest, &token);) {
        struct respelling found = try_token(respeller, pattern, token);
        if (found.pattern)
            return found;
    }
    return (struct respelling){0};
}

/* The pattern's first name, once one of its brackets holds only this range. */
static char *first_name(struct span pattern, struct span numbers, const char *range)
{
    g_autofree char *narrowed = replace_part(pattern, numbers, range);
    g_autoptr(PatternNames) names = pattern_names_new(span_of(narrowed));
    return g_strdup(pattern_names_count(names) ? pattern_names_get(names, 0)->str : "");
}

static char *try_range(Respeller *respeller, struct span pattern, struct span numbers,
                       struct span range)
{
    g_autofree char *written = span_dup(range);
    g_autofree char *first = first_name(pattern, numbers, written);
    if (is_listed(respeller, first))
        return NULL;
    for (size_t width = 1; width <= WIDTH_MAX; width++, *respeller->budget -= COST_OF_A_TRY) {
        g_autofree char *padded = with_width(range, width);
        g_autofree char *name = first_name(pattern, numbers, padded);
        struct host_name host;
        if (is_listed(respeller, name) && host_name_init(&host, name) &&
            !pattern_matches(pattern, &host))
            return g_steal_pointer(&padded);
    }
    return NULL;
}

char *respell_range(Respeller *respeller, struct span pattern, struct span *range)
{
    struct span rest = span_length(pattern) <= HOST_NAME_BYTES_MAX ? pattern : span_of("");
    for (struct token token; pattern_next_token(&rest, &token);) {
        for (struct span ranges = token.text; token.kind == TOKEN_NUMBERS &&
                                              *respeller->budget > 0 &&
                                              span_split(&ranges, ',', range);) {
            char *meant = try_range(respeller, pattern, token.text, *range);
            if (meant)
                return meant;
        }
    }
    return NULL;
}
