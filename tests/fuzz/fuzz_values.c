/* A bandwidth or latency value: a fault lies within the text, and leaves no number behind. */
#include "fuzz.h"

#include <mca-params/mca-params.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = input_as_string(data, size);
    struct mca_params_link_value *value =
        mca_params_link_value_parse(size % 2 ? MCA_PARAMS_LATENCY : MCA_PARAMS_BANDWIDTH, text);
    const struct mca_params_diagnostic *error = mca_params_link_value_error(value);
    bool found = mca_params_link_value_lookup(value, "eth0", &(uint32_t){0});
    g_assert(!error || (!found && error->column - 1 + error->length <= strlen(text)));
    mca_params_link_value_free(value);
    return 0;
}
