/* Reads lists of hosts, and keeps each name once, in the order given. A host is known
 * by its index. */
#pragma once

#include "base/file.h"

enum {
    HOSTS_MAX = 2000000
};

struct host_set {
    GPtrArray *names;
    GHashTable *indexes; /* name -> index + 1 */
    GStringChunk *strings;
    GArray *slots; /* for the first hosts, as far as a hostfile gives any */
};

struct host_set *host_set_new(void);
void host_set_free(struct host_set *hosts);

/* Returns the index, also of a host that was there. Letter case does not tell hosts apart. */
guint host_set_add(struct host_set *hosts, const char *name);
bool host_set_find(const struct host_set *hosts, const char *name, guint *index);

/* Finds the hosts of a set that have a domain by their names without it. */
typedef struct short_names ShortNames;
ShortNames *short_names_new(const struct host_set *hosts);
void short_names_free(ShortNames *index);
bool short_names_find(const ShortNames *index, const char *name, guint *host);

/* Adds "node[001-512],gpu[1-8]", as Slurm and ClusterShell write it. */
bool host_set_add_list(struct host_set *hosts, const char *list, GError **error);
/* Adds the hosts of an Open MPI hostfile or rankfile, of a batch system's node file, or of a
 * file of lists. */
bool host_set_add_file(struct host_set *hosts, const File *file, GError **error);

/* 0 if no hostfile says. */
static inline guint host_set_slots(const struct host_set *hosts, guint index)
{
    return index < hosts->slots->len ? g_array_index(hosts->slots, guint, index) : 0;
}

/* Open MPI takes an address for a host, but sections match names only. */
bool host_is_address(const char *name);

/* Adds a list's names to the count, and reports a bad name or a count past the limit. */
bool host_list_check(struct span list, guint64 *count, Diagnostics *diagnostics);
/* Visits the names of a checked list. */
void host_list_foreach(struct span list, void (*visit)(const char *name, void *data), void *data);

/* For --hosts and --hostfile: these make the set on first use, and die on a fault. */
void host_option_list(struct host_set **hosts, const char *list);
void host_option_file(struct host_set **hosts, const char *path);

typedef struct host_set HostSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostSet, host_set_free)

/* Folds host names into "node[001-128],r[1-2]n[1-4]", which reads back as a list or a header. The
 * array holds indexes (guint) of different hosts. */
char *host_fold(const HostSet *hosts, const GArray *indexes);
