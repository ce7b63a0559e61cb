#include "launcher_ports.h"

#include "ompi/values.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

static bool holds_a_port(struct span list)
{
    for (struct port_range range; port_list_next(&list, &range);) {
        if (range.first <= range.last)
            return true;
    }
    return false;
}

char *launcher_ports_fault(const Outcome *outcome)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        const struct setting *line = decision->winner;
        if (is_from_ini(line) && *line->value && is_list_of_launcher_ports(decision->name) &&
            !holds_a_port(span_of(line->value)))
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
static bool holds_a_free_port(struct span list, bool is_static)
{
    for (struct port_range range; port_list_next(&list, &range);) {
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
    if (!is_from_ini(line) || is_free((long)read_integer(line->value).bits, true))
        return NULL;
    return describe_line(line, "leaves the launcher no free port for its ranks");
}

char *launcher_ports_taken(const Outcome *outcome)
{
    const struct setting *fixed = outcome_winner(outcome, "oob_tcp_static_ipv4_ports");
    bool is_static = fixed && *fixed->value;
    const struct setting *line =
        is_static ? fixed : outcome_winner(outcome, "oob_tcp_dynamic_ipv4_ports");
    if (!is_from_ini(line) || !*line->value || holds_a_free_port(span_of(line->value), is_static))
        return NULL;
    return describe_line(line, "leaves the launcher no free port");
}
