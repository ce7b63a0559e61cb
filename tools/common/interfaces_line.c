#include "interfaces_line.h"

enum {
    DEVICE_NAME_BYTES_MAX = 63
};

static bool has_text(struct span span, const char *text)
{
    return memmem(span.start, span_length(span), text, strlen(text));
}

static bool is_name(struct span word)
{
    static const char *const prose[] = {"by",  "closed", "denied", "error",   "failed",
                                        "for", "is",     "no",     "not",     "of",
                                        "the", "timed",  "to",     "timeout", "refused"};
    bool has_letter = false;
    bool is_capitalized = g_ascii_isupper(*word.start);
    for (const char *p = word.start; p < word.end; p++) {
        if (!g_ascii_isalnum(*p) && !is_one_of(*p, "._:-+@"))
            return false;
        has_letter |= g_ascii_isalpha(*p);
        is_capitalized &= p == word.start || g_ascii_islower(*p);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(prose); i++) {
        if (*word.start == *prose[i] && span_equals(word, prose[i]))
            return false;
    }
    return has_letter && !is_capitalized && !is_one_of(word.end[-1], ".:") &&
           span_length(word) <= DEVICE_NAME_BYTES_MAX;
}

static enum listed_kind kind_of_words(struct span text)
{
    enum listed_kind kind = LISTED_NAMES;
    struct span rest = text;
    for (struct span word; !span_is_empty(word = span_take_word(&rest));) {
        struct ip_network network;
        if (ip_network_parse(word, &network) || span_has_prefix_nocase(word, "link/"))
            return LISTED_OTHER_FORM;
        if (!is_name(word))
            kind = LISTED_MESSAGE;
    }
    bool lacks_folder = kind == LISTED_MESSAGE && has_text(text, "/sys/class/infiniband") &&
                        has_text(text, "No such file");
    return lacks_folder ? LISTED_NO_DEVICES : kind;
}

/* "eth0@if5:" is eth0, with the other end of its veth pair. */
static struct span interface_in(struct span word)
{
    const char *at = span_find(word, '@');
    return (struct span){word.start, at ? at : word.end - (word.end[-1] == ':')};
}

/* An IPv4 address ends in its label, as in "scope global eth0:1\  valid_lft forever". */
static struct span label_in(struct span rest, struct span interface)
{
    const char *backslash = span_find(rest, '\\');
    struct span text = span_trim((struct span){rest.start, backslash ? backslash : rest.end});
    struct span word = {text.end, text.end};
    while (word.start > text.start && !is_blank(word.start[-1]))
        word.start--;
    return backslash || span_find(word, ':') ? word : interface;
}

/* Reads "10.0.0.1/24", and "10.0.0.1 peer 10.0.0.2/32", where the peer has the prefix. */
static bool take_address(struct span *rest, struct ip_network *address)
{
    struct span word = span_take_word(rest);
    if (ip_network_parse(word, address))
        return true;
    struct ip_network peer;
    if (!ip_address_parse(word, address) || !span_equals(span_take_word(rest), "peer") ||
        !ip_network_parse(span_take_word(rest), &peer) || peer.is_ipv6 != address->is_ipv6)
        return false;
    address->prefix = peer.prefix;
    return true;
}

/* Reads what follows the interface's number in a line of ip. */
static struct listed_line parse_ip_line(struct span rest)
{
    struct span word = span_take_word(&rest);
    struct span family = span_take_word(&rest);
    if (span_is_empty(family))
        return (struct listed_line){.kind = LISTED_MESSAGE};
    struct listed_line listed = {
        LISTED_MESSAGE, interface_in(word), interface_in(word), {{0}, 0, false}};
    if (*family.start == '<') {
        listed.kind = LISTED_LINK;
    } else if (span_has_prefix_nocase(family, "inet") && take_address(&rest, &listed.address)) {
        listed.kind = LISTED_ADDRESS;
        if (!listed.address.is_ipv6 && !span_is_empty(label_in(rest, listed.names)))
            listed.label = label_in(rest, listed.names);
    }
    return listed;
}

struct listed_line listed_line_parse(struct span text)
{
    struct span rest = span_trim(text);
    if (!span_is_empty(span_take_digits(&rest)) && span_skip_nocase(&rest, ": "))
        return parse_ip_line(rest);
    return (struct listed_line){.kind = kind_of_words(text), .names = text};
}
