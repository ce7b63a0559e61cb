/* The faults that only a comparison of the ranks' records shows. */
#include "check.h"
#include "job/survey.h"
#include "ompi/tcp_pairs.h"

#include <jansson.h>

enum {
    /* Each kind of host is held against this many others, to keep the work linear. */
    COMPARED_MAX = 64,
    SIDES_SHOWN_MAX = 5,
    ONE_ROUTE = 1,
};

static const json_t *field_of(const struct diagnosis *diagnosis, guint rank, const char *field)
{
    return json_object_get(diagnosis->ranks->pdata[rank], field);
}

static guint first_of(const struct text_groups *groups, guint group)
{
    return index_at(text_groups_members(groups, group), 0);
}

static char *hosts_of(const struct diagnosis *diagnosis, const struct text_groups *groups,
                      guint group)
{
    return diagnosis_fold(diagnosis, text_groups_members(groups, group));
}

static char *hosts_of_both(const struct diagnosis *diagnosis, const GArray *one,
                           const GArray *other)
{
    g_autoptr(GArray) ranks = index_list_extend(index_list_extend(index_list_new(), one), other);
    return diagnosis_fold(diagnosis, ranks);
}

/* The group with the most ranks; of equal ones, that whose files were changed last. */
static guint most_usual(const struct diagnosis *diagnosis, const struct text_groups *groups)
{
    guint best = 0;
    for (guint i = 1; i < groups->texts->len; i++) {
        guint size = text_groups_members(groups, i)->len;
        guint best_size = text_groups_members(groups, best)->len;
        bool is_newer = json_integer_value(field_of(diagnosis, first_of(groups, i), "changed")) >
                        json_integer_value(field_of(diagnosis, first_of(groups, best), "changed"));
        best = size > best_size || (size == best_size && is_newer) ? i : best;
    }
    return best;
}

static void append_differing(GString *names, const json_t *files, const json_t *others,
                             bool only_if_absent)
{
    const char *name;
    const json_t *sum;
    json_object_foreach((json_t *)files, name, sum)
    {
        const json_t *other = json_object_get(others, name);
        if (!other || (!only_if_absent && !json_equal(sum, other)))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
}

static void find_different_files(struct diagnosis *diagnosis)
{
    struct text_groups groups = text_groups_new();
    for (guint rank = 0; rank < diagnosis->ranks->len; rank++) {
        char *files = json_dumps(field_of(diagnosis, rank, "files"), JSON_SORT_KEYS);
        text_groups_add(&groups, files ? files : g_strdup(""), rank);
    }
    guint usual = most_usual(diagnosis, &groups);
    const json_t *usual_files = field_of(diagnosis, first_of(&groups, usual), "files");
    g_autofree char *others = hosts_of(diagnosis, &groups, usual);
    for (guint i = 0; i < groups.texts->len; i++) {
        const json_t *files = field_of(diagnosis, first_of(&groups, i), "files");
        g_autoptr(GString) names = g_string_new(NULL);
        append_differing(names, files, usual_files, false);
        append_differing(names, usual_files, files, true);
        g_autofree char *hosts = hosts_of(diagnosis, &groups, i);
        if (i != usual)
            diagnosis_add(diagnosis, WEIGHT_FAULT, "different-files", hosts,
                          "its INI files are not those of %s: they differ in %s", others,
                          names->str);
    }
    text_groups_clear(&groups);
}

/* The value, or the line that gives it; NULL if the rank has none. */
static const char *shared_part(const struct diagnosis *diagnosis, guint rank, const char *name,
                               size_t part)
{
    return json_string_value(
        json_array_get(json_object_get(field_of(diagnosis, rank, "shared"), name), part));
}

static void compare_shared_value(struct diagnosis *diagnosis, const char *name)
{
    struct text_groups groups = text_groups_new();
    bool all_have_one = true;
    for (guint rank = 0; rank < diagnosis->ranks->len; rank++) {
        const char *value = shared_part(diagnosis, rank, name, 0);
        all_have_one &= value != NULL;
        if (field_of(diagnosis, rank, "shared"))
            text_groups_add(&groups, g_strconcat(value ? "=" : "", value, NULL), rank);
    }
    guint usual = all_have_one ? most_usual(diagnosis, &groups) : G_MAXUINT;
    for (guint i = 0; groups.texts->len > 1 && i < groups.texts->len; i++) {
        const char *line = shared_part(diagnosis, first_of(&groups, i), name, 1);
        g_autofree char *hosts = hosts_of(diagnosis, &groups, i);
        if (line && i != usual)
            diagnosis_add(diagnosis, WEIGHT_SUSPECT, "hosts-disagree", hosts,
                          "all ranks must agree on this value, but only these have %s", line);
    }
    text_groups_clear(&groups);
}

static void find_disagreements(struct diagnosis *diagnosis)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint rank = 0; rank < diagnosis->ranks->len; rank++) {
        const char *name;
        const json_t *value;
        json_object_foreach((json_t *)field_of(diagnosis, rank, "shared"), name, value)
        {
            if (g_hash_table_add(seen, (char *)name))
                compare_shared_value(diagnosis, name);
        }
    }
}

/* The sides (struct sides) between which the ranks list each other in that field. */
static GArray *sides_in(const struct diagnosis *diagnosis, const char *field)
{
    g_autoptr(GArray) pairs = index_list_new();
    for (guint rank = 0; rank < diagnosis->ranks->len; rank++) {
        const json_t *peers = field_of(diagnosis, rank, field);
        for (size_t i = 0; i < json_array_size(peers); i++) {
            guint peer = (guint)json_integer_value(json_array_get(peers, i));
            index_list_add(pairs, index_at(diagnosis->host_of_rank, rank));
            index_list_add(pairs,
                           index_at(diagnosis->host_of_rank, MIN(peer, diagnosis->ranks->len - 1)));
        }
    }
    return sides_of_pairs(diagnosis->hosts, pairs);
}

static void find_wrong_data(struct diagnosis *diagnosis)
{
    g_autoptr(GArray) all = sides_in(diagnosis, "wrong");
    for (guint i = 0; i < all->len; i++) {
        const struct sides *sides = &g_array_index(all, struct sides, i);
        diagnosis_add(diagnosis, WEIGHT_CAUSE, "wrong-data", sides->hosts,
                      "wrong data arrives %s, with no error", sides->text);
    }
}

static void find_foreign_gids(struct diagnosis *diagnosis)
{
    struct text_groups groups = diagnosis_group(diagnosis, "gid");
    guint usual = most_usual(diagnosis, &groups);
    for (guint i = 0; groups.texts->len > 1 && i < groups.texts->len; i++) {
        g_autofree char *hosts = hosts_of(diagnosis, &groups, i);
        g_autofree char *others = hosts_of(diagnosis, &groups, usual);
        g_autofree char *both = hosts_of_both(diagnosis, text_groups_members(&groups, i),
                                              text_groups_members(&groups, usual));
        if (i != usual)
            diagnosis_add(diagnosis, diagnosis->has_failed ? WEIGHT_CAUSE : WEIGHT_NOTE, "gid",
                          both,
                          "the GIDs are of different kinds: %s has %s by %s, and %s has %s by %s",
                          hosts, (char *)groups.texts->pdata[i],
                          diagnosis_text(diagnosis, first_of(&groups, i), "gid_line"), others,
                          (char *)groups.texts->pdata[usual],
                          diagnosis_text(diagnosis, first_of(&groups, usual), "gid_line"));
    }
    text_groups_clear(&groups);
}

static void add_clash(struct diagnosis *diagnosis, const char *kind, const char *trouble,
                      const GArray *one, const GArray *other)
{
    g_autofree char *both = hosts_of_both(diagnosis, one, other);
    g_autofree char *first = diagnosis_fold(diagnosis, one);
    g_autofree char *second = diagnosis_fold(diagnosis, other);
    g_autofree char *rest =
        one == other ? NULL
                     : g_strdup_printf("; %s uses %s", second,
                                       diagnosis_text(diagnosis, index_at(other, 0), "rails"));
    diagnosis_add(diagnosis, WEIGHT_CAUSE, kind, both, "%s: %s uses %s%s", trouble, first,
                  diagnosis_text(diagnosis, index_at(one, 0), "rails"), rest ? rest : "");
}

/* A rank's struct tcp_link, all on that route. */
static GArray *tcp_links_of(const struct diagnosis *diagnosis, guint rank, guint route)
{
    GArray *links = index_list_new();
    const json_t *listed = field_of(diagnosis, rank, "tcp_links");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_int_t network;
        int order;
        int traits;
        if (json_unpack(json_array_get(listed, i), "[I i i]", &network, &order, &traits) == 0)
            tcp_links_add(links,
                          (struct tcp_link){(guint)network, route, (guint)order, (guint)traits});
    }
    tcp_links_renumber(links);
    return links;
}

static struct text_groups group_by_tcp_links(const struct diagnosis *diagnosis)
{
    struct text_groups groups = text_groups_new();
    for (guint rank = 0; rank < diagnosis->ranks->len; rank++) {
        g_autoptr(GArray) links = tcp_links_of(diagnosis, rank, 0);
        if (links->len)
            text_groups_add(
                &groups, g_base64_encode((const guchar *)links->data, links->len * sizeof(guint)),
                rank);
    }
    return groups;
}

static bool spans_hosts(const struct diagnosis *diagnosis, const GArray *one, const GArray *other)
{
    guint host = index_at(diagnosis->host_of_rank, index_at(one, 0));
    return index_at(diagnosis->host_of_rank, index_at(one, one->len - 1)) != host ||
           index_at(diagnosis->host_of_rank, index_at(other, 0)) != host ||
           index_at(diagnosis->host_of_rank, index_at(other, other->len - 1)) != host;
}

/* Names the first kind of host that each kind does not connect with, for that reason. */
static void find_bad_pairing(struct diagnosis *diagnosis, guint route, enum tcp_verdict sought,
                             const char *trouble)
{
    Release release = release_of(diagnosis_text(diagnosis, 0, "open_mpi"));
    struct text_groups groups = group_by_tcp_links(diagnosis);
    for (guint i = 0; i < groups.texts->len; i++) {
        g_autoptr(GArray) own = tcp_links_of(diagnosis, first_of(&groups, i), route);
        for (guint j = 0; j <= MIN(i, COMPARED_MAX); j++) {
            g_autoptr(GArray) peers = tcp_links_of(diagnosis, first_of(&groups, j), route);
            const GArray *one = text_groups_members(&groups, j);
            const GArray *other = text_groups_members(&groups, i);
            if (spans_hosts(diagnosis, one, other) &&
                tcp_verdict_on(tcp_host_of(own), tcp_host_of(peers), release) == sought) {
                add_clash(diagnosis,
                          sought >= TCP_CALLS_OUT_OF_ORDER ? "interface-order" : "crossed-rails",
                          trouble, one, other);
                break;
            }
        }
    }
    text_groups_clear(&groups);
}

void find_differences(struct diagnosis *diagnosis)
{
    find_different_files(diagnosis);
    find_wrong_data(diagnosis);
    find_disagreements(diagnosis);
    find_foreign_gids(diagnosis);
    /* It is a race, so a run that has got through proves nothing. */
    find_bad_pairing(
        diagnosis, ONE_ROUTE, TCP_CALLS_OUT_OF_ORDER,
        "Open MPI 4 pairs these hosts' interfaces in different orders, on which jobs hang");
}

/* For UCX, which pairs devices by their order. */
static void find_crossed_rails(struct diagnosis *diagnosis)
{
    struct text_groups groups = diagnosis_group(diagnosis, "networks");
    guint usual = most_usual(diagnosis, &groups);
    for (guint i = 0; i < groups.texts->len; i++) {
        if (i != usual &&
            json_array_size(field_of(diagnosis, first_of(&groups, i), "tcp_links")) == 0)
            add_clash(diagnosis, "crossed-rails",
                      "the devices are on different networks, or in another order",
                      text_groups_members(&groups, usual), text_groups_members(&groups, i));
    }
    text_groups_clear(&groups);
}

/* The hint is for ranks that have said nothing. */
static void add_state(struct diagnosis *diagnosis, const char *field, const char *hint)
{
    struct text_groups groups = diagnosis_group(diagnosis, field);
    for (guint i = 0; i < groups.texts->len; i++) {
        const GArray *ranks = text_groups_members(&groups, i);
        g_autoptr(GArray) speakers = index_list_new();
        for (guint j = 0; j < ranks->len; j++) {
            if (diagnosis_text(diagnosis, index_at(ranks, j), "said"))
                index_list_add(speakers, index_at(ranks, j));
        }
        const char *said =
            speakers->len ? diagnosis_text(diagnosis, index_at(speakers, 0), "said") : NULL;
        g_autofree char *hosts = diagnosis_fold(diagnosis, said ? speakers : ranks);
        diagnosis_add(diagnosis, WEIGHT_CAUSE, "job-fails", hosts, "the job %s%s%s",
                      (char *)groups.texts->pdata[i], said ? ": " : hint, said ? said : "");
    }
    text_groups_clear(&groups);
}

/* Ranks that only wait for the others come last. */
static void add_symptoms(struct diagnosis *diagnosis)
{
    add_state(diagnosis, "stops", "");
    g_autoptr(GArray) all = sides_in(diagnosis, "unfinished");
    for (guint i = 0, shown = diagnosis->has_cause ? 0 : MIN(all->len, SIDES_SHOWN_MAX); i < shown;
         i++) {
        const struct sides *sides = &g_array_index(all, struct sides, i);
        diagnosis_add(diagnosis, WEIGHT_CAUSE, "job-fails", sides->hosts,
                      "messages do not arrive %s", sides->text);
    }
    if (!diagnosis->has_cause)
        add_state(diagnosis, "hangs", "; if it is only slow, raise --timeout");
    if (!diagnosis->has_cause)
        diagnosis_add(diagnosis, WEIGHT_CAUSE, "job-fails", "unknown",
                      "a rank gave no account of its run");
}

/* Routers may join networks that differ, so these count only where nothing else explains it. */
void explain_failure(struct diagnosis *diagnosis)
{
    find_bad_pairing(diagnosis, ONE_ROUTE, TCP_HAS_MORE_ADDRESSES,
                     "an interface in use has several IPv4 addresses, on which Open MPI 4 hangs");
    find_bad_pairing(
        diagnosis, ONE_ROUTE, TCP_SHARES_SUBNET,
        "an interface in use shares its subnet with an earlier one, by which the kernel routes");
    find_bad_pairing(diagnosis, 0, TCP_NO_NETWORK, "the hosts have no network in common");
    find_bad_pairing(diagnosis, 0, TCP_PAIRS_TWO_NETWORKS,
                     "Open MPI 4 pairs interfaces that are on different networks");
    find_crossed_rails(diagnosis);
    if (!diagnosis->has_cause)
        add_symptoms(diagnosis);
}
