/* The output of ompi_info and prte_info, and then a file that gives one host each parameter. */
#include "fuzz.h"
#include "lint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(File) output = mca_params_file_from_text("fuzz", (const char *)data, size);
    struct registry *registry = registry_parse(output, NULL);
    if (!registry)
        return 0;

    g_autoptr(GString) text = g_string_new("btl = tcp,self\n[a]\n");
    for (guint i = 0; i < registry->names->len; i++) {
        const struct parameter *parameter = registry_find(registry, registry->names->pdata[i]);
        g_assert(parameter);
        /* The catalog adds hundreds that have no value, and every run would lint the same ones. */
        if (parameter->value || i % 16 == size % 16)
            g_string_append_printf(text, "%s = %s\n", parameter->name,
                                   parameter->value ? parameter->value : "on");
    }
    File *file = mca_params_file_from_text("ini", text->str, text->len);
    g_autoptr(FileSet) file_set = file_set_of_file(file);
    g_autoptr(GPtrArray) registries = g_ptr_array_new();
    g_ptr_array_add(registries, registry);
    g_autoptr(GHashTable) ignored = g_hash_table_new(NULL, NULL);
    lint_free(lint_run(&(struct target){.registries = registries, .ignored = ignored}, file_set));
    registry_free(registry);
    return 0;
}
