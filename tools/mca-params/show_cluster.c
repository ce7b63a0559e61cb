/* Many hosts at a glance: those with equal settings stand together. */
#include "cli.h"
#include "cluster.h"
#include "display.h"
#include "host_fold.h"
#include "ini_inputs.h"
#include "link_table.h"
#include "verbs.h"

static void group_by_settings(struct blocks *blocks, const Cluster *cluster)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < cluster->groups->len; i++) {
        const struct host_group *group = cluster->groups->pdata[i];
        g_auto(GroupView) view = cluster_view(cluster, group, no_other_sources());
        g_string_truncate(text, 0);
        for (guint j = 0; j < view.settings->len; j++) {
            const struct setting *setting = view.settings->pdata[j];
            g_string_append_c(g_string_append(text, setting->key), '=');
            g_string_append_c(g_string_append(text, setting->value), '\n');
        }
        blocks_add(blocks, text->str, group->hosts, group);
    }
}

static void print_text(const struct block *block, const HostSet *hosts, const GroupView *view)
{
    const GPtrArray *settings = view->settings;
    g_autoptr(GString) text = g_string_new(settings->len ? "" : "(no settings)\n");
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = settings->pdata[i];
        if (!setting->interface) {
            display_assignment(text, setting->key, setting->value);
            g_string_append_c(text, '\n');
        }
    }
    block_print_heading(block, hosts);
    fputs(text->str, stdout);
    link_table_print(view->outcome);
}

static void print_json(const struct block *block, const HostSet *hosts, const GroupView *view)
{
    const GPtrArray *settings = view->settings;
    g_autofree char *folded = host_fold(hosts, block->hosts);
    json_t *array = json_array();
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = settings->pdata[i];
        json_array_append_new(array,
                              json_pack("{ss ss}", "key", setting->key, "value", setting->value));
    }
    json_print(
        json_pack("{ss si so}", "hosts", folded, "count", block->hosts->len, "settings", array));
}

int verb_show_cluster(const struct options *options)
{
    bool json = options->format == FORMAT_JSON;
    if (options->trace || options->format > FORMAT_JSON)
        die("--trace, --format conf and --format env are for one HOST");
    g_autoptr(GPtrArray) files = ini_inputs_load(options->files);
    g_autoptr(Document) document = ini_inputs_parse(files);
    g_autoptr(Cluster) cluster = cluster_new(document, options->hosts, NULL);
    struct blocks blocks;
    blocks_init(&blocks);
    group_by_settings(&blocks, cluster);

    for (guint i = 0; i < blocks.all->len; i++) {
        const struct block *block = blocks.all->pdata[i];
        g_auto(GroupView) view = cluster_view(cluster, block->example, no_other_sources());
        if (json)
            fputs(i ? ",\n" : "{\"groups\": [\n", stdout);
        (json ? print_json : print_text)(block, options->hosts, &view);
    }
    if (json)
        fputs("\n]}\n", stdout);
    blocks_clear(&blocks);
    return 0;
}
