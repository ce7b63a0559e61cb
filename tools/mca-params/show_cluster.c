/* `show --hosts` prints many hosts at a glance, with those that have equal settings together. */
#include "base/text.h"
#include "class_view.h"
#include "cli.h"
#include "display.h"
#include "param_value.h"
#include "rank_table.h"
#include "setups.h"
#include "verbs.h"

#include <stdio.h>

/* --- The table of a class's interfaces, with their bandwidth and latency --- */

#define INCLUDE "_if_include"

/* A row is "component interface", which sorts as it should. */
static void add_row(GPtrArray *rows, struct span component, struct span interface)
{
    g_ptr_array_add(rows, g_strdup_printf("%.*s %.*s", (int)span_length(component), component.start,
                                          (int)span_length(interface), interface.start));
}

static void add_rows(GPtrArray *rows, const struct setting *setting)
{
    const char *key = setting->key;
    struct link_key link;
    if (setting->interface && link_key_parse(key, &link)) {
        add_row(rows, (struct span){key, link.component.end}, span_of(setting->interface));
    } else if (!setting->is_open && g_str_has_prefix(key, "btl_") &&
               g_str_has_suffix(key, INCLUDE)) {
        struct span rest = span_of(setting->value);
        for (struct span item; span_split(&rest, ',', &item);) {
            if (is_interface_name(item))
                add_row(rows, (struct span){key, key + strlen(key) - strlen(INCLUDE)}, item);
        }
    }
}

/* The interface's own number, or else its component's. */
static const char *cell(const Outcome *outcome, char **row, const char *quantity)
{
    g_autofree char *general = g_strjoin("_", row[0], quantity, NULL);
    g_autofree char *own = g_strjoin("_", general, row[1], NULL);
    const struct setting *setting = outcome_winner(outcome, own);
    setting = setting ? setting : outcome_winner(outcome, general);
    return setting && *setting->value && (setting->interface || !setting->is_open) ? setting->value
                                                                                   : "-";
}

/* Prints nothing if the settings name no interface. */
static void link_table_print(const Outcome *outcome)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < outcome->winners->len; i++)
        add_rows(rows, outcome->winners->pdata[i]);
    g_ptr_array_sort(rows, compare_strings);

#define ROW "  %-12s %-15s %16s %14s\n"
    if (rows->len)
        printf(ROW, "component", "interface", "bandwidth (Mbps)", "latency (us)");
    for (guint i = 0; i < rows->len; i++) {
        g_auto(GStrv) row = g_strsplit(rows->pdata[i], " ", 2);
        if (i == 0 || strcmp(rows->pdata[i], rows->pdata[i - 1]) != 0)
            printf(ROW, row[0], row[1], cell(outcome, row, "bandwidth"),
                   cell(outcome, row, "latency"));
    }
}

/* --- The blocks of hosts with equal settings --- */

static void clear_section(void *data)
{
    g_free((char *)((struct mca_params_section *)data)->patterns);
}

static GArray *undecided_sections(const ClassView *view)
{
    g_autoptr(GArray) indexes =
        index_set_list(view->cluster->sets, cluster_undecided_in_ranks(view->cluster, view->class));
    GArray *sections = g_array_new(FALSE, FALSE, sizeof(struct mca_params_section));
    g_array_set_clear_func(sections, clear_section);
    for (guint i = 0; i < indexes->len; i++) {
        const struct section *own = document_section(view->cluster->document, index_at(indexes, i));
        struct mca_params_section section = {span_dup(own->patterns), own->file, own->line};
        g_array_append_val(sections, section);
    }
    return sections;
}

/* What the command prints from. */
struct overview {
    const HostSet *hosts;
    ClassView *view;
    GPtrArray *rank_tables; /* for each class, a RankTable or NULL */
};

static const RankTable *table_of(const struct overview *overview, const struct host_class *class)
{
    return overview->rank_tables->pdata[class->first_scenario];
}

static void describe(GString *text, const struct overview *overview)
{
    ClassView *view = overview->view;
    class_view_complete(view);
    g_string_printf(text, "%u\n", cluster_undecided_in_ranks(view->cluster, view->class));
    g_autoptr(GPtrArray) ineffective = cluster_ineffective_lines(view->cluster, view->class);
    display_ineffective(text, ineffective);
    for (guint i = 0; i < view->settings->len; i++) {
        const struct setting *setting = view->settings->pdata[i];
        g_autofree char *open = why_open(setting);
        g_string_append(text, prefixes_to_string(setting->assignment->prefixes & PREFIX_FORCE));
        g_string_append_c(g_string_append(text, setting->key), '=');
        g_string_append_c(g_string_append(g_string_append(text, setting->value), open ? open : ""),
                          '\n');
    }
    if (table_of(overview, view->class))
        rank_table_display(text, table_of(overview, view->class));
}

static void class_by_settings(struct blocks *blocks, const struct overview *overview)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (class_view_next(overview->view)) {
        describe(text, overview);
        blocks_add(blocks, text->str, overview->view->class->hosts, overview->view->class);
    }
    blocks_sort(blocks);
}

static void add_setting(GString *text, const struct setting *setting, Release release)
{
    gsize start = text->len;
    g_autofree char *limit = limit_of_setting(setting, release);
    display_setting(text, setting);
    if (limit) {
        display_comment(text, start);
        g_string_append(text, limit);
    }
    g_string_append_c(text, '\n');
}

static void print_text(const struct block *block, const struct overview *overview)
{
    const ClassView *view = overview->view;
    const RankTable *table = table_of(overview, view->class);
    const GPtrArray *settings = view->settings;
    g_autoptr(GString) text = g_string_new(settings->len || table ? "" : "(no settings)\n");
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = settings->pdata[i];
        if (!setting->interface && !rank_table_has_key(table, setting->key))
            add_setting(text, setting, view->outcome->release);
    }
    if (table)
        rank_table_display(text, table);
    block_print_heading(block, overview->hosts);
    fputs(text->str, stdout);
    link_table_print(view->outcome);
    g_autoptr(GArray) undecided = undecided_sections(view);
    g_autoptr(GPtrArray) ineffective = cluster_ineffective_lines(view->cluster, view->class);
    display_ineffective(g_string_truncate(text, 0), ineffective);
    if (!table)
        display_undecided(text, undecided);
    fputs(text->str, stdout);
}

static void print_json(const struct block *block, const struct overview *overview)
{
    const ClassView *view = overview->view;
    const RankTable *table = table_of(overview, view->class);
    const GPtrArray *settings = view->settings;
    g_autofree char *folded = host_fold(overview->hosts, block->hosts);
    json_t *array = json_array();
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = settings->pdata[i];
        json_t *pair = json_pack("{ss ss}", "key", setting->key, "value", setting->value);
        json_array_append_new(array, with_limits(pair, setting, view->outcome->release));
    }
    json_t *object =
        json_pack("{ss si so}", "hosts", folded, "count", block->hosts->len, "settings", array);
    g_autoptr(GArray) undecided = undecided_sections(view);
    if (undecided->len)
        json_object_set_new(object, "undecided", sections_as_json(undecided));
    g_autoptr(GPtrArray) ineffective = cluster_ineffective_lines(view->cluster, view->class);
    if (ineffective->len)
        json_object_set_new(object, "ineffective", ineffective_as_json(ineffective));
    if (table)
        json_object_set_new(object, "by_local_rank", rank_table_as_json(table));
    json_print(object);
}

int verb_show_cluster(const struct options *options)
{
    bool json = options->format == FORMAT_JSON;
    if (options->trace || options->format > FORMAT_JSON)
        die("--trace, --format conf and --format env are for one HOST");
    g_autoptr(GPtrArray) files = ini_inputs_load(options->files);
    g_autoptr(Document) document = ini_inputs_parse(files);
    g_autoptr(OtherSources) names = empty_sources_for(document->assignments, options->given);
    split_off_launcher_sections(document, names->release);
    struct cluster_options known = {.known.given = options->given, .inventory = options->inventory};
    g_autoptr(Cluster) cluster = cluster_build(document, options->hosts, &known);
    g_autoptr(ClassView) view = class_view_new(cluster, names);
    g_autoptr(GPtrArray) rank_tables = rank_tables_of(cluster, options->hosts, known, names);
    struct overview overview = {options->hosts, view, rank_tables};
    struct blocks blocks;
    blocks_init(&blocks);
    class_by_settings(&blocks, &overview);

    for (guint i = 0; i < blocks.all->len; i++) {
        const struct block *block = blocks.all->pdata[i];
        class_view_move(view, block->example);
        class_view_complete(view);
        if (json)
            fputs(i ? ",\n" : "{\"groups\": [\n", stdout);
        (json ? print_json : print_text)(block, &overview);
    }
    if (json)
        fputs("\n]}\n", stdout);
    blocks_clear(&blocks);
    return 0;
}
