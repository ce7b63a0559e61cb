mca-params(1)

# NAME

mca-params - see, compare, migrate and apply a cluster's MCA parameters

# SYNOPSIS

*mca-params show* [_HOST_] [*--trace*] [*--format* text|json|conf|env]++
*mca-params show --hosts* _LIST_ [*--format* text|json]++
*mca-params diff* [_OLD_] _NEW_ *--hosts* _LIST_++
*mca-params import* _DIR_ [*--hosts* _LIST_]++
*mca-params exec --* _COMMAND_ [_ARGUMENT_]...

# OPTIONS

*--file* _FILE_
	Read _FILE_, or standard input for *-*. If it is given several times, the
	last file wins. The default is the files that the plug-in would read in the
	Open MPI whose *ompi_info* is on *PATH*. For any but the one that mca-params
	was built for, finding them runs *ompi_info*, unless *OPAL_SYSCONFDIR* is set.

*--hosts* _LIST_, *--hostfile* _FILE_
	The hosts, as in *mca-params-lint*(1).

*--help*, *--version*

# SHOW

Prints what the INI files give _HOST_, by default this host, with file and line.
Lists are expanded. Flat files and the environment are not shown; *ompi_info*
shows all levels together. Like a rank, it passes over a bad line that is for
other hosts.

*--trace*
	Add the sections that matched, what each value overrode, and what was
	withdrawn.

*--format conf*
	A flat file that a stock Open MPI reads to the same effect. What such a file
	cannot hold is named on standard error: *env.* keys, keys with a colon, and
	values with white space at an end.

*--format env*
	*export* lines that are safe to *eval*. Keys that make no shell variable are
	named on standard error.

*--format json*
	An object with *host* and *settings*. A setting has *key*, *value*, *file* and
	*line*, and *too_early* if Open MPI may read it before the plug-in loads.
	*--trace* adds *overrides* to each, and *sections* and *withdrawn* to the object.

With *--hosts* or *--hostfile*, hosts with equal settings stand together under a
folded name, with a table of their interfaces. The JSON form is an object with
*groups*, each with *hosts*, *count* and *settings*.

# DIFF

Prints the settings that hosts lose (*-*) and gain (*+*) from _OLD_ to _NEW_,
grouped by change. Reordering and reformatting are no change. Without _OLD_, it
compares with the files of *--file* or their default.

# IMPORT

Prints one INI file that gives each host exactly what its flat file gave it,
and checks that first. Lines that all hosts share come before any section, and
so reach hosts that _DIR_ does not name too. Per-interface keys become lists, and
*-x* lines become *env.* keys. Comments are not kept. *--hosts* picks some of
the hosts.

A host's file is one of:

- _DIR/HOST.conf_;
- _DIR/openmpi-mca-params.conf.HOST_, as *clush --rcopy* leaves a file;
- in or below _DIR/HOST/_ or _DIR/openmpi.HOST/_, the first there is of
  _openmpi-mca-params.conf_, _mca-params.conf_ and a lone other _.conf_ file.

Other entries, and override files, are left out and named on standard error.

# EXEC

Runs _COMMAND_ with this host's *env.* keys, and its parameters as *OMPI_MCA\_*
variables. It never replaces a variable that is set, or a key of
_~/.openmpi/mca-params.conf_.

This serves what loads no plug-in: MPICH, MVAPICH, an Open MPI built without
dlopen, and libraries that read their variables before *MPI_Init*. Put it after
the launcher, so that it runs on each host:

```
mpiexec -n 64 mca-params exec -- ./solver
```

# EXIT STATUS

0 on success. 2 for bad arguments or a broken file, with nothing on standard
output. *diff* gives 1 if anything changes. *exec* becomes the command, and gives
126 if that cannot be run and 127 if it is not found.

# SEE ALSO

*mca-params.ini*(5), *mca-params-lint*(1)
