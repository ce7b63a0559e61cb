/* Usage: released_api FILE HOST. Makes every call of the first release's header. */
#include <mca-params/mca-params.h>

#include <stdio.h>
#include <string.h>

static void print_settings(struct mca_params_file *file, const char *host)
{
    struct mca_params_settings *settings = mca_params_resolve(&file, 1, host);
    printf("%zu settings, %s\n", mca_params_settings_count(settings),
           mca_params_settings_error(settings) ? "a fault" : "no fault");
    const struct mca_params_setting *setting;
    for (size_t i = 0; (setting = mca_params_settings_get(settings, i)); i++)
        printf("%s=%s %u\n", setting->key, mca_params_settings_find(settings, setting->key)->value,
               setting->line);
    const struct mca_params_section *section;
    for (size_t i = 0; (section = mca_params_settings_section(settings, i)); i++)
        printf("[%s] %u\n", section->patterns, section->line);
    mca_params_settings_free(settings);
}

static void print_faults(const char *text)
{
    struct mca_params_file *file = mca_params_file_from_text("text", text, strlen(text));
    struct mca_params_diagnostics *faults = mca_params_file_check(file);
    for (size_t i = 0; i < mca_params_diagnostics_count(faults); i++) {
        const struct mca_params_diagnostic *fault = mca_params_diagnostics_get(faults, i);
        printf("%s:%u:%u %s, %s\n", fault->file, fault->line, fault->column, fault->rule,
               fault->fix);
    }
    mca_params_diagnostics_free(faults);
    mca_params_file_free(file);
}

static void print_bandwidth(const char *text, const char *interface)
{
    struct mca_params_link_value *value = mca_params_link_value_parse(MCA_PARAMS_BANDWIDTH, text);
    uint32_t number = 0;
    if (!mca_params_link_value_error(value) &&
        mca_params_link_value_lookup(value, interface, &number))
        printf("%s has %u\n", interface, number);
    mca_params_link_value_free(value);
}

int main(int argc, char **argv)
{
    struct mca_params_file *file = mca_params_file_load(argc == 3 ? argv[1] : "");
    if (mca_params_file_is_missing(file))
        return 1;
    print_settings(file, argv[2]);
    mca_params_file_free(file);
    print_faults("\n--mca btl tcp\n");
    print_bandwidth("500, ib0=2Gbps", "ib0");
    return 0;
}
