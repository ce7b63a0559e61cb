#include "resolve.h"

#include "base/text.h"
#include "evaluator.h"
#include "host_match.h"
#include "ini_parser.h"

struct resolver {
    Resolution *result;
    Groups *groups;
    Evaluator *evaluator;
    const struct host_name *host;
    guint group_lines_seen;
    bool traces;
};

/* What stands between the brackets at both ends of the line. Without both, its start is NULL. */
static struct span inside_brackets(struct span text)
{
    bool has_both = span_length(text) > 2 && *text.start == '[' && text.end[-1] == ']';
    return has_both ? (struct span){text.start + 1, text.end - 1} : (struct span){0};
}

/* A rank meets thousands of headers, and most are one valid pattern that it does not match. */
static bool is_plainly_for_others(const struct resolver *resolver, const struct ini_line *line)
{
    struct span terms = inside_brackets(line->text);
    return terms.start && !resolver->traces && is_one_pattern(terms) &&
           !pattern_matches(terms, resolver->host);
}

/* Tries a fast path first: valid patterns and groups between two brackets hold no comment and
 * no bad byte. */
static bool read_header(const struct resolver *resolver, const struct ini_line *line,
                        struct span *terms)
{
    *terms = inside_brackets(line->text);
    if (terms->start && !span_find(*terms, '=') &&
        groups_check_header(resolver->groups, *terms, &(Diagnostics){.limit = 0}))
        return true;
    Diagnostics *diagnostics = resolver->result->diagnostics;
    return ini_parse_header(line, terms, diagnostics) &&
           groups_check_header(resolver->groups, *terms, diagnostics);
}

static struct span keep(const Resolution *result, struct span text)
{
    return span_of(
        g_string_chunk_insert_len(result->strings, text.start, (gssize)span_length(text)));
}

static void add_verdict(const struct resolver *resolver, struct verdict verdict, struct span terms)
{
    verdict.reasons = evaluator_explain(resolver->evaluator, terms);
    for (guint i = 0; i < verdict.reasons->len; i++) {
        struct reason *reason = &g_array_index(verdict.reasons, struct reason, i);
        reason->term.text = keep(resolver->result, reason->term.text);
        if (reason->file)
            reason->file = g_string_chunk_insert_const(resolver->result->strings, reason->file);
    }
    g_array_append_val(resolver->result->verdicts, verdict);
}

/* Returns whether the section applies to the host. */
static enum answer enter_section(const struct resolver *resolver, const struct ini_line *line)
{
    Resolution *result = resolver->result;
    struct span terms;
    if (is_plainly_for_others(resolver, line) || !read_header(resolver, line, &terms))
        return ANSWER_NO;

    enum answer answer = evaluator_answer(resolver->evaluator, terms);
    if (answer == ANSWER_NO && !resolver->traces)
        return ANSWER_NO;

    struct mca_params_section section = {keep(result, terms).start, result->diagnostics->file,
                                         line->number};
    if (resolver->traces)
        add_verdict(resolver, (struct verdict){.section = section, .answer = answer}, terms);
    if (answer != ANSWER_NO)
        g_array_append_val(answer == ANSWER_YES ? result->sections : result->undecided, section);
    return answer;
}

static void add_assignment(Resolution *result, const struct ini_line *line, enum answer applies)
{
    Diagnostics unreported = {.file = result->diagnostics->file};
    Assignment *assignment =
        ini_parse_assignment(line, applies == ANSWER_YES ? result->diagnostics : &unreported);
    result->asked_for_rank |= assignment && (assignment->prefixes & PREFIX_EACH);
    if (assignment)
        g_ptr_array_add(applies == ANSWER_YES ? result->assignments : result->undecided_lines,
                        assignment);
}

static void apply_file(struct resolver *resolver, const File *file)
{
    Diagnostics *diagnostics = resolver->result->diagnostics;
    if (!file_is_usable(file, diagnostics))
        return;
    diagnostics->file = g_string_chunk_insert(resolver->result->strings, file->name);

    enum answer applies = ANSWER_YES;
    struct line_reader reader = {file_text(file), 0};
    for (struct ini_line line; !diagnostics->seen && line_reader_next(&reader, &line);) {
        if (groups_line_is(resolver->groups, resolver->group_lines_seen, &line)) {
            groups_check_line(resolver->groups, resolver->group_lines_seen++, &line, diagnostics);
        } else if (ini_line_is_header(&line)) {
            applies = enter_section(resolver, &line);
        } else if (!is_group_line(&line)) {
            if (applies != ANSWER_NO)
                add_assignment(resolver->result, &line, applies);
        } else if (applies == ANSWER_YES || groups_find_misplaced(resolver->groups, &line)) {
            /* No host can tell whether the line was meant to put it into a group in use. */
            groups_report_misplaced(&line, diagnostics);
        }
    }
}

static void clear_verdict(void *verdict)
{
    g_array_unref(((struct verdict *)verdict)->reasons);
}

static Resolution *resolution_new(void)
{
    Resolution *result = g_new(Resolution, 1);
    *result = (Resolution){
        .assignments = g_ptr_array_new_with_free_func(assignment_free),
        .sections = g_array_new(FALSE, FALSE, sizeof(struct mca_params_section)),
        .undecided = g_array_new(FALSE, FALSE, sizeof(struct mca_params_section)),
        .undecided_lines = g_ptr_array_new_with_free_func(assignment_free),
        .verdicts = g_array_new(FALSE, FALSE, sizeof(struct verdict)),
        .strings = g_string_chunk_new(256),
        .diagnostics = diagnostics_new(1),
    };
    g_array_set_clear_func(result->verdicts, clear_verdict);
    return result;
}

void resolution_drop_results(Resolution *result)
{
    if (!result->diagnostics->seen)
        return;
    g_ptr_array_set_size(result->assignments, 0);
    g_array_set_size(result->sections, 0);
    g_array_set_size(result->undecided, 0);
    g_array_set_size(result->verdicts, 0);
}

Resolution *resolve(File *const *files, size_t count, const Host *host, bool traces)
{
    Resolution *result = resolution_new();
    struct host_name name;
    if (!host_name_init(&name, host->name)) {
        result->diagnostics->file = count ? files[0]->name : "";
        diagnostics_add(result->diagnostics, FAULT_LIMIT, (struct span){0},
                        "the host name is longer than %d bytes", HOST_NAME_BYTES_MAX);
    }
    g_autoptr(Groups) groups = groups_collect(files, count);
    g_autoptr(Evaluator) evaluator = evaluator_new(groups, host);
    struct resolver resolver = {result, groups, evaluator, &name, 0, traces};
    for (size_t i = 0; i < count && !result->diagnostics->seen; i++)
        apply_file(&resolver, files[i]);
    result->asked_for_rank |= evaluator_asked_for_rank(evaluator);
    resolution_drop_results(result);
    return result;
}

void resolution_require_decided(Resolution *resolution)
{
    if (resolution->undecided->len == 0)
        return;
    const struct mca_params_section *section =
        &g_array_index(resolution->undecided, struct mca_params_section, 0);
    struct span terms = span_of(section->patterns);
    resolution->diagnostics->file = section->file;
    diagnostics_enter_line(resolution->diagnostics, section->line, terms.start);
    diagnostics_add(
        resolution->diagnostics, FAULT_CONDITION, terms,
        "cannot tell whether [%s] applies: a fact that it asks for could not be found out",
        EXCERPT(terms));
    resolution_drop_results(resolution);
}

char *resolution_describe_sections(const Resolution *resolution)
{
    GString *text = g_string_new(NULL);
    const struct mca_params_section *section;
    for (size_t i = 0; (section = resolution_section(resolution, i)); i++)
        g_string_append_printf(text, "%s[%s] (%s:%u)", i ? ", " : "", section->patterns,
                               section->file, section->line);
    return g_string_free(text, FALSE);
}

void resolution_free(Resolution *resolution)
{
    if (!resolution)
        return;
    g_ptr_array_unref(resolution->assignments);
    g_array_unref(resolution->sections);
    g_array_unref(resolution->undecided);
    g_ptr_array_unref(resolution->undecided_lines);
    g_array_unref(resolution->verdicts);
    g_string_chunk_free(resolution->strings);
    mca_params_diagnostics_free(resolution->diagnostics);
    g_free(resolution);
}

bool resolution_is_for_every_host(const Resolution *resolution, const Assignment *line)
{
    const char *patterns = "*";
    const struct mca_params_section *section;
    for (size_t i = 0; (section = resolution_section(resolution, i)); i++) {
        if (section->line < line->line && strcmp(section->file, line->file) == 0)
            patterns = section->patterns;
    }
    return span_equals(span_trim(span_of(patterns)), "*");
}
