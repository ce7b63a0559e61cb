#include "interfaces.h"

#include "cli.h"
#include "index_list.h"
#include "input.h"
#include "string_order.h"

/* One interface of one host. They are chained, since hosts answer in any order. */
struct sighting {
    guint name;
    guint previous; /* index + 1, or 0 */
};

struct reading {
    HostSet *hosts;
    GArray *latest; /* for each host, its latest sighting's index + 1 */
    GArray *sightings;
    GHashTable *ids; /* name -> index + 1 */
    GPtrArray *names;
    GStringChunk *strings;
    GArray *line_names;
};

static void add_line_names(const char *host, void *data)
{
    struct reading *reading = data;
    guint index = host_set_add(reading->hosts, host);
    g_array_set_size(reading->latest, reading->hosts->names->len);
    for (guint i = 0; i < reading->line_names->len; i++) {
        struct sighting sighting = {index_at(reading->line_names, i),
                                    index_at(reading->latest, index)};
        g_array_append_val(reading->sightings, sighting);
        g_array_index(reading->latest, guint, index) = reading->sightings->len;
    }
}

static GArray *names_of_host(const struct reading *reading, guint host)
{
    GArray *list = index_list_new();
    for (guint next = index_at(reading->latest, host); next;) {
        const struct sighting *sighting =
            &g_array_index(reading->sightings, struct sighting, next - 1);
        g_array_append_val(list, sighting->name);
        next = sighting->previous;
    }
    index_list_sort(list);
    return list;
}

static void read_names(struct reading *reading, struct span rest)
{
    g_array_set_size(reading->line_names, 0);
    for (struct span word; !span_is_empty(word = span_take_word(&rest));) {
        g_autofree char *name = span_dup(word);
        guint id = GPOINTER_TO_UINT(g_hash_table_lookup(reading->ids, name));
        if (!id) {
            char *copy = g_string_chunk_insert(reading->strings, name);
            g_ptr_array_add(reading->names, copy);
            id = reading->names->len;
            g_hash_table_insert(reading->ids, copy, GUINT_TO_POINTER(id));
        }
        g_array_append_vals(reading->line_names, &(guint){id - 1}, 1);
    }
}

/* What clush and pdsh print about a host that did not answer, as in "n3: ssh: connect to ...". */
static bool is_complaint(struct span host, struct span rest)
{
    return span_equals(host, "clush") || span_has_prefix_nocase(host, "pdsh@") ||
           memmem(rest.start, span_length(rest), ": ", 2);
}

static void read_line(struct reading *reading, const struct ini_line *line,
                      Diagnostics *diagnostics)
{
    diagnostics_enter_line(diagnostics, line->number, line->start);
    if (ini_line_is_comment(line) || !ini_line_check_bytes(line, line->text, diagnostics))
        return;
    const char *colon = span_find(line->text, ':');
    if (!colon || colon == line->text.start) {
        diagnostics_add(diagnostics, FAULT_SYNTAX, line->text, "expected 'host: interface'");
        diagnostics_hint(diagnostics,
                         "save the output of 'clush -a ls /sys/class/net', without -b");
        return;
    }
    struct span hosts = {line->text.start, colon};
    struct span names = {colon + 1, line->text.end};
    guint64 count = reading->hosts->names->len;
    if (is_complaint(hosts, names) || !host_list_check(hosts, &count, diagnostics))
        return;
    read_names(reading, names);
    host_list_foreach(hosts, add_line_names, reading);
}

static void share_sets(struct interfaces *interfaces, const struct reading *reading)
{
    g_autoptr(GHashTable) tags = index_list_table_new(NULL);
    g_ptr_array_add(interfaces->sets, g_ptr_array_new());
    for (guint host = 0; host < reading->latest->len; host++) {
        g_autoptr(GArray) list = names_of_host(reading, host);
        guint tag = GPOINTER_TO_UINT(g_hash_table_lookup(tags, list));
        if (!tag) {
            GPtrArray *set = g_ptr_array_new();
            for (guint i = 0; i < list->len; i++)
                g_ptr_array_add(set, reading->names->pdata[index_at(list, i)]);
            g_ptr_array_sort(set, compare_strings);
            tag = interfaces->sets->len;
            g_ptr_array_add(interfaces->sets, set);
            g_hash_table_insert(tags, g_array_ref(list), GUINT_TO_POINTER(tag));
        }
        g_array_append_val(interfaces->tags, tag);
    }
}

struct interfaces *interfaces_parse(const File *file, GError **error)
{
    struct interfaces *interfaces = g_new(struct interfaces, 1);
    *interfaces =
        (struct interfaces){host_set_new(), index_list_new(),
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                            g_string_chunk_new(1024)};
    g_autoptr(GArray) latest = g_array_new(FALSE, TRUE, sizeof(guint));
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting));
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) line_names = index_list_new();
    struct reading reading = {interfaces->hosts, latest,    sightings, ids, names,
                              interfaces->names, line_names};

    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    file_is_usable(file, diagnostics);
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; !diagnostics->seen && line_reader_next(&reader, &line);)
        read_line(&reading, &line, diagnostics);

    if (input_passed(diagnostics, error) &&
        (latest->len || fail(error, "%s names no host", file->name))) {
        share_sets(interfaces, &reading);
        return interfaces;
    }
    interfaces_free(interfaces);
    return NULL;
}

void interfaces_free(struct interfaces *interfaces)
{
    if (!interfaces)
        return;
    host_set_free(interfaces->hosts);
    g_array_unref(interfaces->tags);
    g_ptr_array_unref(interfaces->sets);
    g_string_chunk_free(interfaces->names);
    g_free(interfaces);
}

GArray *interfaces_tags(const struct interfaces *interfaces, const HostSet *hosts)
{
    g_autoptr(HostSet) short_names = host_set_new();
    g_autoptr(GArray) short_tags = index_list_new();
    for (guint i = 0; i < interfaces->hosts->names->len; i++) {
        const char *name = interfaces->hosts->names->pdata[i];
        g_autofree char *short_name = g_strndup(name, strcspn(name, "."));
        if (strchr(name, '.') && host_set_add(short_names, short_name) == short_tags->len)
            g_array_append_vals(short_tags, &(guint){index_at(interfaces->tags, i)}, 1);
    }

    GArray *tags = index_list_new();
    for (guint i = 0; i < hosts->names->len; i++) {
        const char *name = hosts->names->pdata[i];
        g_autofree char *short_name = g_strndup(name, strcspn(name, "."));
        guint found;
        guint tag = 0;
        if (host_set_find(interfaces->hosts, name, &found) ||
            host_set_find(interfaces->hosts, short_name, &found))
            tag = index_at(interfaces->tags, found);
        else if (host_set_find(short_names, name, &found))
            tag = index_at(short_tags, found);
        g_array_append_val(tags, tag);
    }
    return tags;
}
