#include "display.h"

#include "host_fold.h"
#include "index_list.h"
#include "ini_parser.h"

#include <stdio.h>

void display_assignment(GString *out, const char *key, const char *value)
{
    g_autofree char *quoted = ini_quote_value(key, value);
    g_string_append(g_string_append(out, key), *value ? " = " : " =");
    g_string_append(out, quoted ? quoted : value);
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

void blocks_add(struct blocks *blocks, const char *text, const GArray *hosts, const void *example)
{
    struct block *block = g_hash_table_lookup(blocks->by_text, text);
    if (!block) {
        block = g_new(struct block, 1);
        *block = (struct block){g_strdup(text), index_list_new(), example};
        g_ptr_array_add(blocks->all, block);
        g_hash_table_insert(blocks->by_text, block->text, block);
    }
    index_list_extend(block->hosts, hosts);
}

void block_print_heading(const struct block *block, const HostSet *hosts)
{
    static const char rule[] = "---------------";
    g_autofree char *folded = host_fold(hosts, block->hosts);
    printf("%s\n%s (%u)\n%s\n", rule, folded, block->hosts->len, rule);
}
