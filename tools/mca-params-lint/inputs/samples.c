#include "samples.h"

#include "pattern_names.h"

/* A pattern with more names than its share gives its first, its last and an even spread. */
enum {
    SAMPLES_WANTED = 200000,
    SHARE_MIN = 8,
    SHARE_MAX = 16384
};

static GArray *all_patterns(const Document *document)
{
    GArray *patterns = g_array_new(FALSE, FALSE, sizeof(struct span));
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        struct span rest = section->patterns;
        bool takes_others = !section->broken && (section->line || section->end > section->first);
        bool excludes;
        for (struct span pattern; header_next_pattern(&rest, &pattern, &excludes);) {
            g_array_append_val(patterns, pattern);
            takes_others = takes_others && excludes;
        }
        if (takes_others)
            g_array_append_vals(patterns, (struct span[]){span_of("*")}, 1);
    }
    return patterns;
}

HostSet *sample_hosts(const Document *document)
{
    HostSet *hosts = host_set_new();
    g_autoptr(GArray) patterns = all_patterns(document);
    guint64 share = CLAMP(SAMPLES_WANTED / MAX(patterns->len, 1), SHARE_MIN, SHARE_MAX);

    for (guint i = 0; i < patterns->len && hosts->names->len < HOSTS_MAX; i++) {
        g_autoptr(PatternNames) names = pattern_names_new(g_array_index(patterns, struct span, i));
        guint64 count = pattern_names_count(names);
        guint64 taken = MIN(count, share);
        for (guint64 j = 0; j < taken; j++) {
            const GString *name =
                pattern_names_get(names, j + 1 == taken ? count - 1 : j * (count / taken));
            if (name->len <= HOST_NAME_BYTES_MAX)
                host_set_add(hosts, name->str);
        }
    }
    return hosts;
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
