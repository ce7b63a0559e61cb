#include "host_set.h"

#include "base/text.h"
#include "cli.h"
#include "format/lines.h"
#include "patterns.h"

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
                       g_string_chunk_new(1 << 16), g_array_new(FALSE, TRUE, sizeof(guint))};
    return hosts;
}

void host_set_free(HostSet *hosts)
{
    if (!hosts)
        return;
    g_ptr_array_unref(hosts->names);
    g_hash_table_unref(hosts->indexes);
    g_string_chunk_free(hosts->strings);
    g_array_unref(hosts->slots);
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

struct short_names {
    HostSet *names;
    GArray *hosts; /* for each of those, the first host that has it */
};

ShortNames *short_names_new(const HostSet *hosts)
{
    ShortNames *index = g_new(ShortNames, 1);
    *index = (ShortNames){host_set_new(), g_array_new(FALSE, FALSE, sizeof(guint))};
    for (guint i = 0; i < hosts->names->len; i++) {
        const char *name = hosts->names->pdata[i];
        const char *dot = strchr(name, '.');
        g_autofree char *short_name = dot ? span_dup((struct span){name, dot}) : NULL;
        if (short_name && host_set_add(index->names, short_name) == index->hosts->len)
            g_array_append_val(index->hosts, i);
    }
    return index;
}

void short_names_free(ShortNames *index)
{
    if (!index)
        return;
    host_set_free(index->names);
    g_array_unref(index->hosts);
    g_free(index);
}

bool short_names_find(const ShortNames *index, const char *name, guint *host)
{
    guint place;
    if (!host_set_find(index->names, name, &place))
        return false;
    *host = g_array_index(index->hosts, guint, place);
    return true;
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

/* Takes the next name or range. Commas, blanks and line feeds part them. */
static bool host_list_next(struct span *rest, struct span *item)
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

/* --- Host files --- */

/*
 * Reads the hosts out of the files that launchers and batch systems use:
 *
 *   a slots=4   user@a   ^a   rank 0=a slot=0     Open MPI, with its three kinds of comment
 *   a:4   a*4   4*a                               Hydra, Slurm, LSF
 *   a 4 b 2   a 4 all.q@a UNDEFINED   4 a         LSF, Grid Engine, uniq -c
 *   a b,c[1-4]                                    plain lists
 */

/* Checked names and ranges. */
struct items {
    GArray *runs; /* struct span: items that follow each other in the file */
    struct span latest;
};

struct hostfile {
    Diagnostics *diagnostics;
    struct items included;
    struct items excluded;
    guint64 count;
    struct ini_line comment_start; /* of an open block comment; else its number is 0 */
};

static const char *find_text(struct span text, const char *wanted)
{
    return memmem(text.start, span_length(text), wanted, strlen(wanted));
}

static bool is_count(struct span text)
{
    return span_is_made_of(text, "0123456789");
}

/* Leaves the host of "user@a:4", "a*4" and "4*a". */
static struct span without_user_and_count(struct span item)
{
    const char *at = span_find(item, '@');
    item.start = at ? at + 1 : item.start;
    const char *colon = span_find(item, ':');
    if (colon && colon + 1 < item.end && g_ascii_isdigit(colon[1]))
        item.end = colon;
    const char *star = span_find(item, '*');
    if (star && star > item.start && is_count((struct span){star + 1, item.end}))
        item.end = star;
    else if (star && star + 1 < item.end && is_count((struct span){item.start, star}))
        item.start = star + 1;
    return item;
}

static bool check_is_name(struct span item, Diagnostics *diagnostics)
{
    if (*item.start == '+') {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item,
                        "'%s' stands for a host of a job's allocation", EXCERPT(item));
        return diagnostics_hint(diagnostics, "name the hosts");
    }
    if (*item.start == '[' && span_find(item, ']') == item.end - 1) {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item, "'%s' is a heading, not a host",
                        EXCERPT(item));
        return diagnostics_hint(diagnostics, "list only the hosts");
    }
    if (span_find(item, ':') && host_is_address(EXCERPT(item))) {
        diagnostics_add(diagnostics, FAULT_HOST_PATTERN, item,
                        "'%s' is an address, and sections match names", EXCERPT(item));
        return diagnostics_hint(diagnostics,
                                "list the hosts' names; in a header, network= tests addresses");
    }
    return true;
}

/* A file of millions of names, one to a line, is one run. */
static void append_item(struct items *list, struct span item)
{
    GArray *runs = list->runs;
    struct span *run = runs->len ? &g_array_index(runs, struct span, runs->len - 1) : NULL;
    if (run && item.start == run->end + 1 && *run->end == '\n')
        run->end = item.end;
    else
        g_array_append_val(runs, item);
    list->latest = item;
}

static bool add_item(struct hostfile *hostfile, struct items *list, struct span item)
{
    if (!check_is_name(item, hostfile->diagnostics))
        return false;
    item = without_user_and_count(item);
    /* A scheduler's node file repeats a host for each slot. */
    if (list->latest.start && span_same(item, list->latest))
        return true;
    append_item(list, item);
    return host_list_check(item, &hostfile->count, hostfile->diagnostics);
}

/* Gives the host of "rank 0=a slot=0", and any other text as it is. */
static struct span host_of_rank(struct span text)
{
    struct span rest = text;
    const char *equals = span_find(text, '=');
    if (!equals || !span_equals(span_take_word(&rest), "rank") || rest.start > equals ||
        !is_count(span_trim((struct span){rest.start, equals})))
        return text;
    rest.start = equals + 1;
    return span_take_word(&rest);
}

/* With no host before the first option, the option stays in to be reported. */
static struct span without_options(struct span text)
{
    const char *equals = span_find(text, '=');
    if (!equals)
        return text;
    const char *option = span_trim((struct span){text.start, equals}).end;
    while (option > text.start && !is_blank(option[-1]) && option[-1] != ':')
        option--;
    return (struct span){text.start, option > text.start ? option - 1 : equals + 1};
}

static struct span without_leading_count(struct span text)
{
    struct span rest = text;
    bool has_count = is_count(span_take_word(&rest));
    return has_count && !span_is_empty(rest) && g_ascii_isalpha(*rest.start) ? rest : text;
}

static bool read_hosts(struct hostfile *hostfile, struct span text)
{
    struct items *list = span_skip_nocase(&text, "^") ? &hostfile->excluded : &hostfile->included;
    text = without_leading_count(without_options(host_of_rank(text)));
    const char *first = text.start;
    bool after_count = false;
    for (struct span item; host_list_next(&text, &item);) {
        bool follows_host = item.start > first && (after_count || is_blank(item.start[-1]));
        /* Grid Engine's queue, and then its binding. */
        if (after_count && span_find(item, '@'))
            break;
        after_count = follows_host && span_is_made_of(item, "0123456789-");
        if (!after_count && !add_item(hostfile, list, item))
            return false;
    }
    return true;
}

/* Takes the text up to the next comment. As in Open MPI, a block comment ends a host's line. */
static struct span take_code(struct hostfile *hostfile, const struct ini_line *line,
                             struct span *rest)
{
    if (hostfile->comment_start.number) {
        const char *end = find_text(*rest, "*/");
        rest->start = end ? end + 2 : rest->end;
        hostfile->comment_start.number = end ? 0 : hostfile->comment_start.number;
    }
    const char *p = rest->start;
    while (p < rest->end && *p != '#' && !(*p == '/' && p + 1 < rest->end && is_one_of(p[1], "/*")))
        p++;
    struct span code = span_trim((struct span){rest->start, p});
    bool opens_block = p < rest->end && *p == '/' && p[1] == '*';
    if (opens_block)
        hostfile->comment_start = (struct ini_line){line->number, line->start, {p, p + 2}};
    rest->start = opens_block ? p + 2 : rest->end;
    return code;
}

static bool read_line(struct hostfile *hostfile, const struct ini_line *line)
{
    diagnostics_enter_line(hostfile->diagnostics, line->number, line->start);
    /* The usual line is one name, and there may be millions. */
    if (!hostfile->comment_start.number && !span_is_empty(line->text) &&
        skip_host_characters(line->text.start, line->text.end) == line->text.end)
        return add_item(hostfile, &hostfile->included, line->text);
    for (struct span rest = line->text; !span_is_empty(rest);) {
        struct span code = take_code(hostfile, line, &rest);
        if (!ini_line_check_bytes(line, code, hostfile->diagnostics) || !read_hosts(hostfile, code))
            return false;
    }
    return true;
}

static void read_lines(struct hostfile *hostfile, const File *file)
{
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);) {
        if (!read_line(hostfile, &line))
            return;
    }
    const struct ini_line *open = &hostfile->comment_start;
    if (open->number) {
        diagnostics_enter_line(hostfile->diagnostics, open->number, open->start);
        diagnostics_add(hostfile->diagnostics, FAULT_SYNTAX, open->text,
                        "the comment is never closed");
    }
}

struct additions {
    HostSet *hosts;
    const HostSet *except; /* or NULL */
};

static void add_listed_name(const char *name, void *data)
{
    const struct additions *additions = data;
    guint index;
    if (!additions->except || !host_set_find(additions->except, name, &index))
        host_set_add(additions->hosts, name);
}

static void add_items(const GArray *items, struct additions additions)
{
    for (guint i = 0; i < items->len; i++)
        host_list_foreach(g_array_index(items, struct span, i), add_listed_name, &additions);
}

static void read_slots(HostSet *hosts, const File *file)
{
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; line_reader_next(&reader, &line);) {
        struct span rest = ini_strip_comment(line.text);
        struct span host = span_take_word(&rest);
        while (!span_is_empty(rest) && !span_skip_nocase(&rest, "slots="))
            span_take_word(&rest);
        struct span count = span_take_digits(&rest);
        guint index;
        if (span_is_empty(count) || span_length(count) > 6 ||
            !host_set_find(hosts, EXCERPT(without_user_and_count(host)), &index))
            continue;
        g_array_set_size(hosts->slots, MAX(hosts->slots->len, index + 1));
        g_array_index(hosts->slots, guint, index) = (guint)span_to_number(count);
    }
}

bool host_set_add_file(HostSet *hosts, const File *file, GError **error)
{
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    g_autoptr(GArray) included = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GArray) excluded = g_array_new(FALSE, FALSE, sizeof(struct span));
    struct hostfile hostfile = {
        diagnostics, {included, {0}}, {excluded, {0}}, hosts->names->len, {0}};

    /* Counted first, so that a file past the limit is refused before it takes memory. */
    if (file_is_usable(file, diagnostics))
        read_lines(&hostfile, file);
    if (!input_passed(diagnostics, error))
        return false;
    g_autoptr(HostSet) except = excluded->len ? host_set_new() : NULL;
    add_items(excluded, (struct additions){except, NULL});
    add_items(included, (struct additions){hosts, except});
    if (find_text(file_text(file), "slots="))
        read_slots(hosts, file);
    return true;
}

void host_option_file(HostSet **hosts, const char *path)
{
    GError *error = NULL;
    g_autoptr(File) file = file_load_stream(path);
    *hosts = *hosts ? *hosts : host_set_new();
    if (!host_set_add_file(*hosts, file, &error))
        die("%s", error->message);
    if ((*hosts)->names->len == 0)
        die("%s names no host", file->name);
}
