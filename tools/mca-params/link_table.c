#include "link_table.h"

#include "param_key.h"
#include "param_value.h"
#include "string_order.h"

#include <stdio.h>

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
    } else if (g_str_has_prefix(key, "btl_") && g_str_has_suffix(key, INCLUDE)) {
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
    return setting && *setting->value ? setting->value : "-";
}

void link_table_print(const Outcome *outcome)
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
