/* Finds and edits Open MPI's private lists of the values that it has read from flat files. */
#include "base/text.h"
#include "ompi/names.h"
#include "variables.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PROBE_NAME "mca_base_ini_probe"
#define PROBE_VALUE "planted"
#define PROBE_LINE 3

struct value_list {
    void *probe; /* our own item, and the model for new ones */
    void *sentinel;
    GHashTable *entries; /* name -> struct abi_file_value */
};

/* Open MPI keeps the same files in two lists. The first also has --tune files, and wins. */
struct file_values {
    const Opal *opal;
    struct value_list lists[2];
};

/* Reading the files again registers these again. They must come out as they were. */
static const char *const file_parameters[] = {
    "mca_base_param_files",       "mca_base_override_param_file", "mca_base_param_file_prefix",
    "mca_base_envar_file_prefix", "mca_base_param_file_path",     "mca_base_param_file_path_force",
};

struct saved_parameter {
    struct opal_var var;
    struct abi_var_tail tail;
    char *string;
};

static void save_parameter(const Opal *opal, const char *name, struct saved_parameter *saved)
{
    *saved = (struct saved_parameter){0};
    if (opal_var_find(opal, name, &saved->var)) {
        saved->tail = *saved->var.tail;
        saved->string = *(char **)saved->tail.storage;
    }
}

static void restore_parameter(const Opal *opal, const struct saved_parameter *saved)
{
    if (!saved->var.tail)
        return;
    char **storage = saved->tail.storage;
    if (*storage != saved->string)
        free(*storage);
    *storage = saved->string;

    /* The count too, or ompi_info would list the synonym twice. */
    struct abi_var_tail *tail = saved->var.tail;
    tail->synonym_count = saved->tail.synonym_count;
    tail->source = saved->tail.source;
    tail->file_value = saved->tail.file_value;
    opal_var_share_source(opal, saved->var);
}

static void put_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

/* Has Open MPI read this one file into both lists, and none of the others again. */
static bool read_flat_file(const Opal *opal, const char *path)
{
    struct {
        const char *name;
        const char *value;
        char *before;
    } variables[] = {
        /* A name with its project wins over the user's plain one. */
        {MCA_ENV_PREFIX "opal_mca_base_param_files", path, NULL},
        {MCA_ENV_PREFIX "opal_mca_base_param_file_prefix", "", NULL},
        {MCA_ENV_PREFIX "opal_mca_base_envar_file_prefix", "", NULL},
        {MCA_ENV_PREFIX "mca_param_files", NULL, NULL},
    };
    struct saved_parameter saved[G_N_ELEMENTS(file_parameters)];

    for (size_t i = 0; i < G_N_ELEMENTS(saved); i++)
        save_parameter(opal, file_parameters[i], &saved[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        variables[i].before = g_strdup(getenv(variables[i].name));
        put_variable(variables[i].name, variables[i].value);
    }
    int result = opal->call.var_cache_files(false);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        put_variable(variables[i].name, variables[i].before);
        g_free(variables[i].before);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(saved); i++)
        restore_parameter(opal, &saved[i]);
    return result == 0;
}

static bool plant_probe(const Opal *opal)
{
    static const char line[] = "\n\n" PROBE_NAME " = " PROBE_VALUE "\n";
    int fd = memfd_create("mca-params", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    bool planted =
        write(fd, line, sizeof line - 1) == sizeof line - 1 && read_flat_file(opal, path);
    close(fd);
    return planted;
}

/* An item of one of the lists, and what Open MPI's own call says of it. */
struct found_item {
    void *item; /* NULL if no list has the key, or the variable does not point at it */
    const char *file;
};

/* The lists are private, but a variable points at the item that gave it its value. */
static struct found_item find_item(const Opal *opal, const char *project, const char *framework,
                                   const char *component, const char *name)
{
    struct found_item found = {0};
    char *storage = NULL;
    int index =
        opal->call.var_register(project, framework, component, name, NULL, ABI_TYPE_STRING, NULL, 0,
                                ABI_FLAG_INTERNAL, ABI_LEVEL_2, ABI_SCOPE_READONLY, &storage);
    struct opal_var var;
    if (!opal_var_get(opal, index, &var))
        return found;
    opal->call.var_get_value(index, NULL, NULL, &found.file);
    found.item = g_steal_pointer(&var.tail->file_value);
    var.tail->source = ABI_SOURCE_DEFAULT;
    opal->call.var_deregister(index);
    return found;
}

static struct found_item find_probe(const Opal *opal)
{
    return find_item(opal, "opal", "mca", "base", "ini_probe");
}

/* Variables may point at an item, so it stays in its list, under a name that nothing has. */
static void retire(struct abi_file_value *entry)
{
    entry->name[0] = '\0';
}

static size_t *list_length(const Opal *opal, const struct value_list *list)
{
    return (size_t *)((char *)list->sentinel + opal->list_item_size);
}

/* Open MPI releases the item and its strings with free(), which GLib's allocator allows. */
static void *append_item(const Opal *opal, struct value_list *list, const char *name)
{
    void *item = g_malloc0(opal->list_item_size + sizeof(struct abi_file_value));
    memcpy(item, list->probe, opal->list_item_size);
    opal_file_value(opal, item)->name = g_strdup(name);

    struct abi_links *ends = opal_links(opal, list->sentinel);
    *opal_links(opal, item) = (struct abi_links){list->sentinel, ends->previous};
    opal_links(opal, ends->previous)->next = item;
    ends->previous = item;
    ++*list_length(opal, list);
    return item;
}

/* Adds one more item and asks Open MPI for it. */
static bool takes_new_items(struct file_values *values)
{
    void *item = append_item(values->opal, &values->lists[0], PROBE_NAME);
    bool is_taken = find_probe(values->opal).item == item;
    retire(opal_file_value(values->opal, item));
    return is_taken;
}

static bool fields_are_in_place(const Opal *opal, struct found_item probe)
{
    const struct abi_file_value *entry = probe.item ? opal_file_value(opal, probe.item) : NULL;
    return entry && entry->line == PROBE_LINE && entry->file == probe.file &&
           g_strcmp0(entry->name, PROBE_NAME) == 0 && g_strcmp0(entry->value, PROBE_VALUE) == 0;
}

/* The probe was read last, so the sentinel follows it, and the list's length follows that. */
static bool links_are_in_place(const Opal *opal, struct value_list *list)
{
    list->sentinel = opal_links(opal, list->probe)->next;
    size_t length = 0;
    for (void *item = opal_links(opal, list->sentinel)->next; item != list->sentinel;
         item = opal_links(opal, item)->next)
        length++;
    return opal_links(opal, list->sentinel)->previous == list->probe &&
           length == *list_length(opal, list);
}

static bool attach_list(const Opal *opal, struct value_list *list, const char **missing)
{
    struct found_item probe = find_probe(opal);
    if (!probe.file)
        return false;
    list->probe = probe.item;
    if (!fields_are_in_place(opal, probe) || !links_are_in_place(opal, list)) {
        *missing = "the layout of its file values";
        return false;
    }
    retire(opal_file_value(opal, list->probe));
    for (void *item = opal_links(opal, list->sentinel)->next; item != list->probe;
         item = opal_links(opal, item)->next)
        g_hash_table_insert(list->entries, opal_file_value(opal, item)->name,
                            opal_file_value(opal, item));
    return true;
}

struct file_values *file_values_open(const Opal *opal, const char **missing)
{
    struct file_values *values = g_new0(struct file_values, 1);
    values->opal = opal;
    for (size_t i = 0; i < G_N_ELEMENTS(values->lists); i++)
        values->lists[i].entries = g_hash_table_new(g_str_hash, g_str_equal);

    if (plant_probe(opal) && attach_list(opal, &values->lists[0], missing) &&
        attach_list(opal, &values->lists[1], missing) && takes_new_items(values))
        return values;
    file_values_free(values);
    return NULL;
}

void file_values_free(struct file_values *values)
{
    if (!values)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(values->lists); i++)
        g_hash_table_unref(values->lists[i].entries);
    g_free(values);
}

void file_values_foreach(const struct file_values *values,
                         void (*visit)(const struct other_value *value, void *data), void *data)
{
    for (size_t i = G_N_ELEMENTS(values->lists); i-- > 0;) {
        const struct value_list *list = &values->lists[i];
        for (void *item = opal_links(values->opal, list->sentinel)->next; item != list->probe;
             item = opal_links(values->opal, item)->next) {
            const struct abi_file_value *entry = opal_file_value(values->opal, item);
            visit(&(struct other_value){entry->name,
                                        entry->value ? entry->value : "",
                                        entry->file,
                                        (unsigned)entry->line,
                                        {0}},
                  data);
        }
    }
}

/* Open MPI stores the empty value as NULL, and its reader of doubles crashes on that. */
static void change_value(struct abi_file_value *entry, const char *value)
{
    free(entry->value);
    entry->value = g_strdup(value);
}

void file_values_set(struct file_values *values, const char *key, const char *value,
                     const char *file, unsigned line)
{
    struct value_list *list = &values->lists[0];
    struct abi_file_value *entry = g_hash_table_lookup(list->entries, key);
    if (!entry) {
        entry = opal_file_value(values->opal, append_item(values->opal, list, key));
        g_hash_table_insert(list->entries, entry->name, entry);
    }
    change_value(entry, value);
    /* Open MPI points at a file's name for good, and never frees it. */
    entry->file = lasting_string(file);
    entry->line = (int)line;
}

void file_values_remove(struct file_values *values, const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(values->lists); i++) {
        struct abi_file_value *entry = g_hash_table_lookup(values->lists[i].entries, key);
        if (entry) {
            g_hash_table_remove(values->lists[i].entries, key);
            retire(entry);
        }
    }
}

bool file_values_change_override(struct file_values *values, const char *key, const char *value)
{
    /* Files may put the project before a name, so "btl" + "tcp_bandwidth" finds the key's item. */
    const char *name = strchr(key_without_project(key), '_') + 1;
    g_autofree char *project = g_strndup(key, (gsize)(name - 1 - key));
    void *item = find_item(values->opal, project, NULL, NULL, name).item;
    if (!item)
        return false;
    struct abi_file_value *entry = opal_file_value(values->opal, item);
    if (value)
        change_value(entry, value);
    else
        retire(entry);
    return true;
}
