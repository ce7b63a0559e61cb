/* Writes and reads a host's snapshot as JSON: what `mca-params facts` prints,
 * and --interfaces reads. */
#pragma once

#include "host/hardware.h"
#include "ompi/release.h"

#include <jansson.h>

/* Each line of facts starts with this, and then the version of its form. */
#define FACTS_MARK "{\"mca_params_facts\":"

/* Fetches all that this machine's hardware has. Of paths, it gives those that were asked about. */
json_t *facts_to_json(Hardware *hardware, const char *host);

/* NULL if the facts are well formed, or else what is wrong with them. */
const char *facts_fault(json_t *facts);

/* An address of one of the facts' interfaces, which borrows from them. False past the end. */
bool facts_address(const json_t *interface, size_t index, struct host_address *address);

/*
 * Takes out the host's name and what is its own in each address, so that hosts with the same
 * hardware give the same text. The caller frees that with free().
 */
char *facts_reduce(json_t *facts);

/* Adds what such a text tells to hardware that has its names and addresses. */
void facts_fill(Hardware *hardware, const char *reduced);
