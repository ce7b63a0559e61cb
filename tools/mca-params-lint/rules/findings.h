/* What the checks found in one file: one finding for each cause, however many hosts it touches. */
#pragma once

#include "assignment.h"
#include "table.h"

/* Line 0 stands for the whole file. */
struct location {
    unsigned line;
    struct place place;
};

struct finding {
    const struct rule *rule;
    struct location at;
    char *message;
    char *hint;
    char *fix;      /* replaces the text at the location */
    GArray *groups; /* the host groups that it touches, or NULL if hosts do not matter */

    /* The other line involved: in this file, or in a flat file. */
    unsigned other_line;
    const char *other_file;
    char *other_text; /* for a flat file */
    GArray *other_groups;
    bool suppressed;
};

struct findings {
    GPtrArray *all;
    GHashTable *by_cause;
};

void findings_init(struct findings *findings);
void findings_clear(struct findings *findings);

struct finding *findings_add(struct findings *findings, enum rule_id rule, struct location at,
                             const char *format, ...) G_GNUC_PRINTF(4, 5);
/*
 * Adds the group to the finding for this rule, place and other line. Returns the finding if it is
 * new and so needs its message, else NULL.
 */
struct finding *findings_add_for_group(struct findings *findings, enum rule_id rule,
                                       struct location at, unsigned other_line, guint group);
void finding_say(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_hint(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes NULL. */
void finding_suggest(struct finding *finding, const char *name);
/* By place; findings about the whole file come last. */
void findings_sort(struct findings *findings);

static inline struct location at_key(const Assignment *assignment)
{
    return (struct location){assignment->line, assignment->key_place};
}

static inline struct location at_value(const Assignment *assignment)
{
    return (struct location){assignment->line, assignment->value_place};
}

static inline struct location at_setting(const struct setting *setting)
{
    return (struct location){setting->line, setting->place};
}

static inline struct location at_span(unsigned line, const char *line_start, struct span text)
{
    return (struct location){
        line, {(unsigned)(text.start - line_start) + 1, (unsigned)span_length(text)}};
}

#define AT_FILE ((struct location){0})
