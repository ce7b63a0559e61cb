/* One host's settings as a JSON object. */
#include "cli.h"
#include "display.h"
#include "evaluator.h"
#include "shown.h"

#include <stdio.h>

static const char *const source_names[] = {
    [LEVEL_SYSTEM_FILE] = "system-file", [LEVEL_EXPORTED] = "exported",
    [LEVEL_USER_FILE] = "user-file",     [LEVEL_TUNE_FILE] = "tune-file",
    [LEVEL_ENVIRONMENT] = "environment", [LEVEL_OVERRIDE_FILE] = "override-file",
};

static json_t *with_place(json_t *object, const char *file, unsigned line)
{
    json_object_set_new(object, "file", json_text(file));
    json_object_set_new(object, "line", file ? json_integer(line) : json_null());
    return object;
}

static json_t *with_source(json_t *object, const Assignment *assignment)
{
    with_place(object, assignment->file, assignment->line);
    if (assignment->other)
        json_object_set_new(object, "source", json_string(source_names[level_of(assignment)]));
    return object;
}

static json_t *setting_as_json(const struct setting *setting)
{
    return with_source(
        json_pack("{so so}", "key", json_text(setting->key), "value", json_text(setting->value)),
        setting->assignment);
}

static json_t *with_losers(json_t *object, const struct decision *decision)
{
    json_t *array = json_array();
    for (guint i = 0; i < loser_count(decision); i++)
        json_array_append_new(array, setting_as_json(decision->losers->pdata[i]));
    json_object_set_new(object, "overrides", array);
    return object;
}

static json_t *winner_as_json(const struct shown *shown, const struct decision *decision)
{
    const struct setting *winner = decision->winner;
    json_t *object = with_limits(setting_as_json(winner), winner, shown->release);
    return shown->trace ? with_losers(object, decision) : object;
}

static json_t *answer_as_json(enum answer answer)
{
    return answer == ANSWER_UNKNOWN ? json_null() : json_boolean(answer == ANSWER_YES);
}

static json_t *reason_as_json(const struct reason *reason)
{
    g_autofree char *term = span_dup(reason->term.text);
    g_autofree char *text = reason_to_string(reason);
    json_t *object = json_pack("{so sb so si so}", "term", json_text(term), "excludes",
                               reason->term.excludes, "holds", answer_as_json(reason->answer),
                               "depth", reason->depth, "text", json_text(text));
    return reason->file ? with_place(object, reason->file, reason->line) : object;
}

static json_t *verdict_as_json(const struct verdict *verdict)
{
    json_t *reasons = json_array();
    for (guint i = 0; i < verdict->reasons->len; i++)
        json_array_append_new(reasons,
                              reason_as_json(&g_array_index(verdict->reasons, struct reason, i)));
    json_t *object = section_as_json(&verdict->section);
    json_object_set_new(object, "applies", answer_as_json(verdict->answer));
    json_object_set_new(object, "reasons", reasons);
    return object;
}

static void add_trace(json_t *root, const struct shown *shown)
{
    const GArray *all = shown->resolution->verdicts;
    json_t *verdicts = json_array();
    for (guint i = 0; i < all->len; i++)
        json_array_append_new(verdicts, verdict_as_json(&g_array_index(all, struct verdict, i)));

    json_t *withdrawn = json_array();
    for (guint i = 0; i < shown->withdrawn->len; i++) {
        const struct decision *decision = shown->withdrawn->pdata[i];
        json_t *object = json_pack("{so}", "key", json_text(withdrawn_key(decision)));
        json_array_append_new(withdrawn,
                              with_losers(with_source(object, decision->withdrawn_by), decision));
    }
    json_object_set_new(root, "sections", sections_as_json(shown->resolution->sections));
    json_object_set_new(root, "verdicts", verdicts);
    json_object_set_new(root, "withdrawn", withdrawn);
}

void show_as_json(const struct shown *shown)
{
    json_t *settings = json_array();
    for (guint i = 0; i < shown->settled->len; i++)
        json_array_append_new(settings, winner_as_json(shown, shown->settled->pdata[i]));
    json_t *root = json_pack("{so so}", "host", json_text(shown->host), "settings", settings);
    if (shown->resolution->undecided->len)
        json_object_set_new(root, "undecided", sections_as_json(shown->resolution->undecided));
    if (shown->ineffective->len)
        json_object_set_new(root, "ineffective", ineffective_as_json(shown->ineffective));
    if (shown->trace)
        add_trace(root, shown);
    json_print(root);
    putchar('\n');
}
