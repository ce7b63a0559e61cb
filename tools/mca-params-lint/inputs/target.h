/* Gathers what a file is checked against. These die when something named cannot be had. */
#pragma once

#include "format/document.h"
#include "host/given.h"
#include "inventory.h"
#include "registry.h"

/* What a file is checked against. Each part may be NULL. */
struct target {
    GPtrArray *registries; /* one for each build; may be empty */
    const Given *given;
    HostSet *hosts;
    struct inventory *inventory;
    GHashTable *ignored; /* a set of struct rule */
};

/* From saved output, or else the program, or else the ompi_info on PATH. NULL if there is none. */
struct registry *load_registry(const char *saved, const char *program);

/* Reads saved output, and adds what the catalog knows beyond it. */
struct registry *registry_parse(const File *file, GError **error);

/* --- Hosts made up from a file's own patterns, for when nobody lists the real ones --- */

/* Wildcards stay in the names; see struct pattern_names in patterns.h. */
HostSet *sample_hosts(const Document *document);
/* From the patterns and groups that checked terms take in, as if they excluded nothing. */
HostSet *sample_hosts_of_terms(const Groups *groups, struct span terms);

/* True for the sample that stands for all hosts which no header names. There may be none. */
bool sample_is_any_other_host(const char *name);

/* Shortens the runs of '*' in folded sample names, in place. */
char *samples_tidy(char *folded);
