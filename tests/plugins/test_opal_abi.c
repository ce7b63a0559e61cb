/* Holds the plug-in's own declarations against Open MPI's internal headers. */
#include "opal_config.h"

#include "opal/constants.h"
#include "opal/mca/base/mca_base_vari.h"
#include "opal/mca/if/if.h"

#include "plugins/ompi/abi.h"
#include "support.h"

/* Our field, in a struct that starts at the base offset, is where theirs is and as large. */
#define SAME_FIELD(base, ours, our_field, theirs, their_field)                                     \
    assert_true((base) + offsetof(struct ours, our_field) == offsetof(theirs, their_field) &&      \
                sizeof(__typeof__(((struct ours *)NULL)->our_field)) ==                            \
                    sizeof(__typeof__(((theirs *)NULL)->their_field)))

#define HAS_TYPE(function, ...)                                                                    \
    assert_true(__builtin_types_compatible_p(__typeof__(function), __VA_ARGS__))

UNIT_TEST(constants)
{
    static const int pairs[][2] = {
        {ABI_ERR_NOT_AVAILABLE, OPAL_ERR_NOT_AVAILABLE},
        {ABI_TYPE_UNSIGNED_INT, MCA_BASE_VAR_TYPE_UNSIGNED_INT},
        {ABI_TYPE_STRING, MCA_BASE_VAR_TYPE_STRING},
        {ABI_TYPE_BOOL, MCA_BASE_VAR_TYPE_BOOL},
        {ABI_FLAG_VALID, MCA_BASE_VAR_FLAG_VALID},
        {ABI_FLAG_INTERNAL, MCA_BASE_VAR_FLAG_INTERNAL},
        {ABI_FLAG_DEFAULT_ONLY, MCA_BASE_VAR_FLAG_DEFAULT_ONLY},
        {ABI_FLAG_ENVIRONMENT_ONLY, MCA_BASE_VAR_FLAG_ENVIRONMENT_ONLY},
        {ABI_FLAG_DEREGISTER_WITH_GROUP, MCA_BASE_VAR_FLAG_DWG},
        {ABI_LEVEL_1, OPAL_INFO_LVL_1},
        {ABI_LEVEL_2, OPAL_INFO_LVL_2},
        {ABI_SCOPE_READONLY, MCA_BASE_VAR_SCOPE_READONLY},
        {ABI_SOURCE_DEFAULT, MCA_BASE_VAR_SOURCE_DEFAULT},
        {ABI_SOURCE_ENV, MCA_BASE_VAR_SOURCE_ENV},
        {ABI_SOURCE_FILE, MCA_BASE_VAR_SOURCE_FILE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_int_equal(pairs[i][0], pairs[i][1]);
}

UNIT_TEST(component)
{
    SAME_FIELD(0, abi_component, project, mca_base_component_t, mca_project_name);
    SAME_FIELD(0, abi_component, framework, mca_base_component_t, mca_type_name);
    SAME_FIELD(0, abi_component, name, mca_base_component_t, mca_component_name);
    SAME_FIELD(0, abi_component, open, mca_base_component_t, mca_open_component);
    SAME_FIELD(0, abi_component, register_params, mca_base_component_t,
               mca_register_component_params);
    assert_int_equal(offsetof(struct abi_component, metadata), sizeof(mca_base_component_t));
    assert_int_equal(sizeof(struct abi_component), sizeof(opal_if_base_component_t));
}

UNIT_TEST(lists_and_groups)
{
    const size_t item = sizeof(opal_list_item_t);
    SAME_FIELD(0, abi_class, size, opal_class_t, cls_sizeof);
    SAME_FIELD(sizeof(opal_object_t), abi_links, next, opal_list_item_t, opal_list_next);
    SAME_FIELD(sizeof(opal_object_t), abi_links, previous, opal_list_item_t, opal_list_prev);
    assert_int_equal(offsetof(opal_list_t, opal_list_sentinel) + item,
                     offsetof(opal_list_t, opal_list_length));
    SAME_FIELD(item, abi_file_value, name, mca_base_var_file_value_t, mbvfv_var);
    SAME_FIELD(item, abi_file_value, value, mca_base_var_file_value_t, mbvfv_value);
    SAME_FIELD(item, abi_file_value, file, mca_base_var_file_value_t, mbvfv_file);
    SAME_FIELD(item, abi_file_value, line, mca_base_var_file_value_t, mbvfv_lineno);
    SAME_FIELD(item, abi_group, project, mca_base_var_group_t, group_project);
    SAME_FIELD(item, abi_group, framework, mca_base_var_group_t, group_framework);
    SAME_FIELD(item, abi_group, component, mca_base_var_group_t, group_component);
}

UNIT_TEST(variables)
{
    const size_t head = sizeof(opal_object_t);
    const size_t tail = 2 * head + sizeof(struct abi_var_head);
    SAME_FIELD(head, abi_var_head, index, mca_base_var_t, mbv_index);
    SAME_FIELD(head, abi_var_head, group, mca_base_var_t, mbv_group_index);
    SAME_FIELD(head, abi_var_head, level, mca_base_var_t, mbv_info_lvl);
    SAME_FIELD(head, abi_var_head, type, mca_base_var_t, mbv_type);
    SAME_FIELD(head, abi_var_head, variable_name, mca_base_var_t, mbv_variable_name);
    SAME_FIELD(head, abi_var_head, full_name, mca_base_var_t, mbv_full_name);
    SAME_FIELD(head, abi_var_head, long_name, mca_base_var_t, mbv_long_name);
    SAME_FIELD(tail, abi_var_tail, synonyms, mca_base_var_t, mbv_synonyms.array_items);
    SAME_FIELD(tail, abi_var_tail, synonym_count, mca_base_var_t, mbv_synonyms.array_size);
    SAME_FIELD(tail, abi_var_tail, flags, mca_base_var_t, mbv_flags);
    SAME_FIELD(tail, abi_var_tail, scope, mca_base_var_t, mbv_scope);
    SAME_FIELD(tail, abi_var_tail, source, mca_base_var_t, mbv_source);
    SAME_FIELD(tail, abi_var_tail, synonym_for, mca_base_var_t, mbv_synonym_for);
    SAME_FIELD(tail, abi_var_tail, description, mca_base_var_t, mbv_description);
    SAME_FIELD(tail, abi_var_tail, enumerator, mca_base_var_t, mbv_enumerator);
    SAME_FIELD(tail, abi_var_tail, bind, mca_base_var_t, mbv_bind);
    SAME_FIELD(tail, abi_var_tail, storage, mca_base_var_t, mbv_storage);
    SAME_FIELD(tail, abi_var_tail, file_value, mca_base_var_t, mbv_file_value);
    assert_int_equal(tail + sizeof(struct abi_var_tail), sizeof(mca_base_var_t));
}

/* struct abi_functions has these with int for each enum, and void * for each struct pointer. */
UNIT_TEST(functions)
{
    HAS_TYPE(mca_base_var_register,
             int(const char *, const char *, const char *, const char *, const char *,
                 mca_base_var_type_t, mca_base_var_enum_t *, int, mca_base_var_flag_t,
                 mca_base_var_info_lvl_t, mca_base_var_scope_t, void *));
    HAS_TYPE(mca_base_var_register_synonym, int(int, const char *, const char *, const char *,
                                                const char *, mca_base_var_syn_flag_t));
    HAS_TYPE(mca_base_var_get_value,
             int(int, const void *, mca_base_var_source_t *, const char **));
    HAS_TYPE(&mca_base_var_group_find, __typeof__((struct abi_functions){0}.var_group_find));
    HAS_TYPE(mca_base_var_get, int(int, const mca_base_var_t **));
    HAS_TYPE(mca_base_var_group_get, int(int, const mca_base_var_group_t **));
    HAS_TYPE(&mca_base_var_deregister, __typeof__((struct abi_functions){0}.var_deregister));
    HAS_TYPE(&mca_base_var_find_by_name, __typeof__((struct abi_functions){0}.var_find_by_name));
    HAS_TYPE(&mca_base_var_cache_files, __typeof__((struct abi_functions){0}.var_cache_files));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants),        cmocka_unit_test(component),
        cmocka_unit_test(lists_and_groups), cmocka_unit_test(variables),
        cmocka_unit_test(functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
