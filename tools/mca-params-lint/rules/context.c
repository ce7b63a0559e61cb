#include "context.h"

#include "host_fold.h"
#include "inputs/samples.h"
#include "suggest.h"

struct span lint_line(const Lint *lint, unsigned number)
{
    const char *bytes = lint->file->bytes;
    if (number == 0 || number >= lint->line_starts->len)
        return (struct span){bytes, bytes};
    struct span line = {bytes + index_at(lint->line_starts, number - 1),
                        bytes + index_at(lint->line_starts, number)};
    /* From the end, which is near; the next line's byte order mark may stand after the LF. */
    const char *newline =
        memrchr(line.end - MIN(span_length(line), 4), '\n', MIN(span_length(line), 4));
    line.end = newline ? newline : line.end;
    if (line.start < line.end && line.end[-1] == '\r')
        line.end--;
    return line;
}

struct span lint_text(const Lint *lint, struct location at)
{
    const char *start = lint_line(lint, at.line).start + at.place.column - 1;
    return (struct span){start, start + at.place.length};
}

static char *fold_groups(const Lint *lint, const GArray *groups)
{
    g_autoptr(GArray) hosts = index_list_new();
    for (guint i = 0; i < groups->len; i++) {
        const struct host_group *group = cluster_group(lint->cluster, index_at(groups, i));
        index_list_extend(hosts, group->hosts);
    }
    return samples_tidy(host_fold(lint->hosts, hosts));
}

const char *lint_hosts(Lint *lint, const GArray *groups)
{
    /* Findings may share one long list, which is not worth even hashing each time. */
    char *folded = g_hash_table_lookup(lint->folded_by_address, groups);
    folded = folded ? folded : g_hash_table_lookup(lint->folded, groups);
    if (!folded) {
        folded = fold_groups(lint, groups);
        g_hash_table_insert(lint->folded, g_array_ref((GArray *)groups), folded);
    }
    g_hash_table_insert(lint->folded_by_address, (void *)groups, folded);
    return folded;
}

const char *lint_suggest(Lint *lint, struct span typo, const GPtrArray *names)
{
    g_autofree char *text = span_dup(typo);
    return suggest(text, names, &lint->suggestion_budget);
}

struct effective lint_effective(const GroupView *view, const char *key)
{
    const struct setting *winner = outcome_winner(view->outcome, key);
    if (!winner)
        return (struct effective){0};
    return winner->assignment->other ? (struct effective){winner->value, NULL, winner}
                                     : (struct effective){winner->value, winner, NULL};
}

void finding_cite_flat(struct finding *finding, const struct setting *flat)
{
    finding->other_file = flat->file;
    finding->other_text = g_strconcat(flat->key, " = ", flat->value, NULL);
    finding->other_line = flat->line;
}
