mca-params(1)

# NAME

mca-params - see, compare, migrate, apply, verify and measure a cluster's MCA parameters

# SYNOPSIS

*mca-params show* [_HOST_] [*--trace*] [*--format* text|json|conf|env]++
*mca-params show --hosts* _LIST_ [*--format* text|json]++
*mca-params diff* [_OLD_] _NEW_ *--hosts* _LIST_++
*mca-params import* _DIR_ [*--hosts* _LIST_]++
*mca-params exec --* _COMMAND_ [_ARGUMENT_]...++
*mca-params status* [*--format* text|json]++
*mpirun -N 1 mca-params measure*

# OPTIONS

*--file* _FILE_
	For *show*, *diff* and *exec*. Read _FILE_, or standard input for *-*. A folder
	stands for its _mca-params.ini_ and _mca-params.d_. If the option is given
	several times, the last file wins. The default is the files that the plug-in
	would read.

*--hosts* _LIST_, *--hostfile* _FILE_
	The hosts, as in *mca-params-lint*(1).

*--interfaces* _FILE_
	For *show* and *diff*. What other hosts have, to decide *interface=* and
	*network=*. This decides all that it can:

```
{ clush -a ls /sys/class/net; clush -a ip -o addr
  clush -a ls /sys/class/infiniband; } >interfaces.txt 2>&1
```

*--given* _CONDITION_
	For *show*, *diff* and *exec*. States that a condition holds, as in
	*local_rank=2* or *openmpi=5.0*, or with a leading *!* that it does not. It
	may be repeated, and beats every other source of facts.

*--help*, *--version*

# WHICH OPEN MPI

The default files, the flat files and the synonyms are those of the Open MPI
whose *ompi_info* is on *PATH*, or else of the one that mca-params was built for.
*OPAL_PREFIX* and its like count as they do in Open MPI. *--given openmpi=* picks
the synonyms of another series.

Finding this out takes a few milliseconds, since it reads that build's library
and does not start it. Only a static build, and an *ompi_info* that is a wrapper
script, are run and asked, which can take half a second.

# SHOW

Prints what the INI files give _HOST_, by default this host, with file and line.
Lists are expanded. Like a rank, it passes over a bad line that is for other
hosts.

Without _HOST_, conditions are decided by looking at this machine. With it, they
are decided by *--interfaces* and *--given* alone. A section that stays open does
not apply, and is named.

A comment marks a line that is read before the plug-in loads, and one that counts
only where *mpirun* runs. *--hosts* and *diff* have these marks too.

A daemon has no local rank. So a parameter that only *mpirun* and its daemons read
shows their value, and a line for it under *local_rank=* is named as having no
effect. *diff* too compares the daemons' values.

*--trace*
	Add why each section applies or not, down to the group line or condition,
	what each value overrode, and what was withdrawn.

	For this host, the flat files and the environment count too, so each key of
	the INI files shows the value that a rank of *mpirun* would get, and where that
	stands:

```
btl_tcp_links = 4                  # /home/u/.openmpi/mca-params.conf:1
#   overrides btl_tcp_links = 2    # /etc/openmpi/mca-params.ini:7
```

	From 5.0 on, _pmix-mca-params-override.conf_ binds the daemons. But *mpirun*
	gives its ranks that file's value only if no other flat file, flag or variable
	sets the key, with or without the plug-ins. So for a key that ranks read, such
	as *gds*, the trace can show the override file among the losers.

*--format conf*
	A flat file that a stock Open MPI reads to the same effect. What such a file
	cannot hold is named on standard error: *env.* keys, keys with a colon, values
	with white space at an end, and from 5.0 on the keys of PRRTE, PMIx and ORTE.

*--format env*
	*export* and *unset* lines that do to the calling shell what *exec* does to its
	command. They are safe to *eval*, also again after the files have changed. Keys
	that make no variable are named on standard error.

*--format json*
	An object with *host*, *settings*, and *undecided* if any section is. A section
	has *patterns*, *file* and *line*. A setting has *key*, *value*, *file* and
	*line*. It also has *too_early* if Open MPI may read it before the plug-in
	loads, and *mpirun_host_only* if only the line for *mpirun*'s host counts.
	If there are lines under *local_rank=* that have no effect, *ineffective* lists
	the *key*, *file* and *line* of each.

	*--trace* adds *overrides* to each setting, and *sections*, *verdicts* and
	*withdrawn* to the object. A verdict is a section with *applies* (true, false
	or null) and *reasons*. A reason has *term*, *excludes*, *holds*, *depth* and
	*text*, and *file* and *line* if it stands in a group line.

	A value from outside the INI files has a *source*: *override-file*,
	*environment*, *tune-file*, *user-file*, *exported* or *system-file*. For a
	variable, *file* and *line* are null unless *mpirun* sets it from a flat file.

With *--hosts* or *--hostfile*, hosts with equal settings stand together under a
folded name, with a table of their interfaces. The JSON form is an object with
*groups*, each with *hosts*, *count*, *settings*, and *undecided* and *ineffective*
as above. These settings have no *file* and *line*.

# DIFF

Prints the settings that hosts lose (*-*) and gain (*+*) from _OLD_ to _NEW_,
grouped by change. Either may be a folder. Reordering, reformatting and another
name for a parameter are no change.

Without _OLD_, it compares with the files of *--file*, or else with the site's:
those that a user without any settings would get. Your _~/.openmpi_ and your
variables play no part.

This host's _openmpi-mca-params.conf_ and override file are taken to be every
host's. So a line that repeats their value is no change, and a value of theirs
that a list drops is one, shown with its place. For the keys of PRRTE and PMIx,
_prte-mca-params.conf_, _pmix-mca-params.conf_ and PMIx's override file count
instead.

A change that hangs on an unknown fact is shown with its condition, and the
undecided sections are named on standard error:

```
- env.UCX_NET_DEVICES = mlx5_1:1     # if local_rank=[4-7]
+ env.UCX_NET_DEVICES = mlx5_2:1     # if local_rank=[4-7]
```

A parameter with more than 4,096 such cases counts as changed, and is marked *?*.

A fault in the old files is no error, so that a pipeline can roll back from it.
The hosts that it stops lose the line *# stops at* _FILE_:_LINE_, and gain all
their settings.

# IMPORT

Prints one INI file that gives each host exactly what its flat file gave it,
and checks that first. Lines that all hosts share come before any section, and
so reach hosts that _DIR_ does not name too. Per-interface keys become lists, and
*-x* _NAME_*=*_value_ becomes an *env.* key. Of two names for one parameter, the
one that Open MPI took is kept. Comments are not. *--hosts* picks some of the hosts.

A host's file is one of:

- _DIR/HOST.conf_;
- _DIR/openmpi-mca-params.conf.HOST_, as *clush --rcopy* leaves a file;
- in or below _DIR/HOST/_ or _DIR/openmpi.HOST/_, the first there is of
  _openmpi-mca-params.conf_, _mca-params.conf_ and a lone other _.conf_ file.

These are left out and named on standard error:

- other entries, backups, override files, and the files of PRRTE and PMIx;
- *-x* _NAME_ without a value;
- the second of two synonyms with different values, of which Open MPI may take
  either;
- from 5.0 on, one of two launcher keys that withdraw each other, such as an
  include list and an exclude list;
- a line such as *NCCL_SOCKET_IFNAME=eth0*, which Open MPI ignores.

Two things change:

- In a flat file, the blank in _eth0, ib0_ is part of the second name. An INI file
  cannot say that, so _ib0_ begins to count. This is named too.
- From 5.0 on, keys of PRRTE and PMIx such as *gds* and *oob_tcp_if_include* do
  nothing in _openmpi-mca-params.conf_ unless *OMPIHOME* is set. In the INI file
  they take effect.

# EXEC

Runs _COMMAND_ with this host's *env.* keys, and its parameters as *OMPI_MCA\_*
variables. This serves what loads no plug-in: MPICH, MVAPICH, an Open MPI built
without dlopen, and libraries that read their variables before *MPI_Init*. Put it
after the launcher, so that it runs on each host:

```
mpiexec -n 64 mca-params exec -- ./solver
```

The order of precedence is that of *mca-params.ini*(5), with or without the
plug-in. It never replaces a variable of the user's, and leaves out each
parameter that a higher level sets under any name, also by a flag of an *mpirun*
that it starts. Where a list replaces the
number in the system's flat file, it exports 0, which means auto-detect.

It notes its changes in *OMPI_INI_TOOL\_* variables. A later *exec* undoes them, and
so does the plug-in on another host, so that each host gets its own values. On
the same host, the values from *--file* or *--given* stay, above the INI files
and below the user's flat file. A variable that you export again with the very
same value still looks like ours; give it with *--mca* or *-x* _NAME_*=*_value_.

The plug-in undoes inside *MPI_Init*, which is too late for a variable such as
*OMP_NUM_THREADS*. A parameter that is read before any plug-in loads cannot be
undone in time either. Where its line is not for every host, it holds only with
*exec* after the launcher:

- Before *mpirun*, *srun* and their like, *exec* leaves it out and says so, as
  *show --format env* does. An *mpirun* inside a script drops it.
- If it reaches another host all the same, through *srun* in a script or through
  *MPI_Comm_spawn*, it stops the job unless that host has the same value.

From 5.0 on it exports no key of PRRTE or PMIx, since *mpirun* would send that to
every host. So *--file* and *--given* have no effect on those keys, not even on
this host: the PMIx plug-in takes them from the files that it reads itself. *exec*
names each such key of another *--file* on standard error. To try a file on a
whole job, the launcher included, put it where each host can read it, and name it
in place of the default files:

```
mpirun --mca mca_base_ini_files /shared/new.ini ./solver
```

Without *--file*, an *exec* before that *mpirun* reads the same file. The *orte\_\**
keys of 4.1 are left out too, since up to 5.0.5 *mpirun* takes them for PRRTE's.

*mca_base_ini_report = 1* works as it does in the plug-in. Under *srun* or Hydra, a
fault in the files also ends the other ranks, which would wait for this one for
ever.

# STATUS

Proves through the real *ompi_info*, and from 5.0 on *prte_info*, that the
plug-ins load on this host and that its values are taken. Healthy hosts with the
same files print the same bytes, so that *clush -ab mca-params status* folds them:

```
Open MPI 5.0.11
Open MPI plug-in 0.2.0
PMIx plug-in 0.2.0
9f2c...e41b  /etc/openmpi/mca-params.ini
ok
```

Each file has its SHA-256, as *sha256sum* prints it. The files and settings are
those of the calling user's jobs. In place of *ok* there is a line that starts
with *problem:* for each of these:

*missing-plugin*, *outdated-plugin*
	A plug-in does not load, or is older than this command.

*open-mpi-fails*
	There is no *ompi_info*, or it or *prte_info* fails.

*turned-off*
	*mca_base_ini_files* or *mca_base_param_files* is *none*.

*bad-file*
	A fault stops this host's ranks, one local rank, or from 5.0 on its daemons.
	That includes a site's session folder that is missing, or closed to other users.

*unreadable*
	Other users cannot read a file of the site's or the Open MPI plug-in, or cannot
	enter a folder on the way. This goes by the mode for others, so root sees it too.

*value-not-taken*
	A line wins, but the parameter has its value from elsewhere. Names that the
	build does not list are for *mca-params-lint*(1) to judge.

*missing-interface*
	An include list, a per-interface value, or a device list of UCX, NCCL or
	libfabric names what this host lacks, for any local rank. Of networks and of
	beginnings of names, and in the launcher's lists, one that fits is enough,
	unless each job would warn.

*--format json* gives an object with *ok*, *open_mpi*, *plugins* (*open_mpi* and
*pmix*, each a version or null), *files* (each with *file* and *sha256*) and
*problems* (each with a *kind* from above and a *message*).

# MEASURE

Start it on each host with a launcher that speaks PMIx. It finds which
interfaces reach the other hosts, measures their TCP bandwidth and latency, and
prints an INI file with *btl_tcp_if_include*, *btl_tcp_bandwidth* and
*btl_tcp_latency*:

```
mpirun -N 1 mca-params measure > 50-links.ini
srun --mpi=pmix --ntasks-per-node=1 mca-params measure > 50-links.ini
```

Only the measured hosts are named, and those that measure alike share a section.
Standard error gets the progress, each interface that is left out and why, and
each link that is much slower than the others of its network. Pairs of hosts
run side by side, for one or two seconds on each network. They fill the links, so
use idle hosts. Further processes on a host only wait.

A bandwidth is the payload that one TCP connection sends, so about 96% of an
Ethernet link's rate. A latency is half the shortest round trip. Open MPI uses
only a host's links of the very lowest latency, so close latencies are written
equal, except for a link with less than 5% of the fastest one's bandwidth. Where
they really differ, the section also sets *pml_ob1_use_all_rdma*.

The file is safe for a job on any of the hosts, with Open MPI 4.1 too. So a
network that only some hosts have is kept, but of two that different hosts have,
only the one with more hosts is. If no job spans both groups, measure each group
alone. Keep the order of the include list, on which 4.1 depends.

Each process listens on a free TCP port of each interface while it runs, and
calls only the addresses that the others announce through the launcher. Both
ends prove themselves with random tokens. A firewall must let these ports
through. Only IPv4 is measured, by each interface's first address.

Open MPI 4.1 can hang on an interface that has several IPv4 addresses. Such an
interface is left out if another network joins all hosts, and else named.

A link that dies on the way is left out. If no network joins all hosts, or a
process does not report for 12 seconds, *measure* says so, prints no file and
ends the job. Both waits for a process, this one and 30 seconds at the start,
grow by a second for each 100 processes. If the link that died is the launcher's
own, *mpirun* may still wait for its daemon after that message.

Only this verb needs the PMIx library, _libpmix.so.2_.

# EXIT STATUS

0 on success. 2 for bad arguments or a broken file, with nothing on standard
output. *diff* gives 1 if anything changes, and *status* if there is a problem.
*exec* becomes the command, and gives 126 if that cannot be run and 127 if it is
not found.

# SEE ALSO

*mca-params.ini*(5), *mca-params-lint*(1)
