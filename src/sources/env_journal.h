/*
 * Changes to the environment that a descendant can undo. Launchers and MPI_Comm_spawn hand an
 * environment on to other hosts, where one host's values must not count.
 */
#pragma once

#include "environment.h"
#include "model/versions.h"

/* The tools' changes lie below the plug-in's, and each has a journal of its own. */
enum journal {
    JOURNAL_PLUGIN,
    JOURNAL_TOOLS,
};

/* Sets the variable, or removes it for NULL, and notes what it was. */
void journal_change(Environment *environment, enum journal journal, const char *name,
                    const char *value);

/*
 * Says on which hosts the export holds, with commas, and whether its values are others than a
 * plug-in would find there.
 */
void journal_sign_export(Environment *environment, const char *hosts, bool from_named_files);
bool journal_has_export(const Environment *environment);
/* True if the variable holds what the tools exported. */
bool journal_is_exported(const Environment *environment, const char *name);

/* The process that has inherited an environment, and is about to work out its own values. */
struct heir {
    const char *host;
    enum ompi_series series;
    bool has_ini_files;
    bool is_launcher;
};

/*
 * For a plug-in. Undoes the changes that do not hold for the heir, unless someone has changed the
 * variable since. Returns the keys of the parameters among them; the caller frees the array.
 */
GPtrArray *journal_undo_for(Environment *environment, const struct heir *heir);
/* For a tool, which replaces all that an ancestor has done. */
void journal_undo_all(Environment *environment);
