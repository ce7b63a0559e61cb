#include "context.h"

#include "host_fold.h"
#include "inputs/samples.h"
#include "suggest.h"

struct span lint_line(const Lint *lint, unsigned number)
{
    return whole_line(lint->whole, whole_file(lint->whole, 0)->name, number);
}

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

static char *fold_groups(const Lint *lint, const GArray *groups)
{
    g_autoptr(GArray) hosts = index_list_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < groups->len; i++) {
        const GArray *more = lint_group(lint, index_at(groups, i))->hosts;
        if (g_hash_table_add(seen, (void *)more))
            index_list_extend(hosts, more);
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
