/* Reads the command line of mca-params, and runs its verb. */
#include "cli.h"
#include "setups.h"
#include "verbs.h"

#include <getopt.h>
#include <stdio.h>

static const char help[] =
    "Usage: mca-params show [HOST] [--trace] [--format text|json|conf|env]\n"
    "       mca-params show --hosts LIST [--format text|json]\n"
    "       mca-params diff [OLD] NEW --hosts LIST\n"
    "       mca-params import DIR [--hosts LIST]\n"
    "       mca-params exec -- COMMAND [ARGUMENT]...\n"
    "       mca-params facts\n"
    "       mca-params status [--ompi-info PATH] [--format text|json]\n"
    "       mpirun -N 1 mca-params measure\n"
    "       mpirun -N 1 mca-params check [--timeout SECONDS] [--format text|json]\n"
    "\n"
    "  show    what a host gets from mca-params.ini, and from which line\n"
    "  diff    which hosts' settings change between two files, and how\n"
    "  import  print one INI file made from DIR/HOST.conf or DIR/HOST/...\n"
    "  exec    run a command with this host's settings in its environment\n"
    "  facts   print this host's hardware as one line, for --interfaces\n"
    "  status  prove with a real rank that this host obeys its files\n"
    "  measure time the links between the hosts of a job, and print an INI file\n"
    "  check   run a real MPI job on those hosts, and say why if it fails\n"
    "\n"
    "  --file FILE        read this file or folder, not those that the plug-in would\n"
    "  --hosts LIST       the hosts, as in 'node[001-512],gpu[1-8]'\n"
    "  --hostfile FILE    the same, from an Open MPI hostfile or a plain list\n"
    "  --interfaces FILE  the hosts' hardware, as 'clush -a mca-params facts' prints it\n"
    "  --given CONDITION  a fact about the hosts, as in local_rank=2 or openmpi=5.0\n"
    "  --ompi-info PATH   the Open MPI for status or check (default: the one in use)\n"
    "  --timeout SECONDS  how long a rank of check may be stuck (default: 10)\n"
    "  --trace            say why each section applies or not, and what wins over what\n"
    "  --format FORMAT    conf is a flat parameter file, and env is safe to eval\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0, or 2 for trouble. diff gives 1 if anything changes, and status and\n"
    "check if they find a fault. exec gives the command's status, 126 if that cannot be\n"
    "run, or 127 if it is not found.\n";

static const struct option long_options[] = {
    {"file", required_argument, NULL, 'f'},     {"hosts", required_argument, NULL, 'H'},
    {"hostfile", required_argument, NULL, 'F'}, {"format", required_argument, NULL, 'o'},
    {"trace", no_argument, NULL, 't'},          {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},        {"interfaces", required_argument, NULL, 'i'},
    {"given", required_argument, NULL, 'g'},    {"ompi-info", required_argument, NULL, 'O'},
    {"timeout", required_argument, NULL, 'T'},  {NULL, 0, NULL, 0},
};

static const char *const formats[] = {"text", "json", "conf", "env", NULL};

static const struct verb {
    const char *name;
    int (*run)(const struct options *options);
    const char *option_codes;
    bool ends_at_operand; /* what follows is the command's own */
} verbs[] = {
    {"show", verb_show, "fHFigot", false}, {"diff", verb_diff, "fHFig", false},
    {"import", verb_import, "HF", false},  {"exec", verb_exec, "fg", true},
    {"facts", verb_facts, "f", false},     {"status", verb_status, "oO", false},
    {"measure", verb_measure, "", false},  {"check", verb_check, "oOT", false},
    {RANK_VERB, verb_be_rank, "", true},
};

static const struct verb *find_verb(const char *name)
{
    if (!name)
        die("no verb; try --help");
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (strcmp(name, verbs[i].name) == 0)
            return &verbs[i];
    }
    die("there is no verb '%s'; try --help", name);
}

static void take_interfaces(struct options *options, const char *path)
{
    if (options->inventory)
        die("--interfaces takes one file, which may hold the output of several commands");
    options->inventory = inventory_load(path);
}

static guint seconds_of(const char *text)
{
    const guint most = 3600;
    guint64 seconds;
    if (!g_ascii_string_to_unsigned(text, 10, 1, most, &seconds, NULL))
        die("--timeout takes whole seconds from 1 to %u, not '%s'", most, text);
    return (guint)seconds;
}

/* Returns false after --help or --version. Adds the options that it saw to a string of codes. */
static bool read_options(struct options *options, GString *seen, int argc, char **argv,
                         bool ends_at_operand)
{
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ends_at_operand ? "+:h" : ":h", long_options,
                                       NULL)) != -1;) {
        if (code == 'h' || code == 'V') {
            fputs(code == 'h' ? help : "mca-params " MCA_PARAMS_VERSION "\n", stdout);
            return false;
        }
        g_string_append_c(seen, (char)code);
        if (code == 'f')
            g_ptr_array_add(options->files, optarg);
        else if (code == 'H')
            host_option_list(&options->hosts, optarg);
        else if (code == 'F')
            host_option_file(&options->hosts, optarg);
        else if (code == 'i')
            take_interfaces(options, optarg);
        else if (code == 'g')
            given_option(&options->given, optarg);
        else if (code == 'o')
            options->format = (enum format)choose("--format", optarg, formats);
        else if (code == 'O')
            choose_ompi_info(optarg);
        else if (code == 'T')
            options->timeout = seconds_of(optarg);
        else if (code == 't')
            options->trace = true;
        else
            die_for_option(code, argv);
    }
    options->operands = argv + optind;
    options->operand_count = argc - optind;
    return true;
}

static void remark_on_addresses(const HostSet *hosts)
{
    for (guint i = 0; hosts && i < hosts->names->len; i++) {
        if (host_is_address(hosts->names->pdata[i])) {
            complain("'%s' is an address, but a rank matches sections by its host's name; list the "
                     "names, or use network= in the header",
                     (char *)hosts->names->pdata[i]);
            return;
        }
    }
}

int main(int argc, char **argv)
{
    /* Static, since it lives until the process ends. */
    static struct options options;
    g_set_prgname("mca-params");
    options.files = g_ptr_array_new();

    g_autoptr(GString) seen = g_string_new(NULL);

    /* Options may stand before the verb too. */
    if (!read_options(&options, seen, argc, argv, true))
        return finish_output(0);
    const struct verb *verb = find_verb(options.operands[0]);
    if (!read_options(&options, seen, options.operand_count, options.operands,
                      verb->ends_at_operand))
        return finish_output(0);

    for (const struct option *option = long_options; option->name; option++) {
        if (strchr(seen->str, option->val) && !strchr(verb->option_codes, option->val))
            die("%s does not take --%s", verb->name, option->name);
    }
    remark_on_addresses(options.hosts);
    return finish_output(verb->run(&options));
}
