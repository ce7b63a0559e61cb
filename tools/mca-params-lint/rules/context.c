#include "context.h"

#include "host_fold.h"
#include "index_list.h"
#include "inputs/samples.h"
#include "suggest.h"

struct span lint_text(const Lint *lint, struct location at)
{
    const char *start = whole_line(lint->whole, at.file, at.line).start + at.place.column - 1;
    return (struct span){start, start + at.place.length};
}

struct location lint_at_part(const Lint *lint, struct location line, struct span part)
{
    const char *start = whole_line(lint->whole, line.file, line.line).start;
    line.place = (struct place){(unsigned)(part.start - start) + 1, (unsigned)span_length(part)};
    return line;
}

int lint_compare_lines(const Lint *lint, struct location a, struct location b)
{
    if (a.file != b.file)
        return whole_index_of(lint->whole, a.file) - whole_index_of(lint->whole, b.file);
    return (a.line > b.line) - (a.line < b.line);
}

const struct section *lint_section_at(const Lint *lint, struct location at)
{
    const struct section *found = NULL;
    for (guint low = 0, high = at.line ? lint->document->sections->len : 0; low < high;) {
        guint middle = (low + high) / 2;
        const struct section *section = document_section(lint->document, middle);
        if (lint_compare_lines(lint, (struct location){section->file, section->line, {0}}, at) >
            0) {
            high = middle;
        } else {
            found = section;
            low = middle + 1;
        }
    }
    return found;
}

guint32 lint_builds_at(const Lint *lint, struct location at)
{
    const struct section *section = lint_section_at(lint, at);
    return section ? lint->section_builds[section - document_section(lint->document, 0)]
                   : G_MAXUINT32 >> (BUILDS_MAX - lint->builds->len);
}

/* The cluster's place among all, and then the first case of each of the groups. */
static GArray *host_ranges(const Lint *lint, const Cluster *cluster, const GArray *groups)
{
    GArray *ranges = index_list_new();
    for (guint i = 0; i < groups->len; i++)
        g_array_append_val(ranges, cluster_group(cluster, index_at(groups, i))->first_case);
    index_list_sort(ranges);
    guint place = 0;
    g_ptr_array_find(lint->clusters, cluster, &place);
    return g_array_prepend_val(ranges, place);
}

static char *fold_ranges(const Lint *lint, const Cluster *cluster, const GArray *ranges)
{
    g_autoptr(GArray) hosts = index_list_new();
    for (guint i = 1; i < ranges->len; i++)
        index_list_extend(hosts, cluster_group(cluster, index_at(ranges, i))->hosts);
    return samples_tidy(host_fold(lint->hosts, hosts));
}

const char *lint_hosts(Lint *lint, const Cluster *cluster, const GArray *groups)
{
    /* Findings may share one long list, which is not worth even hashing each time. */
    char *folded = g_hash_table_lookup(lint->folded_by_address, groups);
    if (folded)
        return folded;
    g_autoptr(GArray) ranges = host_ranges(lint, cluster, groups);
    folded = g_hash_table_lookup(lint->folded, ranges);
    if (!folded) {
        folded = fold_ranges(lint, cluster, ranges);
        g_hash_table_insert(lint->folded, g_array_ref(ranges), folded);
    }
    g_hash_table_insert(lint->folded_by_address, g_array_ref((GArray *)groups), folded);
    return folded;
}

const char *lint_suggest(Lint *lint, struct span typo, const GPtrArray *names)
{
    g_autofree char *text = span_dup(typo);
    return suggest(text, names, &lint->suggestion_budget);
}
