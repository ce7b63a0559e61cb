/*
 * A line that wins in no group is a suspect. Listed hosts under all outcomes convict it. Sample
 * hosts and sample outcomes do not, so there it takes a proof for every possible host.
 */
#include "liveness.h"

#include "builds.h"
#include "model/names.h"
#include "overlap.h"
#include "param_key.h"

struct liveness {
    Lint *lint;
    OtherSources *no_others; /* its series says which names are one parameter */
    bool *wins;              /* for each of the document's assignments: in some group */
    /* These two are made for the first suspect. */
    GHashTable *families;  /* a name -> the lines that can decide over it, ascending */
    GHashTable *namesakes; /* a parameter's name -> the lines that assign it, ascending */
};

static const Assignment *line_at(const struct liveness *liveness, guint index)
{
    return liveness->lint->document->assignments->pdata[index];
}

static bool has_winner(const Outcome *outcome, const Assignment *line)
{
    for (unsigned i = 0; i < line->setting_count; i++) {
        if (outcome_winner(outcome, line->settings[i].key) == &line->settings[i])
            return true;
    }
    return false;
}

/* An `unset` counts while it is the last word, since the files beside this one may need it. */
static bool has_last_word(const Outcome *outcome, const Assignment *line)
{
    if (line->value)
        return has_winner(outcome, line);
    const struct decision *decision = outcome_decision(outcome, line->key);
    return decision && decision->unset_by == line && !decision->winner && !decision->assigned_by;
}

static void find_winners(struct liveness *liveness)
{
    const Lint *lint = liveness->lint;
    g_autoptr(GroupView) view = group_view_new(lint->cluster, liveness->no_others);
    for (guint group = 0; group < lint->cluster->groups->len; group++) {
        group_view_move(view, cluster_group(lint->cluster, group));
        for (guint i = 0; i < view->reweighed->len; i++) {
            guint index = index_at(view->reweighed, i);
            liveness->wins[index] =
                liveness->wins[index] || has_last_word(view->outcome, line_at(liveness, index));
        }
    }
}

static char *name_of(const struct liveness *liveness, const Assignment *line)
{
    return parameter_name(line->key, liveness->no_others->series);
}

/* A list and the keys for its interfaces are one family. */
static char *family_of(const struct liveness *liveness, const Assignment *line)
{
    g_autofree char *name = name_of(liveness, line);
    struct link_key link;
    return link_key_parse(name, &link) ? span_dup(link.list) : g_steal_pointer(&name);
}

static GHashTable *index_lines(const struct liveness *liveness,
                               char *(*key_of)(const struct liveness *, const Assignment *))
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, index_list_free);
    for (guint i = 0; i < liveness->lint->document->assignments->len; i++) {
        g_autofree char *key = key_of(liveness, line_at(liveness, i));
        GArray *lines = g_hash_table_lookup(table, key);
        if (!lines) {
            lines = index_list_new();
            g_hash_table_insert(table, g_steal_pointer(&key), lines);
        }
        g_array_append_val(lines, i);
    }
    return table;
}

/* The suspect and its rivals, in order, each with the index of its header. */
struct trial {
    const struct liveness *liveness;
    const Assignment *suspect;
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
    const struct trial *trial = data;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < trial->lines->len; i++) {
        if (applies[index_at(trial->header_of, i)])
            g_ptr_array_add(lines, (void *)line_at(trial->liveness, index_at(trial->lines, i)));
    }
    g_autoptr(Outcome) outcome = outcome_decide(lines, trial->liveness->no_others);
    return !has_last_word(outcome, trial->suspect) && !withdraws_any(outcome, trial->suspect);
}

static struct span header_of(const Lint *lint, const Assignment *line)
{
    struct span terms = lint_section_at(lint, at_key(line))->patterns;
    return span_is_empty(terms) ? span_of("*") : terms;
}

static bool prove_loss(const struct liveness *liveness, const Assignment *suspect,
                       const GArray *lines)
{
    Lint *lint = liveness->lint;
    if ((lint->proof_budget -= 8 * (gssize)lines->len) <= 0)
        return false;
    struct span own = header_of(lint, suspect);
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
    struct trial trial = {liveness, suspect, lines, header_indexes};
    if (headers->len == 1)
        return loses(&(bool){true}, &trial);
    return overlap_proves(lint->document->groups, headers, loses, &trial, &lint->proof_budget);
}

/* The last of the lines that is later than the suspect and wins somewhere, or 0. */
static guint last_winner(const struct liveness *liveness, const GArray *lines, guint suspect)
{
    for (guint i = lines->len; i-- > 0 && index_at(lines, i) > suspect;) {
        if (liveness->wins[index_at(lines, i)])
            return index_at(lines, i);
    }
    return 0;
}

/* One later line mostly settles it, and spares a proof over the whole family. */
static bool loses_to(const struct liveness *liveness, guint suspect, guint victor)
{
    g_autoptr(GArray) pair = g_array_append_vals(index_list_new(), (guint[]){suspect, victor}, 2);
    return victor && prove_loss(liveness, line_at(liveness, suspect), pair);
}

static bool is_list(const Assignment *line)
{
    return line->setting_count &&
           strcmp(line->settings[line->setting_count - 1].key, line->key) != 0;
}

/* Even a list whose items all lose takes away those of the system file. */
static bool replaces_flat_value(const Lint *lint, const Assignment *line)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    for (guint i = 0; i < lint->builds->len && lint_build(lint, i)->registry; i++) {
        g_autoptr(Outcome) flat = outcome_decide(none, lint_build(lint, i)->registry->flat_values);
        if (outcome_decision(flat, line->key))
            return true;
    }
    return false;
}

static guint position_of(const GArray *lines, guint line)
{
    guint low = 0;
    for (guint high = lines->len; low + 1 < high;) {
        guint middle = (low + high) / 2;
        *(index_at(lines, middle) <= line ? &low : &high) = middle;
    }
    return low;
}

/* Returns a later line that beats the suspect, if the suspect is sure to lose everywhere; else 0.
 */
static guint convict(const struct liveness *liveness, guint suspect, const struct section *section)
{
    const Lint *lint = liveness->lint;
    const Assignment *line = line_at(liveness, suspect);
    g_autofree char *name = name_of(liveness, line);
    g_autofree char *family_name = family_of(liveness, line);
    const GArray *namesakes = g_hash_table_lookup(liveness->namesakes, name);
    const GArray *family = g_hash_table_lookup(liveness->families, family_name);
    guint next = position_of(namesakes, suspect) + 1;
    /* A twin in its own section has a finding of its own. */
    if (next < namesakes->len && index_at(namesakes, next) < section->end)
        return 0;

    guint namesake = last_winner(liveness, namesakes, suspect);
    guint victor = namesake ? namesake : last_winner(liveness, family, suspect);
    bool was_seen_whole = !lint->samples && !lint->cluster->lacks_cases;
    if (!victor || (!namesake && is_list(line) && replaces_flat_value(lint, line)))
        return 0;
    if (was_seen_whole && (!is_list(line) || family->len == namesakes->len))
        return victor;
    return loses_to(liveness, suspect, namesake) || prove_loss(liveness, line, family) ? victor : 0;
}

static void check_suspect(struct liveness *liveness, guint suspect, const struct section *section)
{
    Lint *lint = liveness->lint;
    if (!liveness->families) {
        liveness->families = index_lines(liveness, family_of);
        liveness->namesakes = index_lines(liveness, name_of);
    }
    guint victor = convict(liveness, suspect, section);
    if (!victor)
        return;
    struct finding *finding =
        findings_add(&lint->findings, RULE_DEAD_ASSIGNMENT, at_key(line_at(liveness, suspect)),
                     "this line never takes effect%s: a later one always wins",
                     lint->samples ? "" : " on the listed hosts");
    finding_hint(finding, "the last match wins, unlike in ssh_config; put general sections first");
    finding_cite_line(finding, at_key(line_at(liveness, victor)));
}

/* Two names are one parameter only if they are in every Open MPI that the files are for. */
static enum ompi_series series_in_question(const Lint *lint)
{
    unsigned series = headers_ask_for_version(lint->cluster) ? OMPI_ANY : 0;
    for (guint i = 0; i < lint->builds->len; i++)
        series |= series_of_version(lint_build(lint, i)->version);
    return (enum ompi_series)series;
}

void check_liveness(Lint *lint)
{
    const Document *document = lint->document;
    g_autoptr(OtherSources) no_others = other_sources_new(series_in_question(lint));
    g_autofree bool *wins = g_new0(bool, document->assignments->len);
    struct liveness liveness = {lint, no_others, wins, NULL, NULL};
    find_winners(&liveness);
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        for (guint j = section->first; j < section->end; j++) {
            if (!wins[j] && cluster_uses_section(lint->cluster, i))
                check_suspect(&liveness, j, section);
        }
    }
    g_clear_pointer(&liveness.families, g_hash_table_unref);
    g_clear_pointer(&liveness.namesakes, g_hash_table_unref);
}
