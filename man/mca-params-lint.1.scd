mca-params-lint(1)

# NAME

mca-params-lint - find the mistakes in an mca-params.ini before it is deployed

# SYNOPSIS

*mca-params-lint* [_OPTION_]... _FILE_...

# DESCRIPTION

Checks each _FILE_ on its own, or standard input for *-*, and prints one finding
for each cause to standard output. A good file prints nothing. It needs neither
the cluster nor its hardware.

# OPTIONS

*--ompi-info* _PATH_
	The target Open MPI; by default the *ompi_info* on *PATH*. It gives the real
	parameters, and its system and override files are read too. An installed INI
	and the caller's own settings do not affect it.

*--registry* _FILE_
	The target's saved output instead. The flat files' values are then those
	that the output shows. Save it on a compute node:

	OMPI_MCA_mca_base_ini_files=none ompi_info --all --parsable

*--hosts* _LIST_
	The hosts, as *sinfo -h -o %N* prints them: _node[001-512],gpu[1-8]_. At most
	2,000,000. Without any, sample hosts are derived from each pattern; they do
	not cover hosts that only two wildcard patterns together describe.

*--hostfile* _FILE_
	The same from an Open MPI hostfile or a plain list. Both options add up.

*--interfaces* _FILE_
	The _host: name_ lines that *clush -a ls /sys/class/net* or *pdsh* prints.
	Without a host list, its hosts are the list.

*--format* text|gcc|json
	*text* shows the source line, the other line involved and the hosts. *gcc*
	prints _FILE:LINE:COLUMN: severity: message [rule]_. *json* prints an object
	with *findings*, each with *file*, *line*, *column*, *length*, *severity*, *rule*,
	*message*, *hint*, *fix*, *hosts*, *other_hosts* and *related*; what does not apply
	is null. Columns count bytes, and a finding about the whole file is at 1:1.

*--color*[=auto|always|never]
	By default, colour is used on a terminal unless *NO_COLOR* is set.

*--ignore* _RULE_[,_RULE_]...
	Do not report these rules.

*--fix*
	Make the corrections that cannot change the meaning, then report the rest.
	The file is replaced in one step, and keeps its comments, layout, owner and
	permissions. A typo is never guessed at.

*--list-rules*, *--explain* _RULE_, *--help*, *--version*

# SUPPRESSIONS

```
# lint: allow hosts-disagree    (no job spans both partitions)
pml = ucx
```

The comment stands on a line or above it, and may list several rules with
commas. Either line of a finding with two will do. For a finding about the whole
file, put it at the top. A suppression that suppresses nothing is reported.

# EXIT STATUS

0 for no findings or only notes, 1 for any warning or error, 2 if it could not
run.

# RULES

@RULES@

# SEE ALSO

*mca-params.ini*(5), *mca-params*(1)
