#include "merged.h"

#include "model/selection.h"
#include "printable.h"
#include "transport_reach.h"

static const struct reach_words btl_words = {
    RULE_NO_COMMON_BTL,
    "these hosts have no network BTL in common with others, so a job across both cannot run",
    "this leaves no network BTL, so a job cannot span these hosts",
    "allow one, such as tcp, on all of them",
    .clash = NULL,
};

static void check_self(const struct group_check *check, const struct setting *btl)
{
    if (!is_from_ini(btl) || selection_allows(btl->value, "self"))
        return;
    struct finding *finding = group_report(check, RULE_MISSING_SELF, btl, NULL);
    if (!finding)
        return;
    finding_say(finding, "'self' is missing, so a rank cannot send to itself");
    if (*btl->value == '^')
        finding_hint(finding, "do not exclude it");
    else
        finding_hint(finding, "write '%s,self'", EXCERPT_STR(btl->value));
}

static bool lacks_ipv6(const struct hardware *hardware)
{
    for (guint i = 0; i < hardware->addresses->len; i++) {
        const struct host_address *address = host_address_at(hardware, i);
        if (address->ip.is_ipv6 && !is_link_local_ipv6(&address->ip) && !address->is_loopback)
            return false;
    }
    return hardware->all_addresses;
}

/* The line that leaves the TCP BTL no address on these hosts, or NULL. */
static const struct setting *disabled_tcp(const struct group_check *check)
{
    const struct setting *family = group_setting(check, "btl_tcp_disable_family");
    return family && strcmp(family->value, "4") == 0 && lacks_ipv6(check->hardware) ? family : NULL;
}

static bool has_hardware_for(const struct group_check *check, const char *btl)
{
    if (strcmp(btl, "tcp") == 0)
        return !disabled_tcp(check);
    /* Without this parameter the ofi BTL does one-sided transfers only. */
    return !group_has_only_ethernet(check) ||
           (strcmp(btl, "ofi") == 0 && group_setting(check, "btl_ofi_mode"));
}

/* A bit for each BTL that reaches other hosts. */
static guint network_btls(const struct group_check *check, const char *selection)
{
    static const char *const local[] = {"self", "sm", "smcuda", "vader", NULL};
    static const char *const usual[] = {"tcp", "ofi", "openib", "portals4", "uct", "ugni", "usnic"};
    const GPtrArray *built = registry_components(check->lint->registry, "btl");
    guint bits = 0;
    for (guint i = 0; i < (built ? MIN(built->len, 32) : G_N_ELEMENTS(usual)); i++) {
        const char *name = built ? built->pdata[i] : usual[i];
        bits |= (guint)(selection_allows(selection, name) && !g_strv_contains(local, name) &&
                        has_hardware_for(check, name))
                << i;
    }
    return bits;
}

static bool excludes_loopback(const char *value)
{
    struct device_list list;
    device_list_open(&list, TCP_EXCLUDE_LIST, span_of(value));
    return !device_list_admits(list, &loopback_address);
}

static void check_loopback(const struct group_check *check)
{
    const struct setting *exclude = group_setting(check, "btl_tcp_if_exclude");
    if (!is_from_ini(exclude) || excludes_loopback(exclude->value) ||
        group_setting(check, "btl_tcp_if_include"))
        return;
    struct finding *finding = group_report(check, RULE_LOOPBACK_NOT_EXCLUDED, exclude, NULL);
    if (finding) {
        const char *list = exclude->value;
        finding_say(finding, "this list replaces the default, so loopback is no longer excluded");
        finding_hint(finding, "write 'lo%s%s'", *list ? "," : "", EXCERPT_STR(list));
    }
}

static void check_mtls(const struct group_check *check)
{
    const struct setting *pml = group_setting(check, "pml");
    const struct setting *mtl = group_setting(check, "mtl");
    const GPtrArray *built = registry_components(check->lint->registry, "mtl");
    if (!built || !selects_only(check->lint, "pml", group_pml(check), "cm"))
        return;
    /* A list of components to use has its own finding for each that the build lacks. */
    bool has_one = mtl && *mtl->value != '^';
    for (guint i = 0; i < built->len; i++)
        has_one = has_one || selection_allows(value_of(mtl), built->pdata[i]);
    struct finding *finding =
        has_one ? NULL : group_report_pair(check, RULE_COMPONENT_LIST, pml, mtl);
    if (finding) {
        finding_say(finding, "the cm PML has no MTL left in this build, so jobs stop");
        finding_hint(finding, "allow an MTL, or write 'pml = ob1'");
    }
}

void check_btls(const struct group_check *check)
{
    check_loopback(check);
    check_mtls(check);
    if (!selection_allows(group_pml(check), "ob1"))
        return;
    const struct setting *btl = group_setting(check, "btl");
    check_self(check, btl);
    guint bits = network_btls(check, value_of(btl));
    if (selection_allows(value_of(btl), "tcp") && disabled_tcp(check))
        btl = disabled_tcp(check);
    /* What a flat file alone does is not this file's fault. */
    if (bits || is_from_ini(btl))
        mutual_reach_see_bits(check, &btl_words, bits, btl, SEVERITY_ERROR);
}
