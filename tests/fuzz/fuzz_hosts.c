/* A host list, a hostfile and a file of interfaces. Folded hosts must read back the same. */
#include "fuzz.h"
#include "indexes.h"
#include "inventory.h"

/* Lists near the limit are valid, but would take the whole run. */
static bool may_be_huge(const uint8_t *data, size_t size)
{
    size_t digits = 0;
    bool in_brackets = false;
    for (size_t i = 0; i < size; i++) {
        in_brackets = data[i] == '[' || (in_brackets && data[i] != ']');
        digits += in_brackets && (g_ascii_isalnum(data[i]) || data[i] == '-') &&
                  (data[i] != '0' || digits);
    }
    return digits > 6;
}

static void assert_folds(const HostSet *hosts)
{
    g_autoptr(GArray) all = index_list_new();
    for (guint i = 0; i < hosts->names->len; i++)
        g_array_append_val(all, i);
    g_autofree char *folded = host_fold(hosts, all);
    g_autoptr(HostSet) again = host_set_new();
    g_assert(host_set_add_list(again, folded, NULL) && again->names->len == hosts->names->len);
    for (guint i = 0, index; i < hosts->names->len; i++)
        g_assert(host_set_find(again, hosts->names->pdata[i], &index));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *list = input_as_string(data, size);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(1);
    diagnostics_enter_line(diagnostics, 1, list);
    host_list_check(span_of(list), &(guint64){0}, diagnostics);
    if (may_be_huge(data, size))
        return 0;

    g_autoptr(HostSet) hosts = host_set_new();
    g_autoptr(File) file = mca_params_file_from_text("fuzz", (const char *)data, size);
    host_set_add_list(hosts, list, NULL);
    host_set_add_file(hosts, file, NULL);
    assert_folds(hosts);

    struct inventory *interfaces = inventory_parse(file, NULL);
    if (interfaces)
        g_array_unref(inventory_tags(interfaces, hosts));
    inventory_free(interfaces);
    return 0;
}
