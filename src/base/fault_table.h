/*
 * The faults that stop a host, as RULE(id, name, severity, needs, summary, explanation). The
 * library takes the ids and names, and the linter makes a rule of each.
 */
RULE(ENCODING, "encoding", SEVERITY_ERROR, 0, "bytes that do not belong in the file",
     "The file is ASCII or UTF-8 with LF or CRLF line ends. UTF-16 and bare CRs are refused, and "
     "outside comments so are NULs, control characters and invisible spaces.")
RULE(LIMIT, "limit", SEVERITY_ERROR, 0, "input past a limit",
     "A file holds at most 64 MiB and a line 1 MiB, and groups nest at most 64 deep. "
     "The linter stops reading after 200,000 errors.")
RULE(SYNTAX, "syntax", SEVERITY_ERROR, 0, "a line that is no assignment, header or comment",
     "Write 'key = value' on one line. A bad line stops every host that its section matches.")
RULE(FOREIGN_SYNTAX, "foreign-syntax", SEVERITY_ERROR, 0,
     "a line written for a shell, mpirun or YAML",
     "'key: value', 'export key=value', '--mca key value' and '-x NAME=value' are not read. --fix "
     "rewrites them, unless a shell would have changed the value.")
RULE(SECTION_HEADER, "section-header", SEVERITY_ERROR, 0, "a header that cannot be read",
     "A header is '[', terms and ']', alone on its line. No host can tell whether a broken "
     "header means it, so it stops all of them.")
RULE(HOST_PATTERN, "host-pattern", SEVERITY_ERROR, 0, "a bad host pattern",
     "Brackets hold numbers and ascending ranges, as in [01-16,20], or one character, as in [a-d]. "
     "A bad pattern stops every host.")
RULE(CONDITION, "condition", SEVERITY_ERROR, 0, "a condition that cannot be read",
     "The conditions are network=CIDR and path=/ABSOLUTE/PATH, and with a pattern interface=, "
     "rdma=, cpu=, product=, openmpi= and local_rank=. A bad one stops every host.")
RULE(GROUP, "group", SEVERITY_ERROR, 0, "a group that is undefined, cyclic or badly written",
     "Write '@name = terms' before the first section of any of the files that are read together. "
     "A bad group stops every host.")
RULE(LINK_VALUE, "link-value", SEVERITY_ERROR, 0, "a bad bandwidth or latency",
     "Write a number, INTERFACE=NUMBER or NETWORK=NUMBER items, or a number and then items. Each "
     "must come to a whole number of Mbps or microseconds that fits 32 bits.")
RULE(AMBIGUOUS_NUMBER, "ambiguous-number", SEVERITY_ERROR, 0,
     "a bandwidth or latency with two readings",
     "10G, 10GB/s, 010 and 1.000 each mean one thing to Open MPI and another to most people. Write "
     "the unit out, as in 10Gbps.")
RULE(DUPLICATE_INTERFACE, "duplicate-interface", SEVERITY_ERROR, 0,
     "an interface named twice in one list", "Give each interface one bandwidth and one latency.")
RULE(LINE_PREFIX, "line-prefix", SEVERITY_ERROR, 0, "pick, each or force where it cannot stand",
     "'pick' is for lists of interfaces and RDMA devices, and 'force' for env. keys. 'each' needs "
     "two or more items with '|' between them, unless it stands beside 'pick'.")
RULE(PICK_TERM, "pick-term", SEVERITY_ERROR, 0, "a term of a pick line that cannot be read",
     "The terms are patterns for names, rdma=PATTERN, network=CIDR, rate=100Gbps, any of those "
     "after a '!', and nearest.")
RULE(NOTHING_FITS, "nothing-fits", SEVERITY_ERROR, NEEDS_INTERFACES,
     "a pick line that finds no live device",
     "Jobs on that host end. The linter needs the output of 'mca-params facts' to see it. A header "
     "such as [rdma=infiniband] lets a host go on without the line.")
RULE(UNREADABLE_FILE, "unreadable-file", SEVERITY_ERROR, 0, "a file that cannot be read",
     "A file that is there and cannot be read, or is no regular file, stops every host.")
