/* The faults and notes of the whole job, with hosts folded, as text or JSON. */
#include "base/text.h"
#include "check.h"
#include "cli.h"

void diagnosis_add(struct diagnosis *diagnosis, enum weight weight, const char *kind,
                   const char *hosts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool is_fault = weight >= WEIGHT_FAULT || (weight == WEIGHT_SUSPECT && diagnosis->has_failed);
    diagnosis->has_cause |= weight == WEIGHT_CAUSE;
    json_array_append_new(is_fault ? diagnosis->faults : diagnosis->notes,
                          json_pack("{ss so so}", "kind", kind, "hosts", json_text(hosts),
                                    "message", json_text(message)));
}

char *diagnosis_fold(const struct diagnosis *diagnosis, const GArray *ranks)
{
    g_autoptr(GArray) hosts = index_list_new();
    for (guint i = 0; i < ranks->len; i++)
        index_list_add(hosts, index_at(diagnosis->host_of_rank, index_at(ranks, i)));
    index_list_sort(hosts);
    return host_fold(diagnosis->hosts, hosts);
}

const char *diagnosis_text(const struct diagnosis *diagnosis, guint rank, const char *field)
{
    return json_string_value(json_object_get(diagnosis->ranks->pdata[rank], field));
}

struct text_groups diagnosis_group(const struct diagnosis *diagnosis, const char *field)
{
    struct text_groups groups = text_groups_new();
    for (guint rank = 0; rank < diagnosis->ranks->len; rank++) {
        if (diagnosis_text(diagnosis, rank, field))
            text_groups_add(&groups, g_strdup(diagnosis_text(diagnosis, rank, field)), rank);
    }
    return groups;
}

/* What several ranks have found stands once. */
static void add_findings(struct diagnosis *diagnosis)
{
    struct text_groups groups = text_groups_new();
    for (guint rank = 0; rank < diagnosis->ranks->len; rank++) {
        const json_t *findings = json_object_get(diagnosis->ranks->pdata[rank], "findings");
        for (size_t i = 0; i < json_array_size(findings); i++)
            text_groups_add(&groups, json_dumps(json_array_get(findings, i), 0), rank);
    }
    for (guint i = 0; i < groups.texts->len; i++) {
        json_t *finding = json_loads(groups.texts->pdata[i], 0, NULL);
        g_autofree char *hosts = diagnosis_fold(diagnosis, text_groups_members(&groups, i));
        int weight;
        const char *kind;
        const char *message;
        if (json_unpack(finding, "[i s s]", &weight, &kind, &message) == 0)
            diagnosis_add(diagnosis, weight, kind, hosts, "%s", message);
        json_decref(finding);
    }
    text_groups_clear(&groups);
}

struct diagnosis *diagnosis_new(const GPtrArray *records)
{
    struct diagnosis *diagnosis = g_new(struct diagnosis, 1);
    *diagnosis = (struct diagnosis){host_set_new(), g_ptr_array_new(), index_list_new(),
                                    .faults = json_array(), .notes = json_array()};
    for (guint rank = 0; rank < records->len; rank++) {
        gsize size;
        const char *text = g_bytes_get_data(records->pdata[rank], &size);
        json_t *record = json_loadb(text, size, 0, NULL);
        g_ptr_array_add(diagnosis->ranks, record);
        const char *host = diagnosis_text(diagnosis, rank, "host");
        index_list_add(diagnosis->host_of_rank,
                       host_set_add(diagnosis->hosts, host ? host : "unknown"));
        diagnosis->has_failed |= !json_is_false(json_object_get(record, "failed"));
    }
    add_findings(diagnosis);
    return diagnosis;
}

/* The different texts that the ranks have in a field. */
static char *all_texts(const struct diagnosis *diagnosis, const char *field)
{
    struct text_groups groups = diagnosis_group(diagnosis, field);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < groups.texts->len; i++)
        g_string_append_printf(text, "%s%s", i ? " and " : "", (char *)groups.texts->pdata[i]);
    text_groups_clear(&groups);
    return g_string_free(text, FALSE);
}

static json_t *devices_as_json(const struct diagnosis *diagnosis)
{
    json_t *all = json_array();
    struct text_groups groups = diagnosis_group(diagnosis, "devices");
    for (guint i = 0; i < groups.texts->len; i++) {
        g_autofree char *hosts = diagnosis_fold(diagnosis, text_groups_members(&groups, i));
        g_auto(GStrv) names = g_strsplit(groups.texts->pdata[i], ", ", -1);
        json_t *list = json_array();
        for (char **name = names; *name; name++)
            json_array_append_new(list, json_text(*name));
        json_array_append_new(all, json_pack("{so so}", "hosts", json_text(hosts), "names", list));
    }
    text_groups_clear(&groups);
    return all;
}

static void append_items(GString *out, const char *label, const json_t *items)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        g_autofree char *line =
            g_strdup_printf("%s: %s: %s", label, json_string_value(json_object_get(item, "hosts")),
                            json_string_value(json_object_get(item, "message")));
        printable_append(out, span_of(line));
        g_string_append_c(out, '\n');
    }
}

static void append_devices(GString *out, const struct diagnosis *diagnosis)
{
    struct text_groups groups = diagnosis_group(diagnosis, "devices");
    for (guint i = 0; i < groups.texts->len; i++) {
        g_autofree char *hosts = diagnosis_fold(diagnosis, text_groups_members(&groups, i));
        g_string_append_printf(out, "devices: %s on %s\n", EXCERPT_STR(groups.texts->pdata[i]),
                               hosts);
    }
    text_groups_clear(&groups);
}

void diagnosis_print(const struct diagnosis *diagnosis, FILE *output, bool as_json)
{
    bool is_ok = json_array_size(diagnosis->faults) == 0;
    guint ranks = diagnosis->ranks->len;
    g_autoptr(GArray) everyone = index_list_new();
    for (guint rank = 0; rank < ranks; rank++)
        index_list_add(everyone, rank);
    g_autofree char *hosts = diagnosis_fold(diagnosis, everyone);
    g_autofree char *version = all_texts(diagnosis, "open_mpi");
    g_autofree char *means = all_texts(diagnosis, "transport");
    g_autofree char *transport = g_strconcat(
        means, diagnosis->hosts->names->len == 1 && *means ? " within one host" : "", NULL);

    g_autoptr(GString) out = g_string_new(NULL);
    if (as_json) {
        json_t *all = json_pack("{sb so si so so so sO sO}", "ok", is_ok, "open_mpi",
                                json_text(version), "ranks", ranks, "hosts", json_text(hosts),
                                "transport", json_text(*transport ? transport : NULL), "devices",
                                devices_as_json(diagnosis), "faults", diagnosis->faults, "notes",
                                diagnosis->notes);
        g_autofree char *text = json_dumps(all, JSON_ENSURE_ASCII);
        g_string_append_printf(out, "%s\n", text);
        json_decref(all);
    } else if (is_ok) {
        g_string_append_printf(out, "Open MPI %s ran %u rank%s on %s\ntransport: %s\n",
                               EXCERPT_STR(version), ranks, ranks == 1 ? "" : "s", hosts,
                               EXCERPT_STR(transport));
        append_devices(out, diagnosis);
        append_items(out, "note", diagnosis->notes);
        g_string_append(out, "ok\n");
    } else {
        append_items(out, "fault", diagnosis->faults);
    }
    fputs(out->str, output);
    fflush(output);
}
