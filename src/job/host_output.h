/* Standard error, for text that the ranks of one host would otherwise all print. */
#pragma once

#include <glib.h>

enum {
    /* Slurm passes no longer line on in one piece. */
    HOST_LINE_BYTES_MAX = 1000
};

/* True for the first process of this job on this host that asks with this text. */
gboolean host_output_claim(const char *text);

/* Prints whole lines so that a launcher cannot cut one and put another host's text into it. */
void host_output_print(const char *lines);
