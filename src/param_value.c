#include "param_value.h"

#include "base/ip_network.h"
#include "base/text.h"

/* Each unit multiplies by a power of ten, so decimals stay exact. */
static const struct unit {
    const char *name;
    enum mca_params_quantity quantity;
    unsigned zeros;
} units[] = {
    {"", MCA_PARAMS_BANDWIDTH, 0},       {"Mbps", MCA_PARAMS_BANDWIDTH, 0},
    {"Mb/s", MCA_PARAMS_BANDWIDTH, 0},   {"Mbit/s", MCA_PARAMS_BANDWIDTH, 0},
    {"Gbps", MCA_PARAMS_BANDWIDTH, 3},   {"Gb/s", MCA_PARAMS_BANDWIDTH, 3},
    {"Gbit/s", MCA_PARAMS_BANDWIDTH, 3}, {"", MCA_PARAMS_LATENCY, 0},
    {"us", MCA_PARAMS_LATENCY, 0},       {"\u00b5s", MCA_PARAMS_LATENCY, 0},
    {"\u03bcs", MCA_PARAMS_LATENCY, 0},  {"ms", MCA_PARAMS_LATENCY, 3},
};

const char *quantity_unit(enum mca_params_quantity quantity)
{
    return quantity == MCA_PARAMS_BANDWIDTH ? "Mbps" : "microseconds";
}

const char *quantity_name(enum mca_params_quantity quantity)
{
    return quantity == MCA_PARAMS_BANDWIDTH ? "bandwidth" : "latency";
}

struct number_text {
    struct span all;
    struct span whole;
    struct span fraction;
    struct span unit;
};

static struct number_text split_number(struct span text)
{
    struct number_text number = {.all = text};
    number.whole = span_take_digits(&text);
    span_skip_nocase(&text, ".");
    number.fraction = span_take_digits(&text);
    number.unit = span_trim(text);
    return number;
}

/* A capital B means bytes, unless "it" follows. */
static bool may_be_bytes(struct span unit)
{
    return span_length(unit) >= 2 && is_one_of(*unit.start, "MmGg") && unit.start[1] == 'B' &&
           !span_has_prefix_nocase((struct span){unit.start + 1, unit.end}, "bit");
}

static const struct unit *find_unit(enum mca_params_quantity quantity, struct span name)
{
    for (const struct unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++) {
        if (unit->quantity == quantity && span_length(name) == strlen(unit->name) &&
            span_has_prefix_nocase(name, unit->name) && !may_be_bytes(name))
            return unit;
    }
    return NULL;
}

static bool report_unit(enum mca_params_quantity quantity, const struct number_text *number,
                        Diagnostics *diagnostics)
{
    struct span digits = span_trim((struct span){number->all.start, number->unit.start});
    char prefix = g_ascii_toupper(*number->unit.start);
    bool bandwidth = quantity == MCA_PARAMS_BANDWIDTH;

    if (bandwidth && may_be_bytes(number->unit)) {
        char bits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(bits, sizeof bits, "%.10g", 8 * g_ascii_strtod(EXCERPT(digits), NULL));
        diagnostics_add(diagnostics, FAULT_AMBIGUOUS_NUMBER, number->all,
                        "'%s' counts bytes, but bandwidth counts bits", EXCERPT(number->all));
        return diagnostics_hint(diagnostics, "write '%s%cbps', or '%s%cbps' if bits were meant",
                                bits, prefix, EXCERPT(digits), prefix);
    }
    if (span_length(number->unit) == 1 && is_one_of(prefix, "MG")) {
        diagnostics_add(diagnostics, FAULT_AMBIGUOUS_NUMBER, number->all,
                        "'%s' is ambiguous: Open MPI reads '%c' as 2^%d", EXCERPT(number->all),
                        prefix, prefix == 'G' ? 30 : 20);
        if (bandwidth)
            return diagnostics_hint(diagnostics, "write '%s%cbps'", EXCERPT(digits), prefix);
    } else {
        diagnostics_add(diagnostics, FAULT_LINK_VALUE, number->unit, "'%s' is no unit of %s",
                        EXCERPT(number->unit), quantity_name(quantity));
    }
    if (span_find(number->unit, '='))
        return diagnostics_hint(diagnostics, "separate the items with commas");
    return diagnostics_hint(diagnostics, "use %s", bandwidth ? "Mbps or Gbps" : "us or ms");
}

static bool scale_number(const struct number_text *number, const struct unit *unit,
                         uint32_t *result, Diagnostics *diagnostics)
{
    guint64 value =
        span_length(number->whole) > 10 ? G_MAXUINT32 + 1ULL : span_to_number(number->whole);
    const char *digit = number->fraction.start;
    for (unsigned i = 0; i < unit->zeros; i++)
        value = value * 10 + (digit < number->fraction.end ? (guint64)(*digit++ - '0') : 0);
    while (digit < number->fraction.end && *digit == '0')
        digit++;

    if (digit < number->fraction.end)
        return diagnostics_add(diagnostics, FAULT_LINK_VALUE, number->all,
                               "'%s' is not a whole number of %s", EXCERPT(number->all),
                               quantity_unit(unit->quantity));
    if (value > G_MAXUINT32)
        return diagnostics_add(diagnostics, FAULT_LINK_VALUE, number->all,
                               "'%s' is more than %u %s", EXCERPT(number->all), G_MAXUINT32,
                               quantity_unit(unit->quantity));
    *result = (uint32_t)value;
    return true;
}

bool link_number_parse(enum mca_params_quantity quantity, struct span text, uint32_t *result,
                       Diagnostics *diagnostics)
{
    struct number_text number = split_number(text);
    if (span_is_empty(number.whole) && span_is_empty(number.fraction)) {
        diagnostics_add(diagnostics, FAULT_LINK_VALUE, text, "expected a number of %s, not '%s'",
                        quantity_unit(quantity), EXCERPT(text));
        return diagnostics_hint(diagnostics, "write NUMBER, or INTERFACE=NUMBER,...");
    }
    if (span_length(number.whole) > 1 && *text.start == '0') {
        struct span plain = text;
        while (plain.start + 1 < number.whole.end && *plain.start == '0')
            plain.start++;
        diagnostics_add(diagnostics, FAULT_AMBIGUOUS_NUMBER, text,
                        "'%s' is ambiguous: Open MPI reads a leading 0 as octal", EXCERPT(text));
        return diagnostics_hint(diagnostics, "write '%s'", EXCERPT(plain));
    }
    if (span_is_empty(number.unit) && span_equals(number.fraction, "000")) {
        diagnostics_add(diagnostics, FAULT_AMBIGUOUS_NUMBER, text,
                        "'%s' is ambiguous: the point may separate thousands", EXCERPT(text));
        return diagnostics_hint(diagnostics, "write '%s' or '%s000'", EXCERPT(number.whole),
                                EXCERPT(number.whole));
    }
    const struct unit *unit = find_unit(quantity, number.unit);
    return unit ? scale_number(&number, unit, result, diagnostics)
                : report_unit(quantity, &number, diagnostics);
}

bool is_interface_name(struct span name)
{
    for (const char *p = name.start; p < name.end; p++) {
        if (!g_ascii_isalnum(*p) && !is_one_of(*p, "._:-"))
            return false;
    }
    return !span_is_empty(name);
}

static bool parse_item(enum mca_params_quantity quantity, struct span text, bool first,
                       struct link_item *item, Diagnostics *diagnostics)
{
    const char *equals = span_find(text, '=');
    item->interface = span_trim((struct span){text.start, equals ? equals : text.start});
    item->number_text = span_trim((struct span){equals ? equals + 1 : text.start, text.end});

    if (equals && span_find(item->interface, '/')) {
        if (!ip_network_parse(item->interface, &(struct ip_network){0})) {
            diagnostics_add(diagnostics, FAULT_LINK_VALUE, item->interface, "'%s' is no network",
                            EXCERPT(item->interface));
            return diagnostics_hint(diagnostics, "write it as in 10.8.1.0/24");
        }
    } else if (equals && !is_interface_name(item->interface)) {
        diagnostics_add(diagnostics, FAULT_LINK_VALUE, item->interface, "'%s' is no interface name",
                        EXCERPT(item->interface));
        return diagnostics_hint(diagnostics, "a name holds letters, digits and '._:-'");
    }
    if (!equals && !first && g_ascii_isdigit(*text.start)) {
        diagnostics_add(diagnostics, FAULT_LINK_VALUE, text,
                        "the bare number '%s' may only come first", EXCERPT(text));
        return diagnostics_hint(diagnostics, "write INTERFACE=NUMBER, with no comma in a number");
    }
    return link_number_parse(quantity, item->number_text, &item->number, diagnostics);
}

static char *one_spelling(struct span interface)
{
    struct ip_network network;
    if (!ip_network_parse(interface, &network))
        return span_dup(interface);
    network = ip_network_of(&network, network.prefix);
    return ip_network_to_string(&network);
}

GArray *link_items_parse(enum mca_params_quantity quantity, struct span text,
                         Diagnostics *diagnostics)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct link_item));
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t faults = diagnostics->seen;
    bool first = true;

    for (struct span piece; span_split(&text, ',', &piece);) {
        if (span_is_empty(piece))
            continue;
        struct link_item item = {0};
        parse_item(quantity, piece, first, &item, diagnostics);
        first = false;
        if (!span_is_empty(item.interface) &&
            !g_hash_table_add(named, one_spelling(item.interface))) {
            diagnostics_add(
                diagnostics, FAULT_DUPLICATE_INTERFACE, item.interface, "%s '%s' is named twice",
                span_find(item.interface, '/') ? "network" : "interface", EXCERPT(item.interface));
            diagnostics_hint(diagnostics, "keep one");
        }
        g_array_append_val(items, item);
    }
    return diagnostics->seen == faults ? g_steal_pointer(&items) : NULL;
}

struct mca_params_link_value {
    char *text;
    GArray *items;
    Diagnostics *diagnostics;
};

struct mca_params_link_value *mca_params_link_value_parse(enum mca_params_quantity quantity,
                                                          const char *text)
{
    struct mca_params_link_value *value = g_new0(struct mca_params_link_value, 1);
    value->text = g_strdup(text ? text : "");
    value->diagnostics = diagnostics_new(1);
    diagnostics_enter_line(value->diagnostics, 1, value->text);
    value->items = link_items_parse(quantity, span_of(value->text), value->diagnostics);
    return value;
}

const struct mca_params_diagnostic *
mca_params_link_value_error(const struct mca_params_link_value *value)
{
    return mca_params_diagnostics_get(value->diagnostics, 0);
}

bool mca_params_link_value_lookup(const struct mca_params_link_value *value, const char *interface,
                                  uint32_t *number)
{
    bool found = false;
    for (guint i = 0; value->items && i < value->items->len; i++) {
        const struct link_item *item = &g_array_index(value->items, struct link_item, i);
        if (span_is_empty(item->interface) ||
            (interface && span_equals(item->interface, interface))) {
            *number = item->number;
            found = true;
        }
    }
    return found;
}

void mca_params_link_value_free(struct mca_params_link_value *value)
{
    if (!value)
        return;
    if (value->items)
        g_array_unref(value->items);
    mca_params_diagnostics_free(value->diagnostics);
    g_free(value->text);
    g_free(value);
}
