#include "cluster.h"

#include "pattern_index.h"

/* Each different pattern once, with the sections that it stands in. */
struct pattern_table {
    GArray *patterns;
    GPtrArray *uses; /* for each pattern: section * 2, plus 1 where it excludes */
    GHashTable *ids;
    GByteArray *is_default; /* for each section */
};

static void add_use(struct pattern_table *table, struct span pattern, guint use)
{
    char *text = g_ascii_strdown(pattern.start, (gssize)span_length(pattern));
    GArray *uses = g_hash_table_lookup(table->ids, text);
    if (uses) {
        g_free(text);
    } else {
        uses = index_list_new();
        g_hash_table_insert(table->ids, text, uses);
        g_ptr_array_add(table->uses, uses);
        g_array_append_val(table->patterns, pattern);
    }
    g_array_append_val(uses, use);
}

/* Returns whether the section takes every host that it does not exclude. */
static bool add_header(struct pattern_table *table, struct span header, guint section)
{
    bool has_star = false;
    bool only_exclusions = true;
    bool excludes;
    for (struct span pattern; header_next_pattern(&header, &pattern, &excludes);) {
        only_exclusions = only_exclusions && excludes;
        if (!excludes && span_equals(pattern, "*"))
            has_star = true;
        else
            add_use(table, pattern, section * 2 + excludes);
    }
    return has_star || only_exclusions;
}

static GArray *exceptions_for(const struct pattern_table *table, const GArray *matches)
{
    g_autoptr(GArray) uses = index_list_new();
    for (guint i = 0; i < matches->len; i++)
        index_list_extend(uses, table->uses->pdata[index_at(matches, i)]);
    index_list_sort(uses);

    GArray *exceptions = index_list_new();
    for (guint i = 0; i < uses->len; i++) {
        guint section = index_at(uses, i) / 2;
        /* A section's exclusion sorts last, and decides. */
        if (i + 1 < uses->len && index_at(uses, i + 1) / 2 == section)
            continue;
        bool excluded = index_at(uses, i) % 2;
        if (excluded == table->is_default->data[section])
            g_array_append_val(exceptions, section);
    }
    return exceptions;
}

static void group_free(void *data)
{
    struct host_group *group = data;
    g_array_unref(group->hosts);
    g_array_unref(group->exceptions);
    g_free(group);
}

static GArray *tagged_copy(const GArray *list, guint tag)
{
    return g_array_append_val(index_list_extend(index_list_new(), list), tag);
}

/* Takes the exceptions. */
static struct host_group *group_for(Cluster *cluster, GHashTable *by_sections, GArray *exceptions,
                                    guint tag)
{
    GArray *key = tagged_copy(exceptions, tag);
    struct host_group *group = g_hash_table_lookup(by_sections, key);
    if (group) {
        g_array_unref(key);
        g_array_unref(exceptions);
        return group;
    }
    group = g_new(struct host_group, 1);
    *group = (struct host_group){index_list_new(), tag, exceptions};
    g_ptr_array_add(cluster->groups, group);
    for (guint i = 0; i < exceptions->len; i++)
        g_array_index(cluster->exception_counts, guint, index_at(exceptions, i))++;
    g_hash_table_insert(by_sections, key, group);
    return group;
}

static void group_hosts(Cluster *cluster, const struct pattern_table *table, const HostSet *hosts,
                        const GArray *tags)
{
    struct pattern_index *index = pattern_index_new(table->patterns);
    g_autoptr(GHashTable) by_patterns = index_list_table_new(NULL);
    g_autoptr(GHashTable) by_sections = index_list_table_new(NULL);
    g_autoptr(GArray) matches = index_list_new();

    for (guint host = 0; host < hosts->names->len; host++) {
        struct host_name name;
        g_array_set_size(matches, 0);
        if (host_name_init(&name, hosts->names->pdata[host]))
            pattern_index_match(index, &name, matches);
        guint tag = tags ? index_at(tags, host) : 0;
        struct host_group *group =
            g_hash_table_lookup(by_patterns, g_array_append_val(matches, tag));
        if (!group) {
            g_array_set_size(matches, matches->len - 1);
            group = group_for(cluster, by_sections, exceptions_for(table, matches), tag);
            g_hash_table_insert(by_patterns, tagged_copy(matches, tag), group);
        }
        g_array_append_val(group->hosts, host);
    }
    pattern_index_free(index);
}

/* Lets a group find a key's last default without walking thousands of "[*, !one]" sections. */
static void index_section(Cluster *cluster, GHashTable *by_key, guint index)
{
    const struct section *section = document_section(cluster->document, index);
    cluster->default_count += cluster->is_default->data[index];
    for (guint i = section->first; i < section->end; i++) {
        g_array_append_val(cluster->section_of, index);
        if (!cluster->is_default->data[index])
            continue;
        char *key = ((Assignment *)cluster->document->assignments->pdata[i])->key;
        GArray *assignments = g_hash_table_lookup(by_key, key);
        if (!assignments) {
            assignments = index_list_new();
            g_hash_table_insert(by_key, key, assignments);
            g_ptr_array_add(cluster->default_keys, assignments);
        }
        g_array_append_val(assignments, i);
    }
}

Cluster *cluster_new(const Document *document, const HostSet *hosts, const GArray *tags)
{
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){
        .document = document,
        .groups = g_ptr_array_new_with_free_func(group_free),
        .is_default = g_byte_array_new(),
        .default_keys = g_ptr_array_new_with_free_func(index_list_free),
        .section_of = index_list_new(),
        .exception_counts =
            g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint)), document->sections->len),
    };

    g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func(index_list_free);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    struct pattern_table table = {patterns, uses, ids, cluster->is_default};
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        guint8 is_default = !section->broken && add_header(&table, section->patterns, i);
        g_byte_array_append(cluster->is_default, &is_default, 1);
        index_section(cluster, by_key, i);
    }
    group_hosts(cluster, &table, hosts, tags);
    return cluster;
}

void cluster_free(Cluster *cluster)
{
    if (!cluster)
        return;
    g_ptr_array_unref(cluster->groups);
    g_byte_array_unref(cluster->is_default);
    g_ptr_array_unref(cluster->default_keys);
    g_array_unref(cluster->section_of);
    g_array_unref(cluster->exception_counts);
    g_free(cluster);
}

bool cluster_uses_section(const Cluster *cluster, guint section)
{
    guint exceptions = index_at(cluster->exception_counts, section);
    return cluster->is_default->data[section] ? exceptions < cluster->groups->len : exceptions > 0;
}

static void add_last_default(GroupView *view, const Cluster *cluster, const GArray *exceptions,
                             const GArray *assignments)
{
    for (guint i = assignments->len; i-- > 0;) {
        guint assignment = index_at(assignments, i);
        if (!index_list_contains(exceptions, index_at(cluster->section_of, assignment))) {
            g_array_append_val(view->assignments, assignment);
            return;
        }
    }
}

GroupView cluster_view(const Cluster *cluster, const struct host_group *group,
                       const OtherSources *others)
{
    const Document *document = cluster->document;
    GroupView view = {cluster->default_count, index_list_new(), NULL, g_ptr_array_new()};
    for (guint i = 0; i < cluster->default_keys->len; i++)
        add_last_default(&view, cluster, group->exceptions, cluster->default_keys->pdata[i]);
    for (guint i = 0; i < group->exceptions->len; i++) {
        guint index = index_at(group->exceptions, i);
        if (cluster->is_default->data[index]) {
            view.section_count--;
            continue;
        }
        view.section_count++;
        const struct section *section = document_section(document, index);
        for (guint j = section->first; j < section->end; j++)
            g_array_append_val(view.assignments, j);
    }
    index_list_sort(view.assignments);

    g_autoptr(GPtrArray) assignments = g_ptr_array_sized_new(view.assignments->len);
    for (guint i = 0; i < view.assignments->len; i++)
        g_ptr_array_add(assignments, document->assignments->pdata[index_at(view.assignments, i)]);
    view.outcome = outcome_decide(assignments, others);
    for (guint i = 0; i < view.outcome->winners->len; i++) {
        struct setting *winner = view.outcome->winners->pdata[i];
        if (!winner->assignment->other)
            g_ptr_array_add(view.settings, winner);
    }
    return view;
}

void group_view_clear(GroupView *view)
{
    g_array_unref(view->assignments);
    g_ptr_array_unref(view->settings);
    outcome_free(view->outcome);
}
