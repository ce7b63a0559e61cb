mca-params.ini(5)

# NAME

mca-params.ini - per-host MCA parameters for Open MPI

# DESCRIPTION

One file holds the settings of a whole cluster. Its sections choose hosts by name,
by group or by their hardware. The mca-params plug-in applies it inside Open MPI, so that each rank
gets its own host's values and *ompi_info*(1) shows them, with file and line.

```
@gpu = gpu[01-16], rack[a-d]n??, !gpu07

btl = tcp,self                    # before any section: every host

[head_node]
btl_tcp_if_include = eth1

[interface=ib0]                   # whatever the host is called
btl_tcp_bandwidth = 1000, ib0=100Gbps
btl_tcp_latency   = ib0=2us

[@gpu, rdma=infiniband]           # whatever the cards are called
pick env.UCX_NET_DEVICES = rdma=infiniband, nearest
```

Put it beside _openmpi-mca-params.conf_, in the folder that
*ompi_info --path sysconfdir* names. A bad line ends each job that it applies to,
so check the file with *mca-params-lint*(1) first.

A file that one release accepts keeps its meaning in later releases, so it needs
no version line. This page describes version 3 of the format. An earlier release
stops at a form that it does not know, so upgrade a node before its files use one.

# LINES

A line is an assignment, a section's header, a group's definition or a comment.
An assignment is *key = value*, so a flat _mca-params.conf_ is a valid file.

```
# A comment; so is a line that starts with ; or //
btl_tcp_if_include = eth0, ib0    # the same as eth0,ib0
env.PROMPT = "a # b"              # quotes keep the mark
[gpu07]
btl_tcp_if_include = unset        # as if no earlier line had set it
```

Keys
	The line splits at the first *=*. A key holds letters, digits and the
	characters *\_ . : -*. It is read in any letter case, and a leading
	*OMPI_MCA\_* is dropped. The interface in *btl_tcp_bandwidth_enP1s0* and the
	name after *env.* keep their case.

Values
	A value is text, and may be empty, as in Open MPI. Nothing is expanded: _$HOME_
	and _${SLURM_LOCALID}_ stay as they are. Open MPI itself takes _~/_ at the start
	of a parameter's value for the home folder.

*unset*
	This bare word, in any letter case, withdraws what earlier INI lines gave the
	key. It cannot withdraw a value of a flat file.

Quotes
	One pair of single or double quotes around a whole value is removed. Inside
	them, comment marks and white space are text. There are no escapes.

Commas
	White space beside a comma is dropped, except in *env.* values and inside
	quotes. In a list of interfaces or components it is dropped inside quotes too.

Comments
	White space followed by *#* or *;* starts a comment, also after a header.
	_A=1;B=2_ therefore stays whole. Comments may hold any bytes.

Layout and encoding
	Indentation means nothing, and there are no continuation lines. The file is
	ASCII or UTF-8, with or without a byte order mark, with LF or CRLF line ends.
	UTF-16 and bare CR line ends are errors. Outside comments, so are control
	characters, no-break spaces and other invisible characters.

*pick*, *each* and *force*
	These may stand before a key, in any order and letter case; see the sections of
	those names. Such a line takes the same place in the order as any other line for
	its key. _pick = 1_ still sets a key named _pick_.

The forms *key: value*, *export key=value*, *--mca key value* and *-x NAME=value*
are errors that show the corrected line.

# SECTIONS

Every section that applies to a host counts, top to bottom, and for each key the
*last* assignment wins. It wins whole: a later list replaces an earlier list. So
general sections come first, and exceptions last.

```
[login*, @service]                # either
[ip-*, network=10.8.0.0/16]       # both
[@gpu, !gpu07, !path=/etc/spare]  # the group, but for those
[!@cloud]                         # every other host
```

A header lists terms, separated by commas or white space. A term is a host
pattern, a group or a condition, and may have a *!* in front. The section applies
when:

. one of its patterns or groups matches, or it has none; and
. all of its conditions hold; and
. no term with a *!* matches or holds.

*mca-params show --trace* says why each section did or did not apply.

## Host patterns

A pattern matches the whole name from *gethostname*(2), or that name up to its
first dot, in any letter case. Nothing is looked up in DNS.

```
[gpu[01-16,20]]                   # gpu07, and gpu20.example.org
[rack[a-d]n??, login*]
```

*\** and *?*
	Any run of characters, and any one character.

*[01-16,20]*
	Numbers, as Slurm reads them. Each item is padded to the width of its low
	bound, so _n[8-11]_ matches _n8_ and not _n08_. Empty, descending, open and
	stepped ranges are errors.

*[a-d]*, *[0-9a-f]*, *[!x]*
	With a letter or a leading *!* or *^*: one character, as in the shell.

## Conditions

A condition selects by what a host has, or by what the process is.

```
[!rdma=*]
env.UCX_TLS = tcp,sm,self

[cpu=*EPYC*, local_rank=0]
mpi_show_mca_params = file

[openmpi=4.1]
btl_openib_allow_ib = false
```

*interface=*_PATTERN_
	The host has a network interface or an RDMA device (_/sys/class/infiniband_)
	of that name, in any state: _ib0_, _mlx5\_\*_. Letter case counts, and the
	pattern must match the whole name.

*network=*_CIDR_
	One of the host's IPv4 or IPv6 addresses is in that network: _10.8.0.0/16_,
	_fd00:8::/32_.

*path=*_/ABSOLUTE/PATH_
	The path exists: _/dev/nvidia0_, or a marker that provisioning leaves. It
	holds no wildcards, commas or white space. A dangling link does not count, nor
	does a path in a folder that the user cannot enter.

*rdma=*_PATTERN_
	The host has an active RDMA port whose link layer matches: _infiniband_,
	_ethernet_ for RoCE, _unknown_ for Amazon's EFA, or _\*_. A pattern that matches
	none of these, such as _roce_, is an error.

*cpu=*_PATTERN_
	The machine type (_aarch64_), the processor's vendor (_AuthenticAMD_) or its model
	name (_\*EPYC\*9654\*_) matches.

*product=*_PATTERN_
	The product name in _/sys/class/dmi/id_ matches: _DGX\*_, _p5.48xlarge_.

*openmpi=*_PATTERN_
	The pattern matches Open MPI's version, whole or up to a dot. _4_, _4.1_ and
	_4.1.4_ all match 4.1.4, and _[5-6]_ matches 5.0.8.

*local_rank=*_PATTERN_
	The process is that rank on its host: _0_, _[4-7]_, _\*[0,2,4,6,8]_. The number
	is the first of *OMPI_COMM_WORLD_LOCAL_RANK*, *MPI_LOCALRANKID* (Hydra),
	*MV2_COMM_WORLD_LOCAL_RANK*, *PALS_LOCAL_RANKID*, *FLUX_TASK_LOCAL_ID* and
	*SLURM_LOCALID* that is set. It never holds in a launcher or daemon, or where
	none of those is set.

_PATTERN_ is the language of host patterns. In *rdma=*, *cpu=* and *product=* letter
case does not count, and *?* or *\** stands for a blank or a sign.

A condition takes one value, so
_[local_rank=0,1]_ means rank 0 on a host named _1_; write _[local_rank=[0,1]]_.
For either of two conditions, define a group twice.

A process looks at its machine only for the facts that a header asks about, and
for each at most once. For another host the tools know what *--interfaces* lists
and *--given* states; see *mca-params*(1).

## Groups

*@*_NAME_ *=* _TERMS_ gives a name to the terms of a header, other groups included.
Defining a name again adds to it.

```
@gpu   = gpu[01-32], !gpu07
@gpu   = path=/dev/nvidia0        # and any other host that has a GPU
@cloud = network=10.8.0.0/16
@fast  = @gpu, interface=mlx5_*, !@cloud
@spare =                          # an empty group
```

Each line stands for itself, so a *!* takes hosts out of its own line only. A
definition stands before the first section of any file, and holds in all the files
that are read together, also in earlier ones. A name holds letters, digits and
*\_ . -*, and is read in any letter case.

A rank runs no command and asks no server, so generate the groups that another
system keeps. This makes one of each Slurm partition, in your own copy of the
files. Lint that copy before it goes live, since a header that names a retired
partition would stop every job.

```
sinfo -h -N -o '@%R = %n' >site/mca-params.d/00-partitions.ini
mca-params-lint site
```

# PICK

*pick* _KEY_ *=* _TERMS_ sets the key to this host's live devices that fit the terms,
whatever they are called. Each process chooses as it starts, so the next job passes
over a port that has gone down.

```
[rdma=infiniband]
pick env.UCX_NET_DEVICES = rdma=infiniband, nearest
pick env.NCCL_IB_HCA     = rdma=infiniband, rate=200Gbps

[network=10.8.0.0/16]
pick btl_tcp_if_include = network=10.8.0.0/16, !docker*
```

A device is live if it is an active RDMA port, or an interface that is up with a
carrier and an address. For Open MPI's own lists the address must be IPv4, and
link-local IPv6 never counts. _lo_ is taken only if a term names it in full.

*mca-params show --trace* says why each device was picked or passed over. RDMA was
tried on soft RoCE. InfiniBand and GPU hardware were not tried.

## Terms

A device must fit each kind of term in the line. Two terms of one kind are
alternatives.

_PATTERN_
	Its name matches: _eth0_, _mlx5\_\*_, or one port as in _mlx5\_0:1_. A lone _\*_ keeps
	every live device.

*rdma=*_PATTERN_
	It is a port with that link layer, or an interface of such a port.

*network=*_CIDR_
	It is an interface with an address there, or a port of such an interface.

*rate=*_BANDWIDTH_
	It reports at least that rate. The unit is required: _rate=100Gbps_.

*!*_TERM_
	The term, which is any of those above, does not keep it.

*nearest*
	Of the devices that are left, it is on a NUMA node that the process is bound to.
	If none is, all stay.

## Keys

*pick* writes the list as the key's reader wants it. Before any other key it is an
error.

*btl_tcp_if_include*, *oob_tcp_if_include*, *prte_if_include*, *ptl_base_if_include*
	Interfaces in the kernel's order, in which hosts on the same networks connect on
	4.1 too.

*env.UCX_NET_DEVICES*
	Ports in PCI order: _mlx5\_0:1,mlx5\_1:1_. If no port fits, it gets the interfaces
	that do, which means TCP. Only an *rdma=* term without a *!* prevents that.

*env.NCCL_IB_HCA*, *env.NCCL_SOCKET_IFNAME*
	Ports for the first and interfaces for the second, after the *=* that makes NCCL
	match whole names: _=mlx5\_1:1_.

*env.FI_TCP_IFACE*, *env.FI_NET_IFACE*, *env.FI_UDP_IFACE*, *env.FI_SOCKETS_IFACE*, *env.FI_VERBS_IFACE*
	One interface. It is the one on the lowest IPv4 network, so that all hosts take
	the same network.

*env.FI_EFA_IFACE*
	RDMA devices, without a port.

## When nothing fits

The job ends with the file, the line and the reason why each device was passed over.
That happens only if the line wins, and only in a process that reads its key: *mpirun*
may run on a host without the ranks' cards. To let a host go on without the line, put
it under a header such as _[rdma=infiniband]_.

# EACH

*each* _KEY_ *=* _A_ *|* _B_ *|* _C_ gives local rank _n_ the item _n_ modulo their
count. *each pick* does the same with the devices that fit, in PCI order.

```
[product=DGX*]
each pick env.UCX_NET_DEVICES       = rdma=infiniband
force each env.CUDA_VISIBLE_DEVICES = 0 | 1 | 2 | 3
```

An item is any value of that key, commas and *unset* included. Quote one that is
empty or holds a *|*. A single item is an error, since _0,1,2,3_ is the likely slip.
In a process with no local rank the line does not apply, as under *local_rank=*.

Under *each pick* a dead device keeps its place, whatever rate it reports, so that
the other ranks stay next to their GPUs. Its own rank takes the next live one.
*nearest* cannot stand with *each*.

Ranks on different cards must still reach each other. Where each card is on a rail of
its own and no router joins the rails, one card for each rank kills the job. That goes
for *nearest* too.

# FORCE

*force env.*_NAME_ *=* _value_ replaces a variable that is set already, as Slurm sets
*CUDA_VISIBLE_DEVICES* and modules set *UCX_NET_DEVICES*.

```
[@gpu]
force pick env.UCX_NET_DEVICES = rdma=infiniband
```

The report and *mca-params show --trace* name the value that it replaced, and other
hosts get that value back. It cannot remove a variable, so *force* with *unset* is an
error. So is *force* before a parameter: to overrule users on one, set it in
_openmpi-mca-params-override.conf_.

# BANDWIDTH AND LATENCY

Every key *FRAMEWORK_COMPONENT_bandwidth* or *FRAMEWORK_COMPONENT_latency* takes a
value for each interface, whoever wrote the component.

```
btl_tcp_bandwidth = 1000                 # sets the key itself
btl_tcp_bandwidth = eth0=1000, ib0=2000  # sets KEY_eth0 and KEY_ib0
btl_tcp_bandwidth = 500, ib0=100Gbps     # sets the key and KEY_ib0
btl_tcp_bandwidth = 10.8.1.0/24=25Gbps, 10.8.2.0/24=100Gbps
btl_tcp_latency   = ib0=2us
```

A bare number may only come first. Of a list and a line for *btl_tcp_bandwidth_ib0*
itself, the later one wins.

An item for a network sets the value of each interface that has an address there,
under that interface's name. Within a list, an interface's own item beats its
network's, and a narrower network beats a wider one.

Bandwidth is in Mbps and may carry *Mbps*, *Gbps*, *Mb/s*, *Gb/s*, *Mbit/s* or
*Gbit/s*. Latency is in microseconds and may carry *us*, *µs* or *ms*. The result
must be a whole number that fits 32 bits, and 0 means auto-detect. _10G_,
_10GB/s_, _010_ and _1.000_ are ambiguous, and so errors. Interface names hold
letters, digits and *\_ . : -*; each may be named once.

Lists and units also work from *mpirun --mca*, the environment and flat files. A
higher source that sets the key replaces a lower one's whole list.

The plug-in registers each per-interface value as an *unsigned int*, so that
*ompi_info --param btl tcp* lists it. A component that reads one must use that
type too. Of Open MPI's own, only the tcp and openib BTLs do.

# ENVIRONMENT VARIABLES

*env.*_NAME_ *=* _value_ sets _NAME_ in the ranks of matching hosts, unless it is
set already and the line has no *force*. The value never travels from one host to
another.

```
[@gpu]
env.NCCL_SOCKET_IFNAME = ib0
```

A variable is set already if the rank inherits it from the user, or if *mpirun*
sets it: from *-x*, or from *mca_base_env_list* or a *-x* line in a flat file of the
launch node, even the system's.

The plug-in runs inside *MPI_Init*. For a variable that is read earlier, such as
*OMP_NUM_THREADS*, *LD_PRELOAD*, or *CUDA_VISIBLE_DEVICES* in a program that opens its
GPU first, use *mca-params exec*.

The names that start with *OMPI_INI\_* belong to the plug-in and the tools.

# PRECEDENCE

The INI files beat the system's flat file, and all that a user sets beats them, but
for a *force* line. With *btl_tcp_links = 2* in the site's INI, this job gets 4:

```
mpirun --mca btl_tcp_links 4 ./solver
```

The whole order is, highest first:

. _openmpi-mca-params-override.conf_
. the *mpirun* command line and the environment
. *--tune* files
. _~/.openmpi/mca-params.conf_
. *~/.openmpi/mca-params.ini*, with its drop-in files
. *mca-params.ini* beside the running Open MPI's _openmpi-mca-params.conf_, with
  its drop-in files
. _openmpi-mca-params.conf_
. Open MPI's defaults

All names of a parameter are one parameter, so the order holds between a synonym
and its main name too.

There is no level 5 where the user cannot enter _~/.openmpi_, or where Open MPI
was built with *--disable-per-user-config-files*.

Open MPI acts on a few parameters before it loads any plug-in, and these cannot
be set here. *mca-params-lint --explain not-per-host* lists them.

## Keys that exclude each other

Open MPI refuses an include list beside an exclude list. Where one of the two is
from an INI file, the higher or later one withdraws the other.

```
btl_tcp_if_exclude = lo, docker0
[login*]
btl_tcp_if_include = eth1         # the only list of these hosts
```

In the same way, a user's *--mca btl_tcp_if_exclude lo* withdraws that include
list, and the include list withdraws an exclude list in _openmpi-mca-params.conf_.
The rule holds under any name of these keys:

- the include and exclude lists *btl_tcp_if\_\**, *btl_usnic_if\_\**,
  *btl_openib_if\_\**, *btl_openib_ipaddr\_\** and *opal_common_ofi_provider\_\**;
- those of the launcher: *oob_tcp_if\_\**, *prte_if\_\** and *ptl_base_if\_\**;
- the launcher's static and dynamic ports;
- *prte_tmpdir_base*, against its local and remote forms.

# FILES

After each default _mca-params.ini_, present or not, come the drop-in files: the
_\*.ini_ files of the folder _mca-params.d_ beside it, in byte order of their names.
Later lines win.

```
/etc/openmpi/mca-params.ini
/etc/openmpi/mca-params.d/00-partitions.ini
/etc/openmpi/mca-params.d/20-gpu.ini
```

Each file starts outside any section. Hidden files and other endings, such as
_.rpmsave_ and _~_, are passed over.

Wherever a file is named, a folder such as _/etc/openmpi_ may stand instead. It
means that folder's _mca-params.ini_ and _mca-params.d_, as a whole. A file that is
named comes without drop-in files.

Replace a live file by a rename, since a starting rank could read half of one that
is being written. _mca-params.d_, or a folder that is named, may be a link. A process
reads all its files from one target, so replacing the link swaps them at once. On a
local disk, the old target may be deleted straight after.

# THE LAUNCHER

The lines for *mpirun* and its daemons are per host too.

```
[head]
oob_tcp_if_include = eth0         # the same line serves 4.1 and 5.0
```

On 4.1 they are ordinary parameters. From 5.0 on they belong to PRRTE and PMIx,
and a second plug-in applies them; see *mca-params-launcher*(7).

# PARAMETERS OF THE PLUG-IN

Set these as any other MCA parameter. The first three choose the lines, and so
cannot stand in an INI file.

```
mpirun --mca mca_base_ini_report 1 ./solver
```

*mca_base_ini_files*
	A comma list of files or folders in place of levels 5 and 6; the leftmost wins.
	*none* turns everything off in both plug-ins, also the lists and units in
	other sources. A user's *mca_base_param_files = none* turns the default files
	off. Ranks look for a relative path in their own working folder, so write an
	absolute one beside *--wdir*.

*mca_base_ini_sysconfdir*
	The folder of level 6, in place of Open MPI's own. The module file sets it, so
	that all builds of Open MPI read the same files.

*mca_base_ini_hostname*
	The name to match, to preview another host in *ompi_info*. Conditions still
	look at this machine.

*mca_base_ini_report*
	At 1, each host prints to standard error the sections that applied and, for each
	key of the INI, the value in force with its file and line, what overrode it, or
	that it came too early. It may be set in a section, and works under
	*mca-params exec* too.

	It also lists each *OMPI_MCA\_*, *UCX\_*, *NCCL\_* and *FI\_* variable that no line
	speaks of, as in _UCX\_TLS=tcp comes from the environment_. Those that the
	launcher sets for its own ends are left out.

	Each line starts with the host's name, and values are cut at 300 bytes. Ranks of
	one host that got the same print it once. A rank does not see what the user gave
	to PRRTE, so for PRRTE's keys it names only the daemon's line.

*mca_base_ini_sections*
	Read-only: the sections that applied, with file and line.

*mca_base_ini_pmix_components*
	Read-only, in *prte_info*: the components that PMIx has.

*mca_base_ini_version*
	Read-only: the plug-in's version.

# ERRORS

A fault that can affect a host ends the whole job, with one message and a status
other than 0, since half a configuration makes jobs hang. A bad line in a section
for other hosts does not touch this host.

```
[gpu*]
btl_tcp_bandwidth = ib0=10G       # ends only jobs that use a gpu host
```

These are faults:

- a bad line before the first section, or in a section that applies;
- a *pick* line that wins and finds no live device;
- a header that cannot be read, also one that lost a bracket or has an unknown
  condition;
- a group that is used but not defined, and groups that form a cycle;
- a line that adds to a group from inside a section;
- a file that cannot be read, is not a regular file or is a dangling link, also
  among the drop-in files;
- an _mca-params.d_ that cannot be read, is not a folder or is a dangling link;
- a file in *mca_base_ini_files* that is missing, or a folder there with neither
  part;
- a fact that a header or a line asks for and the system does not tell, as where a
  sandbox forbids listing the interfaces;
- input past a limit.

A default file or folder that does not exist is no fault, and nothing is printed.

# LIMITS

A file holds at most 64 MiB, and a line 1 MiB. A host name has at most 255 bytes.
A pattern has at most 32 brackets of numbers, and a number 18 digits. Groups
nest at most 64 deep. A process that sees a folder's link swapped 100 times in a row
stops. *ompi_info* lists the first 1,000 per-interface values of a host; all apply.

# QUIRKS OF OPEN MPI

These are Open MPI's own, and hold with or without mca-params.

Two names in one source
	Where one flat file, or the environment, has two spellings of a parameter, Open
	MPI's own choice between them stands. That choice is erratic between two
	synonyms. Where an INI file has a line too, all programs get the one that
	*mca-params show --trace* names.

Blanks in flat files
	In a flat file, the blank in _eth0, ib0_ is part of the second name.

*--tune* files, from 5.0 on
	*mpirun* hands their values on as if they were given with *--mca*. But it
	replaces one with the same key's value in _~/.openmpi/mca-params.conf_, or under
	*OMPIHOME* in _openmpi-mca-params.conf_.

*-x* lines, from 5.0 on
	They count only in *--tune* files, and not in other flat files.

The launcher's keys in Open MPI's sources, from 5.0 on
	Keys of PRRTE and PMIx, such as *gds* and *oob_tcp_if_include*, do nothing in
	_openmpi-mca-params.conf_ unless *OMPIHOME* is set. Up to 5.0.5, *mpirun* takes
	them from *OMPI_MCA\_\** variables and _~/.openmpi/mca-params.conf_, and those
	then beat the INI. Later releases still give PMIx's keys from there to the ranks.

Open MPI's keys in PMIx's files, from 5.0 on
	They reach only the ranks of *mpirun*, at the level that
	*mca-params-launcher*(7) gives each file. The tools do not show them.

_pmix-mca-params-override.conf_, from 5.0 on
	It binds the daemons. The ranks of *mpirun* get its value only if no other flat
	file, flag or variable sets the key. So for a key that ranks read, such as *gds*,
	*mca-params show --trace* can list this file among the losers.

Values that PRRTE or PMIx cannot read
	They pass over one, such as _yes_ for a switch, without a word. The linter
	reports it.

*prun* and *prterun*
	They tell a rank its local number only with *--personality ompi*. Without that,
	*local_rank=* never holds.

Faults that the launcher misses
	Under Slurm, 4.1's *mpirun* hears of a fault only from a host that runs a rank.
	On 5.0, a singleton goes on waiting for a spawned child that stops on a line
	under *local_rank=*.

Links of different latency
	Open MPI uses only a host's links of the very lowest latency, unless
	*pml_ob1_use_all_rdma* is set.

Interfaces on 4.1
	A job can hang on an interface that has several IPv4 addresses, or between two
	hosts that each have a network which the other lacks. The order of
	*btl_tcp_if_include* matters too; *pick* writes it in a safe one.

# EXAMPLES

_/usr/share/doc/mca-params/examples_ holds a single file for a cluster with two
kinds of network, and the folder _gpu-and-cloud_ with groups, conditions and
drop-in files.

# SEE ALSO

*mca-params*(1), *mca-params-lint*(1), *mca-params-launcher*(7), *ompi_info*(1)
