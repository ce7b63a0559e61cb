/*
 * What is known of the job's hosts and their links. Every process builds the same survey from the
 * same messages, and so comes to the same plan without being told.
 */
#pragma once

#include "base/ip_network.h"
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
    FAULT_FURTHER_ADDRESS, /* with no label of its own; it is worth no remark */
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
    FAULT_PACKETS_TOO_LARGE,
    /* Faults that show among all calls. */
    FAULT_ALONE,
    FAULT_SOME_UNREACHED,
    FAULT_SEVERAL_ADDRESSES,
    FAULT_PEERS_LEFT_OUT,
    FAULT_STALLED,
    FAULT_UNMATCHED,
    FAULT_OUT_OF_ORDER,
    FAULT_COUNT,
};

/* An interface as its host announces it. This travels between hosts as it is. */
struct interface {
    char name[INTERFACE_NAME_SIZE];
    guint32 device;  /* the kernel's index */
    guint32 address; /* IPv4, in host byte order */
    guint32 mask;
    guint32 mtu;
    guint32 stated_mbps; /* its btl_tcp_bandwidth in an INI file, or 0 */
    guint16 port;
    guint8 fault;
    guint8 has_more_addresses; /* on its device, with or without a label */
    guint8 hangs_own_open_mpi; /* because of those */
    guint8 filters_by_route;   /* rp_filter: it drops what comes from another interface's network */
    guint8 call_token[TOKEN_BYTES];   /* proves that a caller is of this job */
    guint8 answer_token[TOKEN_BYTES]; /* proves that the call came to this interface */
};

/* One host's interface. A link is known by its index in the survey. */
struct link {
    struct interface interface;
    guint host;
    enum fault fault;
    guint network; /* its index, after networks_nest() */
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
    HostSet *names;          /* by host index */
    GArray *hosts;           /* struct host */
    GArray *links;           /* struct link */
    GPtrArray *networks;     /* index lists of links that reach each other, at most one of a host */
    bool lists_widest_first; /* see networks_make_safe() */

} Survey;

Survey *survey_new(void);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Fails for a name that no section can single out. */
bool survey_add_process(Survey *survey, guint rank, const char *host_name,
                        const struct interface *interfaces, guint count, GError **error);
/* Fails unless there are two hosts, and a section for one cannot reach another. */
bool survey_check_hosts(const Survey *survey, GError **error);
/* Keeps the best figures of the trials that went well. */
void survey_add_figures(Survey *survey, const GArray *trials);

/* The caller frees these. The second is like "eth0,eno1 (10.0.0.0/24)". */
char *survey_fold_hosts_of(const Survey *survey, const GArray *links);
char *survey_describe_network(const Survey *survey, const GArray *network);

/* The text is static. */
const char *fault_text(enum fault fault);

static inline struct ip_network address_of(const struct interface *interface)
{
    guint32 a = interface->address;
    return (struct ip_network){{a >> 24, a >> 16 & 255, a >> 8 & 255, a & 255},
                               (guint8)__builtin_popcount(interface->mask),
                               false};
}

static inline struct ip_network subnet_of_interface(const struct interface *interface)
{
    struct ip_network address = address_of(interface);
    return ip_network_of(&address, address.prefix);
}

static inline GArray *trials_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct trial));
}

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

/* networks.c: from trial calls to the networks that a job can use. */

/* The calls (struct trial) that a host should try. Their number grows with the hosts' logarithm. */
GArray *networks_plan_probes(const Survey *survey, guint host);
/* The same for each host up to that distance in the order of ranks. */
GArray *networks_plan_neighbours(const Survey *survey, guint host, guint distance);
/* The host's calls to every other member of its networks. */
GArray *networks_plan_every_pair(const Survey *survey, guint host);

/* Fills the survey's networks from all hosts' probes, and gives each other link its fault. */
void networks_find(Survey *survey, const GArray *probes);

/* Takes out the links that are to blame for calls within a network that have failed. */
void networks_drop_unreached(Survey *survey, const GArray *failures);

/* Takes out the links that got no figures, or are to blame for transfers that failed. */
void networks_drop_stalled(Survey *survey, const GArray *transfers);

/*
 * Leaves each network only hosts that the one before it has too. Otherwise two hosts would each
 * have a link that the other lacks, and Open MPI 4.1 would pair those and hang.
 */
void networks_nest(Survey *survey);

/*
 * Finds an order for the hosts' lists in which Open MPI 4.1 connects any two of them, and leaves
 * out networks until there is one. The networks are nested.
 */
void networks_make_safe(Survey *survey);
/* The host's links that are left, in that order. The caller frees the index list. */
GArray *networks_links_of(const Survey *survey, guint host);

/*
 * figures.c: who measures with whom. A pair shows only the slower of its two links, so each member
 * of a network gets several partners, and one that looks slow gets a fast one.
 */

enum {
    PAIRING_ROUNDS = 3
};

/* A member's partner in each round. One that sits a round out is its own partner. */
struct partners {
    guint in_round[PAIRING_ROUNDS];
};

/* The last round is needless if all members have come out equal. */
bool pairing_needs_round(const double *rates, guint count, guint round);
/* Fills in one round, given the earlier ones and each member's best rate so far, or 0. */
void pairing_plan_round(struct partners *members, const double *rates, guint count, guint round);

/* How much of a stream had arrived at a time, counted from its first bytes. */
struct arrival {
    double seconds;
    double bytes;
};

/* Whether a stream with these arrivals has run long enough. */
bool arrivals_suffice(const GArray *arrivals);
/* The steady rate, which neither a burst at the start nor a few stalls move. 0 if too short. */
double arrivals_mbps(const GArray *arrivals);

/* Two values are alike if the larger is at most `ratio` times the smaller, plus `slack`. */
struct likeness {
    double ratio;
    double slack;
};

bool are_alike(double a, double b, struct likeness likeness);
/* Replaces each value by the median of the run of alike values that it is in. */
void merge_alike(double *values, guint count, struct likeness likeness);

/* Of two middle values, the larger. The count is not 0. */
double median(const double *values, guint count);
/* To three digits, at least 1, and within what Open MPI's parameters hold. */
guint round_figure(double value);

/* sides.c: the pairs of hosts between which something fails, in few words. */

/* Each host of one side has the trouble with each host of the other. */
struct sides {
    char *hosts; /* folded: the one host that is to blame, or else all */
    char *text;  /* "between n2 and n[3-8]" */
};

/* Takes an index list of two hosts for each pair. The caller frees the array of struct sides. */
GArray *sides_of_pairs(const HostSet *names, const GArray *pairs);

/* Calls that have failed alike. */
struct blocked_calls {
    enum fault fault;
    char *hosts;
    char *text; /* the network, the sides and the cause */
};

/* The caller frees the array of struct blocked_calls. */
GArray *sides_of_failures(const Survey *survey, const GArray *failures);
