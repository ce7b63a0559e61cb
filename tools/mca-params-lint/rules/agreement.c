#include "agreement.h"

#include "inputs/ompi_reading.h"

/* The hosts that have one value for one key. */
struct camp {
    const struct setting *setting; /* the earliest line that gives it */
    GArray *groups;
    guint host_count;
};

struct agreement {
    GHashTable *keys; /* key -> (normalised value -> struct camp) */
};

static bool must_agree(const char *key)
{
    static const char *const keys[] = {
        "pml",           "mtl", "osc", "coll", "btl_tcp_eager_limit", "btl_tcp_max_send_size",
        "btl_tcp_links", NULL};
    static const char *const algorithm_marks[] = {
        "_algorithm", "_use_dynamic_", "_rules_filename", "_use_simple_", "_module", "_segsize",
        NULL};
    bool is_coll = g_str_has_prefix(key, "coll_");
    for (const char *const *mark = algorithm_marks; is_coll && *mark; mark++) {
        if (strstr(key, *mark))
            return true;
    }
    if (is_coll || g_str_has_prefix(key, "pml_") || g_str_has_prefix(key, "mtl_") ||
        g_str_has_prefix(key, "osc_"))
        return g_str_has_suffix(key, "_priority");
    return g_strv_contains(keys, key);
}

static void camp_free(void *data)
{
    struct camp *camp = data;
    g_array_unref(camp->groups);
    g_free(camp);
}

struct agreement *agreement_new(void)
{
    struct agreement *agreement = g_new(struct agreement, 1);
    agreement->keys =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    return agreement;
}

static void join_camp(GHashTable *camps, const Lint *lint, const struct setting *setting,
                      guint group)
{
    const char *key = setting->key;
    char *value = normalise_value(key, registry_find(lint->registry, key), setting->value);
    struct camp *camp = g_hash_table_lookup(camps, value);
    if (camp) {
        g_free(value);
    } else {
        camp = g_new(struct camp, 1);
        *camp = (struct camp){setting, index_list_new(), 0};
        g_hash_table_insert(camps, value, camp);
    }
    if (setting->line < camp->setting->line)
        camp->setting = setting;
    g_array_append_val(camp->groups, group);
    camp->host_count += cluster_group(lint->cluster, group)->hosts->len;
}

void agreement_see(struct agreement *agreement, const Lint *lint, const GroupView *view,
                   guint group)
{
    for (guint i = 0; i < view->settings->len; i++) {
        const struct setting *setting = view->settings->pdata[i];
        const char *key = setting->key;
        if (!must_agree(key) || (lint->registry && !registry_find(lint->registry, key)) ||
            lint_effective(view, key).setting != setting)
            continue;
        GHashTable *camps = g_hash_table_lookup(agreement->keys, key);
        if (!camps) {
            camps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, camp_free);
            g_hash_table_insert(agreement->keys, (char *)key, camps);
        }
        join_camp(camps, lint, setting, group);
    }
}

/* Takes the other groups. */
static struct finding *report(Lint *lint, const struct camp *camp, const char *other_value,
                              GArray *other_groups)
{
    const struct setting *setting = camp->setting;
    struct finding *finding =
        findings_add(&lint->findings, RULE_HOSTS_DISAGREE, at_setting(camp->setting),
                     "%s is '%s' here but %s on other hosts, so a job across both can hang or fail",
                     EXCERPT_STR(setting->key), EXCERPT_STR(setting->value), other_value);
    finding_hint(finding, "give all hosts one value, or allow this rule if no job spans them");
    finding->groups = g_array_ref(camp->groups);
    finding->other_groups = other_groups;
    return finding;
}

static void check_against_default(Lint *lint, const char *value, const struct camp *camp)
{
    const char *key = camp->setting->key;
    const struct parameter *parameter = registry_find(lint->registry, key);
    const char *usual = parameter ? parameter->value : NULL;
    g_autofree char *normal = usual ? normalise_value(key, parameter, usual) : NULL;
    if (camp->groups->len == lint->cluster->groups->len || g_strcmp0(normal, value) == 0)
        return;

    GArray *others = index_list_new();
    for (guint group = 0, next = 0; group < lint->cluster->groups->len; group++) {
        if (next < camp->groups->len && index_at(camp->groups, next) == group)
            next++;
        else
            g_array_append_val(others, group);
    }
    g_autofree char *other_value = usual && *usual
                                       ? g_strdup_printf("not set ('%s')", EXCERPT_STR(usual))
                                       : g_strdup("not set");
    report(lint, camp, other_value, others);
}

static int compare_by_size(const void *left, const void *right)
{
    const struct camp *a = left;
    const struct camp *b = right;
    if (a->host_count != b->host_count)
        return a->host_count > b->host_count ? -1 : 1;
    return (int)a->setting->line - (int)b->setting->line;
}

/* Each other value is held against the most common one. */
static void check_key(G_GNUC_UNUSED void *key, void *camps, void *data)
{
    Lint *lint = data;
    g_autoptr(GList) values = g_hash_table_get_keys(camps);
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(camps), compare_by_size);
    const struct camp *largest = all->data;
    if (!all->next)
        check_against_default(lint, values->data, largest);

    g_autofree char *other_value = g_strdup_printf("'%s'", EXCERPT_STR(largest->setting->value));
    for (const GList *other = all->next; other; other = other->next)
        report(lint, other->data, other_value, g_array_ref(largest->groups))->other_line =
            largest->setting->line;
}

void agreement_finish(struct agreement *agreement, Lint *lint)
{
    g_hash_table_foreach(agreement->keys, check_key, lint);
    g_hash_table_unref(agreement->keys);
    g_free(agreement);
}
