/* Whose settings differ between two files, and how. */
#include "cli.h"
#include "cluster.h"
#include "display.h"
#include "ini_inputs.h"
#include "verbs.h"

static void append_change(GString *text, const char *sign, const struct setting *setting)
{
    display_assignment(g_string_append(text, sign), setting->key, setting->value);
    g_string_append_c(text, '\n');
}

/* Both are sorted by key. */
static void describe_changes(GString *text, const GPtrArray *old, const GPtrArray *new)
{
    for (guint i = 0, j = 0; i < old->len || j < new->len;) {
        const struct setting *before = i < old->len ? old->pdata[i] : NULL;
        const struct setting *after = j < new->len ? new->pdata[j] : NULL;
        int order = before && after ? strcmp(before->key, after->key) : !before - !after;
        bool same = before && after && order == 0 && strcmp(before->value, after->value) == 0;
        if (before && order <= 0 && !same)
            append_change(text, "- ", before);
        if (after && order >= 0 && !same)
            append_change(text, "+ ", after);
        i += order <= 0;
        j += order >= 0;
    }
}

static GArray *group_of_each_host(const Cluster *cluster, const HostSet *hosts)
{
    GArray *groups = g_array_set_size(index_list_new(), hosts->names->len);
    for (guint i = 0; i < cluster->groups->len; i++) {
        const struct host_group *group = cluster->groups->pdata[i];
        for (guint j = 0; j < group->hosts->len; j++)
            g_array_index(groups, guint, index_at(group->hosts, j)) = i;
    }
    return groups;
}

static void find_changes(struct blocks *blocks, const Document *old, const Document *new,
                         const HostSet *hosts)
{
    /* Tagged with their old groups, the new ones hold hosts that are alike before and after. */
    g_autoptr(Cluster) before = cluster_new(old, hosts, NULL);
    g_autoptr(GArray) old_groups = group_of_each_host(before, hosts);
    g_autoptr(Cluster) after = cluster_new(new, hosts, old_groups);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < after->groups->len; i++) {
        const struct host_group *group = after->groups->pdata[i];
        g_auto(GroupView) old_view =
            cluster_view(before, before->groups->pdata[group->tag], no_other_sources());
        g_auto(GroupView) new_view = cluster_view(after, group, no_other_sources());
        describe_changes(g_string_truncate(text, 0), old_view.settings, new_view.settings);
        if (text->len)
            blocks_add(blocks, text->str, group->hosts, NULL);
    }
}

static GPtrArray *load_one(char *path)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, path);
    return ini_inputs_load(paths);
}

int verb_diff(const struct options *options)
{
    int count = options->operand_count;
    if (count < 1 || count > (options->files->len ? 1 : 2))
        die("diff takes OLD and NEW, or NEW alone to compare it with the files in force");
    if (!options->hosts)
        die("diff needs --hosts or --hostfile");

    g_autoptr(GPtrArray) old_files =
        count == 2 ? load_one(options->operands[0]) : ini_inputs_load(options->files);
    g_autoptr(GPtrArray) new_files = load_one(options->operands[count - 1]);
    g_autoptr(Document) old = ini_inputs_parse(old_files);
    g_autoptr(Document) new = ini_inputs_parse(new_files);

    struct blocks blocks;
    blocks_init(&blocks);
    find_changes(&blocks, old, new, options->hosts);
    for (guint i = 0; i < blocks.all->len; i++) {
        const struct block *block = blocks.all->pdata[i];
        block_print_heading(block, options->hosts);
        fputs(block->text, stdout);
    }
    int status = blocks.all->len > 0;
    blocks_clear(&blocks);
    return status;
}
