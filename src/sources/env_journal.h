/*
 * Changes to the environment that a descendant can undo. Launchers and MPI_Comm_spawn hand an
 * environment on to other hosts, where one host's values must not count.
 */
#pragma once

#include "environment.h"

/* Every launcher that passes any variables on passes those that start with OMPI_. */
#define EXPORT_NOTE_PREFIX "OMPI_INI_TOOL_"

/* The tools' changes lie below the plug-in's, and each has a journal of its own. */
enum journal {
    JOURNAL_PLUGIN,
    JOURNAL_TOOLS,
};

/* Sets the variable, or removes it for NULL, and notes what it was. */
void journal_change(Environment *environment, enum journal journal, const char *name,
                    const char *value);

/* The variables that the journal has noted. The caller frees the array. */
GPtrArray *journal_names(const Environment *environment, enum journal journal);
/* The value that the journal has set, or NULL. */
const char *journal_value(const Environment *environment, enum journal journal, const char *name);
/* Drops the variable's notes, so that it counts as the user's. */
void journal_forget(Environment *environment, enum journal journal, const char *name);
/* Also restores the variable, unless someone has changed it since. Returns whether it did. */
bool journal_undo(Environment *environment, enum journal journal, const char *name);

/*
 * Says on which hosts the export holds, with commas, and whether its values are others than a
 * plug-in would find there.
 */
void journal_sign_export(Environment *environment, const char *hosts, bool from_named_files);
bool journal_has_export(const Environment *environment);
bool journal_export_holds_on(const Environment *environment, const char *host);
bool journal_export_is_from_named_files(const Environment *environment);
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
