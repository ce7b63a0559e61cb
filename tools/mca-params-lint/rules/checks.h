/* The checks, topic by topic. Each looks at the text, at one line, or at one host class. */
#pragma once

#include "class_walk.h"

/* The faults that the reader found, with those corrections that are safe where they stand. */

void report_faults(Lint *lint);

/* Headers, groups and single terms that reach no host. */

/* For a cluster that takes neither the version nor the user's statements for known. */
void check_headers(Lint *lint);

/* Listed hosts that the files do not reach, and files that set nothing. */

/* For a cluster that takes neither the version nor the user's statements for known. */
void check_coverage(Lint *lint);

/* What the build lacks for the file to count, and the checks that could not run. */

void check_deployment(Lint *lint);

/* Every user's ranks must be able to read the files, and nobody else to write them. */

void check_permissions(Lint *lint);

/* Is this key a parameter, and can this file set it? */

/* Returns whether the value is worth checking. */
bool check_name(Lint *lint, const Assignment *assignment);

/* Which of the registry's parameters an unknown name stands for. Each gives a name, or NULL. */

/* The name has a typo. */
const char *misspelt_parameter(Lint *lint, struct span typo);

/* Does Open MPI read this value as it was meant? */

void check_value(Lint *lint, const Assignment *assignment);

/* Values that list components, or a bandwidth or latency for each interface. */

void check_lists(Lint *lint, const Assignment *assignment);

/* What a host's list of BTLs lacks, and what its exclude list lets in. */

void check_btls(const struct class_check *check);

/* Environment variables, with "env." and without. */

void check_variable(Lint *lint, const Assignment *assignment, const char *name);
/* Hints at the key to write for the name in a variable, or at the one that seems to be meant. */
void hint_at_key(Lint *lint, struct finding *finding, const char *name);
bool check_bare_variable(Lint *lint, const Assignment *assignment, bool is_unknown);

void check_variable_spelling(Lint *lint, const Assignment *assignment, const char *name);

/* Text in a value that a shell or a template was meant to replace. */

/* Returns false after reporting one. */
bool check_leftovers(Lint *lint, const Assignment *assignment);

/* Lines that lose to the override file or to their own section, and old names to replace. */

void check_override(Lint *lint, const Assignment *assignment);
void check_duplicates(Lint *lint, const struct section *section);
void offer_synonym_fixes(Lint *lint);

/* Lines that take effect on no host. */

/* Comes after the host classes of all builds. */
void check_dead_lines(Lint *lint);

/* Values that every rank of a job must share. */

void check_agreement(Lint *lint);

/* A launcher's keys in sections that only ranks can get. */

void check_daemon_lines(Lint *lint, guint build);

/* The defaults for how 5.0's mpirun runs a job: `rtos`, and the switches of `state`. */

/* For a line that sets `rtos`. */
void check_runtime_options(Lint *lint, const Assignment *assignment);
void check_error_notices(const struct class_check *check);

/* Defaults for mapping, ranking and binding that 5.0's mpirun takes one by one, but not together.
 */

void check_placement(const struct class_check *check);

/* The launcher's lists of ports, and who else on a host wants those ports. */

/* For a line that sets such a list. */
void check_port_list(Lint *lint, const Assignment *assignment);
void check_port_conflicts(const struct class_check *check);

/* The folder in which the launcher keeps a job's sockets and files. */

/* Holds each line that chooses the folder against the list of forbidden ones. */
void check_session_folders(const struct class_check *check);

/* What the settings of mpirun, its daemons and PMIx leave of a class's addresses. */

/* Reports a line that disables a family of addresses which the launcher or PMIx needs. */
void check_address_families(const struct class_check *check);

/* The lists that name interfaces or RDMA devices: their form, and whether a host has what they
 * name. */

/* The name is the parameter's one name. */
void check_device_list(Lint *lint, const Assignment *assignment, const char *name);

/* Reports the blanks that a variable's value has beside its commas and at its ends, with a fix. */
void check_blanks(Lint *lint, const Assignment *assignment, const struct rule *rule);

/* For a `pick` line that wins. */
void check_pick(const struct class_check *check, const struct setting *setting, const char *name);
/* Holds a list that wins against the class's hardware. */
void check_listed_devices(const struct class_check *check, const struct setting *setting,
                          const char *name);

/* A host's include and exclude lists, held against its bandwidths and latencies. */

/* For a per-interface value that wins. */
void check_link_value(const struct class_check *check, const struct setting *setting,
                      const char *name);

/* The networks that the TCP BTL would use on each host. */

void check_tcp_networks(const struct class_check *check);
/*
 * Appends numbers that two IPv4 addresses have one of in common if they reach each other. Returns
 * whether the address is on a point-to-point link, and so may reach any.
 */
bool add_links_of_address(GArray *links, const Lint *lint, const struct host_address *address);

/* Whether each host's daemon can call back an mpirun on any other host. */

void check_callbacks(const struct class_check *check);

/* What UCX, libfabric and NCCL are left to use, and what they pay no heed to. */

/* For a list of transports or providers. The name is the parameter's one name. */
void check_choice_list(Lint *lint, const Assignment *assignment, const char *name);

void check_ucx(const struct class_check *check);
void check_ofi(const struct class_check *check);
void check_nccl(const struct class_check *check);

/* The RDMA ports that UCX and NCCL would use, and the networks of UCX's devices. */
void check_rdma(const struct class_check *check);
/* Returns the transports that UCX can use on the class's hosts, or 0 if its PML does not run there.
 */
guint class_ucx_transports(const struct class_check *check, bool *is_forced);

/* Does UCX, libfabric or NCCL take this value? It passes over any other line. */
void check_library_value(Lint *lint, const Assignment *assignment);

/* Values that serve only small jobs. */
void check_two_proc(const struct class_check *check);
void check_port_range(const struct class_check *check);

/* True if no item of the list is on the class's hosts, which has a finding of its own. */
bool class_has_missing_device(const struct class_check *check, const char *key);
