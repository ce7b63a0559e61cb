#include "liveness.h"

#include "host_pattern.h"

struct liveness {
    bool *wins;               /* for each of the document's assignments: on some host */
    GHashTable *victors;      /* assignment -> one that beats it on some host */
    GHashTable *last_winners; /* key -> the last assignment that wins it on some host */
    /* key -> the last assignment that may win on fewer hosts than the samples show */
    GHashTable *doubtful;
    bool has_headers;
    bool has_broken_header;
    GArray *unmatched_groups;
};

/* Samples do not cover what two wildcards have in common, as "gpu*" and "!*-ib" do. */
static bool spares_unsampled_hosts(const struct section *section)
{
    bool excludes;
    for (struct span rest = section->patterns, pattern;
         header_next_pattern(&rest, &pattern, &excludes);) {
        if (excludes && (span_find(pattern, '*') || span_find(pattern, '?')))
            return true;
    }
    return false;
}

static void keep_if_later(GHashTable *by_key, Assignment *assignment)
{
    const Assignment *kept = g_hash_table_lookup(by_key, assignment->key);
    if (!kept || kept->line < assignment->line)
        g_hash_table_insert(by_key, assignment->key, assignment);
}

struct liveness *liveness_new(const Lint *lint)
{
    const Document *document = lint->document;
    struct liveness *liveness = g_new0(struct liveness, 1);
    liveness->wins = g_new0(bool, document->assignments->len);
    liveness->victors = g_hash_table_new(NULL, NULL);
    liveness->last_winners = g_hash_table_new(g_str_hash, g_str_equal);
    liveness->unmatched_groups = index_list_new();
    liveness->doubtful = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        liveness->has_headers = liveness->has_headers || section->line;
        liveness->has_broken_header = liveness->has_broken_header || section->broken;
        if (lint->samples && spares_unsampled_hosts(section)) {
            for (guint j = section->first; j < section->end; j++)
                keep_if_later(liveness->doubtful, document->assignments->pdata[j]);
        }
    }
    return liveness;
}

/* The later assignment that takes all of this one's effect, or NULL. */
static const Assignment *find_victor(const Assignment *assignment, const GroupView *view,
                                     GHashTable *latest)
{
    const Assignment *victor = g_hash_table_lookup(latest, assignment->key);
    if (victor)
        return victor;
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const char *key = assignment->settings[i].key;
        const struct setting *winner = outcome_winner(view->outcome, key);
        /* A line that the override file masks has a finding of its own. */
        if (winner == &assignment->settings[i] ||
            (winner && level_of(winner->assignment) > LEVEL_INI))
            return NULL;
        victor = winner && !winner->assignment->other ? winner->assignment
                                                      : g_hash_table_lookup(latest, key);
    }
    return victor;
}

void liveness_see(struct liveness *liveness, Lint *lint, const GroupView *view, guint group)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = view->assignments->len; i-- > 0;) {
        guint index = index_at(view->assignments, i);
        Assignment *assignment = lint->document->assignments->pdata[index];
        const Assignment *victor = find_victor(assignment, view, latest);
        if (victor) {
            g_hash_table_insert(liveness->victors, assignment, (void *)victor);
        } else {
            liveness->wins[index] = true;
            keep_if_later(liveness->last_winners, assignment);
        }
        keep_if_later(latest, assignment);
    }
    /* The lines before the first header count as a section. */
    if (view->section_count <= 1)
        g_array_append_val(liveness->unmatched_groups, group);
}

static void report_dead(const struct liveness *liveness, Lint *lint, const Assignment *assignment)
{
    const Assignment *victor = g_hash_table_lookup(liveness->victors, assignment);
    victor = victor ? victor : g_hash_table_lookup(liveness->last_winners, assignment->key);
    const Assignment *doubtful =
        g_hash_table_lookup(liveness->doubtful, (victor ? victor : assignment)->key);
    if (doubtful && doubtful->line >= assignment->line)
        return;
    struct finding *finding =
        findings_add(&lint->findings, RULE_DEAD_ASSIGNMENT, at_key(assignment),
                     "this line never takes effect%s: a later one always wins",
                     lint->samples ? "" : " on the listed hosts");
    finding_hint(finding, "the last match wins, unlike in ssh_config; put general sections first");
    finding->other_line = victor ? victor->line : 0;
}

static void check_assignments(const struct liveness *liveness, Lint *lint,
                              const struct section *section, bool is_used)
{
    g_autoptr(GHashTable) later = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = section->end; i-- > section->first;) {
        Assignment *assignment = lint->document->assignments->pdata[i];
        const Assignment *twin = g_hash_table_lookup(later, assignment->key);
        g_hash_table_insert(later, assignment->key, assignment);

        if (twin) {
            struct finding *finding =
                findings_add(&lint->findings, RULE_DUPLICATE_KEY, at_key(twin),
                             "'%s' is set twice in this section, and only this one counts",
                             EXCERPT_STR(twin->key));
            finding->other_line = assignment->line;
        } else if (is_used && !liveness->wins[i]) {
            report_dead(liveness, lint, assignment);
        }
    }
}

static void check_sections(const struct liveness *liveness, Lint *lint)
{
    for (guint i = 0; i < lint->document->sections->len; i++) {
        const struct section *section = document_section(lint->document, i);
        bool is_used = cluster_uses_section(lint->cluster, i);
        check_assignments(liveness, lint, section, is_used);
        if (!lint->samples && section->line && !section->broken && !is_used)
            findings_add(&lint->findings, RULE_UNMATCHED_SECTION,
                         lint_at_header(lint, section, section->patterns),
                         "this section matches none of the listed hosts");
    }
}

void liveness_finish(struct liveness *liveness, Lint *lint)
{
    check_sections(liveness, lint);
    if (!lint->samples && liveness->has_headers && !liveness->has_broken_header &&
        liveness->unmatched_groups->len)
        findings_add(&lint->findings, RULE_UNMATCHED_HOST, AT_WHOLE,
                     "no section matches these listed hosts")
            ->groups = g_array_ref(liveness->unmatched_groups);
    if (lint->document->assignments->len == 0 && !lint->document->diagnostics->seen)
        findings_add(&lint->findings, RULE_EMPTY_FILE, AT_WHOLE,
                     "the file is empty: it sets nothing");

    g_hash_table_unref(liveness->doubtful);
    g_array_unref(liveness->unmatched_groups);
    g_hash_table_unref(liveness->last_winners);
    g_hash_table_unref(liveness->victors);
    g_free(liveness->wins);
    g_free(liveness);
}
