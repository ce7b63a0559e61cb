#include "interfaces_listing.h"

#include "cli.h"
#include "host/hardware.h"
#include "index_list.h"
#include "ini_lines.h"
#include "input.h"
#include "interfaces_line.h"
#include "printable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

enum {
    SIGHTINGS_MAX = 20000000,
    LISTING_BYTES_MAX = 2000000000,
};

#define HOW_TO_LIST "save the output of 'clush -a ip -o addr' or 'clush -a ls /sys/class/net'"

/* `clush -b` and dshbak put the hosts between two rules, above the lines that they share. */
enum place {
    IN_LINES,
    BEFORE_HEADING,
    AFTER_HEADING,
    IN_BLOCK,
};

struct reading {
    struct listing *listing;
    Diagnostics *diagnostics;
    GHashTable *ids;   /* name -> index + 1 */
    GByteArray *kinds; /* for each name, what it is if `ls` prints it */
    GString *word;
    GString *host_list; /* the latest */
    GArray *line_hosts; /* its hosts, once a line has said something of them */
    enum place place;
    unsigned lines;
    unsigned messages;
};

static guint name_id(struct reading *reading, struct span name)
{
    static const guint8 kinds[] = {[NAME_OF_INTERFACE] = SAW_INTERFACE,
                                   [NAME_OF_DEVICE] = SAW_DEVICE,
                                   [NAME_OF_EITHER] = SAW_INTERFACE_OR_DEVICE};
    g_string_truncate(reading->word, 0);
    g_string_append_len(reading->word, name.start, (gssize)span_length(name));
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(reading->ids, reading->word->str));
    if (!id) {
        GPtrArray *names = reading->listing->names;
        g_ptr_array_add(names, span_dup(name));
        g_byte_array_append(reading->kinds, &kinds[name_kind_of(name)], 1);
        id = names->len;
        g_hash_table_insert(reading->ids, names->pdata[id - 1], GUINT_TO_POINTER(id));
    }
    return id - 1;
}

static void add_host(const char *name, void *data)
{
    struct reading *reading = data;
    guint index = host_set_add(reading->listing->hosts, name);
    g_array_set_size(reading->listing->latest, reading->listing->hosts->names->len);
    g_array_append_val(reading->line_hosts, index);
}

static void add_sighting(struct reading *reading, struct sighting sighting)
{
    struct listing *listing = reading->listing;
    if (reading->line_hosts->len == 0)
        host_list_foreach((struct span){reading->host_list->str,
                                        reading->host_list->str + reading->host_list->len},
                          add_host, reading);
    for (guint i = 0; i < reading->line_hosts->len && listing->sightings->len < SIGHTINGS_MAX;
         i++) {
        guint *latest = &g_array_index(listing->latest, guint, index_at(reading->line_hosts, i));
        sighting.previous = *latest;
        g_array_append_val(listing->sightings, sighting);
        *latest = listing->sightings->len;
    }
}

static void add_names(struct reading *reading, struct span rest)
{
    for (struct span word; !span_is_empty(word = span_take_word(&rest));) {
        /* `ls -F` marks each of these links. */
        word.end -= word.end[-1] == '@';
        guint id = name_id(reading, word);
        add_sighting(reading, (struct sighting){.name = id, .kind = reading->kinds->data[id]});
    }
}

static void add_listed_line(struct reading *reading, const struct listed_line *listed)
{
    if (listed->kind == LISTED_NAMES)
        add_names(reading, listed->names);
    else if (listed->kind == LISTED_NO_DEVICES)
        add_sighting(reading, (struct sighting){.kind = SAW_NO_DEVICES});
    else if (listed->kind == LISTED_LINK)
        add_sighting(reading, (struct sighting){.name = name_id(reading, listed->names)});
    else
        add_sighting(reading, (struct sighting){0, name_id(reading, listed->names),
                                                name_id(reading, listed->label), SAW_ADDRESS,
                                                listed->address});
}

static bool enter_hosts(struct reading *reading, struct span hosts)
{
    GString *latest = reading->host_list;
    if (span_same(hosts, (struct span){latest->str, latest->str + latest->len}))
        return true;
    guint64 count = 0;
    g_string_append_len(g_string_truncate(latest, 0), hosts.start, (gssize)span_length(hosts));
    g_array_set_size(reading->line_hosts, 0);
    return host_list_check(hosts, &count, reading->diagnostics);
}

static void pass_over(struct reading *reading, const struct ini_line *line)
{
    if (reading->messages++ == 0)
        reading->listing->passed_over =
            g_strdup_printf("%s:%u: '%s' is a message, not interface names",
                            reading->diagnostics->file, line->number, EXCERPT(line->text));
}

static void refuse(struct reading *reading, const struct ini_line *line, const char *cause)
{
    diagnostics_add(reading->diagnostics, FAULT_SYNTAX, line->text, "%s", cause);
    diagnostics_hint(reading->diagnostics, HOW_TO_LIST);
}

static bool is_rule(struct span text)
{
    return span_has_prefix_nocase(text, "----") && text.end[-1] == '-';
}

static void read_heading(struct reading *reading, const struct ini_line *line)
{
    if (reading->place == BEFORE_HEADING) {
        struct span rest = line->text;
        enter_hosts(reading, span_take_word(&rest));
        reading->place = AFTER_HEADING;
    } else if (!is_rule(line->text)) {
        refuse(reading, line, "expected a line of dashes below the hosts");
    } else {
        reading->place = reading->place == AFTER_HEADING ? IN_BLOCK : BEFORE_HEADING;
    }
}

/* The hosts before the line's colon. In a block, "2: eth0" is a line of ip and names none. */
static struct span hosts_of(const struct reading *reading, struct span text)
{
    const char *colon = span_find(text, ':');
    struct span hosts = {text.start, colon ? colon : text.start};
    struct span rest = hosts;
    span_take_digits(&rest);
    if (reading->place == IN_BLOCK && (span_is_empty(rest) || span_find(hosts, ' ')))
        hosts.end = hosts.start;
    return hosts;
}

static bool is_from_the_tool(struct span hosts)
{
    return span_equals(hosts, "clush") || span_has_prefix_nocase(hosts, "pdsh@");
}

static void read_hosts_line(struct reading *reading, const struct ini_line *line)
{
    struct span hosts = hosts_of(reading, line->text);
    bool has_hosts = !span_is_empty(hosts);
    if (!has_hosts && reading->place != IN_BLOCK) {
        refuse(reading, line, "expected 'host: interface'");
        return;
    }
    /* These only repeat that a host failed. */
    if (is_from_the_tool(hosts))
        return;
    struct listed_line listed =
        listed_line_parse((struct span){hosts.end + has_hosts, line->text.end});
    if (listed.kind == LISTED_MESSAGE ||
        (listed.kind == LISTED_NO_DEVICES && span_equals(hosts, "ls"))) {
        pass_over(reading, line);
    } else if (listed.kind == LISTED_OTHER_FORM) {
        refuse(reading, line, "expected 'host: ' and a line of 'ip -o addr'");
    } else if (!has_hosts || enter_hosts(reading, hosts)) {
        reading->place = has_hosts ? IN_LINES : IN_BLOCK;
        add_listed_line(reading, &listed);
    }
}

static void read_line(struct reading *reading, const struct ini_line *line)
{
    diagnostics_enter_line(reading->diagnostics, line->number, line->start);
    /* Half of each line of ip comes after a backslash, and is not read. */
    const char *backslash = span_find(line->text, '\\');
    struct span code = {line->text.start, backslash ? backslash : line->text.end};
    if (ini_line_is_comment(line) || !ini_line_check_bytes(line, code, reading->diagnostics))
        return;
    if (is_rule(line->text) || reading->place == BEFORE_HEADING || reading->place == AFTER_HEADING)
        read_heading(reading, line);
    else
        read_hosts_line(reading, line);
    if (reading->listing->sightings->len == SIGHTINGS_MAX ||
        reading->listing->hosts->names->len > HOSTS_MAX)
        diagnostics_add(
            reading->diagnostics, FAULT_LIMIT, line->text,
            "more than the limit of 2,000,000 hosts, or of 20,000,000 names and addresses");
}

static void read_piece(struct reading *reading, const File *piece)
{
    file_is_usable(piece, reading->diagnostics);
    struct line_reader reader = {file_text(piece), reading->lines};
    for (struct ini_line line; !reading->diagnostics->seen && line_reader_next(&reader, &line);)
        read_line(reading, &line);
    reading->lines = reader.number;
}

static struct reading reading_start(void)
{
    struct listing *listing = g_new(struct listing, 1);
    *listing = (struct listing){host_set_new(), g_array_new(FALSE, TRUE, sizeof(guint)),
                                g_array_new(FALSE, FALSE, sizeof(struct sighting)),
                                g_ptr_array_new_with_free_func(g_free), NULL};
    return (struct reading){.listing = listing,
                            .diagnostics = diagnostics_new(1),
                            .ids = g_hash_table_new(g_str_hash, g_str_equal),
                            .kinds = g_byte_array_new(),
                            .word = g_string_new(""),
                            .host_list = g_string_new(""),
                            .line_hosts = index_list_new()};
}

static bool check_outcome(const struct reading *reading, const char *name, GError **error)
{
    const struct listing *listing = reading->listing;
    if (!input_passed(reading->diagnostics, error))
        return false;
    if (listing->hosts->names->len)
        return true;
    return listing->passed_over ? fail(error, "%s; " HOW_TO_LIST, listing->passed_over)
                                : fail(error, "%s names no host", name);
}

static struct listing *reading_finish(struct reading *reading, const char *name, GError **error)
{
    struct listing *listing = reading->listing;
    bool passed = check_outcome(reading, name, error);
    if (listing->passed_over) {
        g_autofree char *first = listing->passed_over;
        listing->passed_over =
            reading->messages == 1
                ? g_strdup_printf("%s; the line is passed over", first)
                : g_strdup_printf("%s; %u such lines are passed over", first, reading->messages);
    }
    mca_params_diagnostics_free(reading->diagnostics);
    g_hash_table_unref(reading->ids);
    g_byte_array_unref(reading->kinds);
    g_string_free(reading->word, TRUE);
    g_string_free(reading->host_list, TRUE);
    g_array_unref(reading->line_hosts);
    if (!passed)
        g_clear_pointer(&listing, listing_free);
    return listing;
}

struct listing *listing_parse(const File *file, GError **error)
{
    struct reading reading = reading_start();
    read_piece(&reading, file);
    return reading_finish(&reading, file->name, error);
}

/* Each piece ends with a line. One that holds no line's end is past the limit for a line. */
static void read_stream(struct reading *reading, FILE *stream, const char *name)
{
    const size_t capacity = 2 * (size_t)LINE_BYTES_MAX;
    g_autofree char *bytes = g_malloc(capacity);
    size_t held = 0;
    size_t total = 0;
    while (!reading->diagnostics->seen && !feof(stream)) {
        held += fread(bytes + held, 1, capacity - held, stream);
        const char *newline = held == capacity ? memrchr(bytes, '\n', held) : NULL;
        File piece = {.name = (char *)name, .bytes = bytes};
        piece.size = newline ? (size_t)(newline + 1 - bytes) : held;
        total += piece.size;
        if (ferror(stream))
            piece.failure = g_strconcat("cannot read the file: ", strerror(errno), NULL);
        else if (total > LISTING_BYTES_MAX)
            piece.failure = g_strdup("the file is larger than the limit of 2 GB");
        read_piece(reading, &piece);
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
    struct reading reading = reading_start();
    read_stream(&reading, stream, name);
    (void)fclose(stream);
    return reading_finish(&reading, name, error);
}

void listing_free(struct listing *listing)
{
    if (!listing)
        return;
    host_set_free(listing->hosts);
    g_array_unref(listing->latest);
    g_array_unref(listing->sightings);
    g_ptr_array_unref(listing->names);
    g_free(listing->passed_over);
    g_free(listing);
}
