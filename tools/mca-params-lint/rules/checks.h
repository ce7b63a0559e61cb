/* Declares the checks by topic. Each looks at the text, at one line, or at one host class. */
#pragma once

#include "class_walk.h"

/* Reports the faults that the reader found, with those corrections that are safe
 * where they stand. */
void report_faults(Lint *lint);

/* Reports headers, groups and single terms that reach no host. The lint's cluster must take neither
 * the version nor the user's statements for known. */
void check_headers(Lint *lint);

/* Reports listed hosts that the files do not reach, and files that set nothing. It needs
 * the same cluster. */
void check_coverage(Lint *lint);

/* Reports what the build lacks for the file to count, and the checks that could not run. */
void check_deployment(Lint *lint);

/* Every user's ranks must be able to read the files, and nobody else to write them. */
void check_permissions(Lint *lint);

/* --- Names and values --- */

/* Checks that the key is a parameter which this file can set. Returns whether the value
 * is worth checking. */
bool check_name(Lint *lint, const Assignment *assignment);

/* The registry's parameter that an unknown name is a typo for, or NULL. */
const char *misspelt_parameter(Lint *lint, struct span typo);

/* Checks that Open MPI reads this value as it was meant. */
void check_value(Lint *lint, const Assignment *assignment);

/* Checks values that list components, or a bandwidth or latency for each interface. */
void check_lists(Lint *lint, const Assignment *assignment);

/* Reports what a host's list of BTLs lacks, and what its exclude list lets in. */
void check_btls(const struct class_check *check);

/* --- Environment variables, with "env." and without --- */

void check_variable(Lint *lint, const Assignment *assignment, const char *name);
/* Hints at the key to write for the name in a variable, or at the one that seems to be meant. */
void hint_at_key(Lint *lint, struct finding *finding, const char *name);
bool check_bare_variable(Lint *lint, const Assignment *assignment, bool is_unknown);

void check_variable_spelling(Lint *lint, const Assignment *assignment, const char *name);

/* Looks for text in a value that a shell or a template was meant to replace. Returns false
 * after reporting some. */
bool check_leftovers(Lint *lint, const Assignment *assignment);

/* --- Precedence --- */

/* These find lines that lose to the override file or to their own section, and old
 * names to replace. */
void check_override(Lint *lint, const Assignment *assignment);
void check_duplicates(Lint *lint, const struct section *section);
void offer_synonym_fixes(Lint *lint);

/* Reports lines that take effect on no host. It must run after the host classes of all builds. */
void check_dead_lines(Lint *lint);

/* Checks the values that every rank of a job must share. */
void check_agreement(Lint *lint);

/* --- The launcher --- */

/* Reports a launcher's keys in sections that only ranks can get. */
void check_daemon_lines(Lint *lint, guint build);

/* These check how 5.0's mpirun runs a job: a line that sets `rtos`, and the switches of `state`. */
void check_runtime_options(Lint *lint, const Assignment *assignment);
void check_error_notices(const struct class_check *check);

/* Reports defaults for mapping, ranking and binding that 5.0's mpirun takes one by one,
 * but not together. */
void check_placement(const struct class_check *check);

/* These check a line with a launcher's list of ports, and who else on a host wants those ports. */
void check_port_list(Lint *lint, const Assignment *assignment);
void check_port_conflicts(const struct class_check *check);

/* Checks the folder in which the launcher keeps a job's sockets and files against the list
 * of forbidden ones. */
void check_session_folders(const struct class_check *check);

/* Reports a line that disables a family of addresses which the launcher or PMIx needs. */
void check_address_families(const struct class_check *check);

/* --- Interfaces, RDMA devices and networks --- */

/* Checks the form of a list of interfaces or RDMA devices. The name is from parameter_name(). */
void check_device_list(Lint *lint, const Assignment *assignment, const char *name);

/* Reports the blanks that a variable's value has beside its commas and at its ends, with a fix. */
void check_blanks(Lint *lint, const Assignment *assignment, const struct rule *rule);

/* For a `pick` line that wins. */
void check_pick(const struct class_check *check, const struct setting *setting, const char *name);
/* Holds a list that wins against the class's hardware. */
void check_listed_devices(const struct class_check *check, const struct setting *setting,
                          const char *name);

/* Checks a per-interface value that wins against the host's include and exclude lists. */
void check_link_value(const struct class_check *check, const struct setting *setting,
                      const char *name);

/* Checks the networks that the TCP BTL would use on each host. */
void check_tcp_networks(const struct class_check *check);
/* Appends numbers for an IPv4 address, such that two addresses reach each other if they share one.
 * Returns whether the address is on a point-to-point link, and so may reach any. */
bool add_links_of_address(GArray *links, const Lint *lint, const struct host_address *address);

/* Checks that each host's daemon can call back an mpirun on any other host. */
void check_callbacks(const struct class_check *check);

/* --- What UCX, libfabric and NCCL are left to use, and what they ignore --- */

/* For a list of transports or providers. The name is from parameter_name(). */
void check_choice_list(Lint *lint, const Assignment *assignment, const char *name);

void check_ucx(const struct class_check *check);
void check_ofi(const struct class_check *check);
void check_nccl(const struct class_check *check);

/* The RDMA ports that UCX and NCCL would use, and the networks of UCX's devices. */
void check_rdma(const struct class_check *check);
/* Returns the transports that UCX can use on the class's hosts, or 0 if its PML does
 * not run there. */
guint class_ucx_transports(const struct class_check *check, bool *is_forced);

/* Does UCX, libfabric or NCCL take this value? It passes over any other line. */
void check_library_value(Lint *lint, const Assignment *assignment);

/* Values that serve only small jobs. */
void check_two_proc(const struct class_check *check);
void check_port_range(const struct class_check *check);

/* True if no item of the list is on the class's hosts, which has a finding of its own. */
bool class_has_missing_device(const struct class_check *check, const char *key);
