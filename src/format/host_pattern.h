/*
 * The grammar of a pattern for host names:
 *
 *   pattern = { name-character | '*' | '?' | '[' numbers ']' | '[' class ']' }
 *   numbers = item { ',' item }          item = digits ['-' digits]
 *   class   = ['!' | '^'] { character ['-' character] }     with a letter, or negated
 *
 * Nothing here allocates: a rank walks every header of the file.
 */
#pragma once

#include "base/diagnostics.h"

enum {
    HOST_NAME_BYTES_MAX = 255,
    NUMBER_DIGITS_MAX = 18,
    PATTERN_NUMBERS_MAX = 32,
};

enum token_kind {
    TOKEN_LITERAL,
    TOKEN_STAR,
    TOKEN_ANY,
    TOKEN_NUMBERS,
    TOKEN_CLASS,
};

struct token {
    enum token_kind kind;
    struct span text; /* without brackets */
};

/* Numbers from low to high, zero-padded to the width. */
struct number_range {
    guint64 low;
    guint64 high;
    unsigned width;
};

/* Reports every fault. The functions below take checked text only. */
bool pattern_check(struct span pattern, Diagnostics *diagnostics);

bool pattern_next_token(struct span *rest, struct token *token);
bool numbers_next_range(struct span *rest, struct number_range *range);
/* Takes from the range its lowest numbers that all print at one width. False when none is left. */
bool number_range_take_fixed(struct number_range *range, struct number_range *fixed);
/* The character is lower case. */
bool class_contains(struct span class, char c);
bool class_contains_in_case(struct span class, char c);

/* Each character of a name in lower case, and 0 for all others. A rank looks up every byte. */
G_GNUC_INTERNAL extern const char host_characters[256];

static inline bool is_host_character(char c)
{
    return host_characters[(guchar)c];
}

static inline const char *skip_host_characters(const char *p, const char *end)
{
    while (p < end && is_host_character(*p))
        p++;
    return p;
}

/* Where the word that starts there ends: at a comma or blank outside brackets, or at a stop. */
static inline const char *find_word_end(struct span text, char stop)
{
    const char *p = text.start;
    for (int depth = 0; (p = skip_host_characters(p, text.end)) < text.end; p++) {
        if (*p == stop ? stop != '\0' : depth <= 0 && (*p == ',' || is_blank(*p)))
            break;
        depth += (*p == '[') - (*p == ']');
    }
    return p;
}

/* True for name characters, '*' and '?' alone, which make a valid pattern. */
static inline bool is_one_glob(struct span text)
{
    const char *p = text.start;
    while ((p = skip_host_characters(p, text.end)) < text.end && (*p == '*' || *p == '?'))
        p++;
    return p == text.end && !span_is_empty(text);
}

/* True for one valid pattern and nothing else. The search for a blank spares most lists
 * the full check. */
static inline bool is_one_pattern(struct span text)
{
    return is_one_glob(text) ||
           (!span_find(text, ' ') && pattern_check(text, &(Diagnostics){.limit = 0}));
}

static inline bool is_host_name(const char *name)
{
    struct span text = span_of(name);
    return *name && span_length(text) <= HOST_NAME_BYTES_MAX &&
           skip_host_characters(name, text.end) == text.end;
}
