#include "inputs/network_choices.h"
#include "printable.h"
#include "transport_devices.h"
#include "transport_libraries.h"

static const struct choice_key {
    const char *name;
    enum choice_list list;
    const char *what;
} choice_keys[] = {
    {"env.UCX_TLS", LIST_UCX_TLS, "transport of UCX"},
    {"opal_common_ucx_tls", LIST_PML_UCX_TLS, "full name of a transport of UCX"},
    {"env.FI_PROVIDER", LIST_FI_PROVIDER, "provider of libfabric"},
    {"opal_common_ofi_provider_include", LIST_PROVIDER_INCLUDE, "provider of libfabric"},
    {"opal_common_ofi_provider_exclude", LIST_PROVIDER_EXCLUDE, "provider of libfabric"},
};

/* What is wrong with an item whatever its name, or NULL. */
static const char *fault_of_form(enum choice_list list, struct span item)
{
    bool is_ucx = list == LIST_UCX_TLS || list == LIST_PML_UCX_TLS;
    if (span_find(item, '^'))
        return list == LIST_PROVIDER_INCLUDE || list == LIST_PROVIDER_EXCLUDE
                   ? "this list takes no '^'"
                   : "a '^' may only lead the whole list";
    if (span_find(item, ' ') || (is_ucx && span_find(item, ';')))
        return "separate the names with commas";
    return span_find(item, '*') ? "there are no wildcards here" : NULL;
}

/* New transports and providers keep coming, so only a near miss of a known one is reported. */
static void check_item(Lint *lint, const Assignment *assignment, const struct choice_key *key,
                       struct span item)
{
    const char *fault = fault_of_form(key->list, item);
    if (!fault && (span_is_empty(item) || choices_know(key->list, item)))
        return;
    const char *layer = span_find(item, ';');
    g_autoptr(GPtrArray) names = choices_names(key->list);
    const char *meant =
        lint_suggest(lint, (struct span){item.start, layer ? layer : item.end}, names);
    bool is_alias = key->list == LIST_PML_UCX_TLS && choices_know(LIST_UCX_TLS, item);
    if (!fault && !meant && !is_alias)
        return;
    struct finding *finding = findings_add(&lint->findings, RULE_TRANSPORT_LIST,
                                           lint_at_part(lint, at_value(assignment), item),
                                           "'%s' is no %s", EXCERPT(item), key->what);
    finding->severity = fault ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (fault || is_alias)
        finding_hint(finding, "%s", fault ? fault : "write 'any', or names such as rc_verbs");
    else
        finding_suggest(finding, meant);
}

static void check_items(Lint *lint, const Assignment *assignment, const struct choice_key *key)
{
    struct span rest = span_trim(lint_text(lint, at_value(assignment)));
    check_blanks(lint, assignment, RULE_TRANSPORT_LIST);
    if (span_is_empty(rest) && key->list == LIST_UCX_TLS)
        finding_hint(findings_add(&lint->findings, RULE_TRANSPORT_LIST, at_key(assignment),
                                  "UCX refuses an empty list of transports"),
                     "write 'all', or 'unset'");
    if (key->list != LIST_PROVIDER_INCLUDE && key->list != LIST_PROVIDER_EXCLUDE)
        span_skip_nocase(&rest, "^");
    for (struct span item; span_split(&rest, ',', &item);)
        check_item(lint, assignment, key, item);
}

void check_choice_list(Lint *lint, const Assignment *assignment, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(choice_keys); i++) {
        if (strcmp(name, choice_keys[i].name) == 0)
            check_items(lint, assignment, &choice_keys[i]);
    }
}
