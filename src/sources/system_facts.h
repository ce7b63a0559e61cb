/* This machine's interfaces, networks and paths. Each is fetched once, when first asked for. */
#pragma once

#include "facts.h"

/* The version and the local rank are unknown to these facts. */
Facts *system_facts_new(void);
