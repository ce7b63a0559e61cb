/* `diff` prints whose settings differ between two sets of files, and how. */
#include "diff.h"

#include "base/text.h"
#include "cli.h"
#include "display.h"
#include "setups.h"
#include "verbs.h"

#include <stdio.h>

/* The last section of that file that starts at or before the line, or NULL. */
static const struct section *section_of_fault(const Document *document, guint *next,
                                              const struct mca_params_diagnostic *fault)
{
    const struct section *found = NULL;
    for (guint i = *next; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (strcmp(section->file, fault->file) == 0 && section->line <= fault->line) {
            found = section;
            *next = i;
        } else if (found) {
            break;
        }
    }
    return found;
}

/* A bad line stops the hosts of its section. Any other fault stops all. */
static void place_faults(struct side *side)
{
    const Document *document = side->document;
    const struct mca_params_diagnostic *fault;
    guint index = 0;
    for (size_t i = 0;
         !side->fault_for_all && (fault = mca_params_diagnostics_get(document->diagnostics, i));
         i++) {
        const struct section *section = section_of_fault(document, &index, fault);
        if (!section || section->broken || !section->line || i + 1 == document->diagnostics->limit)
            side->fault_for_all = fault;
        else if (!g_hash_table_contains(side->fault_of_section, GUINT_TO_POINTER(index)))
            g_hash_table_insert(side->fault_of_section, GUINT_TO_POINTER(index), (void *)fault);
    }
    g_autoptr(GArray) sound = index_list_new();
    for (guint i = 0; i < document->sections->len; i++) {
        if (!g_hash_table_contains(side->fault_of_section, GUINT_TO_POINTER(i)))
            g_array_append_val(sound, i);
    }
    side->faultless_sections = index_set_toggle(side->cluster->sets, EMPTY_SET, sound);
}

/* Borrows all. The document may have faults. */
static void side_init(struct side *side, const Document *document, const HostSet *hosts,
                      const struct cluster_options *options, const OtherSources *others)
{
    Cluster *cluster = cluster_build(document, hosts, options);
    *side = (struct side){
        .document = document,
        .cluster = cluster,
        .view = class_view_new(cluster, others),
        .fault_of_section = g_hash_table_new(NULL, NULL),
    };

    if (document->diagnostics->seen)
        place_faults(side);
}

static void side_clear(struct side *side)
{
    g_hash_table_unref(side->fault_of_section);
    class_view_free(side->view);

    cluster_free(side->cluster);
}

/* A fault that stops those hosts' ranks, or may stop some of them. Else NULL. */
static const struct mca_params_diagnostic *side_fault(const struct side *side,
                                                      const struct host_class *class)
{
    if (side->fault_for_all || !side->document->diagnostics->seen)
        return side->fault_for_all;
    g_autoptr(GArray) broken = index_list_new();
    index_set_subtract(side->cluster->sets, class->sections, side->faultless_sections, broken);
    index_set_subtract(side->cluster->sets, class->undecided, side->faultless_sections, broken);
    return broken->len
               ? g_hash_table_lookup(side->fault_of_section, GUINT_TO_POINTER(index_at(broken, 0)))
               : NULL;
}

bool is_change(const struct setting *before, const struct setting *after)
{
    if (!before || !after)
        return before != after;
    g_autofree char *was_open = why_open(before);
    g_autofree char *is_open_now = why_open(after);
    unsigned other_prefixes = before->assignment->prefixes ^ after->assignment->prefixes;
    return strcmp(before->value, after->value) != 0 || g_strcmp0(was_open, is_open_now) != 0 ||
           (before->is_open ? other_prefixes : other_prefixes & PREFIX_FORCE);
}

static void append_line(GString *text, const char *sign, const struct setting *setting,
                        const char *condition, Release release)
{
    gsize start = text->len;
    g_autofree char *limit = limit_of_setting(setting, release);
    bool has_remark = limit || !is_from_ini(setting);
    display_setting(g_string_append(text, sign), setting);
    if (condition || has_remark)
        display_comment(text, start);
    if (limit)
        g_string_append(text, limit);
    else if (has_remark)
        display_place(text, setting->file, setting->line);
    if (condition)
        g_string_append_printf(text, "%sif %s", has_remark ? ", " : "", condition);
    g_string_append_c(text, '\n');
}

void append_change(GString *text, const struct setting *before, const struct setting *after,
                   const char *condition, Release release)
{
    /* A flat file's value is news only where no line of an INI file shows the change. */
    bool shows_flat_value = !is_from_ini(before) && !is_from_ini(after);
    if (before && (is_from_ini(before) || shows_flat_value))
        append_line(text, "- ", before, condition, release);
    if (after && (is_from_ini(after) || shows_flat_value))
        append_line(text, "+ ", after, condition, release);
}

/* --- The walk over the host classes --- */

/* The two views move from class to class together, and only what differs is looked at again. */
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
    return class_view_winner(walk->comparison.sides[which].view, name);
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
                            ClassView *view)
{
    g_autofree char *cause = diagnostic_to_string(fault);
    g_string_append_printf(text, "- # stops at %s\n", cause);
    class_view_complete(view);
    for (guint i = 0; i < view->settings->len; i++)
        append_change(text, NULL, view->settings->pdata[i], NULL, view->outcome->release);
}

static void move_to(struct walk *walk, const struct host_class *after)
{
    const struct side *sides = walk->comparison.sides;
    class_view_move(sides[OLD].view, cluster_class(sides[OLD].cluster, after->tag));
    class_view_move(sides[NEW].view, after);
    compare_again(walk, sides[OLD].view->changed);
    compare_again(walk, sides[NEW].view->changed);
    if (walk->undecided && undecided_changes_hold(walk->undecided, &walk->comparison))
        return;
    undecided_changes_free(walk->undecided);
    const char *host = walk->hosts->names->pdata[index_at(after->hosts, 0)];
    walk->undecided = undecided_changes_new(&walk->comparison, host);
    walk->has_news = true;
}

static void compare_class(struct walk *walk, const struct host_class *after)
{
    move_to(walk, after);
    const struct side *sides = walk->comparison.sides;
    const struct mca_params_diagnostic *fault = side_fault(&sides[OLD], sides[OLD].view->class);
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

static void warn_of_undecided(const struct side *side)
{
    g_autoptr(GArray) indexes = index_list_new();
    IndexSet previous = EMPTY_SET;
    for (guint i = 0; i < side->cluster->classes->len; i++) {
        IndexSet undecided =
            cluster_undecided_in_ranks(side->cluster, cluster_class(side->cluster, i));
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
        .others = others, .given = options->given, .inventory = options->inventory};
    struct cluster_options known = {.known.given = options->given, .inventory = options->inventory};
    struct side *sides = walk.comparison.sides;
    /* Tagged with their old classes, the new ones hold hosts that are alike before and after. */
    side_init(&sides[OLD], old, walk.hosts, &known, others);
    g_autoptr(GArray) old_classes = cluster_class_of_each_host(sides[OLD].cluster, walk.hosts);
    known.tags = old_classes;
    side_init(&sides[NEW], new, walk.hosts, &known, others);

    blocks_init(&walk.blocks);
    for (guint i = 0; i < sides[NEW].cluster->classes->len; i++)
        compare_class(&walk, cluster_class(sides[NEW].cluster, i));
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
        warn_of_undecided(&sides[which]);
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

/* The old files may have faults, which the new ones repair. But one that cannot be read is
 * the caller's mistake. */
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
