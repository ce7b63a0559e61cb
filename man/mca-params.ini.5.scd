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

[@gpu, local_rank=[0-3]]
env.UCX_NET_DEVICES = mlx5_0:1
```

This page describes format version 2, which added groups, conditions and drop-in
files. A file that one release accepts keeps its meaning in later releases, so it
needs no version line. Release 0.1 stops at a group or a condition and does not
read _mca-params.d_: upgrade every node before you use them.

# LINES

The file is ASCII or UTF-8, with or without a byte order mark, with LF or CRLF
line ends. Comments may hold any bytes. UTF-16 and bare CR line ends are errors,
and outside comments so are control characters, no-break spaces and other
invisible characters. Indentation means nothing, and there are no continuation
lines.

A line that starts with *#*, *;* or *//* is a comment. White space followed by
*#* or *;* starts a comment too, also after a header, so _A=1;B=2_ stays whole.

*key = value* splits at the first *=*.

- A key holds letters, digits and the characters *\_ . : -*. It is read in any
  letter case, and a leading *OMPI_MCA\_* is dropped. The interface in
  *btl_tcp_bandwidth_enP1s0* and the name after *env.* keep their case.
- One pair of single or double quotes around a whole value is removed. Inside
  them, comment marks and white space are text. There are no escapes.
- White space beside a comma is dropped, except in *env.* values and inside
  quotes. In a list of interfaces or components it is dropped inside quotes too.
- Nothing is expanded: _$HOME_ and _${SLURM_LOCALID}_ stay text. Open MPI itself
  takes _~/_ at the start of a parameter's value for the home folder.
- An empty value is the empty value, as in Open MPI.
- The bare word *unset*, in any letter case, withdraws what earlier INI lines
  gave that key. It cannot withdraw a value of a flat file.

So a flat _mca-params.conf_ of *key = value* lines is a valid file. The forms
*key: value*, *export key=value*, *--mca key value* and *-x NAME=value* are
errors that show the corrected line.

# SECTIONS

A header lists terms between *[* and *]*, separated by commas or white space. A
term is a host pattern, a group such as _@gpu_, or a condition such as
_interface=ib0_. Any term may have a *!* in front. The section applies when:

. one of its patterns or groups matches, or it has none; and
. all of its conditions hold; and
. no term with a *!* matches or holds.

```
[login*, @service]                # either
[ip-*, network=10.8.0.0/16]       # both
[@gpu, !gpu07, !path=/etc/spare]  # the group, but for those
[!@cloud]                         # every other host
```

Every section that applies counts, top to bottom. For each key the *last*
assignment wins, whole: a later list replaces an earlier list.
*mca-params show --trace* says why each section did or did not apply.

## Host patterns

*\** and *?*
	Any run of characters, and any one character.

*[01-16,20]*
	Numbers, as Slurm reads them. Each item is padded to the width of its low
	bound, so _n[8-11]_ matches _n8_ and not _n08_. Empty, descending, open and
	stepped ranges are errors.

*[a-d]*, *[0-9a-f]*, *[!x]*
	With a letter or a leading *!* or *^*: one character, as in the shell.

Matching ignores letter case. A pattern matches the whole name from
*gethostname*(2), or that name up to its first dot. Nothing is looked up in DNS.

## Conditions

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

*openmpi=*_PATTERN_
	The pattern matches Open MPI's version, whole or up to a dot. _4_, _4.1_ and
	_4.1.4_ all match 4.1.4, and _[5-6]_ matches 5.0.8.

*local_rank=*_PATTERN_
	The process is that rank on its host: _0_, _[4-7]_, _\*[0,2,4,6,8]_. The number
	is the first of *OMPI_COMM_WORLD_LOCAL_RANK*, *MPI_LOCALRANKID* (Hydra) and
	*SLURM_LOCALID* that is set. It never holds in a launcher or daemon, or where
	none of those is set. *prun* and *prterun* tell a rank its number only with
	*--personality ompi*.

_PATTERN_ is the language of host patterns. A condition takes one value, so
_[local_rank=0,1]_ means rank 0 on a host named _1_; write _[local_rank=[0,1]]_.
For either of two conditions, define a group twice.

```
[@gpu, local_rank=[0-3]]
env.UCX_NET_DEVICES = mlx5_0:1
[@gpu, local_rank=[4-7]]
env.UCX_NET_DEVICES = mlx5_1:1

[openmpi=4.1]
btl_openib_allow_ib = false
```

A process looks at its machine only for the facts that a header asks about, and
for each at most once. For another host the tools know what *--interfaces* lists
and *--given* states; see *mca-params*(1).

## Groups

*@*_NAME_ *=* _TERMS_ defines a group. It stands before the first section of any
file, and holds in all the files that are read together, also in earlier ones.
_TERMS_ are those of a header, other groups included. A name holds letters,
digits and *\_ . -*, and is read in any letter case.

Defining a name again adds to it. Each line stands for itself, so a *!* takes
hosts out of its own line only. An empty definition is an empty group.

```
@gpu   = gpu[01-32], !gpu07
@gpu   = path=/dev/nvidia0        # and any other host that has a GPU
@cloud = network=10.8.0.0/16
@fast  = @gpu, interface=mlx5_*, !@cloud
@spare =
```

A rank runs no command and asks no server, so generate the groups that another
system keeps. This makes one of each Slurm partition:

```
sinfo -h -N -o '@%R = %n' >groups.new &&
    mv groups.new /etc/openmpi/mca-params.d/00-partitions.ini
```

# BANDWIDTH AND LATENCY

Every key *FRAMEWORK_COMPONENT_bandwidth* or *FRAMEWORK_COMPONENT_latency* takes these
values, whoever wrote the component:

*1000*
	Sets the key itself.

*eth0=1000, ib0=2000*
	Sets _key_\_eth0 and _key_\_ib0. Of these and a line for _key_\_eth0 itself,
	the later one wins.

*500, ib0=2000*
	Sets the key itself and _key_\_ib0. A bare number may only come first.

Bandwidth is in Mbps and may carry *Mbps*, *Gbps*, *Mb/s*, *Gb/s*, *Mbit/s* or
*Gbit/s*. Latency is in microseconds and may carry *us*, *µs* or *ms*. The result
must be a whole number that fits 32 bits, and 0 means auto-detect. _10G_,
_10GB/s_, _010_ and _1.000_ are ambiguous, and so errors. Interface names hold
letters, digits and *\_ . : -*; each may be named once.

Lists and units also work from *mpirun --mca*, the environment and flat files.

The plug-in registers each per-interface value as an *unsigned int*, so that
*ompi_info --param btl tcp* lists it. A component that reads one must use that
type too. Of Open MPI's own, only the tcp and openib BTLs do.

# ENVIRONMENT VARIABLES

*env.*_NAME_ *=* _value_ sets _NAME_ in the ranks of matching hosts, unless it is
set already, as by *mpirun -x*. It never travels from one host to another: the
plug-in notes its changes in *OMPI_INI\_* variables, and undoes those that it
inherits.

A variable is also set already where *mpirun* sets it from *mca_base_env_list* or
a *-x* line in a flat file of the launch node, even the system's. From 5.0 on, *-x*
lines count only in *--tune* files.

The plug-in runs inside *MPI_Init*. For a variable that is read earlier, such as
*OMP_NUM_THREADS* or *LD_PRELOAD*, use *mca-params exec*. What *exec* and
*show --format env* export is noted in *OMPI_INI_TOOL\_* variables, and the ranks
of any other host undo it.

# FILES AND PRECEDENCE

Highest first:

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
and its main name too. Only where one flat file, or the environment, has two
spellings does Open MPI's own choice between them stand. That choice is erratic
between two synonyms, so where an INI file has a line too, all programs get the one
that *mca-params show --trace* names. A higher level that sets
a bandwidth or latency key replaces a lower level's whole list.

The *mpirun* of 5.0 hands *--tune* values on as if they were given with *--mca*. But
it replaces one with the same key's value in _~/.openmpi/mca-params.conf_, or under
*OMPIHOME* in _openmpi-mca-params.conf_.

There is no level 5 where the user cannot enter _~/.openmpi_, or where Open MPI
was built with *--disable-per-user-config-files*.

Open MPI acts on a few parameters before it loads any plug-in, and these cannot
be set here. *mca-params-lint --explain not-per-host* lists them.

## Drop-in files

After each default _mca-params.ini_, present or not, come the _\*.ini_ files of the
folder _mca-params.d_ beside it, in byte order of their names. Hidden files and
other endings, such as _.rpmsave_ and _~_, are passed over. Later lines win, and
each file starts outside any section.

```
/etc/openmpi/mca-params.ini
/etc/openmpi/mca-params.d/00-partitions.ini
/etc/openmpi/mca-params.d/20-gpu.ini
```

Wherever a file is named, a folder such as _/etc/openmpi_ may stand instead. It
means that folder's _mca-params.ini_ and _mca-params.d_, as a whole. A file that is
named comes without drop-in files.

_mca-params.d_, or a folder that is named, may be a link. A process reads all its
files from one target, so replacing the link swaps them at once. On a local disk,
the old target may be deleted straight after. A process that sees 100 swaps in a
row stops.

# THE LAUNCHER

The lines for *mpirun* and its daemons are per host too. On 4.1 they are ordinary
parameters. From 5.0 on the launcher is PRRTE, and a second plug-in gives PRRTE
and PMIx their host's values from the same files.

```
[head]
prte_if_include = eth0

[a*]
oob_tcp_if_include = eth1         # the same line serves 4.1 and 5.0
prte_tmpdir_base   = /scratch
```

*prte_info --all* shows PRRTE's values with file and line. The rest of this
section is about 5.0 and later.

Each host decides for itself
	*prte_if_include*, *prte_if_exclude*, *prte_tmpdir_base*, *oob_tcp\_\**,
	*gds*, *psec*, *ptl\_\** and whatever is not named below. Ranks take PMIx's
	values too, also under *srun*. No host's value reaches another host.

The host of *mpirun* or *prte* decides for the whole job
	Mapping and binding (*mapby*, *rankby*, *bindto*, *rmaps\_\**,
	*hwloc_default_binding_policy*, *hwloc_default_cpu_list*), the choice of hosts
	(*ras\_\**, *prte_default_hostfile*), the tree of daemons (*rml_base_radix*),
	and the job's options (*odls_base_exec_agent*, *prte_fwd_environment*,
	*pmdl_ompi\_\*\_envars*, and most of *state_base\_\**).

The host that makes the call decides
	*plm_ssh\_\** and *prte_launch_agent* say how a host starts other hosts'
	daemons. In a job of more than 64 hosts the daemons make calls too, so give
	these to every host.

Read before any plug-in loads, and so without effect
	PMIx's core parameters, such as *pmix_server_base_verbose*, and *pif\_\**.

An interface list holds exact names and networks such as _10.8.0.0/16_. An item
that fits nothing on a host is passed over; in its own lists PMIx warns of such a
network. An alias such as _eth0:1_ stands for its whole device; to tell it apart,
write its network. A malformed item in *prte_if_exclude* gets a warning.

These lines end the job with their file and line, even if no rank runs on that
host. A *prte* goes on, and fails each job that has a rank there, unless that job
has an exec agent of its own.

- a bad line for the host of any daemon;
- a list, or a disabled family of addresses, that leaves a host no interface. The
  loopback interface is enough only for a job on *mpirun*'s own host;
- a list of ports that holds none, such as _5000-4000_, or a *ptl_base_ipv4_port*
  that is in use;
- a session folder that the host cannot write to, or that *prte_no_session_dirs*
  forbids;
- *bfrops_base_initial_size* or *bfrops_base_threshold_size* at 0;
- *pmix_system_server* or *pmix_system_controller* for *mpirun*'s host, if PMIx is
  5.0.2 to 5.0.5. Those would empty *TMPDIR* when the job ends;
- a list of components that lacks one the launcher needs, as *gds = ^hash* does,
  or *psec = munge* on a build without it.

With no daemon, as under *srun* or in a singleton, a rank names a line that its own
PMIx cannot start with, and ends the job. If no port of its list is free, *mpirun*
names that line when its daemons fail.

An interface that exists but does not reach the other hosts fails the job, with
PRRTE's own message or with none. *mca-params-lint --interfaces* finds such a line.
The linter also reports a value that PRRTE or PMIx cannot read, such as _yes_ for a
switch; they pass over it without a word.

An include list and an exclude list cannot stand together, so the later or higher
one withdraws the other, under any of their names. The same holds for
*ptl_base_if_include* and *ptl_base_if_exclude*, for *prte_tmpdir_base* and its
local and remote forms, and for static and dynamic ports.

For these keys the order is, highest first:

. _pmix-mca-params-override.conf_
. *--prtemca*, *--pmixmca*, *--mca*, and *PRTE_MCA\_\** and *PMIX_MCA\_\** variables
. _~/.prte/mca-params.conf_ and _~/.pmix/mca-params.conf_
. the INI files
. _prte-mca-params.conf_ and _pmix-mca-params.conf_

The override file binds the daemons. The ranks of *mpirun* get its value only if
no other flat file, flag or variable sets the key, with or without the plug-ins.

Up to Open MPI 5.0.5, *mpirun* also takes them from *OMPI_MCA\_\** variables and
_~/.openmpi/mca-params.conf_, and those then beat the INI too. Later releases
still give PMIx's keys from there to the ranks.

*mpirun* sends the values of the system's flat files to every host as if they
were the user's, and the plug-in marks them. So the launch node needs the plug-in,
even if it has no INI file. Open MPI's own keys in PMIx's two files reach only the
ranks of *mpirun*, with the levels above; the tools do not show them.

The plug-in loads as a component of *pif*. A list of that framework's components,
in a variable or one of PMIx's files, shuts it out.

A user's *mca_base_ini_files* and *mca_base_ini_hostname* hold in the daemons
too. The condition *local_rank=* never holds there, so under it PRRTE's keys,
*psec*, and PMIx's interfaces and ports do nothing. Other programs that use PMIx,
such as *slurmstepd*, are never changed or stopped.

# PARAMETERS OF THE PLUG-IN

*mca_base_ini_files*
	A comma list of files or folders in place of levels 5 and 6; the leftmost wins.
	*none* turns everything off in both plug-ins, also the lists and units in
	other sources. A user's *mca_base_param_files = none* turns the default files
	off. Ranks look for a relative path in their own working folder, so write an
	absolute one beside *--wdir*.

*mca_base_ini_hostname*
	The name to match, to preview another host in *ompi_info*. Conditions still
	look at this machine.

*mca_base_ini_report*
	Set it to 1, with *--mca*, in the environment, a flat file or a section. Each
	host then prints to standard error the sections that applied and, for each key
	of the INI, the value in force with its file and line, what overrode it, or
	that it came too early. Each line starts with the host's name, and values are
	cut at 300 bytes. Ranks of one host that got the same print it once. It works
	under *mca-params exec* too. A rank does not see what the user gave to PRRTE, so
	for PRRTE's keys it names only the daemon's line.

*mca_base_ini_sections*
	Read-only: the sections that applied, with file and line.

*mca_base_ini_pmix_components*
	Read-only, in *prte_info*: the components that PMIx has.

*mca_base_ini_version*
	Read-only: the plug-in's version.

# ERRORS

A default file or folder that does not exist is no fault, and nothing is printed.

A fault that can affect a host ends the whole job, with one message and a status
other than 0, since half a configuration makes jobs hang. Such faults are:

- a bad line before the first section, or in a section that applies;
- a header that cannot be read, also one that lost a bracket or has an unknown
  condition;
- a group that is used but not defined, and groups that form a cycle;
- a line that adds to a group from inside a section;
- a file that cannot be read, is not a regular file or is a dangling link, also
  among the drop-in files;
- an _mca-params.d_ that cannot be read, is not a folder or is a dangling link;
- a file in *mca_base_ini_files* that is missing, or a folder there with neither
  part;
- a fact that a header asks for and the system does not tell, as where a sandbox
  forbids listing the interfaces;
- input past a limit.

A bad line in a section for other hosts does not touch this host. Under Slurm,
4.1's *mpirun* hears of a fault only from a host that runs a rank. On 5.0, a
singleton goes on waiting for a spawned child that stops on a line under
*local_rank=*.

# LIMITS

A file holds at most 64 MiB, and a line 1 MiB. A host name has at most 255 bytes.
A pattern has at most 32 brackets of numbers, and a number 18 digits. Groups
nest at most 64 deep.
*ompi_info* lists the first 1,000 per-interface values of a host; all apply.

# EXAMPLES

_/usr/share/doc/mca-params/examples_ holds a single file for a cluster with two
kinds of network, and the folder _gpu-and-cloud_ with groups, conditions and
drop-in files.

# SEE ALSO

*mca-params*(1), *mca-params-lint*(1), *ompi_info*(1), *prte_info*(1)
