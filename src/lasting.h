/* Strings that Open MPI and PMIx point at for good. */
#pragma once

/* Like g_intern_string(), whose first call would take 4 KB in every rank. Takes NULL. */
const char *lasting_string(const char *text);
