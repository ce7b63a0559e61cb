/* `import` turns per-host flat files into one INI file, with a section for each set of hosts
 * that share lines. */
#include "import.h"

#include "class_view.h"
#include "cli.h"
#include "display.h"
#include "setups.h"
#include "verbs.h"

#include <stdio.h>

struct import {
    HostSet *hosts;
    GPtrArray *profiles; /* one for each different file */
    GArray *profile_of_host;
    GStringChunk *strings;
};

/* Returns all that decides what the files mean. */
static GBytes *load_files(GPtrArray *files, const GPtrArray *paths)
{
    GString *content = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        File *file = mca_params_file_load(paths->pdata[i]);
        g_ptr_array_add(files, file);
        g_string_append_printf(content, "%d %d %zu:", file->failure != NULL, is_variable_file(file),
                               file->size);
        g_string_append_len(content, file->bytes, (gssize)file->size);
    }
    return g_string_free_to_bytes(content);
}

static void read_profiles(struct import *import, const char *folder, const HostSet *chosen)
{
    g_autoptr(GPtrArray) paths = import_scan(folder, chosen, import->hosts);
    g_autoptr(GHashTable) by_content =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint host = 0; host < paths->len; host++) {
        g_autoptr(GPtrArray) files = file_list_new();
        g_autoptr(GBytes) content = load_files(files, paths->pdata[host]);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(by_content, content));
        if (!number) {
            g_ptr_array_add(import->profiles, profile_read(files, import->strings));
            number = import->profiles->len;
            g_hash_table_insert(by_content, g_steal_pointer(&content), GUINT_TO_POINTER(number));
        }
        g_array_append_val(((struct profile *)import->profiles->pdata[number - 1])->hosts, host);
        g_array_append_vals(import->profile_of_host, &(guint){number - 1}, 1);
    }
}

/* Here a block is one line, and its "hosts" are the profiles that have it. */
static void find_lines(struct blocks *lines, const struct import *import)
{
    g_autoptr(GArray) owner = g_array_set_size(index_list_new(), 1);
    for (guint i = 0; i < import->profiles->len; i++) {
        const struct profile *profile = import->profiles->pdata[i];
        g_array_index(owner, guint, 0) = i;
        for (const char **line = profile->lines; *line; line++)
            blocks_add(lines, *line, owner, NULL);
    }
}

static void write_section(GString *ini, const struct import *import, const GArray *profiles,
                          const char *body)
{
    g_autoptr(GArray) hosts = index_list_new();
    for (guint i = 0; i < profiles->len; i++)
        index_list_extend(
            hosts, ((struct profile *)import->profiles->pdata[index_at(profiles, i)])->hosts);

    /* Hosts that fold badly are spread over several headers, each within the limit of a line. */
    g_autoptr(GArray) part = index_list_new();
    for (guint done = 0, size = hosts->len; done < hosts->len;) {
        size = MIN(size, hosts->len - done);
        g_array_append_vals(g_array_set_size(part, 0), &g_array_index(hosts, guint, done), size);
        g_autofree char *header = host_fold(import->hosts, part);
        if (strlen(header) + 2 > LINE_BYTES_MAX) {
            size /= 2;
            continue;
        }
        g_string_append_printf(ini, "%s[%s]\n%s", ini->len ? "\n" : "", header, body);
        done += size;
    }
}

static GString *write_ini(const struct import *import)
{
    struct blocks lines;
    blocks_init(&lines);
    find_lines(&lines, import);

    GString *ini = g_string_new(NULL);
    g_autoptr(GHashTable) bodies = index_list_table_new(NULL);
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    for (guint i = 0; i < lines.all->len; i++) {
        const struct block *line = lines.all->pdata[i];
        GString *body = line->hosts->len == import->profiles->len
                            ? ini
                            : g_hash_table_lookup(bodies, line->hosts);
        if (!body) {
            body = g_string_new(NULL);
            g_hash_table_insert(bodies, g_array_ref(line->hosts), body);
            g_ptr_array_add(sections, line->hosts);
        }
        g_string_append_c(g_string_append(body, line->text), '\n');
    }
    for (guint i = 0; i < sections->len; i++) {
        g_autofree char *body =
            g_string_free(g_hash_table_lookup(bodies, sections->pdata[i]), FALSE);
        write_section(ini, import, sections->pdata[i], body);
    }
    blocks_clear(&lines);
    return ini;
}

/* Both are sorted by key. Returns NULL if they are equal. */
static const char *first_difference(const GPtrArray *settings, const struct profile *profile)
{
    const char **own = profile->settings;
    for (guint i = 0; i < settings->len; i++, own += 2) {
        const struct setting *setting = settings->pdata[i];
        int order = *own ? strcmp(setting->key, *own) : -1;
        if (order != 0 || strcmp(setting->value, own[1]) != 0)
            return order < 0 ? setting->key : *own;
    }
    return *own;
}

static void verify(const struct import *import, const GString *ini)
{
    g_autoptr(File) file = mca_params_file_from_text("the new file", ini->str, ini->len);
    g_autoptr(Document) document = document_read(&file, 1, 1);
    die_on_fault(mca_params_diagnostics_get(document->diagnostics, 0));

    g_autoptr(Cluster) cluster = cluster_build(
        document, import->hosts, &(struct cluster_options){.tags = import->profile_of_host});
    g_autoptr(OtherSources) names = empty_sources_for(document->assignments, NULL);
    g_autoptr(ClassView) view = class_view_new(cluster, names);
    while (class_view_next(view)) {
        const struct host_class *class = view->class;
        const struct profile *profile = import->profiles->pdata[class->tag];

        class_view_complete(view);
        const char *key = first_difference(view->settings, profile);
        if (key)
            die("%s would not get its own %s: is its name there both with and without a domain?",
                (char *)import->hosts->names->pdata[index_at(class->hosts, 0)], key);
    }
}

static void warn_of_too_early(const struct import *import)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Release release = release_of(this_build()->version);
    for (guint i = 0; i < import->profiles->len; i++) {
        const struct profile *profile = import->profiles->pdata[i];
        for (const char **key = profile->settings; *key; key += 2) {
            if (g_hash_table_add(keys, (void *)*key))
                g_hash_table_add(names, parameter_name(*key, release));
        }
    }
    for (const struct fact *early = facts_too_early; early->name; early++) {
        if (g_hash_table_contains(names, early->name))
            complain("keep %s in the flat files too: Open MPI may read it before the plug-in loads",
                     early->name);
    }
}

int verb_import(const struct options *options)
{
    if (options->operand_count != 1)
        die("import takes one DIR");
    g_autoptr(HostSet) hosts = host_set_new();
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(profile_free);
    g_autoptr(GArray) profile_of_host = index_list_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    struct import import = {hosts, profiles, profile_of_host, strings};

    read_profiles(&import, options->operands[0], options->hosts);
    g_autoptr(GString) ini = write_ini(&import);
    verify(&import, ini);
    warn_of_too_early(&import);
    if (ini->len == 0)
        complain("the files set nothing that an INI file can hold");
    fputs(ini->str, stdout);
    return 0;
}
