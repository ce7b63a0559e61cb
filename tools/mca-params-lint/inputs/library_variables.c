/* Asks UCX and libfabric for their variables, and tells a misspelt one from a new one. */
#include "base/text.h"
#include "format/lines.h"
#include "install.h"
#include "libraries.h"

enum {
    COMPARISONS_MAX = 500000,
    SHORT_NAME_BYTES = 12,
};

enum library_index {
    UCX,
    NCCL,
    LIBFABRIC,
};

static const struct library {
    const char *prefixes[4]; /* the right one, then typos for it */
    const char *command[5];
} libraries[] = {
    [UCX] = {{"UCX_", "UXC_"}, {"ucx_info", "-v", "-f", "-a"}},
    [NCCL] = {{"NCCL_", "NCL_", "NCLL_"}, {NULL}},
    [LIBFABRIC] = {{"FI_"}, {"fi_info", "-e"}},
};

struct variable {
    const char *name;
    const char *syntax; /* or NULL, and so may the default be */
    const char *default_value;
};

struct known_names {
    GPtrArray *names;      /* NULL until the library has been asked */
    GHashTable *variables; /* a name -> struct variable */
    GHashTable *words;     /* the parts of the names, between their underscores */
    bool is_of_target;
};

struct known_variables {
    const struct registry *registry;
    GStringChunk *strings;
    const char *ucx_version;
    gssize comparisons_left;
    struct known_names of[G_N_ELEMENTS(libraries)];
};

static const char *keep(const struct known_variables *all, struct span text)
{
    return g_string_chunk_insert_len(all->strings, text.start, (gssize)span_length(text));
}

static void add_variable(struct known_names *known, struct variable variable)
{
    if (g_hash_table_contains(known->variables, variable.name))
        return;
    struct variable *copy = g_new(struct variable, 1);
    *copy = variable;
    g_hash_table_insert(known->variables, (char *)variable.name, copy);
    g_ptr_array_add(known->names, (char *)variable.name);
    struct span rest = span_of(variable.name);
    for (struct span word; span_split(&rest, '_', &word);)
        g_hash_table_add(known->words, span_dup(word));
}

static void add_nccls(struct known_variables *all)
{
    for (const char *const *row = nccl_names; *row; row += 2) {
        for (struct span ends = span_of(row[1]); !span_is_empty(ends);) {
            struct span end = span_take_word(&ends);
            g_autofree char *name = g_strconcat(row[0], EXCERPT(end), NULL);
            add_variable(&all->of[NCCL], (struct variable){.name = keep(all, span_of(name))});
        }
    }
}

/* Each variable follows its syntax, and the shorter names that it inherits from. */
static void read_ucx_info(struct known_variables *all, const char *output)
{
    struct variable next = {0};
    struct span other_names = {0};
    struct line_reader lines = {span_of(output), 0};
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        struct span text = line.text;
        struct span name;
        if (span_skip_nocase(&text, "# syntax:")) {
            next.syntax = keep(all, span_trim(text));
        } else if (span_skip_nocase(&text, "# inherits:") ||
                   span_skip_nocase(&text, "# alias of:")) {
            other_names = text;
        } else if (!all->ucx_version && (span_skip_nocase(&text, "# Version ") ||
                                         span_skip_nocase(&text, "# Library version: ") ||
                                         span_skip_nocase(&text, "# UCT version="))) {
            all->ucx_version = keep(all, span_take_word(&text));
        } else if (span_has_prefix_nocase(text, "UCX_") && span_split(&text, '=', &name)) {
            next.name = keep(all, span_take_word(&name));
            next.default_value = text.start ? keep(all, text) : NULL;
            add_variable(&all->of[UCX], next);
            while (span_split(&other_names, ',', &name))
                add_variable(&all->of[UCX], (struct variable){keep(all, name), next.syntax, NULL});
            next = (struct variable){0};
        }
    }
}

static void read_fi_info(struct known_variables *all, const char *output)
{
    struct line_reader lines = {span_of(output), 0};
    for (struct ini_line line; line_reader_next(&lines, &line);) {
        struct span name;
        if (span_skip_nocase(&line.text, "# ") && span_split(&line.text, ':', &name) &&
            line.text.start && span_has_prefix_nocase(name, "FI_") && !span_find(name, ' '))
            add_variable(&all->of[LIBFABRIC],
                         (struct variable){keep(all, name), keep(all, span_trim(line.text)), NULL});
    }
}

static char *ask_program(const struct library *library, const char *bindir)
{
    g_autofree char *beside = bindir ? g_build_filename(bindir, library->command[0], NULL) : NULL;
    g_autofree char *program = beside ? g_find_program_in_path(beside) : NULL;
    program = program ? program : g_find_program_in_path(library->command[0]);
    const char *argv[] = {program, library->command[1], library->command[2], library->command[3],
                          NULL};
    /* The caller's own variables would show as the defaults. */
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, library->prefixes[0]) && !strstr(*name, "_PATH") &&
            !strstr(*name, "_DIR"))
            environment = g_environ_unsetenv(environment, *name);
    }
    return program ? output_of(argv, environment, NULL, NULL) : NULL;
}

static struct known_names *names_of(struct known_variables *all, enum library_index library)
{
    struct known_names *known = &all->of[library];
    if (known->names)
        return known;
    *known = (struct known_names){
        g_ptr_array_new(), g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), true};
    if (library == NCCL) {
        add_nccls(all);
        return known;
    }
    void (*read_output)(struct known_variables *, const char *) =
        library == UCX ? read_ucx_info : read_fi_info;
    if (all->registry && all->registry->saved_text)
        read_output(all, all->registry->saved_text);
    if (known->names->len > 0)
        return known;
    const char *bindir = all->registry ? all->registry->bindir : NULL;
    g_autofree char *output = ask_program(&libraries[library], bindir);
    known->is_of_target = bindir != NULL;
    if (output)
        read_output(all, output);
    return known;
}

struct known_variables *known_variables_new(const struct registry *registry)
{
    struct known_variables *known = g_new(struct known_variables, 1);
    *known = (struct known_variables){registry, g_string_chunk_new(4096),
                                      .comparisons_left = COMPARISONS_MAX};
    return known;
}

void known_variables_free(struct known_variables *known)
{
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        if (!known->of[i].names)
            continue;
        g_hash_table_unref(known->of[i].variables);
        g_hash_table_unref(known->of[i].words);
        g_ptr_array_unref(known->of[i].names);
    }
    g_string_chunk_free(known->strings);
    g_free(known);
}

static const struct variable *find_variable(struct known_variables *known, const char *name)
{
    for (enum library_index i = UCX; i <= LIBFABRIC; i++) {
        if (g_str_has_prefix(name, libraries[i].prefixes[0]))
            return g_hash_table_lookup(names_of(known, i)->variables, name);
    }
    return NULL;
}

const char *known_variables_syntax(struct known_variables *known, const char *name)
{
    const struct variable *variable = find_variable(known, name);
    if (variable && g_str_has_prefix(name, libraries[NCCL].prefixes[0]))
        return nccl_takes_number(name) ? "Integer" : NULL;
    return variable ? variable->syntax : NULL;
}

const char *known_variables_default(struct known_variables *known, const char *name)
{
    const struct variable *variable = find_variable(known, name);
    return strcmp(name, "NCCL_IB_DISABLE") == 0 ? "0" : variable ? variable->default_value : NULL;
}

const char *known_variables_ucx_version(struct known_variables *known)
{
    return names_of(known, UCX)->is_of_target ? known->ucx_version : NULL;
}

char *known_variables_missing_programs(const struct known_variables *known)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        if (known->of[i].names && known->of[i].names->len == 0)
            g_string_append_printf(names, "%s%s", names->len ? " and " : "",
                                   libraries[i].command[0]);
    }
    return g_string_free(names, names->len == 0);
}

/* Cuts both names down to where they differ. */
static void trim_alike(struct span *a, struct span *b)
{
    for (; !span_is_empty(*a) && !span_is_empty(*b) && *a->start == *b->start; b->start++)
        a->start++;
    for (; !span_is_empty(*a) && !span_is_empty(*b) && a->end[-1] == b->end[-1]; b->end--)
        a->end--;
}

static char *words_around(const char *name, struct span part)
{
    while (part.start > name && part.start[-1] != '_')
        part.start--;
    part.end += strcspn(part.end, "_");
    return span_dup(part);
}

/* CNT for COUNT, or DEVICE for DEVICES. PSM and PSM2 are different things. */
static bool abbreviates(const char *shorter, const char *longer)
{
    bool is_singular =
        g_str_has_prefix(longer, shorter) && strcmp(longer + strlen(shorter), "S") == 0;
    if (*shorter != *longer || strpbrk(longer, "0123456789_") || strlen(shorter) < 3)
        return is_singular;
    for (; *longer && *shorter; longer++)
        shorter += *shorter == *longer;
    return !*shorter;
}

/* RX for TX, or RC for DC, makes another name. */
static bool are_known_words(const struct known_names *known, const char *words)
{
    g_auto(GStrv) parts = g_strsplit(words, "_", -1);
    for (char **part = parts; *part; part++) {
        if (!g_hash_table_contains(known->words, *part))
            return false;
    }
    return true;
}

static bool is_typo(const struct known_names *known, const char *name, const char *real)
{
    struct span typed = span_of(name);
    struct span meant = span_of(real);
    trim_alike(&typed, &meant);
    size_t length = MAX(span_length(typed), span_length(meant));
    bool is_swap = span_length(typed) == 2 && span_length(meant) == 2 &&
                   typed.start[0] == meant.start[1] && typed.start[1] == meant.start[0];
    if (is_swap || (length == 1 && (span_equals(typed, "_") || span_equals(meant, "_"))))
        return true;
    g_autofree char *word = words_around(name, typed);
    g_autofree char *real_word = words_around(real, meant);
    if (*word && *real_word && (abbreviates(word, real_word) || abbreviates(real_word, word)))
        return true;
    /* Of a short word, two letters are most of it. */
    size_t word_length = MAX(strlen(word), strlen(real_word));
    bool may_differ_much = strlen(name) > SHORT_NAME_BYTES && word_length > 4;
    return length <= (may_differ_much ? 3 : 1) && word_length > 2 && !are_known_words(known, word);
}

/* As NCCL_GID_INDEX for NCCL_IB_GID_INDEX. NULL if that could be said of several. */
static const char *with_one_more_word(const struct known_names *known, const char *name)
{
    const char *found = NULL;
    for (guint i = 0; i < known->names->len; i++) {
        if (!has_one_more_word(known->names->pdata[i], name))
            continue;
        if (found)
            return NULL;
        found = known->names->pdata[i];
    }
    return found;
}

static const char *correct(struct known_variables *all, enum library_index library,
                           const char *name)
{
    const struct known_names *known = names_of(all, library);
    const struct variable *variable = g_hash_table_lookup(known->variables, name);
    if (variable)
        return variable->name;
    const char *real = suggest(name, known->names, &all->comparisons_left);
    if (real && is_typo(known, name, real))
        return real;
    return all->comparisons_left > 0 ? with_one_more_word(known, name) : NULL;
}

const char *known_variables_correct(struct known_variables *known, const char *name)
{
    for (enum library_index i = UCX; i <= LIBFABRIC; i++) {
        for (const char *const *prefix = libraries[i].prefixes; *prefix; prefix++) {
            struct span rest = span_of(name);
            if (!span_skip_nocase(&rest, *prefix))
                continue;
            g_autofree char *end = g_ascii_strup(rest.start, -1);
            g_autofree char *capitals = g_strconcat(libraries[i].prefixes[0], end, NULL);
            const char *real = correct(known, i, capitals);
            return g_strcmp0(real, name) == 0 ? NULL : real;
        }
    }
    return NULL;
}
