mca-params.ini(5)

# NAME

mca-params.ini - per-host MCA parameters for Open MPI

# DESCRIPTION

One file holds the settings of a whole cluster. Its sections are host name
patterns. The mca-params plug-in applies it inside Open MPI, so that each rank
gets its own host's values and *ompi_info*(1) shows them, with file and line.

```
btl = tcp,self                    # before any section: every host

[head_node]
btl_tcp_if_include = eth1

[gpu[01-16], rack[a-d]n??, !gpu07]
btl_tcp_bandwidth   = 1000, ib0=100Gbps
btl_tcp_latency     = ib0=2us
env.UCX_NET_DEVICES = mlx5_2:1
```

This page describes format version 1. A file that one release accepts keeps its
meaning in later releases.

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
- Without quotes, white space beside a comma is dropped, except in *env.*
  values.
- An empty value is the empty value, as in Open MPI.
- The bare word *unset*, in any letter case, withdraws what earlier INI lines
  gave that key. It cannot withdraw a value of a flat file.

So a flat _mca-params.conf_ of *key = value* lines is a valid file. The forms
*key: value*, *export key=value*, *--mca key value* and *-x NAME=value* are
errors that show the corrected line.

# SECTIONS

A header lists patterns between *[* and *]*, separated by commas or white space.

*\** and *?*
	Any run of characters, and any one character.

*[01-16,20]*
	Numbers, as Slurm reads them. Each item is padded to the width of its low
	bound, so _n[8-11]_ matches _n8_ and not _n08_. Empty, descending, open and
	stepped ranges are errors.

*[a-d]*, *[0-9a-f]*, *[!x]*
	With a letter or a leading *!* or *^*: one character, as in the shell.

*!*_pattern_
	Takes hosts out of the section. A header of exclusions alone means every
	other host.

Matching ignores letter case. A pattern matches the whole name from
*gethostname*(2), or that name up to its first dot. Nothing is looked up in DNS.

Every matching section applies, top to bottom. For each key the *last*
assignment wins, whole: a later list replaces an earlier list.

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

The plug-in runs inside *MPI_Init*. For a variable that is read earlier, such as
*OMP_NUM_THREADS* or *LD_PRELOAD*, use *mca-params exec*.

# FILES AND PRECEDENCE

Highest first:

. _openmpi-mca-params-override.conf_
. the *mpirun* command line and the environment
. *--tune* files
. _~/.openmpi/mca-params.conf_
. *~/.openmpi/mca-params.ini*
. *mca-params.ini* beside the running Open MPI's _openmpi-mca-params.conf_
. _openmpi-mca-params.conf_
. Open MPI's defaults

A higher level that sets a bandwidth or latency key replaces a lower level's
whole list.

Open MPI itself departs from this order in three ways:

- A synonym beats the parameter's main name from any level below the override
  file. Use one name everywhere.
- The *mpirun* of 5.0 lets _~/.openmpi/mca-params.conf_ replace a *--tune*
  value, and with *OMPIHOME* set lets _openmpi-mca-params.conf_ do so too.
- With *OMPIHOME* set, it also copies _openmpi-mca-params.conf_ into the ranks'
  environment. An exported variable with the very value that the file has then
  looks like that copy, and loses to the INI. So does such an *--mca* value if
  a shell script starts the rank.

Open MPI acts on a few parameters before it loads any plug-in, and these cannot
be set here. *mca-params-lint --explain not-per-host* lists them. From 5.0 on,
*mpirun* and its daemons are PRRTE and do not read this file.

# PARAMETERS OF THE PLUG-IN

*mca_base_ini_files*
	A comma list of files in place of levels 5 and 6; the leftmost wins. *none*
	turns the files off. A user's *mca_base_param_files = none* turns the default
	list off too.

*mca_base_ini_hostname*
	The name to match, to preview another host in *ompi_info*.

*mca_base_ini_sections*
	Read-only: the sections that matched, with file and line.

# ERRORS

A default file that does not exist is no fault, and nothing is printed.

A fault that can affect this host stops the process with one message and exit
status 1, since half a configuration makes jobs hang. Such faults are:

- a bad line before the first section or in a matching section;
- a header that cannot be read, also one that lost a bracket;
- a file that cannot be read, is not a regular file or is a dangling link;
- a file in *mca_base_ini_files* that is missing;
- input past a limit.

A bad line in a section for other hosts does not touch this host.

# LIMITS

A file holds at most 64 MiB, and a line 1 MiB. A host name has at most 255 bytes.
A pattern has at most 32 brackets of numbers, and a number 18 digits.
*ompi_info* lists the first 1,000 per-interface values of a host; all apply.

# SEE ALSO

*mca-params*(1), *mca-params-lint*(1), *ompi_info*(1)
