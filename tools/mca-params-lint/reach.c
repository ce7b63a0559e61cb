/* Finds the host classes that have no BTL, provider or network in common. */
#include "class_walk.h"

/* Each set of channels (see struct reach_words) is compared with this many of the most usual ones,
 * to keep the work linear. */
enum {
    COMPARED_MAX = 64
};

/* So many separate networks are a plan, such as one for each rack, with routers between. */
enum {
    ROUTED_NETWORKS_MIN = 4
};

/* The hosts that have one set of channels. */
struct reach {
    const GArray *channels;
    const struct setting *setting; /* the earliest line that makes it so, or NULL */
    enum severity severity;
    GArray *classes;
    guint end_scenario; /* of the latest class */
    guint host_count;
};

static void reach_free(void *data)
{
    struct reach *reach = data;
    g_array_unref(reach->classes);
    g_free(reach);
}

struct mutual_reach *mutual_reach_new(const struct reach_words *words, guint island)
{
    struct mutual_reach *all = g_new(struct mutual_reach, 1);
    *all = (struct mutual_reach){words, island, index_list_table_new(NULL),
                                 .reaches = g_ptr_array_new_with_free_func(reach_free)};
    return all;
}

static struct reach *reach_for(struct mutual_reach *all, const GArray *channels)
{
    struct reach *reach = g_hash_table_lookup(all->by_channels, channels);
    if (reach)
        return reach;
    GArray *copy = index_list_extend(index_list_new(), channels);
    reach = g_new(struct reach, 1);
    *reach = (struct reach){.channels = copy, .classes = index_list_new()};
    g_hash_table_insert(all->by_channels, copy, reach);
    g_ptr_array_add(all->reaches, reach);
    return reach;
}

static void record_in_island(const struct class_check *check, struct mutual_reach *all,
                             const GArray *channels, const struct setting *setting,
                             enum severity severity)
{
    struct reach *reach = reach_for(all, channels);
    const struct host_class *class = check->view->class;
    all->differs_by_rank |=
        class->scenario.local_rank > 0 && reach->end_scenario != class->end_scenario;
    g_array_append_val(reach->classes, check->class);
    /* The same hosts stand in a class for each local rank, and each scenario of what is unknown. */
    reach->host_count += class->end_scenario == reach->end_scenario ? 0 : class->hosts->len;
    reach->end_scenario = class->end_scenario;
    reach->severity = MAX(reach->severity, severity);
    if (is_from_ini(setting) &&
        (!reach->setting || lint_is_before(check->lint, setting, reach->setting)))
        reach->setting = setting;
}

void mutual_reach_record(const struct class_check *check, const struct reach_words *words,
                         const GArray *channels, const struct setting *setting,
                         enum severity severity)
{
    for (guint64 islands = check->islands; islands; islands &= islands - 1)
        record_in_island(check, class_reach(check, words, (guint)__builtin_ctzll(islands)),
                         channels, setting, severity);
}

void mutual_reach_count_lone(const struct class_check *check, const struct reach_words *words)
{
    /* The same hosts count once, whatever is assumed of them. */
    const struct host_class *class = check->view->class;
    for (guint64 islands = check->class == class->first_scenario ? check->islands : 0; islands;
         islands &= islands - 1)
        class_reach(check, words, (guint)__builtin_ctzll(islands))->lone_hosts += class->hosts->len;
}

void mutual_reach_record_bits(const struct class_check *check, const struct reach_words *words,
                              guint bits, const struct setting *setting, enum severity severity)
{
    guint list[32];
    GArray channels = {(char *)list, 0};
    for (guint bit = 0; bit < G_N_ELEMENTS(list); bit++) {
        if (bits >> bit & 1)
            list[channels.len++] = bit;
    }
    mutual_reach_record(check, words, &channels, setting, severity);
}

static bool have_channels_in_common(const GArray *a, const GArray *b)
{
    for (guint i = 0; i < a->len; i++) {
        if (index_list_contains(b, index_at(a, i)))
            return true;
    }
    return false;
}

static bool are_apart(const struct mutual_reach *all, guint own, guint other)
{
    const GArray *a = ((const struct reach *)all->reaches->pdata[own])->channels;
    const GArray *b = ((const struct reach *)all->reaches->pdata[other])->channels;
    return all->words->clash ? all->words->clash(a, b) : !have_channels_in_common(a, b);
}

static int compare_by_size(const void *left, const void *right)
{
    const struct reach *a = *(const struct reach *const *)left;
    const struct reach *b = *(const struct reach *const *)right;
    return (a->host_count < b->host_count) - (a->host_count > b->host_count);
}

/* Expects the most usual set of channels to come first. */
static bool looks_routed(const struct mutual_reach *all)
{
    guint separate = 1;
    for (guint i = 1; i < all->reaches->len; i++)
        separate += are_apart(all, 0, i);
    return all->words->may_be_routed && !all->differs_by_rank &&
           MAX(separate, all->lone_hosts) >= ROUTED_NETWORKS_MIN;
}

/* Whether `own` is the side that gets the finding. That is the side which fails even with its own
 * kind, or else the one with the later line, or else the smaller. */
static bool reports(const Lint *lint, const struct mutual_reach *all, guint own, guint other)
{
    const GPtrArray *reaches = all->reaches;
    const struct reach *a = reaches->pdata[own];
    const struct reach *b = reaches->pdata[other];
    if (a->channels->len == 0 || own >= COMPARED_MAX)
        return true;
    if (are_apart(all, own, own) != are_apart(all, other, other))
        return are_apart(all, own, own);
    if (a->setting == b->setting)
        return own > other;
    return later_ini_line(lint, a->setting, b->setting) == a->setting;
}

/* Prefers hosts with a line to point at, and then the most. */
static const struct reach *find_unreachable(const Lint *lint, const struct mutual_reach *all,
                                            guint own)
{
    const GPtrArray *reaches = all->reaches;
    const struct reach *found = NULL;
    for (guint i = 0; i < MIN(reaches->len, COMPARED_MAX); i++) {
        const struct reach *other = reaches->pdata[i];
        if (other->channels->len && i != own && are_apart(all, own, i) &&
            reports(lint, all, own, i) && (!found || (!found->setting && other->setting)))
            found = other;
    }
    return found;
}

static struct finding *report(Lint *lint, const struct reach_words *words,
                              const struct reach *reach, const struct reach *other)
{
    struct finding *finding = findings_add(
        &lint->findings, words->rule, reach->setting ? at_setting(reach->setting) : AT_ALL_FILES,
        "%s", other ? words->nothing_in_common : words->nothing_at_all);
    finding_hint(finding, "%s", words->hint);
    finding->classes = index_list_new();
    finding->severity = MIN(reach->severity, (other ? other : reach)->severity);
    if (other) {
        finding_cite(finding, other->setting == reach->setting ? NULL : other->setting);
        finding->other_classes = g_array_ref(other->classes);
    }
    return finding;
}

static void sort_classes(G_GNUC_UNUSED void *setting, void *data, void *severity)
{
    struct finding *finding = data;
    index_list_sort(finding->classes);
    finding->severity = MIN(finding->severity, *(enum severity *)severity);
}

void mutual_reach_finish(struct mutual_reach *all, Lint *lint)
{
    g_autoptr(GHashTable) by_setting = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reaches = all->reaches;
    g_ptr_array_sort(reaches, compare_by_size);
    for (guint i = 0; i < reaches->len; i++) {
        const struct reach *reach = reaches->pdata[i];
        const struct reach *other = find_unreachable(lint, all, i);
        /* Samples cannot tell a cluster from one workstation, where no network is fine. */
        bool is_alone = are_apart(all, i, i) && reach->host_count > 1 && !lint->samples;
        bool has_line = reach->setting || (other && other->setting);
        if ((!other && !is_alone) || (all->words->needs_line && !has_line))
            continue;
        struct finding *finding = g_hash_table_lookup(by_setting, reach->setting);
        finding = finding ? finding : report(lint, all->words, reach, other);
        g_hash_table_insert(by_setting, (void *)reach->setting, finding);
        index_list_extend(finding->classes, reach->classes);
    }
    enum severity severity = looks_routed(all) ? SEVERITY_NOTE : SEVERITY_ERROR;
    g_hash_table_foreach(by_setting, sort_classes, &severity);
    g_hash_table_unref(all->by_channels);
    g_free(all);
}
