/* The job's processes find each other through their launcher. Only this loads libpmix. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct place_in_job {
    guint rank;
    guint size;
};

/* Dies if no launcher started this process. */
struct place_in_job launcher_join(void);

/*
 * Every process gives a message and gets all of them (GBytes), by rank. The caller frees the array.
 * Returns NULL if that does not happen within the limit, or the launcher says that it cannot.
 */
GPtrArray *launcher_exchange(const void *message, size_t size, guint limit_seconds, GError **error);

/* All leave together. This fails as an exchange does. */
bool launcher_leave(guint limit_seconds, GError **error);

/* Ends every process of the job, even one that has stopped. */
_Noreturn void launcher_abort(void);
