#include "inih.h"

#include "ini_lines.h"

#include <dlfcn.h>
#include <ini.h>
#include <link.h>

typedef __typeof__(ini_parse_stream) ParseStream;

#ifdef INIH_IS_SHARED
/*
 * UCX exports an ini_parse_stream of its own, and a plain call binds to whichever came first. A
 * search from our own handle covers only us and the libraries that we link.
 */
static void *find_own_copy(G_GNUC_UNUSED void *data)
{
    static const char inside_us = 0;
    Dl_info info;
    struct link_map *us;
    dladdr1(&inside_us, &info, (void **)&us, RTLD_DL_LINKMAP);
    void *handle = dlopen(us->l_name, RTLD_LAZY | RTLD_NOLOAD);
    void *function = dlsym(handle, "ini_parse_stream");
    dlclose(handle);
    return function;
}

static ParseStream *parse_stream(void)
{
    /* This reference keeps the linker from dropping the library as unused. */
    G_GNUC_UNUSED static ParseStream *volatile const linked = ini_parse_stream;
    static GOnce once = G_ONCE_INIT;
    ParseStream *function;
    *(void **)&function = g_once(&once, find_own_copy, NULL);
    return function;
}
#else
/* The version scripts hide the archive's copy, so no other can take its place. */
static ParseStream *parse_stream(void)
{
    return ini_parse_stream;
}
#endif

struct exchange {
    struct span line;
    bool was_read;
    const char *equals; /* of an assignment */
    const char *equals_past_buffer;
};

/*
 * Gives inih the byte itself, but for two differences in syntax. It splits at ':' and trims odd
 * bytes by the locale, so those become plain letters. It knows our other comment marks as ';'.
 */
static char byte_for_inih(struct span line, const char *at)
{
    if (*at == ':' || !(g_ascii_isprint(*at) || *at == '\t'))
        return '_';
    if (at == line.start ? span_has_prefix_nocase(line, "//") : *at == '#' && is_blank(at[-1]))
        return ';';
    return *at;
}

/* inih holds 200 bytes and reads the rest as further lines, so it gets only what fits. */
static char *give_line(char *buffer, int size, void *data)
{
    struct exchange *exchange = data;
    if (exchange->was_read)
        return NULL;
    exchange->was_read = true;

    struct span line = exchange->line;
    size_t length = MIN(span_length(line), (size_t)size - 3);
    for (size_t i = 0; i < length; i++)
        buffer[i] = byte_for_inih(line, line.start + i);
    if (length < span_length(line) && !memchr(buffer, '=', length))
        exchange->equals_past_buffer = span_find(ini_strip_comment(line), '=');
    if (exchange->equals_past_buffer)
        buffer[length++] = '=';
    memcpy(buffer + length, "\n", 2);
    return buffer;
}

static int take_assignment(void *data, G_GNUC_UNUSED const char *section, const char *name,
                           const char *value)
{
    struct exchange *exchange = data;
    struct span after_name = {exchange->line.start + strlen(name), exchange->line.end};
    exchange->equals =
        exchange->equals_past_buffer ? exchange->equals_past_buffer : span_trim(after_name).start;
    /* Some builds of inih let a name stand without a value. */
    return value != NULL;
}

struct inih_reading inih_read(struct span line)
{
    struct exchange exchange = {.line = line};
    if (parse_stream()(give_line, &exchange, take_assignment, &exchange) != 0)
        return (struct inih_reading){.kind = LINE_MALFORMED};
    if (!exchange.equals)
        return (struct inih_reading){.kind = LINE_COMMENT};
    return (struct inih_reading){LINE_ASSIGNMENT,
                                 span_trim((struct span){line.start, exchange.equals}),
                                 {exchange.equals + 1, line.end}};
}
