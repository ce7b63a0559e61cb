#include "rules.h"

#include "ompi/too_early.h"

#include <string.h>

const struct rule rules[] = {
    /* Faults that stop a host. The library reports them under these names. */
    {"encoding", SEVERITY_ERROR, 0, "bytes that do not belong in the file",
     "The file is ASCII or UTF-8 with LF or CRLF line ends. UTF-16 and bare CRs are refused, and "
     "outside comments so are NULs, control characters and invisible spaces."},
    {"limit", SEVERITY_ERROR, 0, "input past a limit",
     "A file holds at most 64 MiB and a line 1 MiB. The linter stops reading after 200,000 "
     "errors."},
    {"syntax", SEVERITY_ERROR, 0, "a line that is no assignment, header or comment",
     "Write 'key = value' on one line. A bad line stops every host that its section matches."},
    {"foreign-syntax", SEVERITY_ERROR, 0, "a line written for a shell, mpirun or YAML",
     "'key: value', 'export key=value', '--mca key value' and '-x NAME=value' are not read. --fix "
     "rewrites them, unless a shell would have changed the value."},
    {"section-header", SEVERITY_ERROR, 0, "a header that cannot be read",
     "A header is '[', patterns and ']', alone on its line. No host can tell whether a broken "
     "header means it, so it stops all of them."},
    {"host-pattern", SEVERITY_ERROR, 0, "a bad host pattern",
     "Brackets hold numbers and ascending ranges, as in [01-16,20], or one character, as in [a-d]. "
     "A bad pattern stops every host."},
    {"link-value", SEVERITY_ERROR, 0, "a bad bandwidth or latency",
     "Write a number, INTERFACE=NUMBER items, or a number and then items. Each must come to a "
     "whole "
     "number of Mbps or microseconds that fits 32 bits."},
    {"ambiguous-number", SEVERITY_ERROR, 0, "a bandwidth or latency with two readings",
     "10G, 10GB/s, 010 and 1.000 each mean one thing to Open MPI and another to most people. Write "
     "the unit out, as in 10Gbps."},
    {"duplicate-interface", SEVERITY_ERROR, 0, "an interface named twice in one list",
     "Give each interface one bandwidth and one latency."},
    {"suspicious-range", SEVERITY_WARNING, 0, "brackets that match less than they seem to",
     "Digits in brackets are numbers, so n[12] matches n12 and neither n1 nor n2. Brackets with a "
     "letter match one character, so [gpu,cpu] does not match a word."},

    /* Names */
    {"unknown-parameter", SEVERITY_ERROR, NEEDS_REGISTRY, "a name that this Open MPI does not know",
     "Open MPI ignores a misspelt name silently. If the parameter is real but ompi_info does not "
     "list it, allow this rule on that line."},
    {"deprecated-parameter", SEVERITY_WARNING, NEEDS_REGISTRY, "a deprecated name",
     "Open MPI may warn about it in every job. --fix writes the current name, unless the file or a "
     "flat file uses another name of the same parameter too."},
    {"replaced-parameter", SEVERITY_WARNING, NEEDS_REGISTRY, "a name that Open MPI 5.0 replaced",
     "The parameter or its component is gone, so the line does nothing."},
    {"moved-parameter", SEVERITY_WARNING, NEEDS_REGISTRY, "a parameter of PRRTE or PMIx",
     "From 5.0 on, mpirun and its daemons are PRRTE. They load no Open MPI plug-in, so their "
     "parameters belong in prte-mca-params.conf or pmix-mca-params.conf and cannot be per host."},
    {"absent-component", SEVERITY_WARNING, NEEDS_REGISTRY,
     "a parameter of a component that is not built",
     "Open MPI has this component, but the target build does not list it, so the line does nothing "
     "there. A component whose libraries are missing on this machine looks the same; use "
     "--registry "
     "with output saved on a compute node."},
    {"not-per-host", SEVERITY_ERROR, NEEDS_REGISTRY, "a parameter that this file cannot set",
     "Some parameters only report a fact. Others are acted on before any plug-in loads; the "
     "plug-in "
     "leaves them alone, and they need the environment, a flat file or 'mca-params exec'."},
    {"bare-variable", SEVERITY_ERROR, NEEDS_REGISTRY, "an environment variable without 'env.'",
     "UCX_NET_DEVICES = ... names an MCA parameter that does not exist. Write env.UCX_NET_DEVICES. "
     "An MCA parameter needs neither 'env.' nor 'OMPI_MCA_'."},
    {"early-variable", SEVERITY_NOTE, 0, "a variable that the plug-in sets too late",
     "The plug-in runs inside MPI_Init. The loader, OpenMP run-times and some libraries read their "
     "variables before that, and other MPIs load no plug-in. Start the program with 'mca-params "
     "exec -- COMMAND'."},

    /* Values */
    {"invalid-value", SEVERITY_ERROR, NEEDS_REGISTRY,
     "a value of the wrong type, or not one of the choices",
     "Open MPI refuses it, or reads it as 0. --fix corrects spellings with one meaning, such as "
     "'off' for 'false'."},
    {"out-of-range", SEVERITY_ERROR, NEEDS_REGISTRY, "a number that does not fit its type",
     "Open MPI refuses it, or wraps it around."},
    {"misread-value", SEVERITY_ERROR, NEEDS_REGISTRY, "a number that Open MPI reads differently",
     "Open MPI drops what it does not understand without a word: 1.5 is 1, 010 is 8, and 100Mbps "
     "is "
     "104857600. Only K, M and G, as powers of 1024, may follow a number."},
    {"component-list", SEVERITY_ERROR, NEEDS_REGISTRY, "a bad list of components",
     "One leading '^' makes the whole list an exclusion, and may stand nowhere else. A job stops "
     "if "
     "it is told to use a component that the build lacks."},
    {"interface-list", SEVERITY_ERROR, 0, "a bad interface name or CIDR network",
     "The TCP components take interface names and IPv4 networks such as 10.8.0.0/22. They know no "
     "wildcards, and read whatever does not start with a letter as a network."},
    {"no-interface-values", SEVERITY_WARNING, 0, "per-interface values that nothing reads",
     "Of Open MPI's own components, only btl_tcp and btl_openib read a bandwidth or latency for "
     "each interface. Components from elsewhere are not judged."},

    /* One host's merged settings */
    {"include-exclude-conflict", SEVERITY_ERROR, 0, "an include list together with an exclude list",
     "Open MPI refuses the pair wherever each was set, even if one is empty. Withdraw the one that "
     "an earlier line gave with 'unset'; one in a flat file must be removed there."},
    {"unknown-interface", SEVERITY_WARNING, 0,
     "a bandwidth or latency for an interface that is not used",
     "The interface is not in the host's include list, or is in its exclude list."},
    {"missing-interface", SEVERITY_ERROR, NEEDS_INTERFACES,
     "an interface that the host does not have",
     "The interface is included, or has a bandwidth or latency, but --interfaces does not list it "
     "for that host."},
    {"missing-self", SEVERITY_ERROR, 0, "a BTL list without 'self'",
     "A rank needs the self BTL to send to itself, and many collectives do that."},
    {"loopback-not-excluded", SEVERITY_WARNING, 0, "an exclude list that lets loopback in",
     "btl_tcp_if_exclude replaces its default, which holds the loopback network. Add 'lo'."},
    {"overridden", SEVERITY_WARNING, NEEDS_REGISTRY, "a value that loses outside this file's order",
     "openmpi-mca-params-override.conf outranks this file. And where a parameter is set under its "
     "name and under a synonym, Open MPI takes the synonym, whichever file or line has it."},

    /* Across hosts */
    {"hosts-disagree", SEVERITY_WARNING, 0, "a value that must be equal within a job, and is not",
     "Ranks must agree on pml, mtl, osc and coll, on their priorities, on collective algorithms, "
     "and "
     "on btl_tcp_eager_limit, btl_tcp_max_send_size and btl_tcp_links. Otherwise a job across "
     "those "
     "hosts hangs or crashes. If no job spans them, allow this rule on either line."},
    {"no-common-btl", SEVERITY_ERROR, 0, "hosts with no network BTL in common",
     "A job across them stops with 'unable to reach each other'. Hosts whose pml list leaves out "
     "ob1 "
     "are not judged."},

    /* Dead text */
    {"duplicate-key", SEVERITY_WARNING, 0, "a key twice in one section",
     "Only the last one counts."},
    {"dead-assignment", SEVERITY_WARNING, 0, "an assignment that wins on no host",
     "The last match wins, unlike in ssh_config. Put general sections first."},
    {"unmatched-section", SEVERITY_NOTE, NEEDS_HOSTS, "a section that matches no listed host",
     "The pattern may be misspelt or padded differently. It is only a note, since the list may "
     "name "
     "a part of the cluster."},
    {"unmatched-host", SEVERITY_WARNING, NEEDS_HOSTS, "a listed host that no section matches",
     "The host gets only the lines before the first section. If that is meant, add an empty "
     "section "
     "for it."},
    {"empty-file", SEVERITY_WARNING, 0, "a file that sets nothing",
     "Deploying it would withdraw every setting. A failed copy or template leaves such a file."},
    {"unused-suppression", SEVERITY_WARNING, 0, "a 'lint: allow' comment that suppresses nothing",
     "It names no rule, or the rule finds nothing on its line. Rules that could not run are not "
     "counted."},

    /* Deployment */
    {"world-writable", SEVERITY_WARNING, 0, "a file that anyone can write",
     "Whoever can write the file sets parameters and environment variables in everyone's jobs."},
    {"plugin-missing", SEVERITY_NOTE, NEEDS_REGISTRY,
     "the target Open MPI does not load the plug-in",
     "Without mca_if_ini.so among its components, Open MPI never reads the file."},
    {"checks-skipped", SEVERITY_NOTE, 0, "checks that could not run",
     "Names, values and flat files need an ompi_info or --registry. A host's interfaces need its "
     "lines in --interfaces."},
    {NULL, SEVERITY_NOTE, 0, NULL, NULL},
};

const struct rule *rule_find(const char *name)
{
    for (const struct rule *rule = rules; rule->name; rule++) {
        if (strcmp(rule->name, name) == 0)
            return rule;
    }
    return NULL;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

static void append_too_early(GString *text, const char *title, enum ompi_series series)
{
    const char *separator = title;
    for (const struct too_early *entry = too_early_parameters; entry->key; entry++) {
        if (entry->series == series) {
            g_string_append_printf(text, "%s%s", separator, entry->key);
            separator = ", ";
        }
    }
    g_string_append_c(text, '.');
}

char *rule_explain(const struct rule *rule)
{
    GString *text = g_string_new(rule->explanation);
    if (strcmp(rule->name, "not-per-host") == 0) {
        append_too_early(text, " Those are: ", OMPI_ANY);
        append_too_early(text, " In 4.1 also: ", OMPI_4);
        append_too_early(text, " From 5.0 on also: ", OMPI_5);
    }
    return g_string_free(text, FALSE);
}
