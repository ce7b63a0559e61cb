/* `exec` exports this host's settings and then becomes the command, so that its exit status and
 * signals are its own. */
#include "cli.h"
#include "export.h"
#include "ompi/launcher_flags.h"
#include "process/report.h"
#include "process/stop.h"
#include "setups.h"
#include "verbs.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* Debian's names have an ending, as in mpirun.openmpi. */
static bool is_one_of_programs(const char *command, const char *const *names)
{
    g_autofree char *name = g_path_get_basename(command);
    name[strcspn(name, ".")] = '\0';
    return g_strv_contains(names, name);
}

static bool is_mpirun(const char *command)
{
    return is_one_of_programs(command, (const char *[]){"mpiexec", "mpirun", "orterun", "oshrun",
                                                        "prterun", "prun", NULL});
}

static enum receiver receiver_of(const char *command)
{
    bool is_slurms =
        is_one_of_programs(command, (const char *[]){"salloc", "sbatch", "srun", NULL});
    if (is_slurms || is_mpirun(command))
        return RECEIVER_LAUNCHER;
    return is_started_as_rank() ? RECEIVER_RANK : RECEIVER_PROGRAM;
}

/* The mpirun may be the command that salloc runs. */
static LauncherFlags *flags_of_mpirun(char *const *command)
{
    while (*command && !is_mpirun(*command))
        command++;
    return launcher_flags_among(*command ? command + 1 : command, this_setup()->release);
}

/* Where the command's ranks will take their values from. */
struct destination {
    const Setup *setup;
    const Environment *environment;
};

static OtherSources *read_sources(const GPtrArray *lines, void *data)
{
    const struct destination *ranks = data;
    return read_other_sources(ranks->setup, ranks->environment, lines);
}

static void export_settings(const struct options *options, const Setup *setup,
                            const Environment *for_ranks)
{
    g_autoptr(GPtrArray) files =
        options->files->len ? ini_inputs_load(options->files) : setup_load_ini_files(setup);
    enum receiver receiver = receiver_of(options->operands[0]);
    struct query query = {
        .kind = receiver == RECEIVER_LAUNCHER && !options->given ? PROCESS_MPIRUN : PROCESS_RANK,
        .host = this_host(options->given),
        .files = files,
        .read_sources = read_sources,
        .data = &(struct destination){setup, for_ranks},
        .must_decide = true,
        .may_pick_nothing = receiver == RECEIVER_LAUNCHER,
    };
    g_autoptr(ProcessValues) values = values_or_die(&query);
    g_autoptr(ProcessValues) any_rank =
        receiver == RECEIVER_LAUNCHER ? values_for_any_rank(query) : NULL;

    g_autoptr(Environment) environment = own_environment();
    export_winners(environment,
                   &(struct export_request){values, query.host.name, options_choose_values(options),
                                            receiver, setup, any_rank});
    report_if_asked(&(struct report_subject){this_setup(), &query, values->outcome, environment,
                                             .is_exec = true,
                                             .from_named_files = options->files->len > 0});
    environment_commit(environment);
}

/* The launcher's flags may choose other files, and without a plug-in nothing takes an
 * outranked export back. */
static void export_for_launcher(const struct options *options, Environment *for_ranks)
{
    g_autoptr(LauncherFlags) flags = flags_of_mpirun(options->operands);
    launcher_flags_set_for_ranks(flags, ANY_PROGRAM, for_ranks);
    g_auto(Setup) setup = {0};
    setup_predict(&setup, this_build(), for_ranks);
    export_settings(options, &setup, for_ranks);
}

int verb_exec(const struct options *options)
{
    if (options->operand_count == 0)
        die("exec needs a COMMAND");
    before_dying(stop_other_ranks);
    g_autoptr(Environment) for_ranks = own_environment();
    if (receiver_of(options->operands[0]) == RECEIVER_LAUNCHER)
        export_for_launcher(options, for_ranks);
    else
        export_settings(options, this_setup(), for_ranks);

    execvp(options->operands[0], options->operands);
    int cause = errno;
    complain("%s: %s", options->operands[0], strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
