/* Resolves a document for many hosts at once. Hosts that get the same sections form a class. */
#pragma once

#include "inventory.h"
#include "scenarios.h"

struct host_class {
    GArray *hosts; /* ascending */
    guint tag;
    Hardware *hardware; /* never NULL; its addresses stand for those of all the hosts */
    IndexSet sections;  /* those that apply */
    IndexSet undecided; /* those that the known facts leave open; none applies unless assumed */

    /* The undecided sections of classes with an equal number here turn out
     * alike in every scenario. */
    IndexSet unknowns;

    /* The classes from first_scenario up to end_scenario are these same hosts
     * under other assumptions. */
    guint first_scenario;
    guint end_scenario;
    struct scenario scenario;
    bool is_sampled; /* there were too many scenarios, so these are a sample */
};

struct cluster_options {
    /* A guint for each host. Hosts with different tags stay apart. NULL takes
     * the inventory's tags. */
    const GArray *tags;
    Host known;                  /* what holds for all hosts */
    struct inventory *inventory; /* or NULL; the cluster makes its tags finer */
    bool try_scenarios;    /* makes a class for each way in which the unknown facts can turn out */
    bool lists_every_rank; /* up to the last that differs, and not one of each kind */
};

struct cluster {
    const Document *document;
    Host known;
    /* Neighbours differ little, so that a view moves quickly through them in this order. */
    GPtrArray *classes;
    GPtrArray *conditions; /* the text of each different condition */
    IndexSets *sets;
    GByteArray *is_used; /* for each section */
    bool is_sampled;     /* some class is */
    struct graph *graph;
    struct scenario_finder *scenario_finder;
};

/* Borrows the document. The options may be NULL. */
struct cluster *cluster_build(const Document *document, const HostSet *hosts,
                              const struct cluster_options *options);
void cluster_free(struct cluster *cluster);

static inline const struct host_class *cluster_class(const struct cluster *cluster, guint index)
{
    return cluster->classes->pdata[index];
}

/* True if the section applies to some host, or an unknown fact leaves that open. */
static inline bool cluster_uses_section(const struct cluster *cluster, guint section)
{
    return cluster->is_used->data[section];
}

/* The index of each host's class, in a cluster without scenarios. The caller frees the list. */
GArray *cluster_class_of_each_host(const struct cluster *cluster, const HostSet *hosts);

/* A rank on the class's hosts, as far as line_on_host() asks. */
Host cluster_host_of(const struct cluster *cluster, const struct host_class *class);

/* The class's undecided sections, without those that were split off for daemons. */
IndexSet cluster_undecided_in_ranks(const struct cluster *cluster, const struct host_class *class);
/* The lines that the class's ranks get but only a daemon could use, in order. The caller
 * frees the array. */
GPtrArray *cluster_ineffective_lines(const struct cluster *cluster, const struct host_class *class);

/* The best answer that any host has for the term without its '!'. */
enum answer cluster_term_holds(const struct cluster *cluster, const struct term *term);

static inline bool class_assumes_facts(const struct host_class *class)
{
    return class->scenario.holding || class->scenario.local_rank != ANY_LOCAL_RANK ||
           class->scenario.openmpi;
}

/* As in "local_rank=4, path=/dev/nvidia0", or NULL if it assumes nothing. The caller frees it. */
char *cluster_describe_scenario(const struct cluster *cluster, const struct host_class *class);

typedef struct cluster Cluster;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_free)
