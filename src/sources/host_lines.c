#include "host_lines.h"

#include "model/other_sources.h"
#include "ompi/names.h"

static enum answer ask_process(Facts *facts, const struct condition *condition)
{
    struct process_facts *process = (struct process_facts *)facts;
    bool is_about_rank = condition->kind == CONDITION_LOCAL_RANK;
    process->was_asked_for_rank |= is_about_rank;
    return is_about_rank && process->is_daemon ? ANSWER_NO : facts_ask(process->known, condition);
}

struct process_facts process_facts(Facts *known, bool is_daemon)
{
    return (struct process_facts){{.ask = ask_process}, known, is_daemon, false};
}

HostLines *host_lines_resolve(const GPtrArray *files, const char *host, Facts *facts, bool traces)
{
    File *const *each = (File *const *)files->pdata;
    struct process_facts rank = process_facts(facts, false);
    struct process_facts daemon = process_facts(facts, true);
    HostLines *lines = g_new0(HostLines, 1);
    lines->of_rank =
        (traces ? resolve_traced : resolve_with_facts)(each, files->len, host, &rank.facts);
    if (rank.was_asked_for_rank)
        lines->of_daemon = resolve_with_facts(each, files->len, host, &daemon.facts);
    if (lines->of_daemon && resolution_fault(lines->of_daemon))
        g_clear_pointer(&lines->of_daemon, resolution_free);
    lines->in_force = *lines->of_rank;
    g_ptr_array_ref(lines->in_force.assignments);
    lines->ineffective = g_ptr_array_new();
    return lines;
}

/* No line of one kind bears on a line of the other, so the order between the kinds is free. */
void host_lines_merge(HostLines *lines, Release release)
{
    GPtrArray *merged = g_ptr_array_new();
    g_autoptr(GHashTable) daemons = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < lines->of_daemon->assignments->len; i++) {
        Assignment *line = lines->of_daemon->assignments->pdata[i];
        if (only_daemons_read(line->key, release)) {
            g_ptr_array_add(merged, line);
            g_hash_table_add(daemons, place_of_assignment(line));
        }
    }
    for (guint i = 0; i < lines->of_rank->assignments->len; i++) {
        Assignment *line = lines->of_rank->assignments->pdata[i];
        g_autofree char *place = place_of_assignment(line);
        if (!g_hash_table_contains(daemons, place))
            g_ptr_array_add(only_daemons_read(line->key, release) ? lines->ineffective : merged,
                            line);
    }
    g_ptr_array_unref(lines->in_force.assignments);
    lines->in_force.assignments = merged;
}

void host_lines_free(HostLines *lines)
{
    g_ptr_array_unref(lines->ineffective);
    g_ptr_array_unref(lines->in_force.assignments);
    resolution_free(lines->of_daemon);
    resolution_free(lines->of_rank);
    g_free(lines);
}
