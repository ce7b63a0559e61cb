#include "pick_terms.h"

#include "assignment.h"
#include "base/text.h"
#include "host_pattern.h"
#include "param_value.h"
#include "terms.h"

static bool parse_rate(struct span value, struct pick_term *term, Diagnostics *diagnostics)
{
    term->kind = PICK_RATE;
    if (!span_is_empty(value) && !span_is_made_of(value, "0123456789."))
        return link_number_parse(MCA_PARAMS_BANDWIDTH, value, &term->number, diagnostics);
    diagnostics_add(diagnostics, FAULT_PICK_TERM, term->text, "'%s' has no unit",
                    EXCERPT(term->text));
    return diagnostics_hint(diagnostics, "write it without a blank, as in rate=100Gbps");
}

static bool parse_property(struct pick_term *term, Diagnostics *diagnostics)
{
    struct span value = term->text;
    struct span name = value;
    span_split(&value, '=', &name);
    g_autofree char *word = g_ascii_strdown(name.start, (gssize)span_length(name));
    if (strcmp(word, "rate") == 0)
        return parse_rate(value.start ? span_trim(value) : span_of(""), term, diagnostics);
    if (strcmp(word, "rdma") == 0 || strcmp(word, "network") == 0) {
        term->condition = condition_of(term->text);
        term->kind = term->condition.kind == CONDITION_RDMA ? PICK_RDMA : PICK_NETWORK;
        return condition_check(term->text, diagnostics);
    }
    diagnostics_add(diagnostics, FAULT_PICK_TERM, term->text, "pick has no term '%s='",
                    EXCERPT(name));
    return diagnostics_hint(diagnostics,
                            "there are names such as eth*, rdma=, network=, rate= and nearest");
}

/* People who know the syntax of Open MPI's, UCX's or NCCL's lists may use it here by habit. */
static const char *advice_for_habit(struct span text)
{
    if (ip_network_parse(text, &(struct ip_network){0}))
        return "write network= before it";
    if (*text.start == '^')
        return "write '!' before each name to leave out";
    if (span_find(text, '|'))
        return "put commas between the terms; 'each pick' deals the devices out by itself";
    return *text.start == '@' ? "a group holds hosts, so it belongs in a header" : NULL;
}

static bool parse_name(struct pick_term *term, Diagnostics *diagnostics)
{
    struct span pattern = term->text;
    const char *advice = span_is_empty(pattern) ? NULL : advice_for_habit(pattern);
    if (advice) {
        diagnostics_add(diagnostics, FAULT_PICK_TERM, pattern, "'%s' is no device's name",
                        EXCERPT(pattern));
        return diagnostics_hint(diagnostics, "%s", advice);
    }
    const char *colon = span_find(pattern, ':');
    struct span port = {colon ? colon + 1 : pattern.end, pattern.end};
    if (span_is_made_of(port, G_CSET_DIGITS) && span_length(port) <= 3 && span_to_number(port)) {
        term->number = (guint32)span_to_number(port);
        pattern.end = colon;
    }
    term->condition = (struct condition){.kind = CONDITION_INTERFACE, .value = pattern};
    return pattern_check(pattern, diagnostics);
}

static bool parse_term(const struct term *written, struct pick_term *term, Diagnostics *diagnostics)
{
    *term =
        (struct pick_term){.kind = PICK_NAME, .excludes = written->excludes, .text = written->text};
    struct span rest = term->text;
    if (written->kind == TERM_CONDITION)
        return parse_property(term, diagnostics);
    if (!span_skip_nocase(&rest, "nearest") || !span_is_empty(rest))
        return parse_name(term, diagnostics);
    term->kind = PICK_NEAREST;
    return !term->excludes ||
           diagnostics_add(diagnostics, FAULT_PICK_TERM, term->text, "nearest takes no '!'");
}

GArray *pick_terms_parse(struct span text, Diagnostics *diagnostics)
{
    if (terms_are_empty(text) || is_unset(text)) {
        diagnostics_add(diagnostics, FAULT_PICK_TERM, text, "pick needs a term");
        diagnostics_hint(diagnostics, "write * for every live device, or 'unset' without pick");
        return NULL;
    }
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(struct pick_term));
    bool is_sound = true;
    for (struct term written; terms_next(&text, &written);) {
        struct pick_term term;
        is_sound = parse_term(&written, &term, diagnostics) && is_sound;
        g_array_append_val(terms, term);
    }
    return is_sound ? g_steal_pointer(&terms) : NULL;
}

GArray *pick_terms_of(const char *text)
{
    return pick_terms_parse(span_of(text), &(Diagnostics){.limit = 0});
}

const struct pick_term *pick_terms_find(const GArray *terms, enum pick_kind kind)
{
    for (guint i = 0; i < terms->len; i++) {
        const struct pick_term *term = &g_array_index(terms, struct pick_term, i);
        if (term->kind == kind && !term->excludes)
            return term;
    }
    return NULL;
}
