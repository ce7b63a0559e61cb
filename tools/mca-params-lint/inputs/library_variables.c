/* Tells a misspelt variable of UCX, NCCL or libfabric from a new one. */
#include "base/text.h"
#include "libraries.h"

enum {
    COMPARISONS_MAX = 500000,
    SHORT_NAME_BYTES = 12,
};

static const struct library {
    const char *prefixes[4]; /* the right one, then typos for it */
    const char *const *built_in;
    const char *command[4];
    const char *name_in_output;
} libraries[] = {
    {{"UCX_", "UXC_"},
     ucx_names,
     {"ucx_info", "-f", "-a"},
     "(?:^|inherits:|,|alias of:) *(UCX_\\w+)"},
    {{"NCCL_", "NCL_", "NCLL_"}, nccl_names, {NULL}, NULL},
    {{"FI_"}, libfabric_names, {"fi_info", "-e"}, "^# (FI_\\w+):"},
};

struct known_names {
    GPtrArray *names;
    GHashTable *set;
    GHashTable *words; /* the parts of the names, between their underscores */
    bool has_asked;
};

struct known_variables {
    const char *bindir;
    gssize comparisons_left;
    struct known_names of[G_N_ELEMENTS(libraries)];
};

/* Takes the name. */
static void add_name(struct known_names *known, char *name)
{
    if (g_hash_table_contains(known->set, name)) {
        g_free(name);
        return;
    }
    g_hash_table_add(known->set, name);
    g_ptr_array_add(known->names, name);
    struct span rest = span_of(name);
    for (struct span word; span_split(&rest, '_', &word);)
        g_hash_table_add(known->words, span_dup(word));
}

static void add_built_in(struct known_names *known, const struct library *library)
{
    *known = (struct known_names){
        g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), false};
    /* Each row holds the start of some names, and then their ends. */
    for (const char *const *row = library->built_in; *row; row += 2) {
        g_auto(GStrv) ends = g_strsplit(row[1], " ", -1);
        for (char **end = ends; *end; end++)
            add_name(known, g_strconcat(row[0], *end, NULL));
    }
}

static char *find_program(const char *bindir, const char *name)
{
    g_autofree char *beside = bindir ? g_build_filename(bindir, name, NULL) : NULL;
    char *found = beside ? g_find_program_in_path(beside) : NULL;
    return found ? found : g_find_program_in_path(name);
}

static void add_installed(struct known_names *known, const struct library *library,
                          const char *bindir)
{
    known->has_asked = true;
    g_autofree char *program =
        library->command[0] ? find_program(bindir, library->command[0]) : NULL;
    const char *argv[] = {program, library->command[1], library->command[2], NULL};
    g_autofree char *output = NULL;
    if (!program || !g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                                  &output, NULL, NULL, NULL))
        return;
    g_autoptr(GRegex) regex =
        g_regex_new(library->name_in_output, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        add_name(known, g_match_info_fetch(match, 1));
}

struct known_variables *known_variables_new(const char *bindir)
{
    struct known_variables *known = g_new(struct known_variables, 1);
    *known = (struct known_variables){.bindir = bindir, .comparisons_left = COMPARISONS_MAX};
    return known;
}

void known_variables_free(struct known_variables *known)
{
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        if (!known->of[i].names)
            continue;
        g_hash_table_unref(known->of[i].set);
        g_hash_table_unref(known->of[i].words);
        g_ptr_array_unref(known->of[i].names);
    }
    g_free(known);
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

static const char *correct(struct known_variables *all, size_t library, const char *name)
{
    struct known_names *known = &all->of[library];
    if (!known->names)
        add_built_in(known, &libraries[library]);
    if (!g_hash_table_contains(known->set, name) && !known->has_asked)
        add_installed(known, &libraries[library], all->bindir);
    const char *real = g_hash_table_lookup(known->set, name);
    if (real)
        return real;
    real = suggest(name, known->names, &all->comparisons_left);
    return real && is_typo(known, name, real) ? real : NULL;
}

const char *known_variables_correct(struct known_variables *known, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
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
