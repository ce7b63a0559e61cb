/* Usage: lookup FILE HOST KEY. A whole program on the public API. */
#include <mca-params/mca-params.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct mca_params_file *file = mca_params_file_load(argv[1]);
    struct mca_params_settings *settings = mca_params_resolve(&file, 1, argv[2]);
    const struct mca_params_setting *setting = mca_params_settings_find(settings, argv[argc - 1]);
    if (setting)
        printf("%s from line %u\n", setting->value, setting->line);
    mca_params_settings_free(settings);
    mca_params_file_free(file);
    return !setting;
}
