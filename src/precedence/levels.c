#include "levels.h"

#include "base/text.h"
#include "ompi/names.h"

static void decision_free(void *data)
{
    struct decision *decision = data;
    if (decision->losers)
        g_ptr_array_unref(decision->losers);
    g_free(decision->name);
    g_free(decision);
}

static struct decision *decision_for(Outcome *outcome, const char *key)
{
    g_autofree char *name = parameter_name(key, outcome->release);
    struct decision *decision = g_hash_table_lookup(outcome->by_name, name);
    if (!decision) {
        decision = g_new0(struct decision, 1);
        decision->name = g_steal_pointer(&name);
        g_ptr_array_add(outcome->decisions, decision);
        g_hash_table_insert(outcome->by_name, decision->name, decision);
    }
    return decision;
}

/* An `unset` reaches no further down than the INI files. */
static const Assignment *unset_over(const struct decision *decision, const Assignment *assignment)
{
    return level_of(assignment) == LEVEL_INI ? decision->unset_by : NULL;
}

static void weigh_setting(struct decision *decision, const struct setting *setting,
                          const Assignment *list_replaced_by)
{
    const Assignment *unset = unset_over(decision, setting->assignment);
    const Assignment *withdrawn_by = unset ? unset : list_replaced_by;
    if (!decision->winner && !withdrawn_by) {
        decision->winner = setting;
        decision->withdrawn_by = NULL;
        return;
    }
    if (!decision->losers) {
        decision->losers = g_ptr_array_new();
        decision->withdrawn_by = decision->winner ? NULL : withdrawn_by;
    }
    g_ptr_array_add(decision->losers, (void *)setting);
}

/* A job dies on an include list beside an exclude list, so the higher one stands alone. */
static const Assignment *higher_opposite(const Outcome *outcome, const struct decision *decision)
{
    struct opposites opposites = opposites_of(decision->name, outcome->release);
    for (const char *const *name = opposites.names; *name; name++) {
        const struct decision *opposite = g_hash_table_lookup(outcome->by_name, *name);
        if (opposite && opposite->winner &&
            rules_out_opposites(*name, opposite->winner->value, outcome->release))
            return opposite->winner->assignment;
    }
    return NULL;
}

/* The list that an exported variable is an item of, or NULL. */
static struct decision *list_of_item(Outcome *outcome, const Assignment *assignment)
{
    struct link_key link;
    if (!assignment->other || !assignment->other->origin.is_list_item ||
        !link_key_parse(assignment->key, &link))
        return NULL;
    g_autofree char *key = span_dup(link.list);
    return decision_for(outcome, key);
}

static const Assignment *higher_list(Outcome *outcome, const Assignment *assignment)
{
    const struct decision *list = list_of_item(outcome, assignment);
    const Assignment *by = list ? list->assigned_by : NULL;
    return by && level_of(by) > LEVEL_EXPORTED ? by : NULL;
}

/* Exported items replace a lower list, as the list that they came from would have. That list's bare
 * number must be weighed first. */
static void stand_in_for_list(Outcome *outcome, const Assignment *assignment)
{
    struct decision *list = list_of_item(outcome, assignment);
    if (list && !list->assigned_by)
        list->assigned_by = assignment;
}

/* Adds an assignment to the outcome. The caller passes them from the highest down. */
static void weigh(Outcome *outcome, const Assignment *assignment)
{
    struct decision *own = decision_for(outcome, assignment->key);
    if (!assignment->value) {
        own->unset_by = own->unset_by ? own->unset_by : assignment;
        return;
    }
    const Assignment *unset = unset_over(own, assignment);
    const Assignment *replaced_by = unset ? unset : own->assigned_by;
    replaced_by = replaced_by ? replaced_by : higher_opposite(outcome, own);
    replaced_by = replaced_by ? replaced_by : higher_list(outcome, assignment);
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        weigh_setting(setting->key == assignment->key ? own : decision_for(outcome, setting->key),
                      setting, replaced_by);
    }
    if (!replaced_by)
        own->assigned_by = assignment;
}

static int compare_numbers(long long a, long long b)
{
    return (a > b) - (a < b);
}

/* Positive if Open MPI, finding both in one source, takes the first. */
static int compare_spellings(const struct other_assignment *a, const struct other_assignment *b)
{
    /* A synonym registers later and so has the last word, except in the override file. */
    if (a->is_synonym != b->is_synonym)
        return a->is_synonym == (a->origin.level == LEVEL_OVERRIDE_FILE) ? -1 : 1;
    /* Among files it finds first the key that it read first, and in the environment the longer. */
    if (!a->origin.in_environment)
        return compare_numbers(b->position, a->position);
    int order = (int)strlen(a->assignment->key) - (int)strlen(b->assignment->key);
    return order ? order : strcmp(a->assignment->key, b->assignment->key);
}

static int compare_sources(const struct other_assignment *a, const struct other_assignment *b)
{
    int order = compare_numbers(a->origin.level, b->origin.level);
    if (order == 0)
        order = compare_numbers(a->origin.in_environment, b->origin.in_environment);
    return order ? order : compare_numbers(a->origin.file_order, b->origin.file_order);
}

static int compare_highest_first(const void *left, const void *right)
{
    const struct other_assignment *b = *(const struct other_assignment *const *)left;
    const struct other_assignment *a = *(const struct other_assignment *const *)right;
    int order = compare_sources(a, b);
    /* A key for one interface beats the item of a list beside it. */
    if (order == 0)
        order = compare_numbers(b->is_list, a->is_list);
    return order ? order : compare_spellings(a, b);
}

/* Gives the set of the lines that it has weighed, or NULL for none. */
static GHashTable *weigh_forced_lines(Outcome *outcome, const GPtrArray *ini)
{
    guint first = 0;
    while (first < ini->len && !(((const Assignment *)ini->pdata[first])->prefixes & PREFIX_FORCE))
        first++;
    if (first == ini->len)
        return NULL;
    GHashTable *forced = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) later_keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = ini->len; i-- > first;) {
        Assignment *line = ini->pdata[i];
        if (g_hash_table_add(later_keys, line->key) && (line->prefixes & PREFIX_FORCE)) {
            weigh(outcome, line);
            g_hash_table_add(forced, line);
        }
    }
    return forced;
}

/* Weighs the INI lines: with `losing` those that lose to the system's file, and else the rest. */
static void weigh_lines(Outcome *outcome, const GPtrArray *ini, const OtherSources *others,
                        GHashTable *forced, bool losing)
{
    for (guint i = ini->len; i-- > 0;) {
        const Assignment *line = ini->pdata[i];
        if (!(forced && g_hash_table_contains(forced, line)) &&
            losing == (others->predicts_rank_of_mpirun && is_too_early(line->key, others->release)))
            weigh(outcome, line);
    }
}

/* The index of the loser that mpirun sends in the winner's place, or else their count. */
static guint find_rival(const struct decision *decision, Release release)
{
    bool files_lose = release_has(release, TRAIT_RANKS_GET_PMIX_OVERRIDE);
    guint i = 0;
    for (; i < loser_count(decision); i++) {
        const struct setting *loser = decision->losers->pdata[i];
        const struct other_assignment *other = loser->assignment->other;
        if (other && strcmp(loser->key, decision->winner->key) == 0 &&
            (!files_lose || other->origin.in_environment ||
             other->origin.level == LEVEL_ENVIRONMENT))
            break;
    }
    return i;
}

/*
 * PMIx's override file binds the daemons, but not the ranks of mpirun. Those get the files' values
 * as variables, and the override file's only for a key that no other source has set.
 */
static void yield_pmix_override(struct decision *decision, Release release)
{
    const struct setting *override = decision->winner;
    if (!override || level_of(override->assignment) != LEVEL_OVERRIDE_FILE ||
        !is_launcher_key(decision->name, release) || only_daemons_read(decision->name, release))
        return;
    guint rival = find_rival(decision, release);
    if (rival == loser_count(decision))
        return;
    GPtrArray *losers = decision->losers;
    const struct setting *sent = losers->pdata[rival];
    /* The plug-in marks a system file's value, which then loses to the INI. */
    bool is_systems = level_of(sent->assignment) == LEVEL_SYSTEM_FILE;
    decision->winner = g_ptr_array_remove_index(losers, is_systems ? 0 : rival);
    g_ptr_array_insert(losers, 0, (void *) override);
}

static void weigh_all(Outcome *outcome, const GPtrArray *ini, const OtherSources *others)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(others->all->len);
    for (guint i = 0; i < others->all->len; i++)
        g_ptr_array_add(sorted, others->all->pdata[i]);
    g_ptr_array_sort(sorted, compare_highest_first);
    struct other_assignment **other = (struct other_assignment **)sorted->pdata;

    g_autoptr(GHashTable) forced = weigh_forced_lines(outcome, ini);
    guint next = 0;
    for (; next < sorted->len && other[next]->origin.level > LEVEL_INI; next++)
        weigh(outcome, other[next]->assignment);
    for (guint i = 0; i < next; i++)
        stand_in_for_list(outcome, other[i]->assignment);
    weigh_lines(outcome, ini, others, forced, false);
    for (; next < sorted->len; next++)
        weigh(outcome, other[next]->assignment);
    if (!others->predicts_rank_of_mpirun)
        return;
    weigh_lines(outcome, ini, others, forced, true);
    for (guint i = 0; i < outcome->decisions->len; i++)
        yield_pmix_override(outcome->decisions->pdata[i], outcome->release);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const struct decision *const *)left)->name,
                  (*(const struct decision *const *)right)->name);
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp((*(const struct setting *const *)left)->key,
                  (*(const struct setting *const *)right)->key);
}

void outcome_sort(Outcome *outcome)
{
    g_ptr_array_sort(outcome->decisions, compare_names);
    outcome->winners = g_ptr_array_new();
    for (guint i = 0; i < outcome->decisions->len; i++) {
        const struct decision *decision = outcome->decisions->pdata[i];
        if (decision->winner)
            g_ptr_array_add(outcome->winners, (void *)decision->winner);
    }
    g_ptr_array_sort(outcome->winners, compare_keys);
}

Outcome *outcome_decide(const GPtrArray *ini_assignments, const OtherSources *others)
{
    Outcome *outcome = g_new(Outcome, 1);
    *outcome = (Outcome){
        .release = others->release,
        .decisions = g_ptr_array_new_with_free_func(decision_free),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    weigh_all(outcome, ini_assignments, others);
    outcome_sort(outcome);
    return outcome;
}

Outcome *outcome_without_ini(const OtherSources *others)
{
    g_autoptr(GPtrArray) no_lines = g_ptr_array_new();
    return outcome_decide(no_lines, others);
}

void outcome_free(Outcome *outcome)
{
    if (!outcome)
        return;
    g_hash_table_unref(outcome->by_name);
    g_ptr_array_unref(outcome->winners);
    g_ptr_array_unref(outcome->decisions);
    g_free(outcome);
}

const struct decision *outcome_decision(const Outcome *outcome, const char *key)
{
    g_autofree char *name = parameter_name(key, outcome->release);
    return g_hash_table_lookup(outcome->by_name, name);
}

const struct setting *outcome_winner(const Outcome *outcome, const char *key)
{
    const struct decision *decision = outcome_decision(outcome, key);
    return decision ? decision->winner : NULL;
}

const struct setting *decision_ini_line(const struct decision *decision)
{
    if (decision->winner && !decision->winner->assignment->other)
        return decision->winner;
    for (guint i = 0; i < loser_count(decision); i++) {
        const struct setting *loser = decision->losers->pdata[i];
        if (!loser->assignment->other)
            return loser;
    }
    return NULL;
}

const struct setting *decision_replaced_value(const struct decision *decision)
{
    const struct setting *highest = loser_count(decision) ? decision->losers->pdata[0] : NULL;
    return is_from_ini(decision->winner) && highest && level_of(highest->assignment) > LEVEL_INI
               ? highest
               : NULL;
}

bool decision_has_rival_synonym(const struct decision *decision, const struct setting *loser)
{
    const struct setting *winner = decision->winner;
    const struct other_assignment *a = winner ? winner->assignment->other : NULL;
    const struct other_assignment *b = loser->assignment->other;
    return a && b && a->is_synonym && b->is_synonym && compare_sources(a, b) == 0 &&
           strcmp(key_without_project(winner->key), key_without_project(loser->key)) != 0;
}

char *describe_line(const struct setting *line, const char *effect)
{
    g_autofree char *place = place_of_assignment(line->assignment);
    return g_strdup_printf("%s: %s = %s %s", place, line->key, EXCERPT_STR(line->value), effect);
}

static bool has_value_from_ini(const struct decision *decision)
{
    for (guint i = 0; decision && i <= loser_count(decision); i++) {
        const struct setting *value = i ? decision->losers->pdata[i - 1] : decision->winner;
        if (value && (is_from_ini(value) || level_of(value->assignment) == LEVEL_EXPORTED))
            return true;
    }
    return false;
}

bool ini_has_a_say(const Outcome *outcome, const char *name)
{
    bool found = has_value_from_ini(outcome_decision(outcome, name));
    struct opposites opposites = opposites_of(name, outcome->release);
    for (const char *const *other = opposites.names; !found && *other; other++)
        found = has_value_from_ini(outcome_decision(outcome, *other));
    return found;
}

GPtrArray *deciding_parameters(const char *name, Release release)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup(name));
    struct link_key link;
    if (link_key_parse(name, &link) && link.interface)
        g_ptr_array_add(names, span_dup(link.list));
    struct opposites opposites = opposites_of(name, release);
    for (const char *const *other = opposites.names; *other; other++)
        g_ptr_array_add(names, g_strdup(*other));
    return names;
}

/* The shortest member, such as the list or prte_tmpdir_base, decides each of the others. */
char *parameter_family(const char *name, Release release)
{
    g_autoptr(GPtrArray) names = deciding_parameters(name, release);
    for (guint i = 1; i < names->len; i++) {
        const char *other = names->pdata[i];
        int order = compare_numbers((long long)strlen(other), (long long)strlen(name));
        if ((order ? order : strcmp(other, name)) < 0)
            name = other;
    }
    return g_strdup(name);
}

static bool is_overridden(const struct decision *decision)
{
    const Assignment *highest =
        decision->winner ? decision->winner->assignment : decision->withdrawn_by;
    return highest && level_of(highest) > LEVEL_INI;
}

bool line_takes_effect(const Outcome *outcome, const Assignment *line)
{
    if (!line->value) {
        const struct decision *decision = outcome_decision(outcome, line->key);
        return decision->unset_by == line &&
               (!decision->winner || decision->winner->assignment->other) &&
               (!decision->assigned_by || decision->assigned_by->other);
    }
    for (unsigned i = 0; i < line->setting_count; i++) {
        const struct decision *decision = outcome_decision(outcome, line->settings[i].key);
        if (decision->winner == &line->settings[i] || is_overridden(decision))
            return true;
    }
    return false;
}
