#include "launcher_ports.h"

#include <stdlib.h>

bool is_list_of_launcher_ports(const char *parameter)
{
    return g_str_has_prefix(parameter, "oob_tcp_") && g_str_has_suffix(parameter, "_ports");
}

/* PRRTE makes a number of any text, so only an empty item or a reversed range gives it none. */
static bool holds_a_port(const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        char *rest;
        long first = strtol(*item, &rest, 10);
        const char *dash = strchr(rest, '-');
        if (**item && (!dash || !dash[1] || first <= strtol(dash + 1, NULL, 10)))
            return true;
    }
    return false;
}

char *launcher_ports_fault(const Outcome *outcome)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *line = decision->winner;
        if (!is_from_ini(line) || !*line->value || !is_list_of_launcher_ports(decision->name) ||
            holds_a_port(line->value))
            continue;
        g_autofree char *place = place_of_assignment(line->assignment);
        return g_strdup_printf("%s: %s = %s leaves the launcher no port", place, line->key,
                               EXCERPT_STR(line->value));
    }
    return NULL;
}
