/* What `pick`, `each` and a list's items for networks come to for one process on one host. */
#pragma once

#include "format/assignment.h"
#include "host/host.h"

/*
 * Gives the line to weigh in this one's place, or NULL if it does not apply. That is the line
 * itself, an item of it, or a new one, which is added to `made`. It stays open where the host's
 * facts or the local rank are not known, and where nothing fits.
 */
const Assignment *line_on_host(const Assignment *line, const Host *host, bool traces,
                               GPtrArray *made);

/* The same for each of the lines, in place. */
void lines_on_host(GPtrArray *lines, const Host *host, bool traces, GPtrArray *made);

/* An array for `made`, which owns its lines. Those borrow from the lines that they were made of. */
GPtrArray *host_lines_new(void);

/* Why no device fits the `pick` line that has given this setting, or NULL. Takes NULL. */
static inline const char *pick_failure(const struct setting *setting)
{
    return setting && setting->is_open && setting->assignment->on_host
               ? setting->assignment->on_host->failure
               : NULL;
}

/* True if two ranks of one host can get different values from the line. */
bool line_differs_by_rank(const Assignment *line);

/* Appends the networks (struct ip_network) that the line tells hosts apart by. */
void line_add_networks(const Assignment *line, GArray *networks);
