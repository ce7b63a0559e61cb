/* The old or the new files of `diff`, held against its hosts. */
#pragma once

#include "group_view.h"

enum {
    OLD,
    NEW,
    SIDE_COUNT
};

struct side {
    const Document *document;
    Cluster *cluster;

    GroupView *view;
    IndexSet sound_sections;
    GHashTable *fault_of_section;
    const struct mca_params_diagnostic *fault_for_all;
};

/* Borrows all. The document may have faults. */
void side_init(struct side *side, const Document *document, const HostSet *hosts,
               const struct cluster_options *options, const OtherSources *others);
void side_clear(struct side *side);

/* The index of each host's group. The caller frees the list. */
GArray *side_group_of_each_host(const struct side *side, const HostSet *hosts);

/* A fault that stops those hosts' ranks, or may stop some of them. Else NULL. */
const struct mca_params_diagnostic *side_fault(const struct side *side,
                                               const struct host_group *group);
