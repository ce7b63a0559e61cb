/* Reads the command line of mca-params-lint, and lints each file or folder. */
#include "cli.h"
#include "report.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: mca-params-lint [OPTION]... FILE|FOLDER...\n"
    "Find the mistakes in mca-params.ini files. FILE may be - for standard input.\n"
    "A FOLDER is its mca-params.ini and mca-params.d/*.ini, checked as one whole.\n"
    "\n"
    "  --hosts LIST       the cluster's hosts, as in 'node[001-512],gpu[1-8]'\n"
    "  --hostfile FILE    the same, from an Open MPI hostfile or a plain list\n"
    "  --interfaces FILE  the hosts' hardware, as 'clush -a mca-params facts' prints it\n"
    "  --given CONDITION  a fact about all hosts, as in path=/dev/nvidia0\n"
    "  --ompi-info PATH   the target's ompi_info (default: the one on PATH)\n"
    "  --registry FILE    saved output of 'ompi_info --all --parsable' instead\n"
    "                     (repeat either to check against several builds)\n"
    "  --format FORMAT    text (default), gcc or json\n"
    "  --color[=WHEN]     auto (default), always or never\n"
    "  --as PATH           check FILE in the place of this file of a live folder\n"
    "  --fail-on LEVEL     error, warning (default) or note\n"
    "  --ignore RULE,...  do not report these rules\n"
    "  --fix              make the corrections that cannot change the meaning\n"
    "  --list-rules       list the rules\n"
    "  --explain RULE     explain one rule\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 1 for a finding of the --fail-on level or above, else 0;\n"
    "2 if it could not run.\n";

static const struct option long_options[] = {
    {"hosts", required_argument, NULL, 'H'},
    {"hostfile", required_argument, NULL, 'F'},
    {"interfaces", required_argument, NULL, 'I'},
    {"given", required_argument, NULL, 'g'},
    {"ompi-info", required_argument, NULL, 'O'},
    {"registry", required_argument, NULL, 'R'},
    {"format", required_argument, NULL, 'f'},
    {"color", optional_argument, NULL, 'c'},
    {"ignore", required_argument, NULL, 'i'},
    {"as", required_argument, NULL, 'a'},
    {"fail-on", required_argument, NULL, 'L'},
    {"fix", no_argument, NULL, 'x'},
    {"list-rules", no_argument, NULL, 'l'},
    {"explain", required_argument, NULL, 'e'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {NULL, 0, NULL, 0},
};

static const char *const formats[] = {"text", "gcc", "json", NULL};
static const char *const severities[] = {"note", "warning", "error", NULL};
static const char *const color_modes[] = {"never", "always", "auto", NULL};
enum {
    COLOR_NEVER,
    COLOR_ALWAYS,
    COLOR_AUTO
};

/* One of the two is NULL. */
struct build_option {
    const char *registry;
    const char *ompi_info;
};

struct options {
    struct target target;
    GArray *builds; /* struct build_option */
    Given *given;
    const char *inventory;
    enum report_format format;
    int color;
    enum severity fail_on;
    const char *destination; /* of --as */
    bool fix;
};

static const struct rule *rule_or_die(const char *name)
{
    const struct rule *rule = rule_find(name);
    if (!rule)
        die("there is no rule '%s'; try --list-rules", name);
    return rule;
}

static void list_rules(void)
{
    for (const struct rule *const *each = rules, *rule; (rule = *each); each++)
        printf("%-25s %-8s %s\n", rule->name, severity_name(rule->severity), rule->summary);
}

static void explain(const struct rule *rule)
{
    enum {
        WIDTH = 78
    };
    g_autofree char *text = rule_explain(rule);
    printf("%s (%s): %s\n", rule->name, severity_name(rule->severity), rule->summary);
    size_t column = WIDTH;
    for (struct span rest = span_of(text); !span_is_empty(rest);) {
        struct span word = span_take_word(&rest);
        bool wraps = column + 1 + span_length(word) > WIDTH;
        column = (wraps ? 0 : column + 1) + span_length(word);
        printf("%c%.*s", wraps ? '\n' : ' ', (int)span_length(word), word.start);
    }
    putchar('\n');
}

static void ignore_rules(struct target *target, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++)
        g_hash_table_add(target->ignored, (void *)rule_or_die(g_strstrip(*name)));
}

/* "--color never" is what people type, though getopt_long() wants "--color=never". */
static int read_color(char **argv)
{
    if (!optarg && argv[optind] && g_strv_contains(color_modes, argv[optind]))
        optarg = argv[optind++];
    return optarg ? choose("--color", optarg, color_modes) : COLOR_ALWAYS;
}

/* Returns false for an option that has done all there is to do. */
static bool read_option(struct options *options, int code, char **argv)
{
    switch (code) {
    case 'H':
        host_option_list(&options->target.hosts, optarg);
        return true;
    case 'F':
        host_option_file(&options->target.hosts, optarg);
        return true;
    case 'I':
        options->inventory = optarg;
        return true;
    case 'g':
        given_option(&options->given, optarg);
        return true;
    case 'O':
        g_array_append_vals(options->builds, &(struct build_option){.ompi_info = optarg}, 1);
        return true;
    case 'R':
        g_array_append_vals(options->builds, &(struct build_option){.registry = optarg}, 1);
        return true;
    case 'f':
        options->format = (enum report_format)choose("--format", optarg, formats);
        return true;
    case 'c':
        options->color = read_color(argv);
        return true;
    case 'i':
        ignore_rules(&options->target, optarg);
        return true;
    case 'a':
        options->destination = optarg;
        return true;
    case 'L':
        options->fail_on = (enum severity)choose("--fail-on", optarg, severities);
        return true;
    case 'x':
        options->fix = true;
        return true;
    case 'l':
        list_rules();
        return false;
    case 'e':
        explain(rule_or_die(optarg));
        return false;
    case 'h':
        fputs(help, stdout);
        return false;
    case 'V':
        puts("mca-params-lint " MCA_PARAMS_VERSION);
        return false;
    default:
        die_for_option(code, argv);
    }
}

static bool wants_color(int mode)
{
    const char *no_color = getenv("NO_COLOR");
    if (mode != COLOR_AUTO)
        return mode == COLOR_ALWAYS;
    return isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
           g_strcmp0(getenv("TERM"), "dumb") != 0;
}

static int lint_path(const struct options *options, struct report *report, const char *path)
{
    g_autoptr(FileSet) file_set =
        options->destination ? file_set_load_as(path, options->destination) : file_set_load(path);
    if (!file_set || (options->fix && !fix_is_possible(file_set)))
        return EXIT_TROUBLE;
    bool had_trouble = options->fix && !fix_files(&options->target, file_set);
    if (options->fix) {
        file_set_free(file_set);
        file_set = file_set_load(path);
    }
    g_autoptr(Lint) lint = file_set ? lint_run(&options->target, file_set) : NULL;
    bool failed = lint && report_findings(report, lint);
    if (had_trouble || !lint)
        return EXIT_TROUBLE;
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool is_ruled_out(const struct options *options, const struct registry *registry)
{
    return !given_allows(options->given, CONDITION_OPENMPI, registry->version);
}

static void load_builds(struct options *options)
{
    if (options->builds->len > BUILDS_MAX)
        die("at most %d builds can be checked at once", BUILDS_MAX);
    for (guint i = 0; i < options->builds->len; i++) {
        const struct build_option *build = &g_array_index(options->builds, struct build_option, i);
        struct registry *registry = load_registry(build->registry, build->ompi_info);
        if (is_ruled_out(options, registry))
            die("--given rules out Open MPI %s, which %s is of", registry->version,
                build->registry ? build->registry : build->ompi_info);
        g_ptr_array_add(options->target.registries, registry);
    }
    struct registry *on_path = options->builds->len ? NULL : load_registry(NULL, NULL);
    if (on_path && !is_ruled_out(options, on_path))
        g_ptr_array_add(options->target.registries, on_path);
    else
        registry_free(on_path);
}

static int lint_files(struct options *options, char **paths)
{
    struct target *target = &options->target;
    if (!*paths)
        die("no file to check; try --help");
    if (options->destination && (paths[1] || options->fix))
        die("--as takes one FILE, and no --fix");
    load_builds(options);
    target->given = options->given;
    target->inventory = options->inventory ? inventory_load(options->inventory) : NULL;
    if (!target->hosts && target->inventory)
        target->hosts = target->inventory->hosts;

    struct report report = {options->format, wants_color(options->color), options->fail_on, 0};
    int worst = EXIT_SUCCESS;
    report_begin(&report);
    for (; *paths; paths++) {
        int status = lint_path(options, &report, *paths);
        worst = MAX(worst, status);
    }
    report_end(&report);
    return worst;
}

static struct options *options_new(void)
{
    struct options *options = g_new(struct options, 1);
    *options = (struct options){
        .target = {.registries = g_ptr_array_new(), .ignored = g_hash_table_new(NULL, NULL)},
        .builds = g_array_new(FALSE, FALSE, sizeof(struct build_option)),
        .color = COLOR_AUTO,
        .fail_on = SEVERITY_WARNING,
    };
    return options;
}

int main(int argc, char **argv)
{
    /* It lives until the process ends, and a leak checker must still find it then. */
    static struct options *volatile options;
    options = options_new();
    g_set_prgname("mca-params-lint");
    /* Past a file size limit, --fix must get an error and clean up, not be killed. */
    signal(SIGXFSZ, SIG_IGN);
    for (int code; (code = getopt_long(argc, argv, ":h", long_options, NULL)) != -1;) {
        if (!read_option(options, code, argv))
            return finish_output(EXIT_SUCCESS);
    }
    return finish_output(lint_files(options, argv + optind));
}
