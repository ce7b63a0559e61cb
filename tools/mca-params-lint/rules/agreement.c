/* Checks the values that every rank of a job must share. */
#include "base/text.h"
#include "checks.h"
#include "inputs/catalog.h"
#include "inputs/libraries.h"
#include "ompi/values.h"
#include "transports.h"

/* docs/evidence.md says how we know which parameters the ranks of a job must share. */
enum agreement_scope {
    FREE_TO_DIFFER,
    SHARED_ON_A_HOST,
    SHARED_BY_THE_JOB,
    DECIDED_BY_MPIRUN, /* only the value on mpirun's host is read */
};

static enum agreement_scope agreement_scope_of(const char *name, Release release)
{
    if (catalog_is_launcher_only(name, release))
        return DECIDED_BY_MPIRUN;
    if (is_shared_by_the_job(name, release))
        return SHARED_BY_THE_JOB;
    return fact_find(facts_shared_on_a_host, name, release) &&
                   !fact_find(facts_free_to_differ, name, release)
               ? SHARED_ON_A_HOST
               : FREE_TO_DIFFER;
}

/* The classes that have one value for one parameter. */
struct side {
    const struct setting *setting; /* the earliest line that gives it; NULL if none does */
    GArray *classes;
    guint host_count;
};

struct watched {
    char *name;
    enum agreement_scope scope;
    const char *usual; /* what a host without a line gets, or NULL if that is not known */
    char *framework;   /* these two are NULL unless it is a component's */
    char *component;
    GPtrArray *sides;
    GHashTable *by_value;   /* normalised value -> struct side */
    GHashTable *by_setting; /* the same, to normalise each line once; NULL stands for no line */
};

static void side_free(void *data)
{
    struct side *side = data;
    g_array_unref(side->classes);
    g_free(side);
}

static struct watched *watched_new(const Lint *lint, const char *name, enum agreement_scope scope)
{
    size_t prefix = catalog_component_prefix(name);
    size_t framework = strcspn(name, "_");
    const struct parameter *parameter = registry_find(lint->registry, name);
    struct watched *watched = g_new(struct watched, 1);
    *watched = (struct watched){
        .name = g_strdup(name),
        .scope = scope,
        .usual = param_key_env_name(name)
                     ? known_variables_default(lint->known_variables, param_key_env_name(name))
                 : parameter ? parameter->value
                             : NULL,
        .framework = prefix ? g_strndup(name, framework) : NULL,
        .component = prefix ? g_strndup(name + framework + 1, prefix - framework - 1) : NULL,
        .sides = g_ptr_array_new_with_free_func(side_free),
        .by_value = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_setting = g_hash_table_new(NULL, NULL),
    };
    return watched;
}

static void watched_free(void *data)
{
    struct watched *watched = data;
    g_free(watched->name);
    g_free(watched->framework);
    g_free(watched->component);
    g_ptr_array_unref(watched->sides);
    g_hash_table_unref(watched->by_value);
    g_hash_table_unref(watched->by_setting);
    g_free(watched);
}

/* Other rules speak of a line that has no effect. */
static bool has_effect(const Lint *lint, const char *name)
{
    const struct parameter *parameter = registry_find(lint->registry, name);
    Release release = registry_release(lint->registry);
    return !is_too_early(name, release) && !catalog_is_never_read(name, release) &&
           (!lint->registry || param_key_env_name(name) ||
            (parameter && !parameter->is_informational));
}

static void watch(GHashTable *all, const Lint *lint, const char *key)
{
    Release release = registry_release(lint->registry);
    g_autofree char *name = parameter_name(key, release);
    if (g_hash_table_contains(all, name))
        return;
    enum agreement_scope scope = agreement_scope_of(name, release);
    if (scope != FREE_TO_DIFFER && has_effect(lint, name)) {
        struct watched *watched = watched_new(lint, name, scope);
        g_hash_table_insert(all, watched->name, watched);
    }
}

/* A parameter that only sections for everyone speak of cannot differ, and so costs nothing. */
static GHashTable *find_watched(const Lint *lint)
{
    GHashTable *all = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, watched_free);
    g_autoptr(GHashTable) keys_seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        bool is_for_all = !section->line || span_equals(section->patterns, "*");
        for (guint j = section->first; j < section->end; j++) {
            const Assignment *assignment = lint->document->assignments->pdata[j];
            if ((!is_for_all || assignment->items) && g_hash_table_add(keys_seen, assignment->key))
                watch(all, lint, assignment->key);
        }
    }
    return all;
}

static struct side *side_for(const Lint *lint, struct watched *watched,
                             const struct setting *setting)
{
    const char *text = setting ? setting->value : watched->usual;
    /* No value holds a line end, so an unknown default equals none. */
    g_autofree char *value =
        text ? normalise_value(lint->registry, watched->name, text) : g_strdup("\n");
    struct side *side = g_hash_table_lookup(watched->by_value, value);
    if (!side) {
        side = g_new(struct side, 1);
        *side = (struct side){.classes = index_list_new()};
        g_ptr_array_add(watched->sides, side);
        g_hash_table_insert(watched->by_value, g_steal_pointer(&value), side);
    }
    if (setting && (!side->setting || lint_is_before(lint, setting, side->setting)))
        side->setting = setting;
    return side;
}

/* True if the hosts do not use the variable's library, or not for what it is about. */
static bool is_moot_variable(const char *name, const ClassView *view)
{
    const char *pml = value_of(class_view_winner(view, "pml"));
    const Hardware *hardware = view->class->hardware;
    const char *net = value_of(class_view_winner(view, "env.NCCL_NET"));
    if (g_str_has_prefix(name, "NCCL_IB_"))
        return (hardware->all_devices && hardware->devices->len == 0) ||
               (net && g_ascii_strcasecmp(net, "Socket") == 0);
    guint transports;
    if (!transports_read(LIST_UCX_TLS, value_of(class_view_winner(view, "env.UCX_TLS")),
                         &transports))
        transports = UCX_ALL;
    bool is_meant_for_tcp =
        hardware->all_devices ||
        g_strcmp0(value_of(class_view_winner(view, "opal_common_ucx_tls")), "any") == 0;
    bool has_rdma = (transports & UCX_RDMA) && (hardware->devices->len > 0 || !is_meant_for_tcp);
    if (g_str_has_prefix(name, "UCX_TCP_") && !(transports & UCX_TCP))
        return true;
    /* Hosts with more and fewer RDMA cards differ in this, and only over TCP has that harmed. */
    if (strcmp(name, "UCX_MAX_RNDV_RAILS") == 0 && has_rdma)
        return true;
    return (g_str_has_prefix(name, "UCX_") && !selection_allows(pml, "ucx")) ||
           (g_str_has_prefix(name, "FI_") && !selection_allows(pml, "cm"));
}

/* True if the component is left out, or if this is its priority and it has no rival. */
static bool is_moot(const struct watched *watched, const ClassView *view)
{
    if (param_key_env_name(watched->name))
        return is_moot_variable(param_key_env_name(watched->name), view);
    if (!watched->component || watched->scope != SHARED_BY_THE_JOB)
        return false;
    const char *selection = value_of(class_view_winner(view, watched->framework));
    return !selection_allows(selection, watched->component) ||
           (g_str_has_suffix(watched->name, "_priority") &&
            g_strcmp0(selection, watched->component) == 0);
}

static void join(const Lint *lint, struct watched *watched, const ClassView *view)
{
    const struct setting *winner = class_view_winner(view, watched->name);
    const struct setting *setting = is_from_ini(winner) ? winner : NULL;
    /* The registry has no values for the launcher's parameters. */
    if (winner && !setting && !watched->usual)
        watched->usual = winner->value;
    struct side *side = g_hash_table_lookup(watched->by_setting, setting);
    if (!side) {
        side = side_for(lint, watched, setting);
        g_hash_table_insert(watched->by_setting, (void *)setting, side);
    }
    index_list_add(side->classes, view->index);
    side->host_count += view->class->hosts->len;
}

static char *describe(const struct watched *watched, const struct side *side)
{
    const char *usual = watched->usual;
    if (side->setting)
        return g_strdup_printf("'%s'", EXCERPT_STR(side->setting->value));
    return usual && *usual ? g_strdup_printf("not set ('%s')", EXCERPT_STR(usual))
                           : g_strdup("not set");
}

const struct rule RULE_HOSTS_DISAGREE = {
    "hosts-disagree",
    SEVERITY_WARNING,
    0,
    "a value that must be equal within a job, and is not",
    "Some values choose a component, an algorithm or a step of start-up that all ranks must go "
    "through together. A job across hosts, or local ranks, that differ in one hangs, crashes or "
    "gets wrong data. The list comes from real jobs with each parameter or variable changed on "
    "one host. If no job spans those hosts, say so with '# lint: separate'.",
};

static void report_disagreement(Lint *lint, const struct watched *watched, const struct side *side,
                                const struct side *other, bool is_on_one_host)
{
    g_autofree char *other_value = describe(watched, other);
    struct finding *finding =
        findings_add(&lint->findings, &RULE_HOSTS_DISAGREE, at_setting(side->setting),
                     "%s is '%s' here but %s on other %s, so a job across both can hang or fail",
                     EXCERPT_STR(side->setting->key), EXCERPT_STR(side->setting->value),
                     other_value, is_on_one_host ? "local ranks" : "hosts");
    finding_hint(
        finding,
        is_on_one_host
            ? "give all local ranks one value"
            : "give all hosts one value, or if no job spans them write '# lint: separate @A, @B'");
    finding->classes = g_array_ref(side->classes);
    finding->other_classes = g_array_ref(other->classes);
    finding_cite(finding, other->setting);
}

const struct rule RULE_LAUNCHER_ONLY = {
    "launcher-only",
    SEVERITY_WARNING,
    0,
    "a value that counts only where mpirun runs",
    "mpirun maps, binds and launches for the whole job with its own host's values, so the "
    "line does nothing for ranks on other hosts. Give all hosts one value, or allow this "
    "rule on a line that is meant for the hosts where jobs are launched. No launcher gets a "
    "line under local_rank=.",
};

static void report_launcher_only(Lint *lint, const struct side *side)
{
    struct finding *finding =
        findings_add(&lint->findings, &RULE_LAUNCHER_ONLY, at_key(side->setting->assignment),
                     "only the value of %s on mpirun's host counts, and it holds for the whole job",
                     EXCERPT_STR(side->setting->key));
    finding_hint(finding, "give all hosts one value, or allow this rule if jobs are launched here");
    finding->classes = g_array_ref(side->classes);
}

/* The side without a line comes first, and then the most common value. */
static int compare_sides(const void *left, const void *right, void *lint)
{
    const struct side *a = *(const struct side *const *)left;
    const struct side *b = *(const struct side *const *)right;
    if (!a->setting || !b->setting)
        return !b->setting - !a->setting;
    if (a->host_count != b->host_count)
        return a->host_count > b->host_count ? -1 : 1;
    return lint_compare_lines(lint, at_setting(a->setting), at_setting(b->setting));
}

/* Finds an earlier side that has another local rank of the same hosts, and notes this one. */
static const struct side *find_neighbour(const Lint *lint, GHashTable *seen, struct side *side)
{
    const struct side *neighbour = NULL;
    for (guint i = 0; i < side->classes->len; i++) {
        const struct host_class *class = cluster_class(lint->cluster, index_at(side->classes, i));
        if (class->scenario.local_rank == ANY_LOCAL_RANK)
            continue;
        /* Classes that differ in nothing else differ in the local rank. */
        g_autofree char *all_else = g_strdup_printf("%u %p %p", class->first_scenario,
                                                    (const void *)class->scenario.holding,
                                                    (const void *)class->scenario.openmpi);
        const struct side *first = g_hash_table_lookup(seen, all_else);
        if (!first)
            g_hash_table_insert(seen, g_steal_pointer(&all_else), side);
        else if (first != side)
            neighbour = first;
    }
    return neighbour;
}

/* Each value is held against the most common one that a line gives, or else against the default. */
static void check_shared(Lint *lint, const struct watched *watched)
{
    struct side *const *sides = (struct side *const *)watched->sides->pdata;
    guint count = watched->sides->len;
    guint usual = count > 2 && !sides[0]->setting ? 1 : 0;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        const struct side *neighbour = find_neighbour(lint, seen, sides[i]);
        if (!sides[i]->setting)
            continue;
        if (neighbour)
            report_disagreement(lint, watched, sides[i], neighbour, true);
        else if (i > usual && watched->scope == SHARED_BY_THE_JOB)
            report_disagreement(lint, watched, sides[i], sides[usual], false);
    }
}

static bool knows_every_host(const Lint *lint)
{
    for (guint i = 0; lint->samples && i < lint->samples->names->len; i++) {
        if (sample_is_any_other_host(lint->samples->names->pdata[i]))
            return true;
    }
    return !lint->samples;
}

static void check_launcher_only(Lint *lint, const struct watched *watched)
{
    for (guint i = knows_every_host(lint) ? 1 : 0; i < watched->sides->len; i++) {
        const struct side *side = watched->sides->pdata[i];
        if (side->setting)
            report_launcher_only(lint, side);
    }
}

static void check_watched(G_GNUC_UNUSED void *name, void *data, void *lint)
{
    struct watched *watched = data;
    g_ptr_array_sort_with_data(watched->sides, compare_sides, lint);
    if (watched->scope == DECIDED_BY_MPIRUN)
        check_launcher_only(lint, watched);
    else
        check_shared(lint, watched);
}

/* mpirun's host may be on any island, so what it decides is judged once, for all hosts. */
static void check_island(Lint *lint, guint island)
{
    g_autoptr(GHashTable) all = find_watched(lint);
    if (g_hash_table_size(all) == 0)
        return;
    g_autoptr(ClassView) view = class_view_new(lint->cluster, lint->flat_values);
    while (class_view_next(view)) {
        bool is_on_island = site_islands_of(lint->site, lint->cluster, view->class) >> island & 1;
        GHashTableIter each;
        g_hash_table_iter_init(&each, all);
        for (struct watched *watched; g_hash_table_iter_next(&each, NULL, (void **)&watched);) {
            if ((watched->scope == DECIDED_BY_MPIRUN ? island == 0 : is_on_island) &&
                !is_moot(watched, view))
                join(lint, watched, view);
        }
    }
    g_hash_table_foreach(all, check_watched, lint);
}

void check_agreement(Lint *lint)
{
    for (guint island = 0; island < lint->site->island_count; island++)
        check_island(lint, island);
}
