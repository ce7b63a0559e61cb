/*
 * What is known of the job's hosts and their links. Every process builds the same survey from the
 * same messages, and so comes to the same plan without being told.
 */
#pragma once

#include "host_set.h"

enum {
    INTERFACE_NAME_SIZE = 16,
    TOKEN_BYTES = 16,
};

/* Why a link is left out. Of the faults of a call, a later one says more than an earlier one. */
enum fault {
    FAULT_NONE,
    /* Faults that a host sees by itself. */
    FAULT_DOWN,
    FAULT_NO_CARRIER,
    FAULT_NO_ADDRESS,
    FAULT_BAD_NAME,
    FAULT_ALIAS,
    FAULT_CANNOT_LISTEN,
    /* Faults of a call. */
    FAULT_NO_ROUTE,
    FAULT_PEER_DETOUR,
    FAULT_NO_ANSWER,
    FAULT_REFUSED,
    FAULT_SILENT,
    FAULT_STRANGER,
    FAULT_DETOUR,
    FAULT_OWN_ADDRESS,
    /* Faults that show among all calls. */
    FAULT_ALONE,
    FAULT_SOME_UNREACHED,
    FAULT_SEVERAL_ADDRESSES,
    FAULT_PEERS_LEFT_OUT,
    FAULT_STALLED,
    FAULT_UNMATCHED,
    FAULT_COUNT,
};

/* An interface as its host announces it. This travels between hosts as it is. */
struct interface {
    char name[INTERFACE_NAME_SIZE];
    guint32 device;  /* the kernel's index */
    guint32 address; /* IPv4, in host byte order */
    guint32 mask;
    guint16 port;
    guint8 fault;
    guint8 has_more_addresses;        /* on its device, with or without a label */
    guint8 call_token[TOKEN_BYTES];   /* proves that a caller is of this job */
    guint8 answer_token[TOKEN_BYTES]; /* proves that the call came to this interface */
};

/* One host's interface. A link is known by its index in the survey. */
struct link {
    struct interface interface;
    guint host;
    enum fault fault;
    /* The best with any partner, or 0. A slow partner or a stall can only make a figure worse. */
    double sent_mbps;
    double received_mbps;
    double latency_us;
};

struct host {
    guint rank;
    guint first_link; /* its links follow each other, in the kernel's order */
    guint end_link;
};

/* What came of a call between two links. This travels too. */
struct trial {
    guint32 from;
    guint32 to;
    guint32 fault;
    float sent_mbps;
    float received_mbps;
    float latency_us;
};

typedef struct survey {
    HostSet *names;      /* by host index */
    GArray *hosts;       /* struct host */
    GArray *links;       /* struct link */
    GPtrArray *networks; /* index lists of links that reach each other, at most one of a host */
} Survey;

Survey *survey_new(void);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* A host's further processes add nothing. Fails for a name that no section can single out. */
bool survey_add_process(Survey *survey, guint rank, const char *host_name,
                        const struct interface *interfaces, guint count, GError **error);
/* Fails unless there are two hosts, and a section for one cannot reach another. */
bool survey_check_hosts(const Survey *survey, GError **error);
/* Keeps the best figures of the trials that went well. */
void survey_add_figures(Survey *survey, const GArray *trials);

/* The caller frees these. The second is like "eth0,eno1 (10.0.0.0/24)". */
char *survey_fold_hosts_of(const Survey *survey, const GArray *links);
char *survey_describe_network(const Survey *survey, const GArray *network);

static inline struct link *survey_link(const Survey *survey, guint link)
{
    return &g_array_index(survey->links, struct link, link);
}

static inline const struct host *survey_host(const Survey *survey, guint host)
{
    return &g_array_index(survey->hosts, struct host, host);
}

static inline bool same_subnet(const struct interface *a, const struct interface *b)
{
    return a->mask == b->mask && (a->address & a->mask) == (b->address & b->mask);
}
