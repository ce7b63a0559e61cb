#include "display.h"

#include "base/text.h"
#include "cli.h"
#include "indexes.h"
#include "ini_parser.h"
#include "process/on_host.h"
#include "process/process.h"

#include <stdio.h>

enum {
    COMMENT_COLUMN = 44
};

void display_assignment(GString *out, const char *key, const char *value)
{
    g_autofree char *quoted = ini_quote_value(key, value);
    printable_append(out, span_of(key));
    g_string_append(out, *value ? " = " : " =");
    if (quoted)
        g_string_append(out, quoted);
    else
        printable_append(out, span_of(value));
}

void display_setting(GString *out, const struct setting *setting)
{
    unsigned prefixes = setting->assignment->prefixes;
    g_string_append(out, prefixes_to_string(setting->is_open ? prefixes : prefixes & PREFIX_FORCE));
    if (setting->is_open && !setting->interface) {
        g_string_append_printf(out, "%s = ", setting->key);
        printable_append(out, span_of(setting->value));
    } else {
        display_assignment(out, setting->key, setting->value);
    }
}

char *why_open(const struct setting *setting)
{
    const Assignment *line = setting->assignment;
    if (!setting->is_open)
        return NULL;
    if (pick_failure(setting))
        return g_strconcat("no live device fits: ", pick_failure(setting), NULL);
    if (line->on_host && line->on_host->choices)
        return printable(line->on_host->choices);
    return g_strdup(line->items ? "undecided without --given local_rank=N"
                                : "undecided without the host's facts in --interfaces");
}

void display_comment(GString *out, gsize line_start)
{
    do
        g_string_append_c(out, ' ');
    while (out->len - line_start < COMMENT_COLUMN);
    g_string_append(out, "# ");
}

void display_place(GString *out, const char *file, unsigned line)
{
    printable_append(out, span_of(file));
    g_string_append_printf(out, ":%u", line);
}

void display_section(GString *out, const struct mca_params_section *section)
{
    gsize start = out->len;
    g_string_append_printf(out, "#   [%s]", section->patterns);
    display_comment(out, start);
    display_place(out, section->file, section->line);
    g_string_append_c(out, '\n');
}

static bool counts_on_mpirun_host_only(const char *key, Release release)
{
    return is_launcher_key(key, release) && launcher_reach_of(key) == REACH_MPIRUN_HOST;
}

static const char *limit_of_key(const char *key, Release release)
{
    if (is_too_early(key, releases_with(TRAIT_HAS_ORTE)))
        return is_too_early(key, ANY_RELEASE) ? "not applied by the plug-in"
                                              : "not applied by the plug-in in Open MPI 4.1";
    if (is_too_early(key, releases_with(TRAIT_HAS_PRRTE)))
        return "not applied by the plug-in in Open MPI 5.0";
    return counts_on_mpirun_host_only(key, release) ? "counts only where mpirun runs" : NULL;
}

char *limit_of_setting(const struct setting *setting, Release release)
{
    if (setting->is_open)
        return why_open(setting);
    return setting->assignment->other ? NULL : g_strdup(limit_of_key(setting->key, release));
}

/* A program that reads "value" must never take terms or items for one. */
static void mark_as_undecided(json_t *object, const struct setting *setting)
{
    g_autofree char *why = why_open(setting);
    g_autoptr(GString) line = g_string_new(NULL);
    display_setting(line, setting);
    json_object_set_new(object, "value", json_null());
    json_object_set_new(object, "written", json_text(line->str));
    json_object_set_new(object, "undecided", json_text(why));
}

json_t *with_limits(json_t *object, const struct setting *setting, Release release)
{
    if (setting->is_open)
        mark_as_undecided(object, setting);
    if (setting->assignment->prefixes & PREFIX_FORCE)
        json_object_set_new(object, "force", json_true());
    if (setting->assignment->other)
        return object;
    if (is_too_early(setting->key, releases_with(TRAIT_HAS_ORTE)) ||
        is_too_early(setting->key, releases_with(TRAIT_HAS_PRRTE)))
        json_object_set_new(object, "too_early", json_true());
    if (counts_on_mpirun_host_only(setting->key, release))
        json_object_set_new(object, "mpirun_host_only", json_true());
    return object;
}

void display_undecided(GString *out, const GArray *sections)
{
    if (sections->len)
        g_string_append(out, "# " UNDECIDED_HEADING "\n");
    for (guint i = 0; i < sections->len; i++)
        display_section(out, &g_array_index(sections, struct mca_params_section, i));
}

void complain_of_undecided(const struct mca_params_section *section)
{
    complain("%s:%u: cannot decide [%s] without --given or --interfaces", section->file,
             section->line, EXCERPT_STR(section->patterns));
}

json_t *section_as_json(const struct mca_params_section *section)
{
    return json_pack("{so so si}", "patterns", json_text(section->patterns), "file",
                     json_text(section->file), "line", section->line);
}

json_t *sections_as_json(const GArray *sections)
{
    json_t *array = json_array();
    for (guint i = 0; i < sections->len; i++)
        json_array_append_new(
            array, section_as_json(&g_array_index(sections, struct mca_params_section, i)));
    return array;
}

void display_ineffective(GString *out, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        const Assignment *line = lines->pdata[i];
        gsize start = out->len;
        g_string_append_printf(out, "# this line for %s has no effect", EXCERPT_STR(line->key));
        display_comment(out, start);
        display_place(out, line->file, line->line);
        g_string_append(out, " (" NO_RANK_IN_DAEMONS ")\n");
    }
}

json_t *ineffective_as_json(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (guint i = 0; i < lines->len; i++) {
        const Assignment *line = lines->pdata[i];
        json_array_append_new(array, json_pack("{so so si}", "key", json_text(line->key), "file",
                                               json_text(line->file), "line", line->line));
    }
    return array;
}

static void block_free(void *data)
{
    struct block *block = data;
    g_free(block->text);
    g_array_unref(block->hosts);
    g_free(block);
}

void blocks_init(struct blocks *blocks)
{
    blocks->all = g_ptr_array_new_with_free_func(block_free);
    blocks->by_text = g_hash_table_new(g_str_hash, g_str_equal);
}

void blocks_clear(struct blocks *blocks)
{
    g_hash_table_unref(blocks->by_text);
    g_ptr_array_unref(blocks->all);
}

struct block *blocks_add(struct blocks *blocks, const char *text, const GArray *hosts,
                         const void *example)
{
    struct block *block = g_hash_table_lookup(blocks->by_text, text);
    if (!block) {
        block = g_new(struct block, 1);
        *block = (struct block){g_strdup(text), index_list_new(), example};
        g_ptr_array_add(blocks->all, block);
        g_hash_table_insert(blocks->by_text, block->text, block);
    }
    index_list_extend(block->hosts, hosts);
    return block;
}

static int compare_first_hosts(const void *left, const void *right)
{
    guint a = index_at((*(const struct block *const *)left)->hosts, 0);
    guint b = index_at((*(const struct block *const *)right)->hosts, 0);
    return (a > b) - (a < b);
}

void blocks_sort(struct blocks *blocks)
{
    for (guint i = 0; i < blocks->all->len; i++)
        index_list_sort(((struct block *)blocks->all->pdata[i])->hosts);
    g_ptr_array_sort(blocks->all, compare_first_hosts);
}

void block_print_heading(const struct block *block, const HostSet *hosts)
{
    static const char rule[] = "---------------";
    g_autofree char *folded = host_fold(hosts, block->hosts);
    printf("%s\n%s (%u)\n%s\n", rule, folded, block->hosts->len, rule);
}
