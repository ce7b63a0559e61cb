#include "transport_group.h"

#include "index_list.h"
#include "inputs/ompi_reading.h"
#include "model/selection.h"

bool group_turns_on(const struct group_check *check, const char *name)
{
    const struct setting *setting = group_setting(check, name);
    const struct parameter *parameter = setting ? registry_find(check->lint->registry, name) : NULL;
    long long is_on;
    return parameter && read_choice(parameter, setting->value, &is_on) && is_on;
}

const struct setting *later_ini_line(const Lint *lint, const struct setting *a,
                                     const struct setting *b)
{
    if (is_from_ini(a) && is_from_ini(b))
        return lint_is_before(lint, a, b) ? b : a;
    if (is_from_ini(a))
        return a;
    return is_from_ini(b) ? b : NULL;
}

bool may_select(const Lint *lint, const char *framework, const char *selection,
                const char *component)
{
    return selection_allows(selection, component) &&
           (!lint->registry || registry_has_component(lint->registry, framework, component));
}

bool selects_only(const Lint *lint, const char *framework, const char *selection,
                  const char *component)
{
    /* The other PMLs only wrap one of these. */
    static const char *const pmls[] = {"ob1", "ucx", "cm", NULL};
    static const char *const mtls[] = {"ofi", "psm", "psm2", "portals4", NULL};
    for (const char *const *name = strcmp(framework, "pml") == 0 ? pmls : mtls; *name; name++) {
        if (may_select(lint, framework, selection, *name) != (strcmp(*name, component) == 0))
            return false;
    }
    return true;
}

const char *default_value(const Lint *lint, const char *key, const char *usual)
{
    const struct parameter *parameter = registry_find(lint->registry, key);
    return parameter && parameter->value ? parameter->value : usual;
}

bool group_assumes_interface(const struct group_check *check, struct span name)
{
    const GArray *holding = check->view->group->assumed.holding;
    g_autofree char *text = holding ? span_dup(name) : NULL;
    for (guint i = 0; holding && i < holding->len; i++) {
        struct condition condition =
            condition_of(span_of(check->lint->cluster->conditions->pdata[index_at(holding, i)]));
        if (condition.kind == CONDITION_INTERFACE &&
            (condition_matches(&condition, text) || span_has_prefix_nocase(condition.value, text)))
            return true;
    }
    return false;
}

struct finding *group_report(const struct group_check *check, enum rule_id rule,
                             const struct setting *setting, const struct setting *other)
{
    return findings_add_on(&check->lint->findings, rule, at_setting(setting),
                           other == setting ? NULL : other, check->group);
}

struct finding *group_report_pair(const struct group_check *check, enum rule_id rule,
                                  const struct setting *a, const struct setting *b)
{
    const struct setting *line = later_ini_line(check->lint, a, b);
    return line ? group_report(check, rule, line, line == a ? b : a) : NULL;
}

bool group_may_use_tcp_btl(const struct group_check *check)
{
    return selection_allows(group_pml(check), "ob1") &&
           selection_allows(value_of(group_setting(check, "btl")), "tcp");
}

bool group_has_only_ethernet(const struct group_check *check)
{
    const struct hardware *hardware = check->hardware;
    /* Slingshot's adapters are no RDMA devices to the kernel. */
    return hardware->all_devices && hardware->devices->len == 0 &&
           !hardware_has_name(hardware, "hsn0");
}
