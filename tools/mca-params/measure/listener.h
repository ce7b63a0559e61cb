/* Answers the other processes' calls, on a thread of its own. Strangers are told nothing. */
#pragma once

#include <glib.h>

typedef struct listener Listener;

/* Listens on each sound interface (struct interface), and fills in its port and tokens. */
Listener *listener_start(GArray *interfaces);
/* Closes every port, and frees the listener. */
void listener_stop(Listener *listener);
