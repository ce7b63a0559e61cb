mca-params-launcher(7)

# NAME

mca-params-launcher - per-host parameters for mpirun and its daemons, from Open MPI 5.0 on

# DESCRIPTION

From Open MPI 5.0 on the launcher is PRRTE, which has its own parameters and those
of PMIx. Write them in *mca-params.ini*(5) like any other key. A second plug-in
gives *mpirun*, its daemons, *prte* and *prun* their own host's values.

```
[head]
prte_if_include = eth0

[a*]
oob_tcp_if_include = eth1         # the same line serves 4.1 and 5.0
prte_tmpdir_base   = /scratch
```

*prte_info --all* shows PRRTE's values with file and line. Other programs that use
PMIx, such as *slurmstepd*, are never changed or stopped.

# WHICH HOST DECIDES

Most keys hold for the host that they are written for. Those that shape the whole
job are taken from the host of *mpirun*, so give them to every host that may run it.

```
mapby = package                   # wherever mpirun runs
[gpu*]
gds = hash                        # for these daemons and their ranks
```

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

A daemon has no local rank. So under *local_rank=*, PRRTE's keys, *psec*, and PMIx's
interfaces and ports do nothing.

# RENAMED KEYS

Where PRRTE has renamed a key, either name serves every release. These two lines
mean the same:

```
oob_tcp_dynamic_ipv4_ports = 5000-5099    # the name up to PRRTE 3
prte_dynamic_ipv4_ports    = 5000-5099    # the name from PRRTE 4 on
```

That holds for the *oob_tcp\_\** keys of ports, keepalive, retries, buffers and
address families, and for the old names of *mapby*, *rankby* and *bindto*, such as
*rmaps_default_mapping_policy*. It also holds for *ptl_base_ipv4_port*, which PMIx 6.1
calls *ptl_base_ipv4_ports* and lets be a list.

# INTERFACES

A list holds exact names and networks. An item that fits nothing on a host is
passed over, so one line can serve hosts of several kinds:

```
prte_if_include = eth1, 10.8.0.0/16
```

An alias such as _eth0:1_ stands for its whole device; to tell it apart, write its
network. PMIx warns of a network in its own lists that the host lacks, and a
malformed item in *prte_if_exclude* gets a warning.

An interface that exists but does not reach the other hosts fails the job, with
PRRTE's own message or with none. *mca-params-lint --interfaces* finds such a line.

Of an include list and an exclude list, the higher or later one withdraws the other;
see *Keys that exclude each other* in *mca-params.ini*(5).

# PRECEDENCE

As with Open MPI's keys, the INI files beat the system's flat files, and all that a
user sets beats them:

```
mpirun --prtemca prte_if_include eth0 ./solver
```

The whole order is, highest first:

. _pmix-mca-params-override.conf_
. *--prtemca*, *--pmixmca*, *--mca*, and *PRTE_MCA\_\** and *PMIX_MCA\_\** variables
. _~/.prte/mca-params.conf_ and _~/.pmix/mca-params.conf_
. the INI files
. _prte-mca-params.conf_ and _pmix-mca-params.conf_

A user's *mca_base_ini_files*, *mca_base_ini_sysconfdir* and *mca_base_ini_hostname*
hold in the daemons too. For the exceptions that Open MPI makes, see
*QUIRKS OF OPEN MPI* in *mca-params.ini*(5).

# ERRORS

A line with which a daemon cannot work ends the job, with its file and line, even if
no rank runs on that host.

```
[gpu*]
prte_if_include = eht0            # leaves these daemons no interface
```

These lines do so:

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

From PRRTE 4 on, so does a list of which no port is free. Before, *mpirun* names that
line when its daemons fail.

A *prte* goes on, and fails each job that has a rank on such a host, unless that job
has an exec agent of its own. With no daemon, as under *srun* or in a singleton, a
rank names a line that its own PMIx cannot start with, and ends the job.

# WHERE THE PLUG-IN MUST LOAD

Every node needs _pmix_mca_pif_ini.so_, and so does the launch node, even if it has
no INI file. *mca-params status* checks that it loads. On the launch node it does two
things for the other hosts:

- *mpirun* sends the values of the system's flat files to every host as if they were
  the user's. The plug-in marks them, so that they stay below the INI files.
- *mpirun* hands a *mca_base_component_path* in _pmix-mca-params.conf_, as Debian 13
  has it, to Open MPI in each rank. The plug-in keeps it back, or no rank would find
  Open MPI's plug-in.

It loads as a component of *pif*. A list of that framework's components, in a
variable or one of PMIx's files, shuts it out.

# SEE ALSO

*mca-params.ini*(5), *mca-params*(1), *mca-params-lint*(1), *prte_info*(1)
