/* The folder in which the launcher keeps a job's sockets and files. */
#pragma once

#include "transport_group.h"

/* Holds each line that chooses the folder against the list of forbidden ones. */
void check_session_folders(const struct group_check *check);
