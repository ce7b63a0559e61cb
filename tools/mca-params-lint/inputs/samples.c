#include "samples.h"

#include "host_pattern.h"
#include "pattern_names.h"

/* A pattern with more names than its share gives its first, its last and an even spread. */
enum {
    SAMPLES_WANTED = 200000,
    SHARE_MIN = 8,
    SHARE_MAX = 16384
};

struct sampling {
    const Groups *groups;
    bool takes_exclusions;
    GArray *patterns; /* struct span */
    GHashTable *seen_groups;
    bool takes_any_name;
};

static void add_terms(struct sampling *sampling, struct span terms, GPtrArray *new_groups)
{
    bool has_includes = false;
    for (struct term term; terms_next(&terms, &term);) {
        has_includes = has_includes || term_includes(&term);
        if (term.kind == TERM_CONDITION || (term.excludes && !sampling->takes_exclusions))
            continue;
        if (term.kind == TERM_PATTERN) {
            g_array_append_val(sampling->patterns, term.text);
            continue;
        }
        struct group *group = groups_find(sampling->groups, term_group_name(&term));
        if (g_hash_table_add(sampling->seen_groups, group))
            g_ptr_array_add(new_groups, group);
    }
    if (!has_includes && !sampling->takes_any_name)
        g_array_append_vals(sampling->patterns, (struct span[]){span_of("*")}, 1);
    sampling->takes_any_name = sampling->takes_any_name || !has_includes;
}

static void add_header(struct sampling *sampling, struct span terms)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    add_terms(sampling, terms, groups);
    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = groups->pdata[i];
        for (const struct group_line *line = groups_line(sampling->groups, group->first_line); line;
             line = groups_next_line(sampling->groups, line)) {
            if (group_line_counts(line))
                add_terms(sampling, line->terms, groups);
        }
    }
}

static void add_names(HostSet *hosts, struct span pattern, guint64 share)
{
    g_autoptr(PatternNames) names = pattern_names_new(pattern);
    guint64 count = pattern_names_count(names);
    guint64 taken = MIN(count, share);
    for (guint64 i = 0; i < taken; i++) {
        const GString *name =
            pattern_names_get(names, i + 1 == taken ? count - 1 : i * (count / taken));
        if (name->len <= HOST_NAME_BYTES_MAX)
            host_set_add(hosts, name->str);
    }
}

static HostSet *hosts_of(const GArray *patterns)
{
    HostSet *hosts = host_set_new();
    guint64 share = CLAMP(SAMPLES_WANTED / MAX(patterns->len, 1), SHARE_MIN, SHARE_MAX);
    for (guint i = 0; i < patterns->len && hosts->names->len < HOSTS_MAX; i++)
        add_names(hosts, g_array_index(patterns, struct span, i), share);
    return hosts;
}

HostSet *sample_hosts(const Document *document)
{
    g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct sampling sampling = {document->groups, true, patterns, seen, false};
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (!section->broken && (section->line || section->end > section->first))
            add_header(&sampling, section->patterns);
    }
    return hosts_of(patterns);
}

HostSet *sample_hosts_of_terms(const Groups *groups, struct span terms)
{
    g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_header(&(struct sampling){groups, false, patterns, seen, false}, terms);
    return hosts_of(patterns);
}

char *samples_tidy(char *folded)
{
    char *out = folded;
    for (const char *p = folded; *p; p++) {
        if (*p != '*' || p[1] != '*')
            *out++ = *p;
    }
    *out = '\0';
    return folded;
}
