/*
 * What an installed Open MPI was built with, read from the file of its libopen-pal. Loading that
 * library would start libfabric and UCX, which takes some builds 0.4 s.
 */
#pragma once

#include "install.h"

/* Only a build that reads its users' files has this folder among its places for plug-ins. */
#define HOME_COMPONENTS_FOLDER "/.openmpi/components"

/*
 * Takes OPAL_PREFIX and its like from the environment, as Open MPI does. The build's strings live
 * until the process ends. Returns false if the file is not a libopen-pal that we understand.
 */
bool build_facts_read(Install *install, const char *library);
