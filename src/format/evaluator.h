/* Decides whether a header applies to a host, and explains why. */
#pragma once

#include "groups.h"
#include "host/host.h"

struct evaluator;

/* Borrows both. The host is asked only what its name leaves open, and may have none. */
struct evaluator *evaluator_new(const Groups *groups, const Host *host);
void evaluator_free(struct evaluator *evaluator);

/* The terms must have passed groups_check_header(). */
enum answer evaluator_answer(struct evaluator *evaluator, struct span terms);

/* Whether any answer so far could be another for a launcher than for a rank. */
bool evaluator_asked_for_rank(const struct evaluator *evaluator);

/* For terms whose answer is unknown on a named host: a condition that the answer depends on. */
struct condition evaluator_open_condition(struct evaluator *evaluator, struct span terms);

/* Forgets which groups the host is in, since its facts have changed. */
void evaluator_reset(struct evaluator *evaluator);

/* One term that decides a header. The reasons for a group's answer follow it, one level deeper. */
struct reason {
    unsigned depth;     /* 0 for a term of the header */
    struct term term;   /* borrowed from the file */
    enum answer answer; /* of the term without its '!' */
    const char *file;   /* the place of the group line that holds the term; NULL in the header */
    unsigned line;
};

/* Returns an array of struct reason, cut off after a few hundred. The caller frees it. */
GArray *evaluator_explain(struct evaluator *evaluator, struct span terms);

/* As in "gpu07 matches, and is excluded". It is safe to print, and the caller frees it. */
char *reason_to_string(const struct reason *reason);

typedef struct evaluator Evaluator;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluator, evaluator_free)
