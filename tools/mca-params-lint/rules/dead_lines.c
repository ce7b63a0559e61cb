/*
 * A line is dead if it wins on no listed host in any scenario, as `[n1] a=1` before `[n*] a=2`.
 * Sample hosts, stated facts and chosen builds show only a part of the truth. With those, a line
 * that has won nowhere is reported only if it is proved to lose on every possible host.
 */
#include "checks.h"
#include "inputs/proofs.h"
#include "ompi/names.h"

/* The lines of one parameter, or of one family. */
struct rivals {
    GArray *lines;     /* ascending */
    guint last_winner; /* of those that win in some class, or 0 */
};

struct liveness {
    Lint *lint;
    OtherSources *no_others; /* its release says which names are one parameter */

    bool sees_all;
    /* These two map a name to its struct rivals. They are made at the first idle line, which is one
     * that has won nowhere. */
    GHashTable *families;
    GHashTable *namesakes;
};

static const Assignment *line_at(const struct liveness *liveness, guint index)
{
    return liveness->lint->document->assignments->pdata[index];
}

static char *name_of(const struct liveness *liveness, const Assignment *line)
{
    return parameter_name(line->key, liveness->no_others->release);
}

static char *family_of(const struct liveness *liveness, const Assignment *line)
{
    g_autofree char *name = name_of(liveness, line);
    return parameter_family(name, liveness->no_others->release);
}

static void rivals_free(void *data)
{
    g_array_unref(((struct rivals *)data)->lines);
    g_free(data);
}

static GHashTable *index_lines(const struct liveness *liveness,
                               char *(*key_of)(const struct liveness *, const Assignment *))
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, rivals_free);
    for (guint i = 0; i < liveness->lint->document->assignments->len; i++) {
        g_autofree char *key = key_of(liveness, line_at(liveness, i));
        struct rivals *rivals = g_hash_table_lookup(table, key);
        if (!rivals) {
            rivals = g_new(struct rivals, 1);
            *rivals = (struct rivals){index_list_new(), 0};
            g_hash_table_insert(table, g_steal_pointer(&key), rivals);
        }
        index_list_add(rivals->lines, i);
        rivals->last_winner = liveness->lint->takes_effect[i] ? i : rivals->last_winner;
    }
    return table;
}

/* The idle line and its rivals, in order, each with the index of its header. */
struct claim {
    const struct liveness *liveness;
    const Assignment *idle;
    const GArray *lines;
    GArray *header_of;
};

static bool withdraws_any(const Outcome *outcome, const Assignment *line)
{
    for (guint i = 0; i < outcome->decisions->len; i++) {
        if (((const struct decision *)outcome->decisions->pdata[i])->withdrawn_by == line)
            return true;
    }
    return false;
}

static bool loses(const bool *applies, void *data)
{
    const struct claim *claim = data;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < claim->lines->len; i++) {
        if (applies[index_at(claim->header_of, i)])
            g_ptr_array_add(lines, (void *)line_at(claim->liveness, index_at(claim->lines, i)));
    }
    g_autoptr(Outcome) outcome = outcome_decide(lines, claim->liveness->no_others);
    return !line_takes_effect(outcome, claim->idle) && !withdraws_any(outcome, claim->idle);
}

static struct span header_of(const Lint *lint, const Assignment *line)
{
    struct span terms = lint_section_at(lint, at_key(line))->patterns;
    return span_is_empty(terms) ? span_of("*") : terms;
}

static bool prove_loss(const struct liveness *liveness, const Assignment *idle, const GArray *lines)
{
    Lint *lint = liveness->lint;
    if ((lint->proof_budget -= 8 * (gssize)lines->len) <= 0)
        return false;
    struct span own = header_of(lint, idle);
    g_autoptr(GArray) headers = g_array_new(FALSE, FALSE, sizeof own);
    g_autoptr(GArray) header_indexes = index_list_new();
    g_array_append_val(headers, own);
    for (guint i = 0; i < lines->len; i++) {
        struct span header = header_of(lint, line_at(liveness, index_at(lines, i)));
        bool is_implied = span_same(header, own) || span_equals(header, "*");
        g_array_append_vals(header_indexes, &(guint){is_implied ? 0 : headers->len}, 1);
        if (!is_implied)
            g_array_append_val(headers, header);
    }
    struct claim claim = {liveness, idle, lines, header_indexes};
    if (headers->len == 1)
        return loses(&(bool){true}, &claim);
    return overlap_proves(lint->document->groups, headers, loses, &claim, &lint->proof_budget);
}

/* One later line mostly settles it, and spares a proof over the whole family. */
static bool loses_to(const struct liveness *liveness, guint idle, guint winner)
{
    g_autoptr(GArray) pair = g_array_append_vals(index_list_new(), (guint[]){idle, winner}, 2);
    return prove_loss(liveness, line_at(liveness, idle), pair);
}

static bool is_list(const Assignment *line)
{
    return line->setting_count &&
           strcmp(line->settings[line->setting_count - 1].key, line->key) != 0;
}

/* Even a list whose items all lose takes away those of the system file. */
static bool replaces_flat_value(const Lint *lint, const Assignment *line)
{
    for (guint i = 0; i < lint->builds->len && lint_build(lint, i)->registry; i++) {
        g_autoptr(Outcome) flat = outcome_without_ini(lint_build(lint, i)->registry->flat_values);
        if (outcome_decision(flat, line->key))
            return true;
    }
    return false;
}

/* The line after this one among the lines, or G_MAXUINT. */
static guint next_after(const GArray *lines, guint line)
{
    guint low = 0;
    for (guint high = lines->len; low < high;) {
        guint middle = (low + high) / 2;
        if (index_at(lines, middle) <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low < lines->len ? index_at(lines, low) : G_MAXUINT;
}

/* A later line that beats the idle line, if the idle line is sure to lose everywhere; else 0. */
static guint line_that_kills(const struct liveness *liveness, guint idle,
                             const struct section *section)
{
    const Assignment *line = line_at(liveness, idle);
    g_autofree char *name = name_of(liveness, line);
    g_autofree char *family_name = family_of(liveness, line);
    const struct rivals *namesakes = g_hash_table_lookup(liveness->namesakes, name);
    const struct rivals *family = g_hash_table_lookup(liveness->families, family_name);
    /* A twin or an opposite in its own section has a finding of its own. */
    const struct rivals *twins =
        *opposites_of(name, liveness->no_others->release).names ? family : namesakes;
    if (next_after(twins->lines, idle) < section->end || family->last_winner <= idle)
        return 0;

    bool has_namesake = namesakes->last_winner > idle;
    guint winner = has_namesake ? namesakes->last_winner : family->last_winner;
    /* A process without a local rank passes `each` over, and takes the earlier line. */
    if (line_at(liveness, winner)->prefixes & PREFIX_EACH)
        return 0;
    if (!has_namesake && is_list(line) && replaces_flat_value(liveness->lint, line))
        return 0;
    bool is_dead =
        (liveness->sees_all && (!is_list(line) || family->lines->len == namesakes->lines->len)) ||
        (has_namesake && loses_to(liveness, idle, winner)) ||
        prove_loss(liveness, line, family->lines);
    return is_dead ? winner : 0;
}

const struct rule RULE_DEAD_ASSIGNMENT = {
    "dead-assignment",
    SEVERITY_WARNING,
    0,
    "an assignment that wins on no host",
    "The last match wins, unlike in ssh_config. Put general sections first. Without a list of "
    "hosts, a line is reported only if it is proved to lose on every possible host.",
};

static void check_idle_line(struct liveness *liveness, guint idle, const struct section *section)
{
    Lint *lint = liveness->lint;
    if (!liveness->families) {
        liveness->families = index_lines(liveness, family_of);
        liveness->namesakes = index_lines(liveness, name_of);
    }
    guint winner = line_that_kills(liveness, idle, section);
    if (!winner)
        return;
    struct finding *finding =
        findings_add(&lint->findings, &RULE_DEAD_ASSIGNMENT, at_key(line_at(liveness, idle)),
                     "this line never takes effect%s: a later one always wins",
                     liveness->sees_all ? " on the listed hosts" : "");
    finding_hint(finding, "the last match wins, unlike in ssh_config; put general sections first");
    finding_cite_line(finding, at_key(line_at(liveness, winner)));
}

/* Two names are one parameter only if they are in every Open MPI that the files are for. */
static Release releases_in_question(const Lint *lint)
{
    Release releases = release_of(lint_build(lint, 0)->version);
    for (guint i = 1; i < lint->builds->len; i++)
        releases = release_union(releases, release_of(lint_build(lint, i)->version));
    return headers_ask_for_version(lint->cluster) ? ANY_RELEASE : releases;
}

void check_dead_lines(Lint *lint)
{
    g_autoptr(OtherSources) no_others = other_sources_new(releases_in_question(lint));
    struct liveness liveness = {lint, no_others,
                                .sees_all = !lint->samples && !lint->target->given &&
                                            !lint->has_sampled &&
                                            !headers_ask_for_version(lint->cluster)};
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        for (guint j = section->first; j < section->end; j++) {
            if (!lint->takes_effect[j] && lint->section_builds[i] &&
                cluster_uses_section(lint->cluster, i))
                check_idle_line(&liveness, j, section);
        }
    }
    g_clear_pointer(&liveness.families, g_hash_table_unref);
    g_clear_pointer(&liveness.namesakes, g_hash_table_unref);
}
