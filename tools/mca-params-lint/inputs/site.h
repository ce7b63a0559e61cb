/* Reads what a site says of itself, in the comments "lint: separate" and "lint: routed"
 * of any file. */
#pragma once

#include "file_set.h"
#include "findings.h"

enum {
    ISLANDS_MAX = 64
};

/* An island is a set of hosts that one job may span. Without "separate" there is only one. */
typedef struct {
    Document document;    /* the files', with one more empty section for each separate group */
    GArray *group_counts; /* for each "separate" */
    guint island_count;
    GArray *routed; /* struct ip_network */
    /* For each of those, a number from 1 that is equal for networks that reach each other. */
    GArray *routes;
    GHashTable *groups; /* the set of the struct group that the comments name */
} Site;

/* Borrows both, and reports the comments that it cannot read. */
Site *site_read(const FileSet *file_set, const Document *document, struct findings *findings);
void site_free(Site *site);

/* A bit for each island that the class is in. The cluster is one of the site's document. */
guint64 site_islands_of(const Site *site, const Cluster *cluster, const struct host_class *class);
/* The number of the routed networks that hold the address, or 0. */
guint site_route_of(const Site *site, const struct ip_network *address);

/* What follows "lint:" in the line's comment. It starts at NULL if there is none. */
struct span lint_comment_of(const struct ini_line *line);
