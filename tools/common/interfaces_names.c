#include "interfaces_names.h"

/* The kernel drivers' own names, and those that rdma-core's rules for udev give. */
static const char *const device_prefixes[] = {
    "bnxt_re", "cxgb3_", "cxgb4_", "efa_",  "erdma_", "hfi1_", "hns_",   "i40iw",     "ionic_",
    "ipath",   "irdma",  "iwp",    "mana_", "mlx4_",  "mlx5_", "mthca",  "ocrdma",    "opap",
    "qedr",    "qib",    "rdmap",  "rocep", "rxe",    "siw",   "usnic_", "vmw_pvrdma"};

/* udev names an InfiniBand card and its IP interface alike; sites give these to both kinds. */
static const char *const shared_prefixes[] = {"ibo", "ibp", "ibs", "ibP", "hca", "rdma", "roce"};

static bool starts_with(struct span text, struct span prefix)
{
    return span_length(text) >= span_length(prefix) &&
           memcmp(text.start, prefix.start, span_length(prefix)) == 0;
}

enum name_kind name_kind_of(struct span name)
{
    struct span literal = {name.start, name.start};
    while (literal.end < name.end && !is_one_of(*literal.end, "*?["))
        literal.end++;

    enum name_kind kind = NAME_OF_INTERFACE;
    for (size_t i = 0; i < G_N_ELEMENTS(device_prefixes); i++) {
        struct span prefix = span_of(device_prefixes[i]);
        if (starts_with(literal, prefix))
            return NAME_OF_DEVICE;
        if (literal.end < name.end && starts_with(prefix, literal))
            kind = span_length(literal) < 3 ? NAME_OF_EITHER : NAME_OF_DEVICE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shared_prefixes); i++) {
        if (starts_with(literal, span_of(shared_prefixes[i])))
            return NAME_OF_EITHER;
    }
    return kind;
}

bool is_usual_interface(struct span name)
{
    static const char *const prefixes[] = {"bond", "br", "docker", "em", "en", "eth", "ib", "lo"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (starts_with(name, span_of(prefixes[i])))
            return name_kind_of(name) == NAME_OF_INTERFACE;
    }
    return false;
}
