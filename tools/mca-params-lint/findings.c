#include "findings.h"

#include "base/text.h"

void finding_free(void *data)
{
    struct finding *finding = data;
    if (!finding)
        return;
    g_free(finding->assumed);
    g_free(finding->other_assumed);
    g_free(finding->message);
    g_free(finding->hint);
    g_free(finding->fix);
    g_free(finding->other_text);
    index_list_free(finding->classes);
    index_list_free(finding->other_classes);
    g_free(finding);
}

static guint hash_cause(const void *data)
{
    const struct finding *finding = data;
    return (finding->at.line * 2654435761U + finding->at.place.column) * 40503U +
           finding->other_line + g_direct_hash(finding->at.file) +
           (finding->subject ? g_str_hash(finding->subject) : 0);
}

static gboolean same_cause(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    return a->rule == b->rule && a->at.file == b->at.file && a->other_file == b->other_file &&
           a->at.line == b->at.line && a->at.place.column == b->at.place.column &&
           a->other_line == b->other_line && g_strcmp0(a->subject, b->subject) == 0;
}

void findings_init(struct findings *findings)
{
    findings->all = g_ptr_array_new_with_free_func(finding_free);
    findings->by_cause = g_hash_table_new(hash_cause, same_cause);
}

void findings_clear(struct findings *findings)
{
    g_hash_table_unref(findings->by_cause);
    g_ptr_array_unref(findings->all);
}

void findings_move(struct findings *findings, GPtrArray *to)
{
    for (guint i = 0; i < findings->all->len; i++)
        g_ptr_array_add(to, g_steal_pointer(&findings->all->pdata[i]));
    findings_clear(findings);
}

static GArray *joined(GArray *classes, const GArray *more)
{
    GArray *both = index_list_extend(index_list_extend(index_list_new(), classes), more);
    g_array_unref(classes);
    index_list_sort(both);
    return both;
}

void findings_drop_repeats(struct findings *findings)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_cause, same_cause);
    guint kept = 0;
    for (guint i = 0; i < findings->all->len; i++) {
        struct finding *finding = g_steal_pointer(&findings->all->pdata[i]);
        struct finding *twin = finding->other_classes ? g_hash_table_lookup(seen, finding) : NULL;
        if (twin && strcmp(twin->message, finding->message) == 0) {
            twin->classes = joined(twin->classes, finding->classes);
            twin->other_classes = joined(twin->other_classes, finding->other_classes);
            twin->severity = MAX(twin->severity, finding->severity);
            finding_free(finding);
            continue;
        }
        if (finding->other_classes)
            g_hash_table_add(seen, finding);
        findings->all->pdata[kept++] = finding;
    }
    g_ptr_array_set_size(findings->all, (gint)kept);
}

static struct finding *add(struct findings *findings, struct finding model)
{
    struct finding *finding = g_new(struct finding, 1);
    *finding = model;
    finding->severity = model.rule->severity;
    g_ptr_array_add(findings->all, finding);
    return finding;
}

struct finding *findings_add(struct findings *findings, const struct rule *rule, struct location at,
                             const char *format, ...)
{
    struct finding *finding = add(findings, (struct finding){.rule = rule, .at = at});
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return finding;
}

static struct finding *add_for_cause(struct findings *findings, struct finding cause, guint class)
{
    struct finding *known = findings->latest = g_hash_table_lookup(findings->by_cause, &cause);
    if (known) {
        if (index_at(known->classes, known->classes->len - 1) != class)
            g_array_append_val(known->classes, class);
        return NULL;
    }
    cause.classes = g_array_append_val(index_list_new(), class);
    struct finding *finding = findings->latest = add(findings, cause);
    g_hash_table_add(findings->by_cause, finding);
    return finding;
}

struct finding *findings_add_on(struct findings *findings, const struct rule *rule,
                                struct location at, const struct setting *other, guint class)
{
    struct finding cause = {.rule = rule, .at = at};
    if (other)
        finding_cite_line(&cause, at_setting(other));
    struct finding *finding = add_for_cause(findings, cause, class);
    if (finding)
        finding_cite(finding, other);
    return finding;
}

struct finding *findings_add_about(struct findings *findings, const struct rule *rule,
                                   const char *subject, guint class)
{
    return add_for_cause(findings, (struct finding){.rule = rule, .subject = subject}, class);
}

void finding_say(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void finding_hint(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *hint = g_strdup_vprintf(format, arguments);
    g_free(finding->hint);
    finding->hint = hint;
    va_end(arguments);
}

void finding_suggest(struct finding *finding, const char *name)
{
    if (name)
        finding_hint(finding, "did you mean '%s'?", EXCERPT_STR(name));
}

void finding_cite_line(struct finding *finding, struct location other)
{
    finding->other_file = other.file;
    finding->other_line = other.line;
}

void finding_cite(struct finding *finding, const struct setting *other)
{
    if (!other)
        return;
    finding_cite_line(finding, at_setting(other));
    g_clear_pointer(&finding->other_text, g_free);
    if (other->assignment->other)
        finding->other_text =
            g_strconcat(other->assignment->key, " = ", other->assignment->value, NULL);
}
