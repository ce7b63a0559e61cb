mca-params-lint(1)

# NAME

mca-params-lint - find the mistakes in an mca-params.ini before it is deployed

# SYNOPSIS

*mca-params-lint* [_OPTION_]... _FILE_|_FOLDER_...

# DESCRIPTION

Checks each argument on its own, or standard input for *-*, and prints one
finding for each cause to standard output. A good file prints nothing. It runs
away from the cluster too, and checks most with the hosts' facts:

```
clush -a mca-params facts >facts.txt
mca-params-lint --interfaces facts.txt site/
```

Where it lacks facts or a program that a check needs, a *checks-skipped* note names
what was left out and the command that supplies it.

A _FOLDER_ stands for its _mca-params.ini_ and _mca-params.d/\*.ini_. They are
checked as one whole, so a conflict between two of them is found, and each
finding names its own file. To check a user's file that uses the site's groups,
give it a folder with a link to the file that defines them in _mca-params.d_.

# OPTIONS

*--ompi-info* _PATH_
	The target Open MPI; by default the *ompi_info* on *PATH*. It gives the real
	parameters, as do the *prte_info* and *pmix_info* beside it, and its system
	and override files are read too, with those of PRRTE and PMIx. An installed
	INI and the caller's own settings do not affect it.

*--registry* _FILE_
	The target's saved output instead. Save it on a compute node, as a user who has
	no settings for Open MPI. The variable keeps installed INI files from
	hiding the flat files' values. *prte_info* and *pmix_info* are for 5.0. Leave out
	any program but the first that the node lacks:

```
{ OMPI_MCA_mca_base_ini_files=none ompi_info --all --parsable
  OMPI_MCA_mca_base_ini_files= prte_info --all
  pmix_info --all --parsable
  ucx_info -v -f -a
  fi_info -e; } >registry
```

	The flat files' values are then those that the output shows. *prte_info* gives
	those of _prte-mca-params.conf_ without their lines, and leaves out the binding
	and the rest of *hwloc\_\**. Without its output, the launcher's parameters are
	checked against a built-in list of names, and taken to be unset. PMIx's
	components are known only if that host has the PMIx plug-in.

*--hosts* _LIST_
	The hosts: folded, as in _node[001-512],gpu[1-8]_, or one to a line, as
	*sinfo -h -o %n* prints them. At most 2,000,000. Without any, sample hosts are
	derived from the patterns of each header and its groups; they do not cover
	hosts that only two wildcard patterns together describe.

*--hostfile* _FILE_
	The same from a file. Both options add up. It may be a plain list, an Open
	MPI hostfile or rankfile, or a batch system's node file: _a slots=4_,
	_rank 0=a slot=0_, _a 4_, _a:4_ and _a\*4_ all name the host _a_. Comments start
	with *#* or *//*, or stand between */\** and *\*/*. List names, since sections
	do not match addresses.

*--interfaces* _FILE_
	Each host's line of *mca-params facts*; see *FACTS* in *mca-params*(1). _FILE_ may
	be *-*. Without a host list, its hosts are the list. A line such as
	*b: Host key verification failed.* is named on standard error and passed over.

	What *clush* or *pdsh* print for *ip -o addr*, *ls /sys/class/net* and
	*ls /sys/class/infiniband* is read too, alone or mixed, and decides only the names and
	addresses that it lists.

*--given* _CONDITION_
	A fact about every host, as in _path=/dev/nvidia0_, _local_rank=2_ or
	_'!interface=ib0'_. It may be repeated.

*--format* text|gcc|json
	*text* shows the source line, the other line involved and the hosts. *gcc*
	prints _FILE:LINE:COLUMN: severity: message [rule]_. For *json*, see *JSON*.

*--color*[=auto|always|never]
	By default, colour is used on a terminal unless *NO_COLOR* is set.

*--as* _PATH_
	Check one _FILE_ as if it stood at _PATH_, together with the other files of that
	folder. _PATH_ is a _mca-params.ini_ or a _mca-params.d/NAME.ini_. It need not
	exist, and nothing is written, so *--fix* cannot go with it. The other files'
	findings count too.

```
mca-params-lint --as /etc/openmpi/mca-params.d/20-gpu.ini new.ini
```

*--fail-on* error|warning|note
	The lowest severity that gives exit status 1; by default *warning*. With *note*,
	skipped checks fail a pipeline too.

*--ignore* _RULE_[,_RULE_]...
	Do not report these rules.

*--fix*
	Make the corrections that cannot change the meaning, then report the rest.
	Each file is replaced in one step, and keeps its comments, layout, owner and
	permissions. A typo is never guessed at, and lines below another language's
	heading, such as _gpu01:_ in YAML, stay as they are. A file that is read-only
	or has hard links is left alone, also by root; that gives exit status 2.

*--list-rules*, *--explain* _RULE_, *--help*, *--version*

# SEVERAL BUILDS

Repeat or mix *--ompi-info* and *--registry*, up to 32 times, to check against
each build:

```
mca-params-lint --registry ompi-4.1.txt --registry ompi-5.0.txt site/
```

A finding is printed once, with the versions that have it. A line is checked
only against the builds that it can apply to, so put one that is for 4.1 alone
under *[openmpi=4.1]*. *--fix* makes a correction only if all of those builds ask
for it.

# UNKNOWN FACTS

A scenario is one way in which the conditions may turn out that neither
*--interfaces* nor *--given* decides. The linter checks each, with each local rank
that a header or an *each* line tells apart, and a finding says what it assumes, as in
_on gpu\* if interface=ib0_.

A finding keeps its severity if it holds in every scenario, or if its line is wrong
on each host where that line counts, whatever its hardware. Otherwise it is a note,
as is a difference between hosts that some scenario would remove:

```
[interface=ib0]
btl = tcp                # an error: it lacks self wherever it counts
mpi_preconnect_mpi = 1   # a note: all hosts, or none, may have ib0
```

Neither *--given* nor the choice of builds makes a line or a header dead.

# NETWORKS AND TRANSPORTS

With *--interfaces*, the linter chooses each host's interfaces as the TCP BTL does,
and pairs two hosts' as that series of Open MPI does. It reports a host with none,
hosts with no network in common, an order in which 4.1 hangs, and a bridge such as
*docker0* left in use. It sees no routes; see *SITE COMMENTS*. Where a host lists RDMA
devices and Open MPI may prefer them, these findings are notes.

The launcher needs a network in common too, whatever the ranks use. Any of the
hosts may run *mpirun*, so where a line sets *prte_if_include*, *oob_tcp_if_include*
or their exclude lists, each must reach every other on what that leaves. From 5.0 on the caller's
own list must leave that network as well; 4.1 calls from any interface.

Each of these lists is read in its own syntax and held against the host:

[[ *List*
:[ *Items*
|  *btl_tcp_if_include*, *oob_tcp_if_include*, *prte_if_include*, *ptl_base_if_include*
:  Interfaces and IPv4 networks
|  *env.UCX_NET_DEVICES*
:  Interfaces, and RDMA devices such as *mlx5_0:1*; *all*
|  *env.NCCL_SOCKET_IFNAME*, *env.NCCL_IB_HCA*
:  Starts of names, or whole names after a leading *=*
|  *env.FI_TCP_IFACE* and the like
:  One interface; for *verbs*, the start of a name

A missing item is an error where it stops the job or nothing else is left, and
otherwise a warning. NCCL and the launchers quietly take the next item, so
*ib0,eth0* is clean for hosts that have only one of the two. A list that
excludes may name what is not there. But the linter warns of a network that the
host lacks, in either kind of list, where a job would: the launcher of 4.1 does
so on every host, and PMIx on the host of *mpirun*. The loopback interface is
enough for PMIx, and for the launcher of a single host.

*env.UCX_TLS*, *env.FI_PROVIDER* and *mtl_ofi_provider_include* must leave all
hosts a transport in common. A transport or provider that the linter does not know
is reported only if it is a near miss of a real one.

## RDMA

With the hosts' facts, the linter works out each *pick* line and holds the devices of
UCX and NCCL against the ports. It reports:

- a port that is absent or down, and a *pick* line that nothing fits;
- link layers or subnets that differ between hosts or local ranks;
- a GID slot that is empty, or of another kind than on other hosts;
- a memlock limit under 1 GiB.

## Variables of UCX, libfabric and NCCL

UCX and libfabric tell the linter their own names and the syntax of each value:

```
env.UCX_RNDV_TRESH  = 8k          # did you mean UCX_RNDV_THRESH?
env.UCX_RNDV_THRESH = 8 KiB       # UCX does not read that unit
```

It takes the output of *ucx_info* and *fi_info* from the *--registry*. Failing that,
it runs those beside the target's *ompi_info*, or else those on *PATH*. Without any,
that library's names and values are not checked. NCCL's names are built in, from its
manual. An unknown name is reported only if it is a near miss of a real one.

# SITE COMMENTS

Two comments tell the linter what no file or host shows. They may stand in any file,
hold for the whole folder, and change nothing in a job. Other words may follow the list.

```
# lint: separate @ib, @eth
# lint: routed 10.1.0.0/24, 10.2.0.0/24
```

*separate*
	No job spans two of these groups, so each is checked by itself. A host in none of
	them is checked with each. What the host of *mpirun* decides is still judged for
	all hosts together. Several such comments may make at most 64 combinations of groups.

*routed*
	These IPv4 networks reach each other. A network that two comments name joins the
	networks of both.

# SUPPRESSIONS

```
# lint: allow unknown-parameter    (our own component reads it)
btl_site_window = 8
```

The comment stands on a line or above it, and may list several rules with
commas. Either line of a finding with two will do. For a finding about the whole
file, put it at the top; for one about a folder, at the top of any of its files.
A suppression that none of the checked builds needs is reported.

# JSON

The output is an object with the array *findings*. In each finding, what does not
apply is null.

*file*, *line*, *column*, *length*
	Columns count bytes. A finding about a whole file or folder is at 1:1.

*severity*, *rule*, *message*, *hint*, *fix*
	*fix* is the text that *--fix* would put at that place.

*related*
	The *file* and *line* of the other line involved.

*hosts*, *other_hosts*
	Folded names. A list of more than 200 bytes stands whole only in the first
	finding that has it. Later ones cut it short with _..._, and give that
	finding's index, from 0, in *hosts_as_in* or *other_hosts_as_in*.

*assumed*, *other_assumed*
	The conditions under which those hosts are concerned.

*openmpi*
	With several builds, the versions that have the finding.

# EXIT STATUS

1 for a finding of the *--fail-on* severity or above, and otherwise 0. 2 if it could
not run.

# RULES

A single finding may have another severity than its rule, where the rule says so
or a fact is unknown.

@RULES@

# SEE ALSO

*mca-params.ini*(5), *mca-params*(1), *mca-params-launcher*(7)
