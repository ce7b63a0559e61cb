mca-params(1)

# NAME

mca-params - see, compare, migrate, apply, measure and check a cluster's MCA parameters

# SYNOPSIS

*mca-params show* [_HOST_] [*--trace*] [*--format* text|json|conf|env]++
*mca-params show --hosts* _LIST_ [*--format* text|json]++
*mca-params diff* [_OLD_] _NEW_ *--hosts* _LIST_++
*mca-params import* _DIR_ [*--hosts* _LIST_]++
*mca-params exec --* _COMMAND_ [_ARGUMENT_]...++
*mca-params facts* [*--file* _FILE_]++
*mca-params status* [*--ompi-info* _PATH_] [*--format* text|json]++
*mpirun -N 1 mca-params measure*++
*mpirun -N 1 mca-params check* [*--timeout* _SECONDS_] [*--format* text|json]

# OPTIONS

*--file* _FILE_
	For *show*, *diff*, *exec* and *facts*. Read _FILE_, or standard input for *-*. A folder
	stands for its _mca-params.ini_ and _mca-params.d_. If the option is given
	several times, the last file wins. The default is the files that the plug-in
	would read.

*--hosts* _LIST_, *--hostfile* _FILE_
	The hosts, as in *mca-params-lint*(1).

*--interfaces* _FILE_
	For *show* and *diff*. What other hosts have, to decide conditions, *pick* lines
	and items for networks. See *FACTS*.

*--given* _CONDITION_
	For *show*, *diff* and *exec*. States that a condition holds, as in
	*local_rank=2* or *openmpi=5.0*, or with a leading *!* that it does not. It
	may be repeated, and beats every other source of facts.

*--ompi-info* _PATH_
	For *status* and *check*. The Open MPI to try; see *WHICH OPEN MPI*.

*--timeout* _SECONDS_
	For *check*. How long a rank may make no progress, from 1 to 3600. The default
	is 10.

*--help*, *--version*

# SHOW

Prints what the INI files give _HOST_, by default this host, with file and line.
Lists are expanded.

```
$ mca-params show gpu07
btl_tcp_bandwidth = 1000           # /etc/openmpi/mca-params.ini:9
btl_tcp_bandwidth_ib0 = 40000      # /etc/openmpi/mca-params.ini:9
```

Without _HOST_, conditions are decided by looking at this machine. With it, they
are decided by *--interfaces* and *--given* alone. A section that stays undecided
does not apply, and is named. Like a rank, *show* passes over a bad line that is for
other hosts.

With *--hosts* or *--hostfile*, it prints each host class once: the hosts that get
equal settings, under a folded name and with a table of their interfaces. Keys that
differ by local rank stand in a table too:

```
$ mca-params show --hosts gpu01 --interfaces facts.txt
---------------
gpu01 (1)
---------------
  local rank  env.CUDA_VISIBLE_DEVICES  env.UCX_NET_DEVICES
  0           0                         mlx5_1:1
  1           1                         mlx5_2:1
  2           2                         mlx5_1:1
  3           3                         mlx5_2:1
```

A *pick* or *each* line that the facts do not decide is printed as it was written,
with what is missing. *--given local_rank=* decides *each*. Another host's binding is
not known, so for *nearest* a remark gives the result on each NUMA node:
_mlx5\_1:1 on 0 | mlx5\_2:1 on 1_.

Three kinds of line are marked, here and in *diff*:

- one that is read before the plug-in loads;
- one that counts only where *mpirun* runs;
- one under *local_rank=* for a parameter that only *mpirun* and its daemons read.
  They have no local rank, so it has no effect, and their value is the one shown or
  compared.

*--trace*
	Add why each section applies or not, down to the group line or condition,
	what each value overrode, what was withdrawn, and why each device was picked or
	passed over:

```
env.UCX_NET_DEVICES = mlx5_1:1     # /etc/openmpi/mca-params.ini:2
#   from pick env.UCX_NET_DEVICES = rdma=infiniband, nearest
#     mlx5_0:1: its link layer is ethernet
#     mlx5_1:1: picked
#     mlx5_2:1: it is not active but down
```

	For this host, the flat files and the environment count too, so each key of
	the INI files shows the value that a rank of *mpirun* would get:

```
btl_tcp_links = 4                  # /home/u/.openmpi/mca-params.conf:1
#   overrides btl_tcp_links = 2    # /etc/openmpi/mca-params.ini:7
```

*--format conf*
	A flat file that a stock Open MPI reads to the same effect. What such a file
	cannot hold is named on standard error: *env.* keys, keys with a colon, values
	with white space at an end, and from 5.0 on the keys of PRRTE, PMIx and ORTE.

*--format env*
	*export* and *unset* lines that do to the calling shell what *exec* does before a
	launcher. They are safe to *eval*, also again after the files have changed. Keys
	that make no variable are named on standard error. Unlike *exec* there, it keeps
	the *pick* lines that are the same for all ranks of this host.

*--format json*
	See *JSON*.

# FACTS

Prints all that conditions, *pick* and the linter can ask of this host, as one line of
JSON. Collect every host's line in one file, and give that to *--interfaces*:

```
clush -a mca-params facts >facts.txt
mca-params show gpu07 --interfaces facts.txt --trace
```

The line holds its host's name, so what a parallel shell puts in front does not
matter. These do as well. *srun* cuts long lines, and needs *--label* so that the
pieces can be joined.

```
pdsh -w 'gpu[01-16]' mca-params facts >facts.txt
srun --label --ntasks-per-node=1 mca-params facts >facts.txt
ansible all -a 'mca-params facts' >facts.txt
```

- The memlock limit is that of this process, so collect with the launcher that starts
  the jobs.
- *path=* is answered only for the paths that the INI files name. For a file that is not
  live yet, give *--file*.
- A later line for a host replaces an earlier one.

*--interfaces* also reads plain listings of interfaces; see *mca-params-lint*(1).

# DIFF

Prints the settings that hosts lose (*-*) and gain (*+*) from _OLD_ to _NEW_. Hosts
with the same change stand together. Reordering, reformatting and another name for
a parameter are no change.

```
$ mca-params diff new.ini --hosts 'gpu[01-16]'
---------------
gpu[01-04] (4)
---------------
- btl_tcp_links = 1
+ btl_tcp_links = 2
```

Either side may be a folder. Without _OLD_, it compares with the files of *--file*,
or else with the site's: those that a user without any settings would get. Your
_~/.openmpi_ and your variables play no part, but for *mca_base_ini_sysconfdir*.

Flat files
	This host's _openmpi-mca-params.conf_ and override file are taken to be every
	host's. So a line that repeats their value is no change, and a value of theirs
	that a list drops is one, shown with its place. For the keys of PRRTE and PMIx,
	_prte-mca-params.conf_, _pmix-mca-params.conf_ and PMIx's override file count
	instead.

A fault in the old files
	It is no error, so that a pipeline can roll back from it. The hosts that it
	stops lose the line *# stops at* _FILE_:_LINE_, and gain all their settings.

Unknown facts
	A scenario is one way in which the unknown facts may turn out. A change that
	holds in only some scenarios is shown with its condition, and the undecided
	sections are named on standard error. A parameter with more than 4,096 scenarios
	counts as changed, and is marked *?*.

```
- env.UCX_NET_DEVICES = mlx5_1:1     # if local_rank=[4-7]
+ env.UCX_NET_DEVICES = mlx5_2:1     # if local_rank=[4-7]
```

# IMPORT

Prints one INI file that gives each host exactly what its flat file and its files of
variables gave it, and checks that first.

```
mkdir old
clush -a --rcopy /etc/openmpi/openmpi-mca-params.conf --dest old
mca-params import old >new.ini
```

Lines that all hosts share come before any section, and so reach hosts that _DIR_
does not name too. Per-interface keys become lists, and *-x* _NAME_*=*_value_ becomes
an *env.* key. Of two names for one parameter, the one that Open MPI took is kept.
Comments are not. *--hosts* picks some of the hosts.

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
- one of two keys that exclude each other, such as an include list and an exclude
  list;
- a flat file's line such as *NCCL_SOCKET_IFNAME=eth0*, which Open MPI ignores.

Two things that a flat file loses begin to count: _ib0_ in _eth0, ib0_, which is
named too, and from 5.0 on the keys of PRRTE and PMIx. See *QUIRKS OF OPEN MPI* in
*mca-params.ini*(5).

## Files of variables

_nccl.conf_, _ucx.conf_ and scripts of *export* lines become *env.* keys, and an
*OMPI_MCA\_* variable becomes its parameter. A host may have any number of them beside
its flat file.

```
clush -a --rcopy /etc/nccl.conf /etc/profile.d/mpi.sh --dest old
mca-params import old >new.ini
```

Such a file is one of:

- _DIR/nccl.conf.HOST_, _DIR/ucx.conf.HOST_ or _DIR/NAME.sh.HOST_;
- _DIR/HOST.sh_, _DIR/HOST.env_, or a _DIR/HOST.conf_ that sets only variables;
- in or below _DIR/HOST/_, each _nccl.conf_, _.nccl.conf_, _ucx.conf_, _\*.sh_ and _\*.env_.

An assignment that a shell would expand, such as _A=$HOME_, is left out and named. Any
other command is an error.

# EXEC

Runs _COMMAND_ with this host's *env.* keys, and its parameters as *OMPI_MCA\_*
variables. Put it after the launcher, so that it runs for each rank:

```
mpiexec -n 64 mca-params exec -- ./solver
```

This serves what loads no plug-in: MPICH, MVAPICH, an Open MPI in a container or
built without dlopen, and libraries that read their variables before *MPI_Init*.

*mca_base_ini_report = 1* works as it does in the plug-in. Under *srun* or Hydra, a
fault in the files also ends the other ranks, which would wait for this one for
ever.

## What wins

The order is that of *mca-params.ini*(5), with or without the plug-in. This job gets
4, whatever the files say:

```
mpirun --mca btl_tcp_links 4 mca-params exec -- ./solver
```

*exec* replaces a variable of the user's only for a *force* line. It leaves out each
parameter that a higher level sets under any name, also by a flag of an *mpirun* that it starts.

- Values from *--file* or *--given* hold on this host, above the INI files and below
  the user's flat file.
- Where a list replaces the number in the system's flat file, it exports 0, which
  means auto-detect.
- Only the plug-in can withdraw a flat file's exclude list for an include list, or
  the other way round. Without it, Open MPI refuses the pair.
- A variable that you export again with the very value that *exec* gave it does not
  count as yours. Give it with *--mca* or *-x* _NAME_*=*_value_.

## Before a launcher

What *exec* exports holds for its own host. Each rank on another host gets its own
values in their place, from the plug-in or from a later *exec*:

```
mca-params exec -- mpirun ./solver
```

Three kinds of line cannot work there. Before *mpirun*, *srun* and their like, *exec*
leaves them out and says so:

- A key that differs by local rank, also through *each* or *nearest*. A batch script and
  *salloc*'s shell count as no rank, unless *--given local_rank=* says so.
- Any other *pick* line, or a list with an item for a network, since the launcher would
  hand this host's devices to other hosts.
- A parameter that is read before any plug-in loads, unless its line is for every
  host. An *mpirun* inside a script drops it too. If it reaches another host all the
  same, through *srun* in a script or *MPI_Comm_spawn*, it stops the job unless that
  host has the same value.

The plug-in acts inside *MPI_Init*, which is too late to replace a variable such as
*OMP_NUM_THREADS*. MPICH loads no plug-in, so its ranks on other hosts would keep this
host's values. For all of these, put *exec* after the launcher.

## The launcher's keys

From 5.0 on, *exec* in a rank exports the keys that a rank's PMIx reads, such as
*psec* and *gds*, as *PMIX_MCA\_* variables:

```
srun mca-params exec -- apptainer exec app.sif solver
```

It exports no other key of PRRTE or PMIx, and outside a rank none at all, since
*mpirun* would send them to every host. The same goes for 4.1's *orte\_\** keys, which
*mpirun* up to 5.0.5 takes for PRRTE's.

So *--file* and *--given* do not reach the launcher, whose plug-in reads the files
itself; *exec* names each such key of another *--file* on standard error. To try a
file on a whole job, put it where each host can read it, and name it in place of the
default files. An *exec* before this *mpirun*, without *--file*, reads it too.

```
mpirun --mca mca_base_ini_files /shared/new.ini ./solver
```

# STATUS

Proves that this host obeys its files. It starts one real rank through *mpirun*, and
holds that rank's values against the files; from 5.0 on it asks *prte_info* too.
Healthy hosts with the same files print the same bytes, so that
*clush -ab mca-params status* folds them:

```
Open MPI 5.0.11
Open MPI plug-in 0.3.0
PMIx plug-in 0.3.0
9f2c...e41b  /etc/openmpi/mca-params.ini
ok
```

Each file has its SHA-256, as *sha256sum* prints it. The files and settings are
those of the calling user's jobs.

It serves as a Slurm prolog or health check: as root, with no *HOME* or *PATH*, and
inside or outside an allocation or a job. Its rank stays on this host, and takes none
of the launcher's fixed ports. For what lies between hosts, see *CHECK*.

In place of *ok* there is a line that starts with *problem:* for each of these:

*missing-plugin*, *outdated-plugin*
	A plug-in does not load, or is older than this command.

*open-mpi-fails*
	There is no *ompi_info* or *mpirun*, or *prte_info* or the rank's job fails.

*turned-off*
	*mca_base_ini_files* or *mca_base_param_files* is *none*.

*bad-file*
	A fault stops this host's ranks, one local rank, or from 5.0 on its daemons.
	That includes a site's session folder that is missing, or closed to other users.

*unreadable*
	Other users cannot read a file of the site's or the Open MPI plug-in, or cannot
	enter a folder on the way. This goes by the mode for others, so root sees it too.

*value-not-taken*
	A line wins, but the rank or *prte_info* has its value from elsewhere, or calls it
	invalid. Names that the build does not list are for *mca-params-lint*(1) to judge.

*missing-interface*
	An include list, a per-interface value, or a device list of UCX, NCCL or
	libfabric names what this host lacks, for any local rank. Of networks and of
	beginnings of names, and in the launcher's lists, one that fits is enough,
	unless each job would warn.

*dead-device*
	An include list takes in an interface that has no carrier, or a device list names
	an RDMA port that is not active. A device that *pick* passes over is no problem,
	since jobs run without it; *check* names an unplugged interface all the same.

# MEASURE

Finds which interfaces reach the other hosts, measures their TCP bandwidth and
latency, and prints an INI file. Start it on each host with a launcher that speaks
PMIx. It fills the links, so use idle hosts.

```
mpirun -N 1 mca-params measure > 50-links.ini
srun --mpi=pmix --ntasks-per-node=1 mca-params measure > 50-links.ini
```

The file has rules by network, so a new or renamed host gets the right values. Only
a host that differs has a section of its own:

```
[network=10.1.0.0/24]
pick oob_tcp_if_include = network=10.1.0.0/24, network=10.2.0.0/24
pick btl_tcp_if_include = network=10.1.0.0/24, network=10.2.0.0/24
btl_tcp_bandwidth = 10.1.0.0/24=96, 10.2.0.0/24=861
btl_tcp_latency = 10.1.0.0/24=12, 10.2.0.0/24=12

[node03]
btl_tcp_bandwidth_ib0 = 287
```

Standard error gets the progress, each pair of hosts that fails, each interface that
is left out and why, and each link that is much slower than the others of its network.
These remarks do not change the exit status; for a verdict, use *check*.

The file
	Its header leaves alone a host that is not on the first network. The launcher's
	line, *oob_tcp_if_include*, has the networks that join all measured hosts. Subnets
	that reached each other through a router get a *# lint: routed* comment.

	It is safe for a job on any of the measured hosts, with Open MPI 4.1 too. Where
	*pick* would give a host a wrong interface or order, its section lists them by
	name; keep that order. If that goes for every host, the commonest list takes the
	place of the *pick* line.

The probes
	Every pair of hosts on a network is tried with full-size packets, which finds a
	firewall between two hosts and a small MTU between two switches. The links with
	the most failures are left out until the rest all reach each other.

The figures
	A bandwidth is the payload that one TCP connection sends, so about 96% of an
	Ethernet link's rate. A latency is half the shortest round trip. Close latencies
	are written equal, so that Open MPI uses all the links, except for a link with less
	than 5% of the fastest one's bandwidth. Where they really differ, the section also
	sets *pml_ob1_use_all_rdma*.

The networks
	A network that only some hosts have is kept. Of two that different hosts have,
	only the one with more hosts is; if no job spans both, measure each one's hosts
	alone. Only IPv4 is measured, by each interface's first address. An interface with
	several is left out if another network joins all hosts, and else named.

The traffic
	Pairs of hosts run side by side, for one or two seconds on each network. Further
	processes on a host only wait. Each host listens on a TCP port of each interface:
	within *btl_tcp_port_min_v4* and *btl_tcp_port_range_v4* if the settings in force
	have those, and else on any free one, which a firewall must let through. It calls
	only the addresses that the others announce through the launcher, and both ends
	prove themselves with random tokens.

Failures
	A link that dies on the way is left out. If no network joins all hosts, or a
	process does not report for 12 seconds, *measure* says so, prints no file and ends
	the job. That wait, and one of 30 seconds at the start, grow by a second for each
	100 processes. If the link that died is the launcher's own, *mpirun* may still
	wait for its daemon after that message.

Only *measure* and *check* need the PMIx library, _libpmix.so.2_.

# CHECK

Runs a real MPI job, with the settings and the transport that the caller's own job
would get. It exits 0 if jobs run as the files say, and 1 if not.

```
mpirun -N 1 mca-params check
srun --mpi=pmix --ntasks-per-node=1 mca-params check
```

When all is well it prints the hosts, the transport, the devices that carried the
bytes, and any notes:

```
Open MPI 4.1.4 ran 4 ranks on node[01-04]
transport: ob1 over TCP
devices: eth0, ib0 on node[01-04]
ok
```

Otherwise it prints only the faults, one on a line, with the file and line where one
is to blame:

```
fault: node02: ib0 carries 96 Mbps in the best of 3 tries, where btl_tcp_bandwidth gives it 861 Mbps (/etc/openmpi/mca-params.d/50-links.ini:8)
```

Progress goes to the terminal; without one, only a slow step is named, on standard
error. The launcher adds its own message there on a status of 1.

## The job

Every pair of ranks exchanges messages of 8 bytes to 1 MiB and checks the data, and
a collective follows. Several ranks may share a host. In a job of more than 128 ranks,
each meets a sample of about 128 others, and a note says so.

A rank that makes no progress for *--timeout* seconds counts as stuck. *MPI_Init* gets
half as long again, and a second more for each 100 ranks. The ranks then compare what
they know through the launcher, and probe the TCP networks in use as *measure* does,
on the same ports.

So *check* ends even where the job hangs or crashes. It does need a launcher that
works: if *mpirun* cannot reach its daemons, no rank starts. Name another network for
that run, as in *mpirun --mca oob_tcp_if_include 10.2.0.0/24*.

Links are timed only where an INI file gives them a *btl_tcp_bandwidth* and the job
ran on ob1 over TCP. That fills them for a moment, and other traffic can make one look
slow. RDMA links are not timed.

## Faults and notes

The names are the *kind* in *--format json*. These are faults:

*unreachable*
	Calls fail between two hosts, or two sets of hosts, on the network that it names:
	a firewall, a wrong cable or a missing route.

*mtu*
	Small packets pass and full-size ones are lost, at a host or between two sides.

*dead-device*, *missing-interface*, *bad-file*
	As in *STATUS*. From 5.0 on, a daemon of *mpirun* stops at a bad line before *check*
	starts, and names the line itself. Here *dead-device* also covers an interface with
	an address and no carrier that *pick* passes over, and a failed job on a host with no
	active RDMA port.

*interface-order*
	Open MPI 4 pairs the hosts' interfaces in an order on which jobs hang, or one in use
	has several addresses. The first is a race, so it is a fault even if this job ran.
	From 5.0 on, it is the use of the second of two interfaces on one subnet.

*crossed-rails*
	The hosts' devices are on different networks, or in another order.

*gid*
	The slot of *UCX_IB_GID_INDEX* is empty, or a job fails whose hosts have GIDs of
	different kinds there.

*wrong-data*
	A message or the collective gives wrong data, with no error.

*runs-over-tcp*
	A line is meant for RDMA, but the job ran over TCP. It says why.

*different-files*, *missing-plugin*
	A host's INI files are not those of most others, or its ranks do not load the
	plug-in.

*slow-link*
	In the best of three tries, a link carries less than 0.35 of its *btl_tcp_bandwidth*.
	A figure counts as at most 25 Gbps, since one TCP connection fills no faster link,
	and as at most that of the fastest other host.

*job-fails*
	The job hangs or stops, and nothing above explains it. It names the step, and
	quotes the start of what Open MPI printed.

These are faults if the job fails, and else notes:

*override*
	A variable, an option or a flat file overrides a line with another value.

*hosts-disagree*
	Hosts differ in a value that all ranks must agree on, such as UCX's segment sizes.

*memlock*
	The limit on locked memory is too low for a job over RDMA.

*mtu*
	A host's MTU differs from that of the others on its subnet. TCP copes with that.

*dead-device*
	The TCP BTL takes an interface that has no carrier, though no list names it.

These are only notes: *sample*; *gid* for different kinds in a job that ran;
*override* of a launcher's key; *runs-over-tcp* where an RDMA port is active but no line
asks for it; and *runs-without-ucx* where another library took RDMA, so that UCX's lines
have no effect.

# A JOB'S REPORT

To see what the ranks of your own program get, run it with the report on:

```
$ mpirun --mca mca_base_ini_report 1 ./solver
node01: btl_tcp_if_include = eth0 (the mpirun command line or the environment) overrides /etc/openmpi/mca-params.d/50-links.ini:7
node01: UCX_TLS=tcp comes from the environment
```

These are two of its lines; see *mca_base_ini_report* in *mca-params.ini*(5).

# WHICH OPEN MPI

The default files, the flat files and the synonyms are those of the Open MPI
whose *ompi_info* is on *PATH*, or else of the one that mca-params was built for.
*OPAL_PREFIX* and its like count as they do in Open MPI. *--given openmpi=* picks
the synonyms of another series.

Under *mpirun*, *measure* and *check* take that launcher's own Open MPI. Under *srun*,
load its module first, or give *check* the option *--ompi-info*.

Finding this out takes a few milliseconds, since it reads that build's library
and does not start it. Only a static build, and an *ompi_info* that is a wrapper
script, are run and asked, which can take half a second. From 5.0 on, a verb that
needs the flat files of PRRTE and PMIx also asks *prte_info* where they are; *exec*
never does.

# JSON

*show*
	An object with *host*, *settings*, and *undecided* if any section is. A section
	has *patterns*, *file* and *line*. A setting has *key*, *value*, *file* and
	*line*. It also has *too_early* if Open MPI may read it before the plug-in
	loads, and *mpirun_host_only* if only the line for *mpirun*'s host counts.
	If there are lines under *local_rank=* that have no effect, *ineffective* lists
	the *key*, *file* and *line* of each.

	A forced setting has *force*. An undecided one has null as its *value*, its line
	in *written*, and the reason in *undecided*.

*show --trace*
	Adds *overrides* to each setting, and *sections*, *verdicts* and *withdrawn* to
	the object. A verdict is a section with *applies* (true, false or null) and
	*reasons*. A reason has *term*, *excludes*, *holds*, *depth* and *text*, and
	*file* and *line* if it stands in a group line. A value from *pick* or a network
	has its line in *written*, and one from *pick* has a text for each device in
	*devices*.

	A value from outside the INI files has a *source*: *override-file*,
	*environment*, *tune-file*, *user-file*, *exported* or *system-file*. For a
	variable, *file* and *line* are null unless *mpirun* sets it from a flat file.

*show --hosts*
	An object whose member *groups* lists the host classes. Each has *hosts*, *count*,
	*settings*, and *undecided* and *ineffective* as above. These settings have no
	*file* and *line*. Where ranks differ, *by_local_rank* lists the table's rows, each
	with *first*, *last* and the object *values*.

*facts*
	An object with *mca_params_facts* (the version, 1), *host*, *machine*, *cpu_vendor*,
	*cpu_model*, *product*, *memlock* (bytes, or _unlimited_), *paths* (true or false for
	each), *interfaces* and *ports*. What the host does not tell is left out.

	An interface has *name*, *state* (_up_, _down_ or _no-carrier_), *mtu* and
	*addresses*, and they stand in the kernel's order. A port has *device*, *port*,
	*state*, *link_layer*, *interfaces* and *gids* (each with *index*, *gid* and *type*).
	Both have *rate_mbps*, *pci*, *numa_node* and *cpus*.

*status*
	An object with *ok*, *open_mpi*, *plugins* (*open_mpi* and *pmix*, each a version
	or null), *files* (each with *file* and *sha256*) and *problems* (each with a
	*kind* from *STATUS* and a *message*).

*check*
	An object with *ok*, *open_mpi*, *ranks*, *hosts*, *transport* (or null), *devices*
	(each with *hosts* and *names*), *faults* and *notes*. A fault or a note has a *kind*
	from *CHECK*, *hosts* and a *message*. Hosts are folded, as in _node[01-04]_.

# EXIT STATUS

0 on success. 2 for bad arguments or a broken file, with nothing on standard
output. *diff* gives 1 if anything changes, *status* if there is a problem, and
*check* if there is a fault; to *check*, a broken file is one.
*exec* becomes the command, and gives 126 if that cannot be run and 127 if it is
not found.

# SEE ALSO

*mca-params.ini*(5), *mca-params-lint*(1), *mca-params-launcher*(7)
