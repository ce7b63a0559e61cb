/*
 * A line that wins in no group is a suspect. Listed hosts under all outcomes convict it. Sample
 * hosts, stated facts and chosen builds show only a part, so there it takes a proof for every
 * possible host.
 */
#include "liveness.h"

#include "builds.h"
#include "ompi/names.h"
#include "overlap.h"
#include "param_key.h"

/* The lines of one parameter, or of one family. */
struct rivals {
    GArray *lines;     /* ascending */
    guint last_winner; /* of those that win in some group, or 0 */
};

struct liveness {
    Lint *lint;
    OtherSources *no_others; /* its series says which names are one parameter */
    bool *wins;              /* for each of the document's assignments: in some group */
    bool sees_all;
    /* These two are made for the first suspect: a name -> struct rivals. */
    GHashTable *families;
    GHashTable *namesakes;
};

static const Assignment *line_at(const struct liveness *liveness, guint index)
{
    return liveness->lint->document->assignments->pdata[index];
}

/* A line that the override file masks has a finding of its own. */
static bool is_overridden(const struct decision *decision)
{
    const Assignment *highest =
        decision->winner ? decision->winner->assignment : decision->withdrawn_by;
    return highest && level_of(highest) > LEVEL_INI;
}

static bool has_winner(const Outcome *outcome, const Assignment *line)
{
    for (unsigned i = 0; i < line->setting_count; i++) {
        const struct decision *decision = outcome_decision(outcome, line->settings[i].key);
        if (decision->winner == &line->settings[i] || is_overridden(decision))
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
    return decision->unset_by == line &&
           (!decision->winner || decision->winner->assignment->other) &&
           (!decision->assigned_by || decision->assigned_by->other);
}

void liveness_see(struct liveness *liveness, const GroupView *view)
{
    liveness->sees_all = liveness->sees_all && !view->cluster->lacks_cases;
    for (guint i = 0; i < view->reweighed->len; i++) {
        guint index = index_at(view->reweighed, i);
        liveness->wins[index] =
            liveness->wins[index] || has_last_word(view->outcome, line_at(liveness, index));
    }
}

static char *name_of(const struct liveness *liveness, const Assignment *line)
{
    return parameter_name(line->key, liveness->no_others->release);
}

/* Of keys that withdraw each other, the last by the alphabet is an opposite of all the others. */
static const char *last_of_opposites(const char *name, Release release)
{
    struct opposites opposites = opposites_of(name, release);
    for (const char *const *other = opposites.names; *other; other++)
        name = strcmp(*other, name) > 0 ? *other : name;
    return name;
}

/* A list and the keys for its interfaces are one family, and so are opposites. */
static char *family_of(const struct liveness *liveness, const Assignment *line)
{
    g_autofree char *name = name_of(liveness, line);
    struct link_key link;
    if (link_key_parse(name, &link))
        return span_dup(link.list);
    return g_strdup(last_of_opposites(name, liveness->no_others->release));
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
        rivals->last_winner = liveness->wins[i] ? i : rivals->last_winner;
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

/* One later line mostly settles it, and spares a proof over the whole family. */
static bool loses_to(const struct liveness *liveness, guint suspect, guint victor)
{
    g_autoptr(GArray) pair = g_array_append_vals(index_list_new(), (guint[]){suspect, victor}, 2);
    return prove_loss(liveness, line_at(liveness, suspect), pair);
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

/* A later line that beats the suspect, if the suspect is sure to lose everywhere; else 0. */
static guint convict(const struct liveness *liveness, guint suspect, const struct section *section)
{
    const Assignment *line = line_at(liveness, suspect);
    g_autofree char *name = name_of(liveness, line);
    g_autofree char *family_name = family_of(liveness, line);
    const struct rivals *namesakes = g_hash_table_lookup(liveness->namesakes, name);
    const struct rivals *family = g_hash_table_lookup(liveness->families, family_name);
    /* A twin or an opposite in its own section has a finding of its own. */
    const struct rivals *twins =
        *opposites_of(name, liveness->no_others->release).names ? family : namesakes;
    if (next_after(twins->lines, suspect) < section->end || family->last_winner <= suspect)
        return 0;

    bool has_namesake = namesakes->last_winner > suspect;
    guint victor = has_namesake ? namesakes->last_winner : family->last_winner;
    if (!has_namesake && is_list(line) && replaces_flat_value(liveness->lint, line))
        return 0;
    bool is_dead =
        (liveness->sees_all && (!is_list(line) || family->lines->len == namesakes->lines->len)) ||
        (has_namesake && loses_to(liveness, suspect, victor)) ||
        prove_loss(liveness, line, family->lines);
    return is_dead ? victor : 0;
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
                     liveness->sees_all ? " on the listed hosts" : "");
    finding_hint(finding, "the last match wins, unlike in ssh_config; put general sections first");
    finding_cite_line(finding, at_key(line_at(liveness, victor)));
}

/* Two names are one parameter only if they are in every Open MPI that the files are for. */
static Release releases_in_question(const Lint *lint)
{
    Release releases = release_of(lint_build(lint, 0)->version);
    for (guint i = 1; i < lint->builds->len; i++)
        releases = release_union(releases, release_of(lint_build(lint, i)->version));
    return headers_ask_for_version(lint->cluster) ? ANY_RELEASE : releases;
}

struct liveness *liveness_new(Lint *lint)
{
    struct liveness *liveness = g_new(struct liveness, 1);
    *liveness = (struct liveness){
        .lint = lint,
        .no_others = other_sources_new(releases_in_question(lint)),
        .wins = g_new0(bool, lint->document->assignments->len),
        .sees_all =
            !lint->samples && !lint->target->given && !headers_ask_for_version(lint->cluster),
    };
    return liveness;
}

void liveness_finish(struct liveness *liveness)
{
    const Lint *lint = liveness->lint;
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        for (guint j = section->first; j < section->end; j++) {
            if (!liveness->wins[j] && lint->section_builds[i] &&
                cluster_uses_section(lint->cluster, i))
                check_suspect(liveness, j, section);
        }
    }
    g_clear_pointer(&liveness->families, g_hash_table_unref);
    g_clear_pointer(&liveness->namesakes, g_hash_table_unref);
    other_sources_free(liveness->no_others);
    g_free(liveness->wins);
    g_free(liveness);
}
