/* Tabulates the values that differ between the local ranks of a host class, for `show --hosts`. */
#pragma once

#include "cluster.h"
#include "precedence/other_sources.h"

#include <jansson.h>

typedef struct rank_table RankTable;

/*
 * Returns a table or NULL for each class of the cluster, which was built with these options. A
 * class has none if its ranks are alike, or if other unknown facts decide too.
 */
GPtrArray *rank_tables_of(const Cluster *cluster, const HostSet *hosts,
                          struct cluster_options options, const OtherSources *names);

/* Takes NULL. */
bool rank_table_has_key(const RankTable *table, const char *key);
void rank_table_display(GString *out, const RankTable *table);
json_t *rank_table_as_json(const RankTable *table);
