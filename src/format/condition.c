#include "condition.h"

#include "base/text.h"
#include "host_match.h"

enum {
    LIKELY_RANKS = 1024,
    LIKELY_MINORS = 11,
    LIKELY_PATCHES = 16,
};

static const struct {
    const char *name;
    const char *example;
} kinds[] = {
    [CONDITION_INTERFACE] = {"interface", "ib0"}, [CONDITION_NETWORK] = {"network", "10.8.0.0/16"},
    [CONDITION_PATH] = {"path", "/dev/nvidia0"},  [CONDITION_RDMA] = {"rdma", "infiniband"},
    [CONDITION_CPU] = {"cpu", "*EPYC*"},          [CONDITION_PRODUCT] = {"product", "DGX*"},
    [CONDITION_OPENMPI] = {"openmpi", "4.1"},     [CONDITION_LOCAL_RANK] = {"local_rank", "[0-3]"},
};

static bool ignores_case(enum condition_kind kind)
{
    return kind == CONDITION_RDMA || kind == CONDITION_CPU || kind == CONDITION_PRODUCT;
}

static struct span name_of(struct span text)
{
    return span_trim((struct span){text.start, span_find(text, '=')});
}

static bool find_kind(struct span name, enum condition_kind *kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        struct span rest = name;
        if (span_skip_nocase(&rest, kinds[i].name) && span_is_empty(rest)) {
            *kind = (enum condition_kind)i;
            return true;
        }
    }
    return false;
}

struct condition condition_of(struct span text)
{
    struct condition condition = {.value =
                                      span_trim((struct span){span_find(text, '=') + 1, text.end})};
    find_kind(name_of(text), &condition.kind);
    if (condition.kind == CONDITION_NETWORK &&
        ip_network_parse(condition.value, &condition.network))
        condition.network = ip_network_of(&condition.network, condition.network.prefix);
    return condition;
}

/* Other words for the same thing are too far off for a search by spelling. */
static const char *suggest_kind(struct span name)
{
    static const char *const other_words[][2] = {
        {"if", "interface"},    {"iface", "interface"},  {"nic", "interface"},
        {"dev", "interface"},   {"device", "interface"}, {"net", "network"},
        {"subnet", "network"},  {"cidr", "network"},     {"ip", "network"},
        {"file", "path"},       {"exists", "path"},      {"ompi", "openmpi"},
        {"version", "openmpi"}, {"rank", "local_rank"},  {"localid", "local_rank"},
        {"arch", "cpu"},        {"vendor", "cpu"},       {"model", "product"},
        {"link_layer", "rdma"}, {"ib", "rdma"},
    };
    g_autofree char *typo = span_dup(name);
    for (size_t i = 0; i < G_N_ELEMENTS(other_words); i++) {
        if (g_ascii_strcasecmp(typo, other_words[i][0]) == 0)
            return other_words[i][1];
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_ptr_array_add(names, (char *)kinds[i].name);
    return suggest(typo, names, &(gssize){G_N_ELEMENTS(kinds)});
}

static bool report_unknown(struct span name, Diagnostics *diagnostics)
{
    diagnostics_add(diagnostics, FAULT_CONDITION, name, "unknown condition '%s='", EXCERPT(name));
    if (span_is_empty(name) || name.end[-1] == '!')
        return diagnostics_hint(diagnostics,
                                "write interface=ib0, or !interface=ib0 for the opposite");
    const char *meant = suggest_kind(name);
    if (meant)
        return diagnostics_hint(diagnostics, "did you mean '%s='?", meant);
    return diagnostics_hint(diagnostics,
                            "there are interface=, network=, path=, rdma=, cpu=, product=, "
                            "openmpi= and local_rank=");
}

static bool check_network(struct span value, Diagnostics *diagnostics)
{
    struct ip_network network;
    if (ip_network_parse(value, &network))
        return true;
    diagnostics_add(diagnostics, FAULT_CONDITION, value, "'%s' is no network", EXCERPT(value));
    if (ip_address_parse(value, &network))
        return diagnostics_hint(diagnostics, "add the prefix length; '%s/%u' is this one address",
                                EXCERPT(value), network.prefix);
    return diagnostics_hint(diagnostics, "write it as in 10.8.0.0/16 or fd00:8::/32");
}

static bool check_path(struct span value, Diagnostics *diagnostics)
{
    if (*value.start != '/') {
        diagnostics_add(diagnostics, FAULT_CONDITION, value, "the path '%s' is not absolute",
                        EXCERPT(value));
        return diagnostics_hint(diagnostics, "start it with '/'; nothing is expanded or quoted");
    }
    for (const char *p = value.start; p < value.end; p++) {
        if (is_one_of(*p, "*?[]")) {
            diagnostics_add(diagnostics, FAULT_CONDITION, (struct span){p, p + 1},
                            "a path takes no wildcards");
            return diagnostics_hint(diagnostics, "name one path, such as /dev/nvidia0");
        }
    }
    return true;
}

/* A stray character gets other advice here than in a host's name. */
static bool check_pattern(const struct condition *condition, Diagnostics *diagnostics)
{
    struct span value = condition->value;
    const char *p = skip_host_characters(value.start, value.end);
    if (p == value.end ||
        !is_one_of(*p, ignores_case(condition->kind) ? ":<>+/$\"'()@" : ":<>+/$\"'"))
        return pattern_check(value, diagnostics);
    diagnostics_add(diagnostics, FAULT_CONDITION, (struct span){p, p + 1},
                    "'%c' cannot stand in a pattern", *p);
    if (ignores_case(condition->kind))
        return diagnostics_hint(diagnostics,
                                "write no quotes, and '?' or '*' for a blank or a sign");
    if (*p == ':' && condition->kind == CONDITION_INTERFACE)
        return diagnostics_hint(diagnostics, "name the device, without a port or an alias");
    return diagnostics_hint(diagnostics,
                            "write one value as in %s=%s, with '*', '?' and [1-9] for more",
                            kinds[condition->kind].name, kinds[condition->kind].example);
}

static bool check_link_layer(const struct condition *condition, Diagnostics *diagnostics)
{
    /* The kernel reports the link layer of Amazon's EFA as "unknown". */
    if (condition_matches(condition, "infiniband") || condition_matches(condition, "ethernet") ||
        condition_matches(condition, "unknown"))
        return true;
    diagnostics_add(diagnostics, FAULT_CONDITION, condition->value, "'%s' is no link layer",
                    EXCERPT(condition->value));
    return diagnostics_hint(diagnostics, "write infiniband, ethernet for RoCE, or * for any");
}

static bool check_value(const struct condition *condition, Diagnostics *diagnostics)
{
    const char *name = kinds[condition->kind].name;
    const char *example = kinds[condition->kind].example;
    struct span value = condition->value;
    if (span_is_empty(value) || is_one_of(*value.start, "!=")) {
        diagnostics_add(diagnostics, FAULT_CONDITION, value, "no value follows '%s='", name);
        return diagnostics_hint(diagnostics, "write %s=%s, or !%s=%s for the opposite", name,
                                example, name, example);
    }
    if (condition->kind == CONDITION_NETWORK)
        return check_network(value, diagnostics);
    if (condition->kind == CONDITION_PATH)
        return check_path(value, diagnostics);
    return check_pattern(condition, diagnostics) &&
           (condition->kind != CONDITION_RDMA || check_link_layer(condition, diagnostics));
}

bool condition_check(struct span text, Diagnostics *diagnostics)
{
    struct condition condition = condition_of(text);
    if (!find_kind(name_of(text), &condition.kind))
        return report_unknown(name_of(text), diagnostics);
    return check_value(&condition, diagnostics);
}

char *condition_to_string(const struct condition *condition)
{
    g_autofree char *value = condition->kind == CONDITION_NETWORK
                                 ? ip_network_to_string(&condition->network)
                                 : span_dup(condition->value);
    return g_strconcat(kinds[condition->kind].name, "=", value, NULL);
}

static bool matches_in_any_case(struct span pattern, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    struct matcher matcher = {.pattern = pattern};
    bool matches = matcher_matches_text(&matcher, span_of(lower));
    matcher_clear(&matcher);
    return matches;
}

bool condition_matches(const struct condition *condition, const char *name)
{
    if (ignores_case(condition->kind))
        return matches_in_any_case(condition->value, name);
    /* One pattern is tried on a thousand ranks, and most of them fail on their first digit. */
    if (is_host_character(*condition->value.start) && *condition->value.start != *name)
        return false;
    struct matcher matcher = {.pattern = condition->value, .keeps_case = true};
    bool matches = matcher_matches_text(&matcher, span_of(name));
    for (const char *p = name; condition->kind == CONDITION_OPENMPI && !matches && *p; p++)
        matches = p > name && g_ascii_isdigit(p[-1]) && !g_ascii_isdigit(*p) &&
                  matcher_matches_text(&matcher, (struct span){name, p});
    matcher_clear(&matcher);
    return matches;
}

static bool path_lies_in(struct span path, struct span folder)
{
    size_t length = span_length(folder);
    return span_length(path) > length && memcmp(path.start, folder.start, length) == 0 &&
           (path.start[length] == '/' || folder.end[-1] == '/');
}

bool condition_implies(const struct condition *first, const struct condition *second)
{
    if (first->kind != second->kind)
        return false;
    if (span_same(first->value, second->value))
        return true;
    if (first->kind == CONDITION_NETWORK)
        return first->network.prefix >= second->network.prefix &&
               ip_network_contains(&second->network, &first->network);
    if (first->kind == CONDITION_PATH)
        return path_lies_in(first->value, second->value);
    if (condition_has_one_value(first->kind))
        return false;
    g_autofree char *name = span_dup(first->value);
    return span_equals(second->value, "*") ||
           (is_host_name(name) && condition_matches(second, name));
}

static void *list_likely_ranks(G_GNUC_UNUSED void *data)
{
    GPtrArray *ranks = g_ptr_array_new();
    for (int rank = 0; rank < LIKELY_RANKS; rank++)
        g_ptr_array_add(ranks, g_strdup_printf("%d", rank));
    return ranks;
}

static void *list_likely_versions(G_GNUC_UNUSED void *data)
{
    /* Messages name the first version that fits, so those in use come before future
     * and past ones. */
    static const int majors[] = {5, 6, 4, 7, 8, 9, 3, 2, 1};
    GPtrArray *versions = g_ptr_array_new();
    g_ptr_array_add(versions, g_strdup("4.1.0"));
    for (size_t major = 0; major < G_N_ELEMENTS(majors); major++) {
        for (int i = 0; i < LIKELY_MINORS * LIKELY_PATCHES; i++)
            g_ptr_array_add(versions, g_strdup_printf("%d.%d.%d", majors[major], i / LIKELY_PATCHES,
                                                      i % LIKELY_PATCHES));
    }
    return versions;
}

const GPtrArray *condition_likely_values(enum condition_kind kind)
{
    static GOnce ranks = G_ONCE_INIT;
    static GOnce versions = G_ONCE_INIT;
    return kind == CONDITION_LOCAL_RANK ? g_once(&ranks, list_likely_ranks, NULL)
                                        : g_once(&versions, list_likely_versions, NULL);
}

static void append_first_choice(GString *name, struct token *token)
{
    struct number_range range;
    if (token->kind == TOKEN_LITERAL) {
        g_string_append_len(name, token->text.start, (gssize)span_length(token->text));
    } else if (token->kind == TOKEN_NUMBERS && numbers_next_range(&token->text, &range)) {
        g_string_append_printf(name, "%0*" G_GUINT64_FORMAT, (int)range.width, range.low);
    } else {
        const char *c = "123456789.0abcdefghijklmnopqrstuvwxyz";
        while (token->kind == TOKEN_CLASS && c[1] && !class_contains(token->text, *c))
            c++;
        g_string_append_c(name, *c);
    }
}

static bool is_rank(struct span text)
{
    struct span digits = span_take_digits(&text);
    size_t length = span_length(digits);
    return span_is_empty(text) && (length == 1 || (length <= 9 && *digits.start != '0'));
}

/* Fills "5" up to "5.0.0". False unless it is numbers with dots, and maybe an ending like rc1. */
static bool complete_version(GString *version)
{
    struct span rest = span_of(version->str);
    int numbers = 0;
    do {
        if (span_is_empty(span_take_digits(&rest)))
            return false;
    } while (++numbers < 3 && span_skip_nocase(&rest, "."));
    if (numbers < 3 && !span_is_empty(rest))
        return false;
    for (; numbers < 3; numbers++)
        g_string_append(version, ".0");
    return true;
}

char *condition_own_value(const struct condition *condition)
{
    GString *name = g_string_new(NULL);
    struct span rest = condition->value;
    for (struct token token; pattern_next_token(&rest, &token);)
        append_first_choice(name, &token);
    bool is_value =
        condition->kind == CONDITION_OPENMPI ? complete_version(name) : is_rank(span_of(name->str));
    return g_string_free(name, !is_value);
}

bool condition_can_hold(const struct condition *condition)
{
    if (!condition_has_one_value(condition->kind))
        return true;
    g_autofree char *own = condition_own_value(condition);
    if (own && condition_matches(condition, own))
        return true;
    const GPtrArray *likely = condition_likely_values(condition->kind);
    for (guint i = 0; i < likely->len; i++) {
        if (condition_matches(condition, likely->pdata[i]))
            return true;
    }
    return false;
}
