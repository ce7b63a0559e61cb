/* `facts` prints, on one line, all that conditions, `pick` and the linter can ask of this host. */
#include "facts.h"
#include "cli.h"
#include "setups.h"
#include "verbs.h"

#include <stdio.h>

static void ask_for_paths(Hardware *hardware, struct span terms)
{
    for (struct term term; terms_next(&terms, &term);) {
        struct condition condition =
            term.kind == TERM_CONDITION ? condition_of(term.text) : (struct condition){0};
        if (condition.kind == CONDITION_PATH)
            hardware_answer(hardware, &condition);
    }
}

/* Paths cannot all be listed, so the facts hold those that the files ask for. A fault in the files
 * does not matter here. */
static void ask_for_paths_of_files(Hardware *hardware, const GPtrArray *files)
{
    g_autoptr(Document) document =
        document_read((File **)files->pdata, files->len, DIAGNOSTICS_MAX);
    for (guint i = 0; i < document->sections->len; i++)
        ask_for_paths(hardware, document_section(document, i)->patterns);
    for (guint i = 0; i < document->groups->lines->len; i++) {
        if (group_line_counts(groups_line(document->groups, i)))
            ask_for_paths(hardware, groups_line(document->groups, i)->terms);
    }
}

int verb_facts(const struct options *options)
{
    if (options->operand_count > 0)
        die("facts takes no operand; it speaks of the host that it runs on");
    Host host = this_host(NULL);
    g_autoptr(GPtrArray) files =
        options->files->len ? ini_inputs_load(options->files) : ini_search_load(this_setup());
    for (guint i = 0; options->files->len && i < files->len; i++) {
        const File *file = files->pdata[i];
        if (file->failure)
            die("%s: %s", file->name, file->failure);
    }
    ask_for_paths_of_files(host.hardware, files);

    json_t *facts = facts_to_json(host.hardware, host.name);
    json_dumpf(facts, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(facts);
    return 0;
}
