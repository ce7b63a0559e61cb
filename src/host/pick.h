/* Chooses a host's devices for a `pick` line, and writes them as the key's reader wants them. */
#pragma once

#include "format/assignment.h"
#include "host.h"

/* It owns its parts. At most one of the first three is set. */
typedef struct {
    char *value;
    char *failure; /* nothing fits: each device, and why it was passed over */
    char *choices; /* the value depends on the rank: what it can be */

    GPtrArray *verdicts; /* a text for each device, as in "mlx5_1:1: its state is down"; or NULL */
} Picked;

/* Nothing is set if the host's facts are not known. The verdicts are made only on request. */
Picked pick_devices(const Assignment *line, const Host *host, bool explains);
void picked_clear(Picked *picked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Picked, picked_clear)

/* How many local ranks `each pick` needs before it starts again. 0 if that is not known. */
guint pick_count_places(const Assignment *line, Hardware *hardware);

/* Those (struct device) that would be picked if they had a carrier. The caller frees the array. */
GPtrArray *pick_unplugged_interfaces(const Assignment *line, Hardware *hardware);
