/* Many hosts against a document. Hosts that match the same sections form a group. */
#pragma once

#include "document.h"
#include "host_set.h"
#include "index_list.h"
#include "model/levels.h"

struct host_group {
    GArray *hosts;
    guint tag;
    /* The sections in which these hosts differ from one that no pattern names. */
    GArray *exceptions;
};

struct cluster {
    const Document *document;
    GPtrArray *groups; /* in the order of their first hosts */
    /* A default section is one that takes every host which it does not exclude. */
    GByteArray *is_default;
    guint default_count;
    GPtrArray *default_keys;  /* for each key in those sections, its assignments' indexes */
    GArray *section_of;       /* for each assignment */
    GArray *exception_counts; /* for each section, the groups that have it as an exception */
};

/* Tags, if given, hold a guint for each host. Hosts with different tags are kept apart. */
struct cluster *cluster_new(const Document *document, const HostSet *hosts, const GArray *tags);
void cluster_free(struct cluster *cluster);

static inline const struct host_group *cluster_group(const struct cluster *cluster, guint index)
{
    return cluster->groups->pdata[index];
}

bool cluster_uses_section(const struct cluster *cluster, guint section);

/* What one group gets. */
struct group_view {
    guint section_count;
    /* Indexes into the document, in order. Some that lose to a later one are left out. */
    GArray *assignments;
    Outcome *outcome;
    GPtrArray *settings; /* the winners that are lines of the document, by key */
};

struct group_view cluster_view(const struct cluster *cluster, const struct host_group *group,
                               const OtherSources *others);
void group_view_clear(struct group_view *view);

typedef struct cluster Cluster;
typedef struct group_view GroupView;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupView, group_view_clear)
