/* Facts that someone states, as --given does, or that a search assumes. */
#pragma once

#include "format/condition.h"

typedef struct given Given;

struct statement {
    struct condition condition;
    bool holds;
};

Given *given_new(void);
void given_free(Given *given);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Given, given_free)

/*
 * States that a condition holds, or with a leading '!' that it does not. Returns NULL, or what is
 * wrong with the text. That is safe to print, and the caller frees it.
 */
char *given_add(Given *given, const char *text);

/* The statements form a stack. This borrows the condition's text, and checks nothing. */
void given_push(Given *given, struct statement statement);
struct statement given_pop(Given *given);

/* The calls below take NULL for no statements. */
guint given_count(const Given *given);
const struct statement *given_statement(const Given *given, guint index);

/* Also answers what follows from the statements: openmpi=4.1 decides openmpi=5. */
enum answer given_answer(const Given *given, const struct condition *condition);

/* Whether a process can have this version or local rank. */
bool given_allows(const Given *given, enum condition_kind kind, const char *value);

/* The likely versions or local ranks that the statements leave, likeliest first. */
const GPtrArray *given_values(const Given *given, enum condition_kind kind);
