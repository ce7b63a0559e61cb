/* What became of the values that one host's lines gave, for --trace. */
#pragma once

#include "resolve.h"

/* A key that earlier lines set and that the host does not have in the end. */
struct withdrawal {
    const struct setting *setting; /* its last value */
    const Assignment *by;          /* an `unset`, or a list without it */
};

struct history {
    GHashTable *overridden; /* key -> GPtrArray of the settings that lost, latest first */
    GArray *withdrawals;    /* by key */
};

struct history history_of(const Settings *settings);
void history_clear(struct history *history);

typedef struct history History;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)
