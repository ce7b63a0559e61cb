#include "transports.h"

struct name {
    const char *text;
    guint bits;
    bool is_alias;
};

/* These end with a NULL text. */
static const struct name transports[] = {
    {"tcp", UCX_TCP, false},
    {"rc", UCX_RC_VERBS | UCX_RC_MLX5, true},
    {"rc_v", UCX_RC_VERBS, true},
    {"rc_x", UCX_RC_MLX5, true},
    {"rc_verbs", UCX_RC_VERBS, false},
    {"rc_mlx5", UCX_RC_MLX5, false},
    {"ud", UCX_UD_VERBS | UCX_UD_MLX5, true},
    {"ud_v", UCX_UD_VERBS, true},
    {"ud_x", UCX_UD_MLX5, true},
    {"ud_verbs", UCX_UD_VERBS, false},
    {"ud_mlx5", UCX_UD_MLX5, false},
    {"dc", UCX_DC_MLX5, true},
    {"dc_x", UCX_DC_MLX5, true},
    {"dc_mlx5", UCX_DC_MLX5, false},
    {"ib", UCX_RDMA, true},
    {"srd", UCX_SRD, false},
    {"gga", UCX_GGA, true},
    {"gga_mlx5", UCX_GGA, false},
    {"ugni", UCX_UGNI, true},
    {"ugni_smsg", UCX_UGNI, false},
    {"ugni_rdma", UCX_UGNI, false},
    {"ugni_udt", UCX_UGNI, false},
    {"self", UCX_SELF, false},
    {"sm", UCX_SHARED_MEMORY, true},
    {"shm", UCX_SHARED_MEMORY, true},
    {"mm", UCX_SHARED_MEMORY, true},
    {"posix", UCX_SHARED_MEMORY, false},
    {"sysv", UCX_SHARED_MEMORY, false},
    {"xpmem", UCX_SHARED_MEMORY, false},
    {"knem", UCX_SHARED_MEMORY, false},
    {"cma", UCX_SHARED_MEMORY, false},
    {"cuda", UCX_GPU_IPC | UCX_GPU_COPY, true},
    {"cuda_ipc", UCX_GPU_IPC, false},
    {"cuda_copy", UCX_GPU_COPY, false},
    {"gdr_copy", UCX_GPU_COPY, false},
    {"rocm", UCX_GPU_IPC | UCX_GPU_COPY, true},
    {"rocm_ipc", UCX_GPU_IPC, false},
    {"rocm_copy", UCX_GPU_COPY, false},
    {"rocm_gdr", UCX_GPU_COPY, false},
    {"ze", UCX_GPU_COPY, true},
    {"ze_ipc", UCX_GPU_COPY, false},
    {"ze_copy", UCX_GPU_COPY, false},
    {"ze_gdr", UCX_GPU_COPY, false},
    {"gaudi", UCX_GPU_COPY, true},
    {"gaudi_gdr", UCX_GPU_COPY, false},
    {"rc_gda", UCX_GPU_COPY, false},
    /* These only set up connections, or are gone. */
    {"rdmacm", 0, false},
    {"sockcm", 0, false},
    {"cm", 0, false},
    {0},
};

static const struct name providers[] = {
    {"tcp", OFI_TCP, false},
    {"sockets", OFI_SOCKETS, false},
    {"net", OFI_NET, false},
    {"udp", OFI_UDP, false},
    {"shm", OFI_SHARED_MEMORY, false},
    {"sm2", OFI_SHARED_MEMORY, false},
    {"verbs", 1 << 5, false},
    {"efa", 1 << 6, false},
    {"cxi", 1 << 7, false},
    {"psm", 1 << 8, false},
    {"psm2", 1 << 9, false},
    {"psm3", 1 << 10, false},
    {"opx", 1 << 11, false},
    {"gni", 1 << 12, false},
    {"usnic", 1 << 13, false},
    {"ucx", 1 << 14, false},
    {"mlx", 1 << 14, false},
    {"lpp", 1 << 15, false},
    /* These are layers, which need one of the others below them. */
    {"ofi_rxm", 0, false},
    {"ofi_rxd", 0, false},
    {"ofi_mrail", 0, false},
    {"rstream", 0, false},
    {0},
};

/* A bit that stands for several transports is gone only if an alias excludes them all. */
enum {
    UCX_FAMILIES = UCX_UGNI | UCX_GPU_IPC | UCX_GPU_COPY | UCX_SHARED_MEMORY
};

static bool is_ucx(enum transport_list list)
{
    return list == LIST_UCX_TLS || list == LIST_PML_UCX_TLS;
}

static bool read_transport(enum transport_list list, struct span item, bool excludes, guint *bits)
{
    span_skip_nocase(&item, "\\");
    /* "ud:aux" only helps another transport to connect. */
    const char *colon = span_find(item, ':');
    struct span text = {item.start, colon ? colon : item.end};
    for (const struct name *name = transports; name->text; name++) {
        if (!span_equals(text, name->text) || (name->is_alias && list == LIST_PML_UCX_TLS))
            continue;
        guint kept = excludes && !name->is_alias ? UCX_FAMILIES : 0;
        *bits |= colon ? 0 : name->bits & ~kept;
        return true;
    }
    return false;
}

/* "verbs;ofi_rxm" is verbs under a layer. To exclude that leaves verbs itself. */
static bool read_provider(enum transport_list list, struct span item, bool excludes, guint *bits)
{
    const char *layer = span_find(item, ';');
    struct span core = {item.start, layer ? layer : item.end};
    bool is_known = false;
    for (const struct name *name = providers; name->text; name++) {
        bool is_prefix = g_ascii_strncasecmp(name->text, core.start, span_length(core)) == 0;
        if (!is_prefix || (name->text[span_length(core)] && (layer || list == LIST_FI_PROVIDER)))
            continue;
        is_known = true;
        *bits |= excludes && layer ? 0 : name->bits;
    }
    return is_known;
}

static bool read_item(enum transport_list list, struct span item, bool excludes, guint *bits)
{
    return (is_ucx(list) ? read_transport : read_provider)(list, item, excludes, bits);
}

static bool means_all(enum transport_list list, struct span value)
{
    return is_ucx(list) && span_equals(value, list == LIST_UCX_TLS ? "all" : "any");
}

bool transports_know(enum transport_list list, struct span item)
{
    return means_all(list, item) || read_item(list, item, false, &(guint){0});
}

bool transports_read(enum transport_list list, const char *value, guint *allowed)
{
    const guint all = is_ucx(list) ? UCX_ALL : OFI_ALL;
    struct span rest = span_trim(span_of(value ? value : ""));
    *allowed = all;
    if (!value || means_all(list, rest))
        return true;
    bool excludes = list == LIST_PROVIDER_EXCLUDE ||
                    (list != LIST_PROVIDER_INCLUDE && span_skip_nocase(&rest, "^"));
    guint bits = 0;
    for (struct span item; span_split(&rest, ',', &item);) {
        if (!span_is_empty(item) && !read_item(list, item, excludes, &bits))
            return false;
    }
    /* libfabric filters no provider out unless it is given one that is no layer. */
    if (excludes || bits || is_ucx(list))
        *allowed = excludes ? all & ~bits : bits;
    return true;
}

GPtrArray *transports_names(enum transport_list list)
{
    GPtrArray *names = g_ptr_array_new();
    for (const struct name *name = is_ucx(list) ? transports : providers; name->text; name++) {
        if (!name->is_alias || list != LIST_PML_UCX_TLS)
            g_ptr_array_add(names, (char *)name->text);
    }
    return names;
}
