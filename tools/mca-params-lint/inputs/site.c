#include "site.h"

#include "base/text.h"
#include "ini_parser.h"

struct span lint_comment_of(const struct ini_line *line)
{
    struct span code = {line->text.start, line->text.start};
    if (!ini_line_is_comment(line))
        code = ini_strip_comment(line->text);
    const char *equals = span_find(code, '=');
    if (equals)
        code.end = ini_split_value((struct span){equals + 1, line->text.end}, &(struct span){0},
                                   &(bool){0});
    const char *mark =
        memmem(code.end, (size_t)(line->text.end - code.end), "lint:", strlen("lint:"));
    return mark ? span_trim((struct span){mark + strlen("lint:"), line->text.end})
                : (struct span){0};
}

const struct rule RULE_SITE_COMMENT = {
    "site-comment",
    SEVERITY_ERROR,
    0,
    "a 'lint: separate' or 'lint: routed' comment that cannot be read",
    "'# lint: separate @ib, @eth' says that no job spans two of those groups. '# lint: routed "
    "10.1.0.0/24, 10.2.0.0/24' says that those networks reach each other. Each holds for all the "
    "files. Other words may follow the list.",
};

struct site_comment {
    Site *site;
    struct findings *findings;
    const File *file;
    const struct ini_line *line;
};

static struct finding *report(const struct site_comment *comment, struct span text,
                              const char *verdict)
{
    struct place place = {(unsigned)(text.start - comment->line->start) + 1,
                          (unsigned)span_length(text)};
    return findings_add(comment->findings, &RULE_SITE_COMMENT,
                        (struct location){comment->file->name, comment->line->number, place},
                        "'%s' %s", EXCERPT(text), verdict);
}

static void read_separate(const struct site_comment *comment, struct span keyword, struct span rest)
{
    Site *site = comment->site;
    GArray *sections = site->document.sections;
    guint first = sections->len;
    for (struct term term; terms_next(&rest, &term) && term.kind == TERM_GROUP && !term.excludes;) {
        struct group *group = groups_find(site->document.groups, term_group_name(&term));
        if (!group) {
            report(comment, term.text, "is not defined");
            g_array_set_size(sections, first);
            return;
        }
        g_hash_table_add(site->groups, group);
        struct section section = {comment->file->name, comment->line->number, term.text,
                                  .line_start = comment->line->start};
        g_array_append_val(sections, section);
    }
    guint count = sections->len - first;
    if (count >= 2 && site->island_count * count <= ISLANDS_MAX) {
        index_list_add(site->group_counts, count);
        site->island_count *= count;
        return;
    }
    g_array_set_size(sections, first);
    if (count < 2)
        finding_hint(report(comment, keyword, "needs two or more groups"),
                     "write it as in '# lint: separate @ib, @eth'");
    else
        report(comment, keyword, "makes more than the limit of 64 combinations of groups");
}

guint site_route_of(const Site *site, const struct ip_network *address)
{
    for (guint i = 0; i < site->routed->len; i++) {
        if (ip_network_contains(&g_array_index(site->routed, struct ip_network, i), address))
            return index_at(site->routes, i);
    }
    return 0;
}

/* A network that two comments name joins the networks of both. */
static void add_routed(Site *site, struct ip_network network, guint route)
{
    guint earlier = site_route_of(site, &network);
    for (guint i = 0; earlier && i < site->routes->len; i++) {
        if (index_at(site->routes, i) == earlier)
            g_array_index(site->routes, guint, i) = route;
    }
    g_array_append_val(site->routed, network);
    index_list_add(site->routes, route);
}

static void read_routed(const struct site_comment *comment, struct span keyword, struct span rest)
{
    guint route = comment->site->routed->len + 1;
    for (struct term term; terms_next(&rest, &term) && g_ascii_isdigit(*term.text.start);) {
        struct ip_network network;
        if (!ip_network_parse(term.text, &network)) {
            finding_hint(report(comment, term.text, "is no network"), "write it as in 10.1.0.0/24");
            return;
        }
        add_routed(comment->site, network, route);
    }
    if (comment->site->routed->len < route)
        finding_hint(report(comment, keyword, "names no network"),
                     "write it as in '# lint: routed 10.1.0.0/24, 10.2.0.0/24'");
}

static void read_comment(const struct site_comment *comment)
{
    struct span rest = lint_comment_of(comment->line);
    struct span keyword = rest.start ? span_take_word(&rest) : span_of("");
    if (span_equals(keyword, "separate"))
        read_separate(comment, keyword, rest);
    else if (span_equals(keyword, "routed"))
        read_routed(comment, keyword, rest);
    else if (span_equals(keyword, "seperate") || span_equals(keyword, "route"))
        finding_suggest(report(comment, keyword, "means nothing to the linter"),
                        *keyword.start == 's' ? "separate" : "routed");
}

Site *site_read(const FileSet *file_set, const Document *document, struct findings *findings)
{
    Site *site = g_new(Site, 1);
    *site = (Site){*document,
                   index_list_new(),
                   1,
                   g_array_new(FALSE, FALSE, sizeof(struct ip_network)),
                   index_list_new(),
                   g_hash_table_new(NULL, NULL)};
    site->document.sections =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(struct section)),
                            document->sections->data, document->sections->len);
    for (guint i = 0; i < file_set->files->len; i++) {
        const File *file = file_set_file(file_set, i);
        if (!file_set_has_lint_comment(file_set, file))
            continue;
        struct line_reader reader = {file_text(file), 0};
        for (struct ini_line line; line_reader_next(&reader, &line);)
            read_comment(&(struct site_comment){site, findings, file, &line});
    }
    return site;
}

void site_free(Site *site)
{
    g_array_unref(site->document.sections);
    g_array_unref(site->group_counts);
    g_array_unref(site->routed);
    g_array_unref(site->routes);
    g_hash_table_unref(site->groups);
    g_free(site);
}

/* An island takes one group of each comment. A host in none of a comment's groups is in all. */
guint64 site_islands_of(const Site *site, const Cluster *cluster, const struct host_class *class)
{
    guint64 islands = G_MAXUINT64 >> (ISLANDS_MAX - site->island_count);
    guint end = site->document.sections->len;
    for (guint i = site->group_counts->len, stride = 1; i-- > 0;) {
        guint count = index_at(site->group_counts, i);
        guint64 allowed = 0;
        for (guint island = 0; island < site->island_count; island++) {
            guint section = end - count + island / stride % count;
            allowed |= (guint64)index_set_contains(cluster->sets, class->sections, section)
                       << island;
        }
        islands &= allowed ? allowed : G_MAXUINT64;
        stride *= count;
        end -= count;
    }
    return islands;
}
