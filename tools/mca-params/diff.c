/* Whose settings differ between two sets of files, and how. */
#include "cli.h"
#include "diff_cases.h"
#include "diff_lines.h"
#include "display.h"
#include "folder.h"
#include "index_list.h"
#include "ini_inputs.h"
#include "setups.h"
#include "string_order.h"
#include "verbs.h"

#include <stdio.h>

/* The two views move from group to group together, and only what differs is looked at again. */
struct walk {
    struct comparison comparison;
    const HostSet *hosts;
    GHashTable *differing; /* the names of the parameters that differ under the decided sections */
    struct undecided_changes *undecided; /* NULL before the first move */
    bool has_news;                       /* since `latest` was described */
    struct block *latest;
    struct blocks blocks;
};

static const struct setting *winner_on(const struct walk *walk, guint which, const char *name)
{
    return group_view_winner(walk->comparison.sides[which].view, name);
}

static void compare_again(struct walk *walk, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (is_change(winner_on(walk, OLD, name), winner_on(walk, NEW, name))) {
            g_hash_table_add(walk->differing, (char *)name);
            walk->has_news = true;
        } else if (g_hash_table_remove(walk->differing, name)) {
            walk->has_news = true;
        }
    }
}

static void add_keys(GPtrArray *keys, GHashTable *table, GHashTable *unless_in)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        if (!unless_in || !g_hash_table_contains(unless_in, key))
            g_ptr_array_add(keys, key);
    }
}

static void describe_changes(GString *text, const struct walk *walk)
{
    GHashTable *undecided = walk->undecided->lines;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_keys(names, walk->differing, undecided);
    add_keys(names, undecided, NULL);
    g_ptr_array_sort(names, compare_strings);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *lines = g_hash_table_lookup(undecided, name);
        if (lines)
            g_string_append(text, lines);
        else
            append_change(text, winner_on(walk, OLD, name), winner_on(walk, NEW, name), NULL,
                          walk->comparison.others->release);
    }
}

static void describe_repair(GString *text, const struct mca_params_diagnostic *fault,
                            GroupView *view)
{
    g_autofree char *cause = diagnostic_to_string(fault);
    g_string_append_printf(text, "- # stops at %s\n", cause);
    group_view_complete(view);
    for (guint i = 0; i < view->settings->len; i++)
        append_change(text, NULL, view->settings->pdata[i], NULL, view->outcome->release);
}

static void move_to(struct walk *walk, const struct host_group *after)
{
    const struct side *sides = walk->comparison.sides;
    group_view_move(sides[OLD].view, cluster_group(sides[OLD].cluster, after->tag));
    group_view_move(sides[NEW].view, after);
    compare_again(walk, sides[OLD].view->changed);
    compare_again(walk, sides[NEW].view->changed);
    if (walk->undecided && undecided_changes_hold(walk->undecided, &walk->comparison))
        return;
    undecided_changes_free(walk->undecided);
    const char *host = walk->hosts->names->pdata[index_at(after->hosts, 0)];
    walk->undecided = undecided_changes_new(&walk->comparison, host);
    walk->has_news = true;
}

static void compare_group(struct walk *walk, const struct host_group *after)
{
    move_to(walk, after);
    const struct side *sides = walk->comparison.sides;
    const struct mca_params_diagnostic *fault = side_fault(&sides[OLD], sides[OLD].view->group);
    if (!fault && !walk->has_news) {
        if (walk->latest)
            index_list_extend(walk->latest->hosts, after->hosts);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (fault)
        describe_repair(text, fault, sides[NEW].view);
    else
        describe_changes(text, walk);
    walk->latest = text->len ? blocks_add(&walk->blocks, text->str, after->hosts, NULL) : NULL;
    walk->has_news = fault != NULL;
}

static void name_undecided(const struct side *side)
{
    g_autoptr(GArray) indexes = index_list_new();
    IndexSet previous = EMPTY_SET;
    for (guint i = 0; i < side->cluster->groups->len; i++) {
        IndexSet undecided =
            cluster_undecided_in_ranks(side->cluster, cluster_group(side->cluster, i));
        index_set_subtract(side->cluster->sets, undecided, previous, indexes);
        previous = undecided;
    }
    index_list_sort(indexes);
    for (guint i = 0; i < indexes->len; i++) {
        const struct section *section = document_section(side->document, index_at(indexes, i));
        g_autofree char *patterns = span_dup(section->patterns);
        complain_of_undecided(&(struct mca_params_section){patterns, section->file, section->line});
    }
}

/* Returns whether anything changes. */
static bool print_changes(const Document *old, const Document *new, const struct options *options)
{
    g_autoptr(OtherSources) others = read_site_sources(chosen_release(options->given));
    g_autoptr(GHashTable) differing = g_hash_table_new(g_str_hash, g_str_equal);
    struct walk walk = {.hosts = options->hosts, .differing = differing};
    walk.comparison = (struct comparison){
        .others = others, .given = options->given, .interfaces = options->interfaces};
    struct cluster_options known = {.known.given = options->given,
                                    .interfaces = options->interfaces};
    struct side *sides = walk.comparison.sides;
    /* Tagged with their old groups, the new ones hold hosts that are alike before and after. */
    side_init(&sides[OLD], old, walk.hosts, &known, others);
    g_autoptr(GArray) old_groups = side_group_of_each_host(&sides[OLD], walk.hosts);
    known.tags = old_groups;
    side_init(&sides[NEW], new, walk.hosts, &known, others);

    blocks_init(&walk.blocks);
    for (guint i = 0; i < sides[NEW].cluster->groups->len; i++)
        compare_group(&walk, cluster_group(sides[NEW].cluster, i));
    blocks_sort(&walk.blocks);
    for (guint i = 0; i < walk.blocks.all->len; i++) {
        const struct block *block = walk.blocks.all->pdata[i];
        block_print_heading(block, walk.hosts);
        fputs(block->text, stdout);
    }
    bool has_changes = walk.blocks.all->len > 0;
    blocks_clear(&walk.blocks);
    undecided_changes_free(walk.undecided);
    for (guint which = 0; which < SIDE_COUNT; which++) {
        name_undecided(&sides[which]);
        side_clear(&sides[which]);
    }

    return has_changes;
}

static GPtrArray *load_one(const char *path)
{
    GPtrArray *files = file_list_new();
    file_list_add_argument(files, path);
    return files;
}

/* A fault in the old files is a state to leave, but a wrong name for them is the caller's. */
static GPtrArray *load_old(const struct options *options)
{
    if (options->operand_count == 1 && options->files->len == 0)
        return setup_load_ini_files(site_setup());
    GPtrArray *files =
        options->files->len ? ini_inputs_load(options->files) : load_one(options->operands[0]);
    for (guint i = 0; i < files->len; i++) {
        const File *file = files->pdata[i];
        if (file->failure)
            die("%s: %s", file->name, file->failure);
    }
    return files;
}

int verb_diff(const struct options *options)
{
    int count = options->operand_count;
    if (count < 1 || count > (options->files->len ? 1 : 2))
        die("diff takes OLD and NEW, or NEW alone to compare it with the site's files");
    if (!options->hosts)
        die("diff needs --hosts or --hostfile");

    g_autoptr(GPtrArray) old_files = load_old(options);
    g_autoptr(GPtrArray) new_files = load_one(options->operands[count - 1]);
    g_autoptr(Document) old =
        document_read((File **)old_files->pdata, old_files->len, DIAGNOSTICS_MAX);
    g_autoptr(Document) new = ini_inputs_parse(new_files);
    split_off_launcher_sections(old, chosen_release(options->given));
    split_off_launcher_sections(new, chosen_release(options->given));
    return print_changes(old, new, options);
}
