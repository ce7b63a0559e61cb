#include "launcher_ports.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

bool is_list_of_launcher_ports(const char *parameter)
{
    return (g_str_has_prefix(parameter, "oob_tcp_") || g_str_has_prefix(parameter, "prte_")) &&
           g_str_has_suffix(parameter, "_ports");
}

struct port_range {
    long first;
    long last;
};

/* PRRTE makes a number of any text, so only an empty item or a reversed range gives it none. */
static GArray *ranges_in(const char *list)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct port_range));
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        char *rest;
        long first = strtol(*item, &rest, 10);
        const char *dash = strchr(rest, '-');
        struct port_range range = {first, dash && dash[1] ? strtol(dash + 1, NULL, 10) : first};
        if (**item && range.first <= range.last)
            g_array_append_val(ranges, range);
    }
    return ranges;
}

static bool holds_a_port(const char *list)
{
    g_autoptr(GArray) ranges = ranges_in(list);
    return ranges->len > 0;
}

char *launcher_ports_fault(const Outcome *outcome)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *line = decision->winner;
        if (is_from_ini(line) && *line->value && is_list_of_launcher_ports(decision->name) &&
            !holds_a_port(line->value))
            return describe_line(line, "leaves the launcher no port");
    }
    return NULL;
}

/* This binds as the launcher is about to, which reuses only a static port. */
static bool is_free(long port, int is_static)
{
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return true;
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &is_static, sizeof is_static);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    bool is_bound = bind(probe, (struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return is_bound;
}

/* Of static ports PRRTE tries only the first. */
static bool holds_a_free_port(const char *list, bool is_static)
{
    g_autoptr(GArray) ranges = ranges_in(list);
    for (guint i = 0; i < ranges->len; i++) {
        struct port_range range = g_array_index(ranges, struct port_range, i);
        for (long port = range.first; port <= range.last; port++) {
            if (is_free(port, is_static))
                return true;
            if (is_static)
                return false;
        }
    }
    return false;
}

char *pmix_port_taken(const Outcome *outcome)
{
    const struct setting *line = outcome_winner(outcome, "ptl_base_ipv4_port");
    if (!is_from_ini(line) || is_free(strtol(line->value, NULL, 0), true))
        return NULL;
    return describe_line(line, "leaves the launcher no free port for its ranks");
}

char *launcher_ports_taken(const Outcome *outcome)
{
    const struct setting *fixed = outcome_winner(outcome, "oob_tcp_static_ipv4_ports");
    bool is_static = fixed && *fixed->value;
    const struct setting *line =
        is_static ? fixed : outcome_winner(outcome, "oob_tcp_dynamic_ipv4_ports");
    if (!is_from_ini(line) || !*line->value || holds_a_free_port(line->value, is_static))
        return NULL;
    return describe_line(line, "leaves the launcher no free port");
}
