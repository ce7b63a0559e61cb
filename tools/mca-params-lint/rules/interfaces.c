#include "interfaces.h"

#include "printable.h"

/* "eth0:1" may be link 1 of eth0. */
static char *without_link(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? g_strndup(name, (gsize)(colon - name)) : g_strdup(name);
}

static void check_present(const struct group_check *check, const struct setting *setting)
{
    const struct hardware *hardware = check->hardware;
    g_autofree char *device = without_link(setting->interface);
    if (!(hardware->all_interfaces || hardware->all_addresses) ||
        hardware_has_name(hardware, device) || group_assumes_interface(check, span_of(device)))
        return;
    struct finding *finding = group_report(check, RULE_MISSING_INTERFACE, setting, NULL);
    if (finding) {
        finding_say(finding, "the host has no interface '%s'%s", EXCERPT_STR(setting->interface),
                    hardware->all_interfaces ? "" : " among those with an address");
        finding_suggest(finding,
                        lint_suggest(check->lint, span_of(setting->interface), hardware->names));
    }
}

static void report_unused(const struct group_check *check, const struct setting *setting,
                          const struct setting *list, const DeviceIndex *include)
{
    struct finding *finding = group_report(check, RULE_UNKNOWN_INTERFACE, setting, list);
    if (!finding)
        return;
    finding_say(finding, "interface '%s' is %s %s", EXCERPT_STR(setting->interface),
                include ? "not in" : "left out by", EXCERPT_STR(list->key));
    if (include)
        finding_suggest(finding,
                        lint_suggest(check->lint, span_of(setting->interface), include->names));
}

/* A bad item has its own finding, and like a network might mean any interface. */
static bool names_each_interface(const DeviceIndex *include)
{
    return include && include->names->len > 0 && !include->has_other_items;
}

/* To exclude one port of a device leaves its others. */
static bool is_excluded(const DeviceIndex *exclude, const char *name)
{
    const struct device_item *item = device_index_find(exclude, name);
    return item && (strchr(name, ':') || span_same(item->name, item->text));
}

/* Only these two components read a value for each interface. */
void check_link_value(const struct group_check *check, const struct setting *setting,
                      const char *name)
{
    bool is_tcp = g_str_has_prefix(name, "btl_tcp_");
    if (!is_tcp && !g_str_has_prefix(name, "btl_openib_"))
        return;
    const char *include_key = is_tcp ? TCP_INCLUDE_LIST : "btl_openib_if_include";
    const char *exclude_key = is_tcp ? TCP_EXCLUDE_LIST : "btl_openib_if_exclude";
    const struct setting *include = group_setting(check, include_key);
    const struct setting *exclude = include ? NULL : group_setting(check, exclude_key);
    const DeviceIndex *included = include ? group_device_index(check, include_key, include) : NULL;
    g_autofree char *device = is_tcp ? without_link(setting->interface) : NULL;

    if (names_each_interface(included) && !device_index_find(included, setting->interface) &&
        !(device && device_index_find(included, device)))
        report_unused(check, setting, include, included);
    else if (exclude &&
             is_excluded(group_device_index(check, exclude_key, exclude), setting->interface))
        report_unused(check, setting, exclude, NULL);
    /* An included name is looked for once, at the include list. */
    else if (is_tcp && !(is_from_ini(include) && names_each_interface(included)))
        check_present(check, setting);
}
