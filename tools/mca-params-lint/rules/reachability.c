#include "reachability.h"

#include "inputs/ompi_reading.h"

enum {
    NETWORKS_MAX = 12
};

/* The hosts that allow one set of network BTLs. */
struct reach {
    const struct setting *setting; /* a line that makes it so, or NULL */
    GArray *groups;
    guint host_count;
};

struct reachability {
    GPtrArray *networks;
    struct reach *by_set; /* indexed by a bit for each network */
};

struct reachability *reachability_new(const Lint *lint)
{
    static const char *const local[] = {"self", "sm", "smcuda", "vader", NULL};
    static const char *const usual[] = {"tcp", "ofi", "openib", "portals4", "uct", "ugni", "usnic"};
    const GPtrArray *built = registry_components(lint->registry, "btl");
    GPtrArray *networks = g_ptr_array_new();
    for (guint i = 0;
         i < (built ? built->len : G_N_ELEMENTS(usual)) && networks->len < NETWORKS_MAX; i++) {
        const char *name = built ? built->pdata[i] : usual[i];
        if (!g_strv_contains(local, name))
            g_ptr_array_add(networks, (char *)name);
    }
    struct reachability *reachability = g_new(struct reachability, 1);
    *reachability = (struct reachability){networks, g_new0(struct reach, 1U << networks->len)};
    return reachability;
}

void reachability_see(struct reachability *reachability, const Lint *lint, const GroupView *view,
                      guint group)
{
    if (!selection_allows(lint_effective(view, "pml").value, "ob1"))
        return;
    struct effective btl = lint_effective(view, "btl");
    guint set = 0;
    for (guint i = 0; i < reachability->networks->len; i++)
        set |= (guint)selection_allows(btl.value, reachability->networks->pdata[i]) << i;

    struct reach *reach = &reachability->by_set[set];
    reach->groups = reach->groups ? reach->groups : index_list_new();
    g_array_append_val(reach->groups, group);
    reach->host_count += cluster_group(lint->cluster, group)->hosts->len;
    if (!reach->setting || (btl.setting && btl.setting->line < reach->setting->line))
        reach->setting = btl.setting;
}

static unsigned line_of(const struct reach *reach)
{
    return reach && reach->setting ? reach->setting->line : 0;
}

static void report(Lint *lint, const struct reach *reach, const struct reach *other)
{
    struct finding *finding =
        findings_add(&lint->findings, RULE_NO_COMMON_BTL, at_setting(reach->setting), "%s",
                     other ? "these hosts have no network BTL in common with others, so a job "
                             "across both cannot run"
                           : "this leaves no network BTL, so a job cannot span these hosts");
    finding_hint(finding, "allow one, such as tcp, on all of them");
    finding->groups = g_array_ref(reach->groups);
    if (other) {
        finding->other_line = line_of(other);
        finding->other_groups = g_array_ref(other->groups);
    }
}

/* A set with no network reports for itself. Of two others, the later line does. */
static const struct reach *find_unreachable(const struct reachability *reachability, guint set)
{
    const struct reach *reach = &reachability->by_set[set];
    for (guint other = 1; other < 1U << reachability->networks->len; other++) {
        const struct reach *candidate = &reachability->by_set[other];
        if (candidate->groups && !(set & other) && (!set || line_of(candidate) < line_of(reach)))
            return candidate;
    }
    return NULL;
}

void reachability_finish(struct reachability *reachability, Lint *lint)
{
    guint sets = 1U << reachability->networks->len;
    for (guint set = 0; set < sets; set++) {
        const struct reach *reach = &reachability->by_set[set];
        const struct reach *other = reach->setting ? find_unreachable(reachability, set) : NULL;
        /* Samples cannot tell a cluster from one workstation, where no network is fine. */
        if (other || (reach->setting && !set && reach->host_count > 1 && !lint->samples))
            report(lint, reach, other);
    }
    for (guint set = 0; set < sets; set++)
        index_list_free(reachability->by_set[set].groups);
    g_free(reachability->by_set);
    g_ptr_array_unref(reachability->networks);
    g_free(reachability);
}
