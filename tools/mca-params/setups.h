/* Finds what a verb needs beside the INI files: the Open MPI on PATH, this host, and the site. */
#pragma once

#include "install.h"
#include "process/process.h"

/* For --ompi-info, before any other call. */
void choose_ompi_info(const char *program);
/* For a rank, also before any other call. Without --ompi-info it takes the Open MPI of the mpirun
 * that has started the rank. */
void choose_launchers_ompi_info(void);

/* These four live until the process ends. */
Install *this_install(void);
const struct ompi_build *this_build(void);
/* What a rank would find that this user started here. */
const Setup *this_setup(void);
/* What a rank of a user without any settings would find. */
const Setup *site_setup(void);

/* This machine and process. The statements, which may be NULL, beat what is probed. */
Host this_host(const Given *given);

/* The name may lack the domain. */
bool is_this_host(const char *name);
/*
 * True if the file is among those that plug-ins with this setup read, under any path. It loads them
 * once, so each call must give the same setup.
 */
bool plugins_read(const Setup *setup, const char *path);
/* That of --given openmpi=, or else that of this build. Takes NULL. */
Release chosen_release(const Given *given);

/* --- Files, sources and values, all of which the caller frees --- */

/* The files that a plug-in would read. The last one wins. Dies if the build cannot be asked. */
GPtrArray *setup_load_ini_files(const Setup *setup);

/* The environment as it was before any plug-in or tool changed it. */
Environment *own_environment(void);

/* What competes with a host's lines in a rank and a launcher that start here. */
OtherSources *read_other_sources(const Setup *setup, const Environment *environment,
                                 const GPtrArray *lines);

/* The same for a rank of mpirun, which gets further variables. It may run prte_info. */
OtherSources *predict_sources_of_rank(const Environment *environment, const GPtrArray *lines);
/* A `read_sources` for an mpirun that starts here and now. It needs no data. */
OtherSources *read_launcher_sources(const GPtrArray *lines, void *unused);
/* The system's flat files and the override files, the launcher's too. */
OtherSources *read_site_sources(Release release);
/* A `read_sources` that has no values, but the release that the lines' names need. Its data is a
 * Given or NULL. */
OtherSources *empty_sources_for(const GPtrArray *lines, void *given);

/* What this process gets as a rank, with all the variables of UCX, NCCL and libfabric
 * that it has. */
ProcessValues *values_of_this_rank(const GPtrArray *files, bool must_decide);

/* What the query gives where the local rank is unknown, unless it is stated. */
ProcessValues *values_for_any_rank(struct query query);

/* The named files and folders, or without any those that the plug-in would read. The last wins. */
GPtrArray *ini_inputs_load(const GPtrArray *paths);
/* Dies on a fault. The files must outlive the result. */
Document *ini_inputs_parse(const GPtrArray *files);

/* Takes NULL, and then returns. */
void die_on_fault(const struct mca_params_diagnostic *fault);

/* Dies on a fault. */
ProcessValues *values_or_die(const struct query *query);
