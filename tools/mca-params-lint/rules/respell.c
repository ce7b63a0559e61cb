#include "respell.h"

#include "host_match.h"
#include "pattern_names.h"
#include "suggest.h"

enum {
    WIDTH_MAX = 8
};

struct respeller {
    const HostSet *hosts;
    gssize *budget;
    /* These two are made on first use. */
    HostSet *words;       /* what stands between the digits and dots of the names */
    HostSet *short_names; /* of the hosts with a domain */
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
    host_set_free(respeller->short_names);
    g_free(respeller);
}

static bool matches_any(const Respeller *respeller, const char *pattern)
{
    if (!pattern_check(span_of(pattern), &(Diagnostics){.limit = 0}))
        return false;
    const GPtrArray *names = respeller->hosts->names;
    struct matcher matcher = {.pattern = span_of(pattern)};
    struct host_name host;
    bool matches = false;
    for (guint i = 0; !matches && i < names->len && --*respeller->budget > 0; i++)
        matches = host_name_init(&host, names->pdata[i]) && matcher_matches(&matcher, &host);
    matcher_clear(&matcher);
    return matches;
}

static char *replace_part(struct span whole, struct span part, const char *text)
{
    return g_strdup_printf("%.*s%s%.*s", (int)(part.start - whole.start), whole.start, text,
                           (int)(whole.end - part.end), part.end);
}

/* Gives every number in the text that many digits, or as many as it needs. */
static char *with_width(struct span text, int width)
{
    GString *out = g_string_new(NULL);
    while (!span_is_empty(text)) {
        struct span digits = span_take_digits(&text);
        if (span_is_empty(digits))
            g_string_append_c(out, *text.start++);
        else
            g_string_append_printf(out, "%0*" G_GUINT64_FORMAT, width, span_to_number(digits));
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

static char *try_widths(const Respeller *respeller, struct span pattern, struct span numbers)
{
    for (int width = 1; width <= WIDTH_MAX && *respeller->budget > 0; width++) {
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
    for (guint i = 0; i < respeller->hosts->names->len; i++) {
        for (struct span rest = span_of(respeller->hosts->names->pdata[i]); !span_is_empty(rest);) {
            struct span run = take_run(&rest);
            g_autofree char *word = is_word_character(*run.start) ? span_dup(run) : NULL;
            if (word)
                host_set_add(respeller->words, word);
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
static bool is_slip(const char *typo, const char *meant)
{
    g_autofree char *a = letters_of(strlen(typo) < strlen(meant) ? typo : meant);
    g_autofree char *b = letters_of(strlen(typo) < strlen(meant) ? meant : typo);
    size_t i = 0;
    while (a[i] && a[i] == b[i])
        i++;
    if (!a[i])
        return !b[i];
    if (!b[i])
        return false;
    bool is_swap = a[i] == b[i + 1] && a[i + 1] == b[i] && strcmp(a + i + 2, b + i + 2) == 0;
    return is_swap || (i > 0 && strlen(b) > 3 && strcmp(a + i, b + i + 1) == 0);
}

static struct respelling try_words(Respeller *respeller, struct span pattern, struct span word)
{
    g_autofree char *typo = span_dup(word);
    const char *meant = suggest(typo, words_of_hosts(respeller)->names, respeller->budget);
    g_autofree char *other = meant ? replace_part(pattern, word, meant) : NULL;
    if (!other || !matches_any(respeller, other))
        return (struct respelling){0};
    return (struct respelling){g_steal_pointer(&other), is_slip(typo, meant)};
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

static bool is_listed(Respeller *respeller, const char *name)
{
    guint index;
    if (host_set_find(respeller->hosts, name, &index))
        return true;
    if (!respeller->short_names) {
        respeller->short_names = host_set_new();
        for (guint i = 0; i < respeller->hosts->names->len; i++) {
            const char *host = respeller->hosts->names->pdata[i];
            g_autofree char *short_name =
                strchr(host, '.') ? g_strndup(host, strcspn(host, ".")) : NULL;
            if (short_name)
                host_set_add(respeller->short_names, short_name);
        }
    }
    return host_set_find(respeller->short_names, name, &index);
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
    for (int width = 1; width <= WIDTH_MAX; width++, *respeller->budget -= 16) {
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
