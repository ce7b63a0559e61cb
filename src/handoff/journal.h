/* Records changes to the environment, so that a descendant can undo them. Launchers and
 * MPI_Comm_spawn hand an environment on to other hosts, where one host's values must not count. */
#pragma once

#include "ompi/names.h"
#include "process/setup.h"

/* Every launcher that passes any variables on passes those that start with OMPI_. */
#define EXPORT_NOTE_PREFIX "OMPI_INI_TOOL_"

/* The tools' changes come before the plug-in's, and each has a journal of its own. */
enum journal {
    JOURNAL_PLUGIN,
    JOURNAL_TOOLS,
};

/* Sets the variable, or removes it for NULL, and notes what it was. */
void journal_change(Environment *environment, enum journal journal, const char *name,
                    const char *value);

/* The value that the journal has set, or NULL. */
const char *journal_value(const Environment *environment, enum journal journal, const char *name);

/* Records on which hosts (a list with commas) the exported values hold, and whether they come from
 * other files than a plug-in would find there. */
void journal_sign_export(Environment *environment, const char *hosts, bool from_named_files);
bool journal_has_export(const Environment *environment);
/* True if the variable holds what the tools exported. */
bool journal_is_exported(const Environment *environment, const char *name);

/* What an exported variable's name and value do not tell. */
enum export_mark {
    MARK_NONE,
    MARK_EVERY_HOST, /* it may be read before a plug-in loads, and its line is for every host */
    MARK_HOST_ONLY,  /* a parameter that is read that early, from a line for some hosts */
    MARK_LIST_ITEM,  /* one interface's number from a list of bandwidths or latencies */
};

void journal_mark(Environment *environment, const char *name, enum export_mark mark);
bool journal_has_mark(const Environment *environment, const char *name, enum export_mark mark);

/* --- Which of its ancestors' changes hold for a process --- */

/* The process that has inherited an environment, and is about to work out its own values. */
struct descendant {
    const Setup *setup;
    bool has_ini_files;
    enum process_kind kind;
};

/* A parameter that has just been taken out of the environment, or put back. */
struct undone_value {
    char *key;
    /* Another host's own value, if Open MPI acted on it here before any plug-in
     * loaded; else NULL. */
    const char *foreign_value;
};

/*
 * For a plug-in. Undoes the changes that do not hold for the descendant, unless someone has changed
 * the variable since. Returns struct undone_value; the caller frees the array.
 */
GPtrArray *inheritance_undo_foreign(Environment *environment, const struct descendant *descendant);
/* For a tool, which replaces all that an ancestor has done. */
void inheritance_undo_all(Environment *environment);

/*
 * For a rank. MPI_Comm_spawn hands on its OMPI_MCA_* variables and no others, so the notes on the
 * exported ones get a copy under such names.
 */
void inheritance_prepare_for_spawn(Environment *environment);
