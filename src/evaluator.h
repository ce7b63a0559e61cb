/* Does this header apply to this host, and why? */
#pragma once

#include "groups.h"
#include "host_match.h"

struct evaluator;

/*
 * Borrows all three. The facts are asked only what the host's name leaves open. A NULL host is an
 * unknown one, and NULL facts are none.
 */
struct evaluator *evaluator_new(const Groups *groups, const struct host_name *host, Facts *facts);
void evaluator_free(struct evaluator *evaluator);

/* The terms are checked ones. */
enum answer evaluator_answer(struct evaluator *evaluator, struct span terms);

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
