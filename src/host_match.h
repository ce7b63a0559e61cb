/* Matches host names against patterns. Every pattern here must have passed pattern_check(). */
#pragma once

#include "format/host_pattern.h"

/* A name that is prepared once, to be matched against many patterns. */
struct host_name {
    char text[HOST_NAME_BYTES_MAX + 1]; /* lower case */
    size_t length;
    size_t short_length; /* up to the first dot */
};

/* False if the name is too long. */
bool host_name_init(struct host_name *host, const char *name);

/* True for two spellings of one name, of which one may lack the domain. */
bool is_same_host(const char *one, const char *other);

struct compiled_pattern;

/* Initialise it as {pattern}. It is compiled only once a host gets past the cheap checks. */
struct matcher {
    struct span pattern;
    bool keeps_case;
    struct compiled_pattern *compiled;
    bool was_used;
    bool fits_no_name;
};

bool matcher_matches(struct matcher *matcher, const struct host_name *host);
/* Matches the whole text, which is in lower case unless the matcher keeps case. */
bool matcher_matches_text(struct matcher *matcher, struct span text);
void matcher_clear(struct matcher *matcher);

/* A cheap test by the first letters, which rules out nearly every other host's pattern. The span
 * may run on past the end of the pattern. */
bool pattern_starts_otherwise(struct span pattern, const struct host_name *host);
/* For a single use. A struct matcher is faster for many hosts. */
bool pattern_matches(struct span pattern, const struct host_name *host);
