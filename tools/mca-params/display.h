/* Pieces of output that several verbs share. */
#pragma once

#include "format/assignment.h"
#include "host_set.h"
#include "ompi/release.h"

#include <jansson.h>

/* Appends "key = value", quoted so that it reads back the same. */
void display_assignment(GString *out, const char *key, const char *value);

/* The same with `force`, and with `pick` and `each` where the value is still open. */
void display_setting(GString *out, const struct setting *setting);
/* Why the value is open, or NULL. The text is safe to print, and the caller frees it. */
char *why_open(const struct setting *setting);

/* Pads the line that starts at that offset, and opens a comment. */
void display_comment(GString *out, gsize line_start);
/* Appends "FILE:LINE". */
void display_place(GString *out, const char *file, unsigned line);
/* Appends a line of comment with the header and its place. */
void display_section(GString *out, const struct mca_params_section *section);
json_t *section_as_json(const struct mca_params_section *section);

/*
 * Why an INI file's line may not count as it stands, as in "counts only where mpirun runs"; or
 * NULL. The caller frees it.
 */
char *limit_of_setting(const struct setting *setting, Release release);
/* Adds the same to the setting's object, and returns that. */
json_t *with_limits(json_t *object, const struct setting *setting, Release release);

#define UNDECIDED_HEADING "Sections that could not be decided without --given or --interfaces"
/* These take an array of struct mca_params_section. */
void display_undecided(GString *out, const GArray *sections);
json_t *sections_as_json(const GArray *sections);
/* For where standard output has no room for it. */
void complain_of_undecided(const struct mca_params_section *section);

/* These take the lines that a rank gets, but only a daemon could use. */
void display_ineffective(GString *out, const GPtrArray *lines);
json_t *ineffective_as_json(const GPtrArray *lines);

/* Hosts that share one block of text, in the order in which the blocks first came. */
struct block {
    char *text;
    GArray *hosts;
    const void *example; /* whatever the first caller gave */
};

struct blocks {
    GPtrArray *all;
    GHashTable *by_text;
};

void blocks_init(struct blocks *blocks);
void blocks_clear(struct blocks *blocks);
struct block *blocks_add(struct blocks *blocks, const char *text, const GArray *hosts,
                         const void *example);
/* Puts each block's hosts in order, and the blocks in the order of their first hosts. */
void blocks_sort(struct blocks *blocks);
/* The folded hosts between two rules, as `clush -b` prints them. */
void block_print_heading(const struct block *block, const HostSet *hosts);
