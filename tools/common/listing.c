#include "listing.h"

#include "base/text.h"
#include "cli.h"
#include "facts.h"
#include "format/lines.h"
#include "indexes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

/* --- One line that a host printed, without the "host:" of clush or pdsh --- */

enum listed_kind {
    LISTED_NAMES,      /* from ls, or typed */
    LISTED_LINK,       /* from ip -o link */
    LISTED_ADDRESS,    /* from ip -o addr */
    LISTED_NO_DEVICES, /* ls found no /sys/class/infiniband */
    LISTED_MESSAGE,    /* from ssh, a shell or a login banner */
    LISTED_OTHER_FORM, /* from ip without -o */
};

struct listed_line {
    enum listed_kind kind;
    struct span names; /* or the one interface */
    struct span label;
    struct ip_network address;
};

enum {
    DEVICE_NAME_BYTES_MAX = 63
};

static bool has_text(struct span span, const char *text)
{
    return memmem(span.start, span_length(span), text, strlen(text));
}

static bool is_name(struct span word)
{
    static const char *const prose[] = {"by",  "closed", "denied", "error",   "failed",
                                        "for", "is",     "no",     "not",     "of",
                                        "the", "timed",  "to",     "timeout", "refused"};
    bool has_letter = false;
    bool is_capitalized = g_ascii_isupper(*word.start);
    for (const char *p = word.start; p < word.end; p++) {
        if (!g_ascii_isalnum(*p) && !is_one_of(*p, "._:-+@"))
            return false;
        has_letter |= g_ascii_isalpha(*p);
        is_capitalized &= p == word.start || g_ascii_islower(*p);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(prose); i++) {
        if (*word.start == *prose[i] && span_equals(word, prose[i]))
            return false;
    }
    return has_letter && !is_capitalized && !is_one_of(word.end[-1], ".:") &&
           span_length(word) <= DEVICE_NAME_BYTES_MAX;
}

static enum listed_kind kind_of_words(struct span text)
{
    enum listed_kind kind = LISTED_NAMES;
    struct span rest = text;
    for (struct span word; !span_is_empty(word = span_take_word(&rest));) {
        struct ip_network network;
        if (ip_network_parse(word, &network) || span_has_prefix_nocase(word, "link/"))
            return LISTED_OTHER_FORM;
        if (!is_name(word))
            kind = LISTED_MESSAGE;
    }
    bool lacks_folder = kind == LISTED_MESSAGE && has_text(text, "/sys/class/infiniband") &&
                        has_text(text, "No such file");
    return lacks_folder ? LISTED_NO_DEVICES : kind;
}

/* "eth0@if5:" is eth0, with the other end of its veth pair. */
static struct span interface_in(struct span word)
{
    const char *at = span_find(word, '@');
    return (struct span){word.start, at ? at : word.end - (word.end[-1] == ':')};
}

/* An IPv4 address ends in its label, as in "scope global eth0:1\  valid_lft forever". */
static struct span label_in(struct span rest, struct span interface)
{
    const char *backslash = span_find(rest, '\\');
    struct span text = span_trim((struct span){rest.start, backslash ? backslash : rest.end});
    struct span word = {text.end, text.end};
    while (word.start > text.start && !is_blank(word.start[-1]))
        word.start--;
    return backslash || span_find(word, ':') ? word : interface;
}

/* Reads "10.0.0.1/24", and "10.0.0.1 peer 10.0.0.2/32", where the peer has the prefix. */
static bool take_address(struct span *rest, struct ip_network *address)
{
    struct span word = span_take_word(rest);
    if (ip_network_parse(word, address))
        return true;
    struct ip_network peer;
    if (!ip_address_parse(word, address) || !span_equals(span_take_word(rest), "peer") ||
        !ip_network_parse(span_take_word(rest), &peer) || peer.is_ipv6 != address->is_ipv6)
        return false;
    address->prefix = peer.prefix;
    return true;
}

/* Reads what follows the interface's number in a line of ip. */
static struct listed_line parse_ip_line(struct span rest)
{
    struct span word = span_take_word(&rest);
    struct span family = span_take_word(&rest);
    if (span_is_empty(family))
        return (struct listed_line){.kind = LISTED_MESSAGE};
    struct listed_line listed = {
        LISTED_MESSAGE, interface_in(word), interface_in(word), {{0}, 0, false}};
    if (*family.start == '<') {
        listed.kind = LISTED_LINK;
    } else if (span_has_prefix_nocase(family, "inet") && take_address(&rest, &listed.address)) {
        listed.kind = LISTED_ADDRESS;
        if (!listed.address.is_ipv6 && !span_is_empty(label_in(rest, listed.names)))
            listed.label = label_in(rest, listed.names);
    }
    return listed;
}

static struct listed_line listed_line_parse(struct span text)
{
    struct span rest = span_trim(text);
    if (!span_is_empty(span_take_digits(&rest)) && span_skip_nocase(&rest, ": "))
        return parse_ip_line(rest);
    return (struct listed_line){.kind = kind_of_words(text), .names = text};
}

/* --- The whole listing --- */

enum {
    ENTRIES_MAX = 20000000,
    LISTING_BYTES_MAX = 2000000000,
};

#define HOW_TO_LIST "save the output of 'clush -a mca-params facts'"

/* `clush -b` and dshbak put the hosts between two rules, above the lines that they share. */
enum place {
    IN_LINES,
    BEFORE_HEADING,
    AFTER_HEADING,
    IN_BLOCK,
};

struct listing_reader {
    struct listing *listing;
    Diagnostics *diagnostics;
    GHashTable *ids;   /* name -> index + 1 */
    GByteArray *kinds; /* for each name, what it is if `ls` prints it */
    GString *word;
    GString *host_list;     /* the latest */
    GArray *line_hosts;     /* its hosts, once a line has said something of them */
    GHashTable *facts_ids;  /* a text of listing->facts -> index + 1 */
    GHashTable *unfinished; /* what stands before a piece of a long line -> the line so far */
    bool is_ansibles;       /* whose failures take several lines, in no form of ours */
    enum place place;
    unsigned lines;
    unsigned messages;
};

static guint name_id(struct listing_reader *parser, struct span name)
{
    static const guint8 kinds[] = {[NAME_OF_INTERFACE] = ENTRY_INTERFACE,
                                   [NAME_OF_DEVICE] = ENTRY_DEVICE,
                                   [NAME_OF_EITHER] = ENTRY_INTERFACE_OR_DEVICE};
    g_string_truncate(parser->word, 0);
    g_string_append_len(parser->word, name.start, (gssize)span_length(name));
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(parser->ids, parser->word->str));
    if (!id) {
        GPtrArray *names = parser->listing->names;
        g_ptr_array_add(names, span_dup(name));
        g_byte_array_append(parser->kinds, &kinds[name_kind_of(name)], 1);
        id = names->len;
        g_hash_table_insert(parser->ids, names->pdata[id - 1], GUINT_TO_POINTER(id));
    }
    return id - 1;
}

static void add_host(const char *name, void *data)
{
    struct listing_reader *parser = data;
    guint index = host_set_add(parser->listing->hosts, name);
    g_array_set_size(parser->listing->latest, parser->listing->hosts->names->len);
    g_array_append_val(parser->line_hosts, index);
}

static void add_entry(struct listing_reader *parser, struct listing_entry entry)
{
    struct listing *listing = parser->listing;
    if (parser->line_hosts->len == 0)
        host_list_foreach(
            (struct span){parser->host_list->str, parser->host_list->str + parser->host_list->len},
            add_host, parser);
    for (guint i = 0; i < parser->line_hosts->len && listing->entries->len < ENTRIES_MAX; i++) {
        guint *latest = &g_array_index(listing->latest, guint, index_at(parser->line_hosts, i));
        entry.previous = *latest;
        g_array_append_val(listing->entries, entry);
        *latest = listing->entries->len;
    }
}

static void add_names(struct listing_reader *parser, struct span rest)
{
    for (struct span word; !span_is_empty(word = span_take_word(&rest));) {
        /* `ls -F` marks each of these links. */
        word.end -= word.end[-1] == '@';
        guint id = name_id(parser, word);
        add_entry(parser, (struct listing_entry){.name = id, .kind = parser->kinds->data[id]});
    }
}

static void add_listed_line(struct listing_reader *parser, const struct listed_line *listed)
{
    if (listed->kind == LISTED_NAMES)
        add_names(parser, listed->names);
    else if (listed->kind == LISTED_NO_DEVICES)
        add_entry(parser, (struct listing_entry){.kind = ENTRY_NO_DEVICES});
    else if (listed->kind == LISTED_LINK)
        add_entry(parser, (struct listing_entry){.name = name_id(parser, listed->names)});
    else
        add_entry(parser, (struct listing_entry){0, name_id(parser, listed->names),
                                                 name_id(parser, listed->label), ENTRY_ADDRESS,
                                                 listed->address});
}

static bool enter_hosts(struct listing_reader *parser, struct span hosts)
{
    GString *latest = parser->host_list;
    if (span_same(hosts, (struct span){latest->str, latest->str + latest->len}))
        return true;
    guint64 count = 0;
    g_string_append_len(g_string_truncate(latest, 0), hosts.start, (gssize)span_length(hosts));
    g_array_set_size(parser->line_hosts, 0);
    return host_list_check(hosts, &count, parser->diagnostics);
}

static void pass_over(struct listing_reader *parser, const struct ini_line *line)
{
    if (parser->messages++ == 0)
        parser->listing->passed_over =
            g_strdup_printf("%s:%u: '%s' is a message, not interface names",
                            parser->diagnostics->file, line->number, EXCERPT(line->text));
}

static void refuse(struct listing_reader *parser, const struct ini_line *line, const char *cause)
{
    diagnostics_add(parser->diagnostics, FAULT_SYNTAX, line->text, "%s", cause);
    diagnostics_hint(parser->diagnostics, HOW_TO_LIST);
}

static void add_facts_of_interface(struct listing_reader *parser, const json_t *interface)
{
    guint name = name_id(parser, span_of(json_string_value(json_object_get(interface, "name"))));
    add_entry(parser, (struct listing_entry){.name = name, .kind = ENTRY_INTERFACE});
    struct host_address address;
    for (size_t i = 0; facts_address(interface, i, &address); i++)
        add_entry(parser, (struct listing_entry){0, name, name_id(parser, span_of(address.label)),
                                                 ENTRY_ADDRESS, address.ip});
}

/* The facts replace whatever earlier lines have said of the host, as when srun starts
 * several tasks there. */
static void add_facts(struct listing_reader *parser, json_t *facts)
{
    struct listing *listing = parser->listing;
    const char *host = json_string_value(json_object_get(facts, "host"));
    enter_hosts(parser, span_of(host));
    guint index;
    if (host_set_find(listing->hosts, host, &index))
        g_array_index(listing->latest, guint, index) = 0;

    const json_t *interfaces = json_object_get(facts, "interfaces");
    for (size_t i = 0; i < json_array_size(interfaces); i++)
        add_facts_of_interface(parser, json_array_get(interfaces, i));
    const json_t *ports = json_object_get(facts, "ports");
    for (size_t i = 0; i < json_array_size(ports); i++) {
        const char *card = json_string_value(json_object_get(json_array_get(ports, i), "device"));
        add_entry(parser, (struct listing_entry){.name = name_id(parser, span_of(card)),
                                                 .kind = ENTRY_DEVICE});
    }
    g_autofree char *reduced = facts_reduce(facts);
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(parser->facts_ids, reduced));
    if (!id) {
        g_ptr_array_add(listing->facts, reduced);
        id = listing->facts->len;
        g_hash_table_insert(parser->facts_ids, g_steal_pointer(&reduced), GUINT_TO_POINTER(id));
    }
    add_entry(parser, (struct listing_entry){.name = id - 1, .kind = ENTRY_FACTS});
}

/* srun cuts a long line into pieces, and with --label puts the task's number before each. */
static void read_facts(struct listing_reader *parser, const struct ini_line *line,
                       struct span label, struct span piece)
{
    g_autofree char *key = span_dup(span_trim(label));
    const char *start = g_hash_table_lookup(parser->unfinished, key);
    bool is_first = span_has_prefix_nocase(piece, FACTS_MARK);
    g_autofree char *text =
        g_strdup_printf("%s%.*s", is_first ? "" : start, (int)span_length(piece), piece.start);
    json_error_t error;
    json_t *facts = json_loads(text, JSON_DISABLE_EOF_CHECK, &error);
    bool may_go_on =
        !facts && *key && (size_t)error.position >= strlen(text) && strlen(text) < LINE_BYTES_MAX;
    if (may_go_on) {
        g_hash_table_insert(parser->unfinished, g_steal_pointer(&key), g_steal_pointer(&text));
        return;
    }
    if (!is_first)
        g_hash_table_remove(parser->unfinished, key);
    if (!facts) {
        diagnostics_add(parser->diagnostics, FAULT_SYNTAX, line->text,
                        "the facts are cut off, or mixed with other text");
        diagnostics_hint(parser->diagnostics, "with srun, add --label");
    } else if (facts_fault(facts)) {
        refuse(parser, line, facts_fault(facts));
    } else {
        add_facts(parser, facts);
    }
    json_decref(facts);
}

/* Returns whether the line holds facts, or a further piece of them. A blank may end a piece. */
static bool read_line_of_facts(struct listing_reader *parser, const struct ini_line *line,
                               const char *line_end)
{
    const char *mark =
        memmem(line->text.start, span_length(line->text), FACTS_MARK, strlen(FACTS_MARK));
    const char *colon =
        mark || !g_hash_table_size(parser->unfinished) ? NULL : span_find(line->text, ':');
    struct span label = {line->text.start, colon ? colon + 1 : mark ? mark : line->text.start};
    g_autofree char *key = colon ? span_dup(label) : NULL;
    if (!mark && !(key && g_hash_table_contains(parser->unfinished, key)))
        return false;
    struct span piece = {mark ? mark : MIN(colon + 2, line->text.end), line->text.end};
    while (piece.end < line_end && *piece.end == ' ')
        piece.end++;
    read_facts(parser, line, label, piece);
    return true;
}

/* As in "n1 | CHANGED | rc=0 >>". */
static bool is_ansibles_heading(struct span text)
{
    span_take_word(&text);
    return span_skip_nocase(&text, "| ");
}

static bool is_rule(struct span text)
{
    return span_has_prefix_nocase(text, "----") && text.end[-1] == '-';
}

static void read_heading(struct listing_reader *parser, const struct ini_line *line)
{
    if (parser->place == BEFORE_HEADING) {
        struct span rest = line->text;
        enter_hosts(parser, span_take_word(&rest));
        parser->place = AFTER_HEADING;
    } else if (!is_rule(line->text)) {
        refuse(parser, line, "expected a line of dashes below the hosts");
    } else {
        parser->place = parser->place == AFTER_HEADING ? IN_BLOCK : BEFORE_HEADING;
    }
}

/* The hosts before the line's colon. In a block, "2: eth0" is a line of ip and names none. */
static struct span hosts_of(const struct listing_reader *parser, struct span text)
{
    const char *colon = span_find(text, ':');
    struct span hosts = {text.start, colon ? colon : text.start};
    struct span rest = hosts;
    span_take_digits(&rest);
    if (parser->place == IN_BLOCK && (span_is_empty(rest) || span_find(hosts, ' ')))
        hosts.end = hosts.start;
    return hosts;
}

static bool is_from_the_tool(struct span hosts)
{
    return span_equals(hosts, "clush") || span_has_prefix_nocase(hosts, "pdsh@");
}

static void read_hosts_line(struct listing_reader *parser, const struct ini_line *line)
{
    struct span hosts = hosts_of(parser, line->text);
    bool has_hosts = !span_is_empty(hosts);
    if (!has_hosts && parser->place != IN_BLOCK) {
        refuse(parser, line, "expected 'host: interface'");
        return;
    }
    /* These only repeat that a host failed. */
    if (is_from_the_tool(hosts))
        return;
    struct listed_line listed =
        listed_line_parse((struct span){hosts.end + has_hosts, line->text.end});
    if (listed.kind == LISTED_MESSAGE ||
        (listed.kind == LISTED_NO_DEVICES && span_equals(hosts, "ls"))) {
        pass_over(parser, line);
    } else if (listed.kind == LISTED_OTHER_FORM) {
        refuse(parser, line, "expected 'host: ' and a line of 'ip -o addr'");
    } else if (!has_hosts || enter_hosts(parser, hosts)) {
        parser->place = has_hosts ? IN_LINES : IN_BLOCK;
        add_listed_line(parser, &listed);
    }
}

static void read_other_line(struct listing_reader *parser, const struct ini_line *line)
{
    /* Half of each line of ip comes after a backslash, and is not read. */
    const char *backslash = span_find(line->text, '\\');
    struct span code = {line->text.start, backslash ? backslash : line->text.end};
    if (!ini_line_check_bytes(line, code, parser->diagnostics))
        return;
    parser->is_ansibles |= is_ansibles_heading(line->text);
    if (parser->is_ansibles) {
        if (is_ansibles_heading(line->text) && !has_text(line->text, "| rc=0"))
            pass_over(parser, line);
    } else if (is_rule(line->text) || parser->place == BEFORE_HEADING ||
               parser->place == AFTER_HEADING) {
        read_heading(parser, line);
    } else {
        read_hosts_line(parser, line);
    }
}

static void read_line(struct listing_reader *parser, const struct ini_line *line,
                      const char *line_end)
{
    diagnostics_enter_line(parser->diagnostics, line->number, line->start);
    if (!ini_line_is_comment(line) && !read_line_of_facts(parser, line, line_end))
        read_other_line(parser, line);
    if (parser->listing->entries->len == ENTRIES_MAX ||
        parser->listing->hosts->names->len > HOSTS_MAX)
        diagnostics_add(
            parser->diagnostics, FAULT_LIMIT, line->text,
            "more than the limit of 2,000,000 hosts, or of 20,000,000 names and addresses");
}

static void read_piece(struct listing_reader *parser, const File *piece)
{
    file_is_usable(piece, parser->diagnostics);
    struct line_reader reader = {file_text(piece), parser->lines};
    for (struct ini_line line; !parser->diagnostics->seen && line_reader_next(&reader, &line);)
        read_line(parser, &line, reader.rest.start);
    parser->lines = reader.number;
}

static struct listing_reader listing_reader_start(void)
{
    struct listing *listing = g_new(struct listing, 1);
    *listing = (struct listing){host_set_new(),
                                g_array_new(FALSE, TRUE, sizeof(guint)),
                                g_array_new(FALSE, FALSE, sizeof(struct listing_entry)),
                                g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_new_with_free_func(g_free),
                                NULL};
    return (struct listing_reader){
        .listing = listing,
        .diagnostics = diagnostics_new(1),
        .ids = g_hash_table_new(g_str_hash, g_str_equal),
        .facts_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .unfinished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .kinds = g_byte_array_new(),
        .word = g_string_new(""),
        .host_list = g_string_new(""),
        .line_hosts = index_list_new()};
}

static bool check_listing(const struct listing_reader *parser, const char *name, GError **error)
{
    const struct listing *listing = parser->listing;
    if (!input_passed(parser->diagnostics, error))
        return false;
    if (g_hash_table_size(parser->unfinished))
        return fail(error, "%s: a line of facts is cut off", name);
    if (listing->hosts->names->len)
        return true;
    return listing->passed_over ? fail(error, "%s; " HOW_TO_LIST, listing->passed_over)
                                : fail(error, "%s names no host", name);
}

static struct listing *listing_reader_finish(struct listing_reader *parser, const char *name,
                                             GError **error)
{
    struct listing *listing = parser->listing;
    bool passed = check_listing(parser, name, error);
    if (listing->passed_over) {
        g_autofree char *first = listing->passed_over;
        listing->passed_over =
            parser->messages == 1
                ? g_strdup_printf("%s; the line is passed over", first)
                : g_strdup_printf("%s; %u such lines are passed over", first, parser->messages);
    }
    mca_params_diagnostics_free(parser->diagnostics);
    g_hash_table_unref(parser->ids);
    g_hash_table_unref(parser->facts_ids);
    g_hash_table_unref(parser->unfinished);
    g_byte_array_unref(parser->kinds);
    g_string_free(parser->word, TRUE);
    g_string_free(parser->host_list, TRUE);
    g_array_unref(parser->line_hosts);
    if (!passed)
        g_clear_pointer(&listing, listing_free);
    return listing;
}

struct listing *listing_parse(const File *file, GError **error)
{
    struct listing_reader parser = listing_reader_start();
    read_piece(&parser, file);
    return listing_reader_finish(&parser, file->name, error);
}

/* Each piece ends with a line. One that holds no line's end is past the limit for a line. */
static void read_stream(struct listing_reader *parser, FILE *stream, const char *name)
{
    const size_t capacity = 2 * (size_t)LINE_BYTES_MAX;
    g_autofree char *bytes = g_malloc(capacity);
    size_t held = 0;
    size_t total = 0;
    while (!parser->diagnostics->seen && !feof(stream)) {
        held += fread(bytes + held, 1, capacity - held, stream);
        const char *newline = held == capacity ? memrchr(bytes, '\n', held) : NULL;
        File piece = {.name = (char *)name, .bytes = bytes};
        piece.size = newline ? (size_t)(newline + 1 - bytes) : held;
        total += piece.size;
        if (ferror(stream))
            piece.failure = g_strconcat("cannot read the file: ", strerror(errno), NULL);
        else if (total > LISTING_BYTES_MAX)
            piece.failure = g_strdup("the file is larger than the limit of 2 GB");
        read_piece(parser, &piece);
        g_free(piece.failure);
        held -= piece.size;
        memmove(bytes, bytes + piece.size, held);
    }
}

/* Opening a named pipe that nobody writes to must not block. */
static FILE *open_stream(const char *path)
{
    int fd = strcmp(path, "-") == 0 ? fcntl(0, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    return fd < 0 || fcntl(fd, F_SETFL, 0) != 0 ? NULL : fdopen(fd, "r");
}

struct listing *listing_load(const char *path, GError **error)
{
    const char *name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    FILE *stream = open_stream(path);
    if (!stream) {
        fail(error, "%s: cannot read the file: %s", name, strerror(errno));
        return NULL;
    }
    struct listing_reader parser = listing_reader_start();
    read_stream(&parser, stream, name);
    (void)fclose(stream);
    return listing_reader_finish(&parser, name, error);
}

void listing_free(struct listing *listing)
{
    if (!listing)
        return;
    host_set_free(listing->hosts);
    g_array_unref(listing->latest);
    g_array_unref(listing->entries);
    g_ptr_array_unref(listing->names);
    g_ptr_array_unref(listing->facts);
    g_free(listing->passed_over);
    g_free(listing);
}
