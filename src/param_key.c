#include "param_key.h"

#include "ompi/names.h"
#include "printable.h"

/* The only capitals in Open MPI's own parameter names. */
static const char *const mixed_case_words[] = {"RUNTIME_QUERY", "memcpyD2H", "memcpyH2D"};

static const char *const quantity_words[] = {
    [MCA_PARAMS_BANDWIDTH] = "_bandwidth",
    [MCA_PARAMS_LATENCY] = "_latency",
};

const char *param_key_env_name(const char *key)
{
    return g_str_has_prefix(key, ENV_KEY_PREFIX) ? key + strlen(ENV_KEY_PREFIX) : NULL;
}

bool param_key_takes_names(const char *key)
{
    static const char *const endings[] = {
        "_if_include",
        "_if_exclude",
        "_ipaddr_include",
        "_ipaddr_exclude",
        "_provider_include",
        "_provider_exclude",
        "oob_tcp_include",
        "oob_tcp_exclude",
        "_ucx_devices",
        "_ucx_tls",
        "_transports",
        "_ucc_cls",
        "osc_rdma_btls",
        "osc_rdma_mtls",
        "schizo_base_personalities",
        "_uct_memory_domains",
        "btl_base_include",
        "btl_base_exclude",
        "_v_vprotocol",
        "_event_include",
        "event_external_include",
    };
    if (param_key_env_name(key))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(key, endings[i]))
            return true;
    }
    bool is_launchers = g_str_has_prefix(key, "prte_") || g_str_has_prefix(key, "pmix_");
    return is_framework(is_launchers ? strchr(key, '_') + 1 : key_without_project(key));
}

bool link_key_parse(const char *whole_key, struct link_key *link)
{
    const char *key = key_without_project(whole_key);
    const char *first = strchr(key, '_');
    if (!first || first == key || param_key_env_name(key))
        return false;
    const char *second = strchr(first + 1, '_');
    for (const char *word = second; word; word = strchr(word + 1, '_')) {
        for (size_t quantity = 0; quantity < G_N_ELEMENTS(quantity_words); quantity++) {
            size_t length = strlen(quantity_words[quantity]);
            if (strncmp(word, quantity_words[quantity], length) != 0)
                continue;
            const char *end = word + length;
            if (*end && (*end != '_' || !end[1]))
                continue;
            *link = (struct link_key){
                .quantity = (enum mca_params_quantity)quantity,
                .framework = {key, first},
                .component = {first + 1, word},
                .list = {whole_key, end},
                .interface = *end ? end + 1 : NULL,
                .certain = word == second && (!*end || g_str_has_prefix(key, "btl_")),
                .has_project = key != whole_key,
            };
            return true;
        }
    }
    return false;
}

char *param_key_for_variable(struct span name, Diagnostics *diagnostics)
{
    bool valid = !span_is_empty(name) && !g_ascii_isdigit(*name.start);
    for (const char *p = name.start; p < name.end; p++)
        valid = valid && (g_ascii_isalnum(*p) || *p == '_');
    if (valid)
        return g_strdup_printf(ENV_KEY_PREFIX "%.*s", (int)span_length(name), name.start);
    diagnostics_add(diagnostics, FAULT_SYNTAX, name, "'%s' is no name for an environment variable",
                    EXCERPT(name));
    diagnostics_hint(diagnostics, "use letters, digits and '_', and no leading digit");
    return NULL;
}

static char *canonical_spelling(struct span name)
{
    char *key = g_ascii_strdown(name.start, (gssize)span_length(name));
    struct link_key link;
    if (link_key_parse(key, &link) && link.interface) {
        size_t offset = (size_t)(link.interface - key);
        memcpy(key + offset, name.start + offset, span_length(name) - offset);
        return key;
    }
    for (char *word = strchr(key, '_'); word; word = strchr(word + 1, '_')) {
        for (size_t i = 0; i < G_N_ELEMENTS(mixed_case_words); i++) {
            size_t length = strlen(mixed_case_words[i]);
            if (g_ascii_strncasecmp(word + 1, mixed_case_words[i], length) == 0)
                memcpy(word + 1, mixed_case_words[i], length);
        }
    }
    return key;
}

char *param_key_parse(struct span text, Diagnostics *diagnostics)
{
    struct span name = text;
    span_skip_nocase(&name, MCA_ENV_PREFIX);
    if (span_skip_nocase(&name, ENV_KEY_PREFIX))
        return param_key_for_variable(name, diagnostics);
    if (span_is_empty(name)) {
        diagnostics_add(diagnostics, FAULT_SYNTAX, text, "no parameter name before '='");
        return NULL;
    }
    for (const char *p = name.start; p < name.end; p++) {
        if (!g_ascii_isalnum(*p) && (p == name.start ? *p != '_' : !is_one_of(*p, "_.:-"))) {
            diagnostics_add(diagnostics, FAULT_SYNTAX, text, "'%s' is no parameter name",
                            EXCERPT(text));
            diagnostics_hint(diagnostics, "a name is one word of letters, digits and '_.:-'");
            return NULL;
        }
    }
    return canonical_spelling(name);
}
