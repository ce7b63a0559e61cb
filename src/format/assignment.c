#include "assignment.h"

#include "base/text.h"
#include "ompi/device_list.h"
#include "ompi/names.h"
#include "param_value.h"
#include "pick_terms.h"

/* The only capitals in Open MPI's own parameter names. */
static const char *const mixed_case_words[] = {"RUNTIME_QUERY", "memcpyD2H", "memcpyH2D"};

static const char *const quantity_words[] = {
    [MCA_PARAMS_BANDWIDTH] = "_bandwidth",
    [MCA_PARAMS_LATENCY] = "_latency",
};

const char *param_key_env_name(const char *key)
{
    return g_str_has_prefix(key, ENV_KEY_PREFIX) ? key + strlen(ENV_KEY_PREFIX) : NULL;
}

bool param_key_takes_names(const char *key)
{
    static const char *const endings[] = {
        "_if_include",
        "_if_exclude",
        "_ipaddr_include",
        "_ipaddr_exclude",
        "_provider_include",
        "_provider_exclude",
        "oob_tcp_include",
        "oob_tcp_exclude",
        "_ucx_devices",
        "_ucx_tls",
        "_transports",
        "_ucc_cls",
        "osc_rdma_btls",
        "osc_rdma_mtls",
        "schizo_base_personalities",
        "_uct_memory_domains",
        "_uct_connection_domains",
        "btl_base_include",
        "btl_base_exclude",
        "_v_vprotocol",
        "_event_include",
        "event_external_include",
    };
    if (param_key_env_name(key))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(key, endings[i]))
            return true;
    }
    bool is_launchers = g_str_has_prefix(key, "prte_") || g_str_has_prefix(key, "pmix_");
    return is_framework(is_launchers ? strchr(key, '_') + 1 : key_without_project(key));
}

bool link_key_parse(const char *whole_key, struct link_key *link)
{
    const char *key = key_without_project(whole_key);
    const char *first = strchr(key, '_');
    if (!first || first == key || param_key_env_name(key))
        return false;
    const char *second = strchr(first + 1, '_');
    for (const char *word = second; word; word = strchr(word + 1, '_')) {
        for (size_t quantity = 0; quantity < G_N_ELEMENTS(quantity_words); quantity++) {
            size_t length = strlen(quantity_words[quantity]);
            if (strncmp(word, quantity_words[quantity], length) != 0)
                continue;
            const char *end = word + length;
            if (*end && (*end != '_' || !end[1]))
                continue;
            *link = (struct link_key){
                .quantity = (enum mca_params_quantity)quantity,
                .framework = {key, first},
                .component = {first + 1, word},
                .list = {whole_key, end},
                .interface = *end ? end + 1 : NULL,
                .certain = word == second && (!*end || g_str_has_prefix(key, "btl_")),
                .has_project = key != whole_key,
            };
            return true;
        }
    }
    return false;
}

/* Like param_key_parse(), for the name of an environment variable. */
static char *param_key_for_variable(struct span name, Diagnostics *diagnostics)
{
    bool valid = !span_is_empty(name) && !g_ascii_isdigit(*name.start);
    for (const char *p = name.start; p < name.end; p++)
        valid = valid && (g_ascii_isalnum(*p) || *p == '_');
    if (valid)
        return g_strdup_printf(ENV_KEY_PREFIX "%.*s", (int)span_length(name), name.start);
    diagnostics_add(diagnostics, FAULT_SYNTAX, name, "'%s' is no name for an environment variable",
                    EXCERPT(name));
    diagnostics_hint(diagnostics, "use letters, digits and '_', and no leading digit");
    return NULL;
}

static char *canonical_spelling(struct span name)
{
    char *key = g_ascii_strdown(name.start, (gssize)span_length(name));
    struct link_key link;
    if (link_key_parse(key, &link) && link.interface) {
        size_t offset = (size_t)(link.interface - key);
        memcpy(key + offset, name.start + offset, span_length(name) - offset);
        return key;
    }
    for (char *word = strchr(key, '_'); word; word = strchr(word + 1, '_')) {
        for (size_t i = 0; i < G_N_ELEMENTS(mixed_case_words); i++) {
            size_t length = strlen(mixed_case_words[i]);
            if (g_ascii_strncasecmp(word + 1, mixed_case_words[i], length) == 0)
                memcpy(word + 1, mixed_case_words[i], length);
        }
    }
    return key;
}

char *param_key_parse(struct span text, Diagnostics *diagnostics)
{
    struct span name = text;
    span_skip_nocase(&name, MCA_ENV_PREFIX);
    if (span_skip_nocase(&name, ENV_KEY_PREFIX))
        return param_key_for_variable(name, diagnostics);
    if (span_is_empty(name)) {
        diagnostics_add(diagnostics, FAULT_SYNTAX, text, "no parameter name before '='");
        return NULL;
    }
    for (const char *p = name.start; p < name.end; p++) {
        if (!g_ascii_isalnum(*p) && (p == name.start ? *p != '_' : !is_one_of(*p, "_.:-"))) {
            diagnostics_add(diagnostics, FAULT_SYNTAX, text, "'%s' is no parameter name",
                            EXCERPT(text));
            diagnostics_hint(diagnostics, "a name is one word of letters, digits and '_.:-'");
            return NULL;
        }
    }
    return canonical_spelling(name);
}

static struct place place_of(struct span text, const Diagnostics *diagnostics)
{
    return (struct place){(unsigned)(text.start - diagnostics->line_start) + 1,
                          (unsigned)span_length(text)};
}

/* A GString would keep 128 bytes for each value of a large file. */
static char *join_trimmed(struct span list)
{
    char *joined = g_malloc(span_length(list) + 1);
    char *end = joined;
    for (struct span piece; span_split(&list, ',', &piece);) {
        end = mempcpy(end, piece.start, span_length(piece));
        *end++ = list.start ? ',' : '\0';
    }
    return joined;
}

struct setting *assignment_add_setting(Assignment *assignment, char *key, char *value)
{
    struct setting *setting = &assignment->settings[assignment->setting_count++];
    *setting = (struct setting){
        .key = key,
        .value = value,
        .file = assignment->file,
        .line = assignment->line,
        .assignment = assignment,
        .place = assignment->value_place,
    };
    return setting;
}

static void add_link_settings(Assignment *assignment, const struct link_key *link,
                              const GArray *items, const Diagnostics *diagnostics)
{
    assignment->settings = g_new(struct setting, items->len);
    for (guint i = 0; i < items->len; i++) {
        const struct link_item *item = &g_array_index(items, struct link_item, i);
        int length = (int)span_length(item->interface);
        char *key = length
                        ? g_strdup_printf("%s_%.*s", assignment->key, length, item->interface.start)
                        : g_strdup(assignment->key);
        struct setting *setting =
            assignment_add_setting(assignment, key, g_strdup_printf("%u", item->number));
        if (length) {
            setting->interface = key + strlen(assignment->key) + 1;
            setting->place = place_of(item->interface, diagnostics);
            setting->is_open = span_find(item->interface, '/');
        } else if (link->interface && link->certain) {
            setting->interface = key + (link->interface - assignment->key);
            setting->place.length = (unsigned)strlen(link->interface);
            setting->place.column =
                assignment->key_place.column + assignment->key_place.length - setting->place.length;
        }
    }
}

static bool is_link_value(const struct link_key *link, struct span value)
{
    if (span_is_empty(value))
        return false;
    bool is_certain = link->certain && !link->has_project;
    if (is_certain || (!link->interface && span_find(value, '=')))
        return true;
    g_autoptr(Diagnostics) unreported = diagnostics_new(0);
    g_autoptr(GArray) items = link_items_parse(link->quantity, value, unreported);
    return items && !span_find(value, '=');
}

static bool expand_link_value(Assignment *assignment, const struct link_key *link,
                              struct span value, Diagnostics *diagnostics)
{
    if (link->interface && span_find(value, '=')) {
        diagnostics_add(diagnostics, FAULT_LINK_VALUE, value,
                        "a key for one interface takes one number");
        return diagnostics_hint(diagnostics, "give the list to '%s'", EXCERPT(link->list));
    }
    g_autoptr(GArray) items = link_items_parse(link->quantity, value, diagnostics);
    if (items)
        add_link_settings(assignment, link, items, diagnostics);
    return items != NULL;
}

const char *prefixes_to_string(unsigned prefixes)
{
    static const char *const texts[] = {"",      "force ",      "each ",      "force each ",
                                        "pick ", "force pick ", "each pick ", "force each pick "};
    return texts[prefixes];
}

/* Takes the key over. */
static Assignment *start_assignment(char *key, const struct assignment_text *text,
                                    const Diagnostics *diagnostics)
{
    Assignment *assignment = g_new(Assignment, 1);
    *assignment = (Assignment){
        .key = key,
        .file = diagnostics->file,
        .line = diagnostics->line,
        .key_place = place_of(text->key, diagnostics),
        .value_place = place_of(text->value, diagnostics),
        .quoted = text->quoted,
        .prefixes = text->prefixes,
    };
    return assignment;
}

static bool read_plain_value(Assignment *assignment, const struct assignment_text *text,
                             Diagnostics *diagnostics)
{
    const char *key = assignment->key;
    if (!text->quoted && is_unset(text->value)) {
        if (!(text->prefixes & PREFIX_FORCE))
            return true;
        diagnostics_add(diagnostics, FAULT_LINE_PREFIX, text->value,
                        "force cannot remove a variable");
        return diagnostics_hint(diagnostics,
                                "write \"\" for an empty one, or 'unset' without force");
    }
    bool verbatim = text->quoted ? !param_key_takes_names(key) : param_key_env_name(key) != NULL;
    assignment->value = verbatim ? span_dup(text->value) : join_trimmed(text->value);

    struct link_key link;
    if (link_key_parse(key, &link) && is_link_value(&link, text->value))
        return expand_link_value(assignment, &link, text->value, diagnostics);
    assignment->settings = g_new(struct setting, 1);
    assignment_add_setting(assignment, assignment->key, assignment->value);
    return true;
}

/* Takes the text up to the next '|' that is not between an item's quotes. */
static struct assignment_text take_item(struct span *rest, const struct assignment_text *line)
{
    struct span text = span_trim(*rest);
    const char *closing = !span_is_empty(text) && is_one_of(*text.start, "\"'")
                              ? span_find((struct span){text.start + 1, text.end}, *text.start)
                              : NULL;
    const char *bar = span_find((struct span){closing ? closing : text.start, text.end}, '|');
    text = span_trim((struct span){text.start, bar ? bar : text.end});
    rest->start = bar ? bar + 1 : NULL;

    bool quoted = closing && closing + 1 == text.end;
    return (struct assignment_text){line->key,
                                    quoted ? (struct span){text.start + 1, closing} : text, quoted,
                                    .prefixes = line->prefixes};
}

static bool read_items(Assignment *assignment, const struct assignment_text *text,
                       Diagnostics *diagnostics)
{
    assignment->items = g_ptr_array_new_with_free_func(assignment_free);
    bool is_sound = true;
    for (struct span rest = text->value; rest.start && !text->quoted;) {
        struct assignment_text part = take_item(&rest, text);
        Assignment *item = start_assignment(g_strdup(assignment->key), &part, diagnostics);
        g_ptr_array_add(assignment->items, item);
        if (span_is_empty(part.value) && !part.quoted) {
            diagnostics_add(diagnostics, FAULT_LINE_PREFIX, part.value,
                            "an item of each is missing here");
            return diagnostics_hint(diagnostics, "write \"\" for an empty value");
        }
        is_sound = read_plain_value(item, &part, diagnostics) && is_sound;
    }
    if (assignment->items->len > 1)
        return is_sound;
    diagnostics_add(diagnostics, FAULT_LINE_PREFIX, text->value,
                    "each has only one item, so all ranks would get the same");
    return diagnostics_hint(diagnostics, "put '|' between the items, as in 0 | 1 | 2 | 3%s",
                            text->quoted ? ", and quote each by itself" : "");
}

static bool check_pick(const char *key, const struct assignment_text *text,
                       Diagnostics *diagnostics)
{
    if (!pickable_traits(key)) {
        g_autofree char *keys = pickable_keys();
        diagnostics_add(diagnostics, FAULT_LINE_PREFIX, text->key,
                        "pick cannot choose the value of %s", EXCERPT_STR(key));
        return diagnostics_hint(diagnostics, "it is for %s", keys);
    }
    g_autoptr(GArray) terms = pick_terms_parse(text->value, diagnostics);
    const struct pick_term *nearest = terms ? pick_terms_find(terms, PICK_NEAREST) : NULL;
    if (!nearest || !(text->prefixes & PREFIX_EACH))
        return terms != NULL;
    diagnostics_add(diagnostics, FAULT_PICK_TERM, nearest->text, "nearest cannot stand with each");
    return diagnostics_hint(diagnostics,
                            "each goes by the local rank, and nearest by the binding; keep one");
}

static bool read_value(Assignment *assignment, const struct assignment_text *text,
                       Diagnostics *diagnostics)
{
    if ((text->prefixes & PREFIX_FORCE) && !param_key_env_name(assignment->key)) {
        diagnostics_add(diagnostics, FAULT_LINE_PREFIX, text->key, "force is only for env. keys");
        return diagnostics_hint(
            diagnostics,
            "to overrule users on a parameter, set it in openmpi-mca-params-override.conf");
    }
    if (!(text->prefixes & (PREFIX_PICK | PREFIX_EACH)))
        return read_plain_value(assignment, text, diagnostics);
    assignment->value = span_dup(text->value);
    assignment->settings = g_new(struct setting, 1);
    assignment_add_setting(assignment, assignment->key, assignment->value)->is_open = true;
    return text->prefixes & PREFIX_PICK ? check_pick(assignment->key, text, diagnostics)
                                        : read_items(assignment, text, diagnostics);
}

Assignment *assignment_new(const struct assignment_text *text, Diagnostics *diagnostics)
{
    char *key = text->is_variable ? param_key_for_variable(text->key, diagnostics)
                                  : param_key_parse(text->key, diagnostics);
    g_autoptr(Assignment) assignment = key ? start_assignment(key, text, diagnostics) : NULL;
    return assignment && read_value(assignment, text, diagnostics) ? g_steal_pointer(&assignment)
                                                                   : NULL;
}

Assignment *assignment_new_on_host(const Assignment *written, const char *value, guint room)
{
    Assignment *assignment = g_new(Assignment, 1);
    *assignment = *written;
    assignment->key = g_strdup(written->key);
    assignment->value = g_strdup(value);
    assignment->setting_count = 0;
    assignment->settings = g_new(struct setting, room);
    assignment->items = NULL;
    assignment->on_host = g_new0(struct on_host, 1);
    assignment->on_host->written = written;
    return assignment;
}

bool assignment_is_open(const Assignment *assignment)
{
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        if (assignment->settings[i].is_open)
            return true;
    }
    return false;
}

Assignment *assignment_new_verbatim(const char *key, const char *value, const char *file,
                                    unsigned line)
{
    Assignment *assignment = g_new(Assignment, 1);
    *assignment = (Assignment){
        .key = g_strdup(key),
        .value = g_strdup(value),
        .file = file,
        .line = line,
        .quoted = true,
        .settings = g_new(struct setting, 1),
    };
    struct setting *setting =
        assignment_add_setting(assignment, assignment->key, assignment->value);
    struct link_key link;
    if (link_key_parse(setting->key, &link) && link.certain && *value &&
        !value[strspn(value, "0123456789")])
        setting->interface = link.interface;
    return assignment;
}

void assignment_free(void *data)
{
    Assignment *assignment = data;
    if (!assignment)
        return;
    for (unsigned i = 0; i < assignment->setting_count; i++) {
        const struct setting *setting = &assignment->settings[i];
        /* A plain setting shares the assignment's strings. */
        if (setting->key != assignment->key) {
            g_free(setting->key);
            g_free(setting->value);
        }
    }
    if (assignment->on_host) {
        g_free(assignment->on_host->failure);
        g_free(assignment->on_host->choices);
        g_clear_pointer(&assignment->on_host->verdicts, g_ptr_array_unref);
    }
    g_free(assignment->on_host);
    g_clear_pointer(&assignment->items, g_ptr_array_unref);
    g_free(assignment->settings);
    g_free(assignment->key);
    g_free(assignment->value);
    g_free(assignment);
}
