#include "merged.h"

#include "inputs/ompi_reading.h"

const struct reach_words btl_words = {
    RULE_NO_COMMON_BTL,
    "these hosts have no network BTL in common with others, so a job across both cannot run",
    "this leaves no network BTL, so a job cannot span these hosts",
    "allow one, such as tcp, on all of them",
    NULL,
};

static void check_self(const struct group_check *check, const struct setting *btl)
{
    if (!is_ini_line(btl) || selection_allows(btl->value, "self"))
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

/* A bit for each BTL that reaches other hosts. */
static guint network_btls(const Lint *lint, const char *selection)
{
    static const char *const local[] = {"self", "sm", "smcuda", "vader", NULL};
    static const char *const usual[] = {"tcp", "ofi", "openib", "portals4", "uct", "ugni", "usnic"};
    const GPtrArray *built = registry_components(lint->registry, "btl");
    guint bits = 0;
    for (guint i = 0; i < (built ? MIN(built->len, 32) : G_N_ELEMENTS(usual)); i++) {
        const char *name = built ? built->pdata[i] : usual[i];
        bits |= (guint)(selection_allows(selection, name) && !g_strv_contains(local, name)) << i;
    }
    return bits;
}

static bool excludes_loopback(const char *value)
{
    const struct ip_network loopback = {{127, 0, 0, 1}, 8, false};
    struct device_list list;
    device_list_open(&list, "btl_tcp_if_exclude", span_of(value));
    for (struct device_item item; device_list_next(&list, &item);) {
        if (item.is_network ? item.is_valid && ip_network_contains(&item.network, &loopback)
                            : device_item_names(&list, &item, "lo"))
            return true;
    }
    return false;
}

static void check_loopback(const struct group_check *check)
{
    const struct setting *exclude = group_setting(check, "btl_tcp_if_exclude");
    if (!is_ini_line(exclude) || excludes_loopback(exclude->value) ||
        group_setting(check, "btl_tcp_if_include"))
        return;
    struct finding *finding = group_report(check, RULE_LOOPBACK_NOT_EXCLUDED, exclude, NULL);
    if (finding) {
        const char *list = exclude->value;
        finding_say(finding, "this list replaces the default, so loopback is no longer excluded");
        finding_hint(finding, "write 'lo%s%s'", *list ? "," : "", EXCERPT_STR(list));
    }
}

void check_btls(const struct group_check *check, struct mutual_reach *btls)
{
    check_loopback(check);
    if (!selection_allows(check->pml, "ob1"))
        return;
    const struct setting *btl = group_setting(check, "btl");
    check_self(check, btl);
    guint bits = network_btls(check->lint, value_of(btl));
    /* What a flat file alone does is not this file's fault. */
    if (bits || is_ini_line(btl))
        mutual_reach_see_bits(btls, check, bits, btl, SEVERITY_ERROR);
}
