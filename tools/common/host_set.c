#include "host_set.h"

#include "cli.h"
#include "host_pattern.h"
#include "input.h"
#include "pattern_names.h"
#include "printable.h"

#include <arpa/inet.h>

/* The bit 0x20 is all that tells the cases of a letter apart. */
static guint hash_name(const void *name)
{
    guint hash = 2166136261U;
    for (const char *p = name; *p; p++)
        hash = (hash ^ ((guchar)*p | 0x20U)) * 16777619U;
    return hash;
}

static gboolean same_name(const void *left, const void *right)
{
    return g_ascii_strcasecmp(left, right) == 0;
}

HostSet *host_set_new(void)
{
    HostSet *hosts = g_new(HostSet, 1);
    *hosts = (HostSet){g_ptr_array_new(), g_hash_table_new(hash_name, same_name),
                       g_string_chunk_new(1 << 16)};
    return hosts;
}

void host_set_free(HostSet *hosts)
{
    if (!hosts)
        return;
    g_ptr_array_unref(hosts->names);
    g_hash_table_unref(hosts->indexes);
    g_string_chunk_free(hosts->strings);
    g_free(hosts);
}

bool host_set_find(const HostSet *hosts, const char *name, guint *index)
{
    guint found = GPOINTER_TO_UINT(g_hash_table_lookup(hosts->indexes, name));
    *index = found - 1;
    return found != 0;
}

guint host_set_add(HostSet *hosts, const char *name)
{
    guint index;
    if (host_set_find(hosts, name, &index))
        return index;
    char *copy = g_string_chunk_insert(hosts->strings, name);
    g_ptr_array_add(hosts->names, copy);
    g_hash_table_insert(hosts->indexes, copy, GUINT_TO_POINTER(hosts->names->len));
    return hosts->names->len - 1;
}

/* Counts a checked item's names, and finds the length of the longest. */
static guint64 measure(struct span item, size_t *longest)
{
    *longest = span_length(item);
    if (!span_find(item, '['))
        return 1;
    *longest = 0;
    struct span rest = item;
    for (struct token token; pattern_next_token(&rest, &token);) {
        size_t width = token.kind == TOKEN_LITERAL ? span_length(token.text) : 1;
        struct number_range range;
        struct number_range fixed;
        while (token.kind == TOKEN_NUMBERS && numbers_next_range(&token.text, &range)) {
            while (number_range_take_fixed(&range, &fixed))
                width = MAX(width, fixed.width);
        }
        *longest += width;
    }
    g_autoptr(PatternNames) names = pattern_names_new(item);
    return pattern_names_count(names);
}

static bool has_wildcard(struct span item)
{
    for (const char *p = item.start; p < item.end; p++) {
        if (*p == '*' || *p == '?' || *p == '!' || *p == '^')
            return true;
    }
    return false;
}

bool host_list_next(struct span *rest, struct span *item)
{
    while (!span_is_empty(*rest) && is_one_of(*rest->start, ", \t\n"))
        rest->start++;
    *item = (struct span){rest->start, find_word_end(*rest, '\n')};
    rest->start = item->end;
    return !span_is_empty(*item);
}

bool host_list_check(struct span list, guint64 *count, Diagnostics *diagnostics)
{
    for (struct span item; host_list_next(&list, &item);) {
        if (has_wildcard(item)) {
            diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item,
                            "'%s' is a pattern, not a list of hosts", EXCERPT(item));
            return diagnostics_hint(diagnostics, "name the hosts, as in node[001-512]");
        }
        if (!pattern_check(item, diagnostics))
            return false;
        size_t longest;
        guint64 names = measure(item, &longest);
        if (longest > HOST_NAME_BYTES_MAX)
            return diagnostics_add(diagnostics, FAULT_LIMIT, item,
                                   "a host name is longer than %d bytes", HOST_NAME_BYTES_MAX);
        *count += MIN(names, HOSTS_MAX + 1);
        if (*count > HOSTS_MAX)
            return diagnostics_add(diagnostics, FAULT_LIMIT, item,
                                   "more hosts than the limit of 2,000,000");
    }
    return true;
}

void host_list_foreach(struct span list, void (*visit)(const char *name, void *data), void *data)
{
    for (struct span item; host_list_next(&list, &item);) {
        if (!span_find(item, '[')) {
            g_autofree char *name = span_dup(item);
            visit(name, data);
            continue;
        }
        g_autoptr(PatternNames) names = pattern_names_new(item);
        for (guint64 i = 0; i < pattern_names_count(names); i++)
            visit(pattern_names_get(names, i)->str, data);
    }
}

bool host_is_address(const char *name)
{
    struct in6_addr address;
    return inet_pton(strchr(name, ':') ? AF_INET6 : AF_INET, name, &address) == 1;
}

static void add_name(const char *name, void *hosts)
{
    host_set_add(hosts, name);
}

bool host_set_add_list(HostSet *hosts, const char *list, GError **error)
{
    /* sinfo prints a line for each partition. */
    g_autofree char *text = g_strdelimit(g_strdup(list), "\r\n", ' ');
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    diagnostics->file = "--hosts";
    diagnostics_enter_line(diagnostics, 0, text);
    guint64 count = hosts->names->len;
    if (host_list_check(span_of(text), &count, diagnostics))
        host_list_foreach(span_of(text), add_name, hosts);
    return input_passed(diagnostics, error);
}

void host_option_list(HostSet **hosts, const char *list)
{
    GError *error = NULL;
    *hosts = *hosts ? *hosts : host_set_new();
    if (!host_set_add_list(*hosts, list, &error))
        die("%s", error->message);
    if ((*hosts)->names->len == 0)
        die("--hosts names no host");
}
