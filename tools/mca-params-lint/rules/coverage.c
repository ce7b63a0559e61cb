/* Reports hosts that the files do not reach, builds that lack the plug-in, and checks that
 * could not run. */
#include "base/text.h"
#include "checks.h"
#include "inputs/libraries.h"

static const char *find_address(const HostSet *hosts)
{
    for (guint i = 0; i < hosts->names->len; i++) {
        const char *name = hosts->names->pdata[i];
        if (g_ascii_isdigit(*name) && host_is_address(name))
            return name;
    }
    return NULL;
}

static bool has_pattern(struct span terms)
{
    for (struct term term; terms_next(&terms, &term);) {
        if (term.kind == TERM_PATTERN && !span_equals(term.text, "*"))
            return true;
    }
    return false;
}

static bool goes_by_names(const Document *document)
{
    for (guint i = 0; i < document->sections->len; i++) {
        if (has_pattern(document_section(document, i)->patterns))
            return true;
    }
    for (guint i = 0; i < document->groups->lines->len; i++) {
        const struct group_line *line = groups_line(document->groups, i);
        if (group_line_counts(line) && has_pattern(line->terms))
            return true;
    }
    return false;
}

static void report_address(Lint *lint, const char *address)
{
    struct finding *finding = findings_add(
        &lint->findings, &RULE_NOT_A_HOST, AT_ALL_FILES,
        "the hosts are listed by address, as in %s, but sections match host names", address);
    finding_hint(finding,
                 "list the names that hostname prints; to go by address, write a header "
                 "such as [network=%s/32]",
                 address);
    if (!goes_by_names(lint->document))
        finding->severity = SEVERITY_NOTE;
}

/*
 * Only a header that names hosts shows that the author means to name them all. "[openmpi=4.1]" or
 * "[interface=ib0]" alone is an exception to the lines before it.
 */
static bool has_sound_headers(const Document *document)
{
    bool names_hosts = false;
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (section->broken)
            return false;
        struct span rest = section->patterns;
        for (struct term term; !names_hosts && terms_next(&rest, &term);)
            names_hosts = term.kind != TERM_CONDITION;
    }
    return names_hosts;
}

static GArray *find_unmatched(const Lint *lint)
{
    GArray *unmatched = index_list_new();
    g_autoptr(GArray) preambles = index_list_new();
    for (guint i = 0; i < lint->document->sections->len; i++) {
        if (document_section(lint->document, i)->line == 0)
            g_array_append_val(preambles, i);
    }
    IndexSet bare = index_set_toggle(lint->cluster->sets, EMPTY_SET, preambles);
    for (guint i = 0; i < lint->cluster->classes->len;
         i = cluster_class(lint->cluster, i)->end_scenario) {
        bool is_matched = cluster_class(lint->cluster, i)->is_sampled;
        for (guint j = i; !is_matched && j < cluster_class(lint->cluster, i)->end_scenario; j++)
            is_matched = cluster_class(lint->cluster, j)->sections != bare;
        if (!is_matched)
            g_array_append_val(unmatched, i);
    }
    return unmatched;
}

/* With a line before the first section, the sections are exceptions and need not
 * name every host. */
static bool has_line_for_all(const Document *document)
{
    for (guint i = 0; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (section->line == 0 && section->end > section->first)
            return true;
    }
    return false;
}

const struct rule RULE_UNMATCHED_HOST = {
    "unmatched-host",
    SEVERITY_WARNING,
    NEEDS_HOSTS,
    "a listed host that no section matches",
    "No line stands before the first section either, so the host gets nothing. If that is meant, "
    "add an empty section for it.",
};

static void check_listed_hosts(Lint *lint)
{
    const char *address = find_address(lint->hosts);
    if (address)
        report_address(lint, address);
    if (address || !has_sound_headers(lint->document) || has_line_for_all(lint->document))
        return;
    g_autoptr(GArray) unmatched = find_unmatched(lint);
    if (unmatched->len)
        findings_add(&lint->findings, &RULE_UNMATCHED_HOST, AT_ALL_FILES,
                     "no section matches these listed hosts")
            ->classes = g_steal_pointer(&unmatched);
}

const struct rule RULE_CHECKS_SKIPPED = {
    "checks-skipped",
    SEVERITY_NOTE,
    0,
    "checks that could not run",
    "Names, values and flat files need an ompi_info or --registry, and the variables of UCX and "
    "libfabric need ucx_info and fi_info. Interfaces, networks, RDMA devices and pick lines need "
    "each host's line of 'mca-params facts' in --interfaces.",
};

/* Ranks read a main file and its drop-in files together, so either alone tells only a part. */
static void check_rest_of_folder(Lint *lint)
{
    g_autofree char *folder = g_path_get_dirname(lint->file_set->name);
    g_autofree char *name = g_path_get_basename(lint->file_set->name);
    g_autofree char *drop_ins = g_build_filename(folder, DROP_IN_FOLDER_NAME, NULL);
    bool is_main = strcmp(name, INI_NAME) == 0 && g_file_test(drop_ins, G_FILE_TEST_IS_DIR);
    if (!is_main && !g_str_has_suffix(folder, DROP_IN_FOLDER_NAME))
        return;
    g_autofree char *whole = is_main ? g_strdup(folder) : g_path_get_dirname(folder);
    finding_hint(findings_add(&lint->findings, &RULE_CHECKS_SKIPPED, AT_ALL_FILES,
                              "left out the other files that ranks read with this one"),
                 "lint the folder '%s'", EXCERPT_STR(whole));
}

const struct rule RULE_EMPTY_FILE = {
    "empty-file",
    SEVERITY_WARNING,
    0,
    "a file that sets nothing",
    "Deploying it would withdraw every setting. A failed copy or template leaves such a file.",
};

/* A command that fails after a '>' leaves such a file. One with only comments was meant so. */
static void check_empty_drop_ins(Lint *lint)
{
    for (guint i = 0; i < lint->file_set->files->len; i++) {
        const File *file = file_set_file(lint->file_set, i);
        if (!file->failure && strstr(file->name, DROP_IN_FOLDER_NAME "/") &&
            (file->size == 0 || span_is_made_of(file_text(file), " \t\r\n")))
            finding_hint(findings_add(&lint->findings, &RULE_EMPTY_FILE, at_file(file->name),
                                      "the file is empty: it sets nothing"),
                         "write it again, or remove it");
    }
}

void check_coverage(Lint *lint)
{
    if (!lint->file_set->is_folder)
        check_rest_of_folder(lint);
    if (!lint->samples)
        check_listed_hosts(lint);
    if (lint->document->assignments->len == 0 && !lint->document->diagnostics->seen &&
        lint->document->groups->all->len == 0)
        findings_add(&lint->findings, &RULE_EMPTY_FILE, AT_ALL_FILES,
                     "the %s is empty: it sets nothing",
                     lint->file_set->is_folder ? "folder" : "file");
    else
        check_empty_drop_ins(lint);
}

static void report_missing_facts(Lint *lint)
{
    static const char *const checks[] = {"interfaces and networks", "RDMA devices", "pick lines"};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        const char *separator = !names->len ? "" : lint->skipped >> (i + 1) ? ", of " : ", and of ";
        if (lint->skipped >> i & 1)
            g_string_append_printf(names, "%s%s", separator, checks[i]);
    }
    struct finding *finding =
        findings_add(&lint->findings, &RULE_CHECKS_SKIPPED, AT_ALL_FILES,
                     "for want of facts, left out the checks of %s", names->str);
    finding_hint(finding,
                 "run 'clush -a mca-params facts > facts.txt', and give --interfaces facts.txt");
    if (lint->target->inventory)
        finding->classes = g_array_ref(lint->classes_without_facts);
}

static void report_missing_programs(Lint *lint)
{
    g_autofree char *programs = known_variables_missing_programs(lint->known_variables);
    if (programs)
        finding_hint(findings_add(&lint->findings, &RULE_CHECKS_SKIPPED, AT_ALL_FILES,
                                  "found no %s, so left out the checks of that library's variables",
                                  programs),
                     "add the output of 'ucx_info -v -f -a' and 'fi_info -e' to a --registry");
}

const struct rule RULE_PLUGIN_MISSING = {
    "plugin-missing",
    SEVERITY_NOTE,
    NEEDS_REGISTRY,
    "the target Open MPI does not load the plug-in",
    "Without mca_if_ini.so among its components, Open MPI never reads the file. A key of the "
    "launcher needs the plug-in for PMIx, which prte_info must list.",
};

void check_deployment(Lint *lint)
{
    struct findings *findings = &lint->findings;
    if (!lint->registry)
        finding_hint(
            findings_add(findings, &RULE_CHECKS_SKIPPED, AT_ALL_FILES,
                         "found no ompi_info, so left out the checks of parameter names, value "
                         "types, component names, flat files and the plug-in"),
            "give --ompi-info or --registry");
    else if (!registry_find(lint->registry, "mca_base_ini_files"))
        finding_hint(
            findings_add(
                findings, &RULE_PLUGIN_MISSING, AT_ALL_FILES,
                "the plug-in is not installed in this Open MPI %s, so the file would do nothing",
                lint->registry->version),
            "install it, or start ranks with 'mca-params exec'");

    if (lint->registry && !lint->registry->has_prte_info &&
        !release_has(lint->registry->release, TRAIT_HAS_ORTE) &&
        !release_has(lint->registry->release, TRAIT_HAS_TESTED_PRRTE_POLICIES))
        finding_hint(
            findings_add(findings, &RULE_CHECKS_SKIPPED, AT_ALL_FILES,
                         "without prte_info's output, left out the checks of PRRTE's keys"),
            "add the output of 'prte_info --all' to the registry");

    report_missing_programs(lint);
    if (lint->skipped)
        report_missing_facts(lint);
}
