/* Facts that someone states, as --given does. */
#pragma once

#include "facts.h"

struct given;

struct given *given_new(void);
void given_free(struct given *given);

/*
 * States that a condition holds, or with a leading '!' that it does not. Returns NULL, or what is
 * wrong with the text. That is safe to print, and the caller frees it.
 */
char *given_add(struct given *given, const char *text);

/* Also answers what follows from the statements: openmpi=4.1 decides openmpi=5. Takes NULL. */
enum answer given_answer(const struct given *given, const struct condition *condition);

/* For a kind with one value. The second returns whether any statement is of that kind. */
bool given_allows(const struct given *given, enum condition_kind kind, const char *value);
bool given_add_own_values(const struct given *given, enum condition_kind kind, GPtrArray *values);

/* Facts that ask the statements first and then the others. Both are borrowed, and may be NULL. */
Facts *given_over(const struct given *given, Facts *others);

typedef struct given Given;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Given, given_free)
