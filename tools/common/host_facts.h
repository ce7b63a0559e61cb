/* What the tools know about other hosts: what --given states and what --interfaces lists. */
#pragma once

#include "given.h"
#include "interfaces.h"

/* All are borrowed, and any may be NULL. A statement beats the other two. */
struct known_facts {
    const Given *given;
    struct interfaces *interfaces; /* a cluster makes its tags finer */
    const char *openmpi;           /* the whole version */
};

/* For --given: makes the statements on first use, and dies on a fault. */
void given_option(Given **given, const char *text);

/* What is known of every host alike. */
enum answer known_answer(const struct known_facts *known, const struct condition *condition);
/* For a tag's hardware, a network must be one that the interfaces were told to tell apart. */
enum answer hardware_answer(const struct hardware *hardware, const struct condition *condition);

/* The facts of one host, for resolve_with_facts(). The caller frees them. */
Facts *host_facts_new(const struct known_facts *known, const char *host);
