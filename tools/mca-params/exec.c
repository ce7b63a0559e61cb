/* Becomes the command, so that its exit status and signals are its own. */
#include "cli.h"
#include "display.h"
#include "ini_inputs.h"
#include "model/levels.h"
#include "sources/env_sources.h"
#include "verbs.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

static void export_settings(const Setup *setup, const Resolution *resolution)
{
    g_autoptr(Environment) environment = environment_capture();
    g_autoptr(OtherSources) others = setup_read_sources(setup, environment);
    env_sources_add_variables(others, environment, resolution->assignments);
    g_autoptr(Outcome) outcome = outcome_decide(resolution->assignments, others);
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *winner = outcome->winners->pdata[i];
        g_autofree char *name = variable_name(winner->key);
        if (!winner->assignment->other)
            environment_set(environment, name, winner->value);
    }
    environment_commit(environment);
}

int verb_exec(const struct options *options)
{
    if (options->operand_count == 0)
        die("exec needs a COMMAND");
    g_autoptr(Resolution) resolution = ini_inputs_resolve(options->files, this_setup()->host);
    export_settings(this_setup(), resolution);

    execvp(options->operands[0], options->operands);
    int cause = errno;
    complain("%s: %s", options->operands[0], strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
