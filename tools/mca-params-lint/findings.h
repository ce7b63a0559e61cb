/* Collects what the checks find: one finding for each cause, however many hosts it touches. */
#pragma once

#include "cluster.h"
#include "format/assignment.h"
#include "rules/rule.h"

/* Line 0 stands for a whole file, and no file for all the files that are read together. */
struct location {
    const char *file;
    unsigned line;
    struct place place;
};

struct finding {
    const struct rule *rule;
    enum severity severity; /* the rule's, unless a check lowers it */
    struct location at;
    char *message;
    char *hint;
    char *fix;           /* replaces the text at the location */
    const char *subject; /* tells findings about no line apart; may be NULL */
    GArray *classes;     /* the host classes that it touches, or NULL if hosts do not matter */

    /* The other line involved, in any INI file or a flat file. finding_cite() sets these. */
    unsigned other_line; /* 0 also for a flat file's value whose line is not known */
    const char *other_file;
    char *other_text; /* for a flat file */
    GArray *other_classes;

    /* The checks leave the rest to lint.c, certainty.c and suppressions.c. */
    const Cluster *cluster; /* of both lists of classes */
    char *assumed; /* what must hold on the hosts, as in "local_rank=0"; NULL for nothing */
    char *other_assumed;
    guint32 builds; /* a bit for each build that has the finding; 0 if builds do not matter */
    bool suppressed;
};

struct findings {
    GPtrArray *all;
    GHashTable *by_cause;
    struct finding *latest; /* to which a class has been added, whether it was new or not */
};

void findings_init(struct findings *findings);
void findings_clear(struct findings *findings);
/* Appends the findings to an array that then owns them, and clears the rest. */
void findings_move(struct findings *findings, GPtrArray *to);
/* Of the findings on two sets of hosts that several islands have given, keeps one for all. */
void findings_drop_repeats(struct findings *findings);
void finding_free(void *finding);

struct finding *findings_add(struct findings *findings, const struct rule *rule, struct location at,
                             const char *format, ...) G_GNUC_PRINTF(4, 5);
/*
 * Adds the class to the finding for this rule, place and other line, which may be NULL. Returns the
 * finding if it is new and so needs its message, else NULL.
 */
struct finding *findings_add_on(struct findings *findings, const struct rule *rule,
                                struct location at, const struct setting *other, guint class);
/* The same for a finding about no line, of which there is one for each subject. Borrows that. */
struct finding *findings_add_about(struct findings *findings, const struct rule *rule,
                                   const char *subject, guint class);

void finding_say(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_hint(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes NULL. */
void finding_suggest(struct finding *finding, const char *name);
/* Names the other line involved, of an INI file or a flat file. Takes NULL. */
void finding_cite(struct finding *finding, const struct setting *other);
void finding_cite_line(struct finding *finding, struct location other);

static inline struct location at_key(const Assignment *assignment)
{
    return (struct location){assignment->file, assignment->line, assignment->key_place};
}

static inline struct location at_value(const Assignment *assignment)
{
    return (struct location){assignment->file, assignment->line, assignment->value_place};
}

static inline struct location at_setting(const struct setting *setting)
{
    return (struct location){setting->file, setting->line, setting->place};
}

static inline struct location at_file(const char *file)
{
    return (struct location){.file = file};
}

#define AT_ALL_FILES ((struct location){0})
