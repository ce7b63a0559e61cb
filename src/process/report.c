#include "report.h"

#include "base/text.h"
#include "handoff/journal.h"
#include "launcher_sources.h"
#include "ompi/values.h"
#include "on_host.h"
#include "stop.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* --- Printing once for all ranks of a host --- */

/* Slurm splits a line that is longer than this. */
enum {
    HOST_LINE_BYTES_MAX = 1000
};

enum {
    /* Launchers read their ranks' pipes in blocks of a few thousand bytes. */
    BATCH_BYTES = 1024,
    DRAIN_MILLISECONDS = 5000,
};

/* The launcher removes its folder when the job ends, so the mark outlasts a rank that is quick. */
static gboolean claim_with_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    return fd >= 0 || errno != EEXIST;
}

/* The socket never listens. Its name is taken while this process, or what it becomes, lives. */
static gboolean claim_with_socket(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(fd, (const struct sockaddr *)&address, sizeof address) == 0)
        return TRUE;
    gboolean is_taken = errno == EADDRINUSE;
    close(fd);
    return !is_taken;
}

/* Something that the ranks of one job on this host share, even behind wrapper scripts. */
static char *job_without_pmix(void)
{
    const char *descriptor = getenv("PMI_FD");
    struct ucred daemon;
    socklen_t size = sizeof daemon;
    if (descriptor &&
        getsockopt((int)strtol(descriptor, NULL, 10), SOL_SOCKET, SO_PEERCRED, &daemon, &size) == 0)
        return g_strdup_printf("%d", (int)daemon.pid);
    if (getenv("SLURM_STEP_ID"))
        return g_strjoin(".", getenv("SLURM_STEP_ID"), getenv("SLURM_JOB_ID"), NULL);
    return g_strdup_printf("%d", (int)getppid());
}

/* True for the first process of this job on this host that asks with this text. */
static gboolean host_output_claim(const char *text)
{
    const char *folder = getenv("PMIX_NAMESPACE") ? getenv("PMIX_SERVER_TMPDIR") : NULL;
    g_autofree char *job = folder ? g_strdup(getenv("PMIX_NAMESPACE")) : job_without_pmix();
    g_autofree char *subject = g_strconcat(job, "\n", text, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject, -1);
    g_autofree char *name = g_strconcat("mca-params-", digest, NULL);
    return folder ? claim_with_file(folder, name) : claim_with_socket(name);
}

/* Prints whole lines so that a launcher cannot cut one and put another host's text into it. */
static void host_output_print(const char *lines)
{
    gboolean keeps_up = TRUE;
    for (size_t left = strlen(lines); left > 0;) {
        const char *end = memrchr(lines, '\n', MIN(left, BATCH_BYTES));
        size_t length = end ? (size_t)(end + 1 - lines) : left;
        if (TEMP_FAILURE_RETRY(write(STDERR_FILENO, lines, length)) < 0)
            return;
        lines += length;
        left -= length;
        keeps_up = keeps_up && left > 0 && wait_until_stderr_is_read(DRAIN_MILLISECONDS);
    }
}

/* --- The text of the report --- */

enum {
    VALUE_BYTES_MAX = 300
};

struct report {
    const struct report_subject *subject;
    GString *text;
};

static bool is_asked(const struct report_subject *subject)
{
    const struct setting *winner = outcome_winner(subject->outcome, INI_REPORT_PARAMETER);
    g_autofree char *word = winner ? g_strstrip(g_strdup(winner->value)) : NULL;
    return word && switch_of(word) == 1;
}

/* Cuts the text between two characters. The caller frees the result. */
static char *shortened(const char *text, size_t most)
{
    g_autofree char *safe = printable(text);
    if (strlen(safe) <= most)
        return g_steal_pointer(&safe);
    const char *end = g_utf8_find_prev_char(safe, safe + most - strlen("..."));
    return g_strdup_printf("%.*s...", (int)(end - safe), safe);
}

G_GNUC_PRINTF(2, 3) static void say(const struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *whole = g_strconcat(report->subject->setup->host, ": ", message, NULL);
    g_autofree char *line = shortened(whole, HOST_LINE_BYTES_MAX - 1);
    g_string_append_c(g_string_append(report->text, line), '\n');
}

/* "key = value (FILE:LINE)" */
static char *describe(const struct setting *setting)
{
    g_autofree char *value = shortened(setting->value, VALUE_BYTES_MAX);
    g_autofree char *place = place_of_assignment(setting->assignment);
    return g_strdup_printf("%s =%s%s (%s)", setting->key, *value ? " " : "", value, place);
}

static bool was_exported(const struct decision *decision, const struct setting *line)
{
    return decision->winner && level_of(decision->winner->assignment) == LEVEL_EXPORTED &&
           strcmp(decision->winner->value, line->value) == 0;
}

/* A rank sees what the user gave to PMIx, but not what the user gave to PRRTE. */
static const char *fate_of_launcher_line(const struct report_subject *subject, const char *key)
{
    g_autofree char *variable =
        g_strconcat(launcher_variable_prefix(PROJECT_PMIX), launcher_parameter_name(key), NULL);
    if (journal_is_exported(subject->environment, variable))
        return "";
    if (subject->from_named_files)
        return " is not exported";
    if (launcher_project_of(key) == PROJECT_PMIX)
        return " is left to the PMIx plug-in";
    return launcher_reach_of(key) == REACH_MPIRUN_HOST
               ? " counts only where mpirun runs, unless a higher source sets it"
               : " is left to the launcher, unless a higher source sets it";
}

static void say_in_force(const struct report *report, const struct setting *line, bool is_exported)
{
    Release release = report->subject->outcome->release;
    bool is_launchers = is_launcher_key(line->key, release);
    bool is_set_ahead = is_exported || (report->subject->is_exec && !is_launchers);
    g_autofree char *text = describe(line);
    if (!is_set_ahead && is_too_early(line->key, release))
        say(report, "%s has no effect: it is read too early, before any plug-in loads", text);
    else
        say(report, "%s%s", text,
            is_launchers ? fate_of_launcher_line(report->subject, line->key) : "");
}

static void say_lost(const struct report *report, const struct decision *decision,
                     const struct setting *line)
{
    const struct setting *winner = decision->winner;
    g_autofree char *loser = describe(line);
    g_autofree char *in_force = winner ? describe(winner) : NULL;
    if (winner && level_of(winner->assignment) > LEVEL_INI) {
        g_autofree char *place = place_of_assignment(line->assignment);
        say(report, "%s overrides %s", in_force, place);
    } else if (winner) {
        say(report, "%s is withdrawn, which leaves %s", loser, in_force);
    } else {
        g_autofree char *place = place_of_assignment(decision->withdrawn_by);
        say(report, "%s is %s %s", loser,
            decision->withdrawn_by->value ? "overridden by" : "unset at", place);
    }
}

static void say_overruled(const struct report *report, const struct setting *line)
{
    g_autofree char *text = describe(line);
    say(report, "%s has no effect: Open MPI decides this value itself", text);
}

static void say_nothing_fits(const struct report *report, const struct setting *line)
{
    g_autofree char *text = describe(line);
    say(report, "pick %s finds no live device: %s", text, pick_failure(line));
}

static void say_forced(const struct report *report, const struct setting *line,
                       const struct setting *old)
{
    g_autofree char *text = describe(line);
    g_autofree char *value = shortened(old->value, VALUE_BYTES_MAX);
    say(report, "%s replaces '%s'", text, value);
}

static void say_only_unset(const struct report *report, const struct decision *decision)
{
    g_autofree char *place = place_of_assignment(decision->unset_by);
    g_autofree char *in_force = decision->winner ? describe(decision->winner) : NULL;
    say(report, "%s is unset at %s%s%s", decision->unset_by->key, place,
        in_force ? ", which leaves " : "", in_force ? in_force : "");
}

static void say_decision(const struct report *report, const struct decision *decision)
{
    const struct setting *line = decision_ini_line(decision);
    GHashTable *overruled = report->subject->overruled;
    if (!line && decision->unset_by)
        say_only_unset(report, decision);
    else if (line && line == decision->winner && overruled &&
             g_hash_table_contains(overruled, decision->name))
        say_overruled(report, line);
    else if (line && pick_failure(line))
        say_nothing_fits(report, line);
    else if (line && decision_replaced_value(decision))
        say_forced(report, line, decision_replaced_value(decision));
    else if (line && (line == decision->winner || was_exported(decision, line)))
        say_in_force(report, line, line != decision->winner);
    else if (line)
        say_lost(report, decision, line);
}

static void say_decisions(const struct report *report, const Outcome *outcome, bool of_launcher)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (of_launcher == (is_launcher_key(decision->name, outcome->release) ||
                            only_daemons_read(decision->name, outcome->release)))
            say_decision(report, decision);
    }
}

static OtherSources *read_launchers_sources(G_GNUC_UNUSED const GPtrArray *lines, void *data)
{
    const struct report_subject *subject = data;
    const Setup *setup = subject->setup;
    if (!release_has(setup->release, TRAIT_HAS_PRRTE))
        return setup_read_sources(setup, subject->environment);
    OtherSources *sources = other_sources_new(setup->release);
    launcher_sources_predict_in_rank(sources, &setup->build, subject->environment);
    return sources;
}

static void say_launchers(const struct report *report, const ProcessValues *values)
{
    say_decisions(report, values->outcome, true);
    for (guint i = 0; i < values->ineffective->len; i++) {
        const Assignment *line = values->ineffective->pdata[i];
        say(report, "%s (%s:%u) has no effect: " NO_RANK_IN_DAEMONS, line->key, line->file,
            line->line);
    }
}

/* The variables that a module, a .bashrc or the command line has set, and no line speaks of. */
static void say_foreign_variables(const struct report *report)
{
    const struct report_subject *subject = report->subject;
    g_autoptr(OtherSources) sources = other_sources_new(subject->setup->release);
    env_sources_add_parameters(sources, subject->environment, &subject->setup->flat);
    env_sources_add_library_variables(sources, subject->environment);
    g_autoptr(Outcome) outcome = outcome_without_ini(sources);
    for (guint i = 0; i < outcome->winners->len; i++) {
        const struct setting *variable = outcome->winners->pdata[i];
        const struct decision *decision = outcome_decision(subject->outcome, variable->key);
        if (level_of(variable->assignment) != LEVEL_ENVIRONMENT ||
            (decision && decision_ini_line(decision)) ||
            fact_find(facts_set_for_every_rank, variable->key, subject->setup->release))
            continue;
        const char *name = param_key_env_name(variable->key);
        g_autofree char *value = shortened(variable->value, VALUE_BYTES_MAX);
        say(report, "%s%s=%s comes from the environment", name ? "" : MCA_ENV_PREFIX,
            name ? name : variable->key, value);
    }
}

static void say_all(const struct report *report)
{
    const struct report_subject *subject = report->subject;
    struct query query = *subject->query;
    query.with_launcher = query.may_pick_nothing = true;
    query.read_sources = read_launchers_sources;
    query.data = (void *)subject;
    g_autoptr(ProcessValues) values = process_values(&query);
    const struct mca_params_section *section;
    for (size_t i = 0; (section = resolution_section(values->resolution, i)); i++) {
        g_autofree char *patterns = shortened(section->patterns, VALUE_BYTES_MAX);
        say(report, "section [%s] (%s:%u)", patterns, section->file, section->line);
    }
    say_decisions(report, subject->outcome, false);
    say_launchers(report, values);
    if (report->text->len == 0)
        say(report, "no line of an INI file applies");
}

void report_if_asked(const struct report_subject *subject)
{
    if (!is_asked(subject))
        return;
    g_autoptr(GString) body = g_string_new(NULL);
    say_all(&(struct report){subject, body});
    if (!host_output_claim(body->str))
        return;
    /* These may differ from rank to rank, which is no reason for a report from each. */
    say_foreign_variables(&(struct report){subject, body});

    g_autoptr(GString) text = g_string_new(NULL);
    const char *rank = own_local_rank();
    say(&(struct report){subject, text}, "mca-params report%s%s", *rank ? " from local rank " : "",
        rank);
    host_output_print(g_string_append(text, body->str)->str);
}
