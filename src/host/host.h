/* One snapshot of a host and of a process on it. Every condition is answered from this. */
#pragma once

#include "given.h"
#include "hardware.h"

/* The local rank of a process that no launcher has numbered. */
#define NO_LOCAL_RANK ""

/* It borrows all of its parts, and a NULL one is not known. */
typedef struct {
    const char *name;
    const Given *given; /* a statement beats the three fields below */
    Hardware *hardware;
    const char *openmpi; /* the whole version */
    const char *local_rank;
    bool is_launcher; /* mpirun or a daemon, which has no local rank whatever is stated */
    bool is_unbound;  /* `nearest` then keeps all devices, even of another host */
} Host;

enum answer host_answer(const Host *host, const struct condition *condition);

/* The process's local rank, or NO_LOCAL_RANK. NULL unless the host or its statements
 * leave exactly one. */
const char *host_local_rank(const Host *host);

/* What the nearest launcher says of this process, or NO_LOCAL_RANK. */
const char *own_local_rank(void);

/* True below `srun --pty` or salloc's shell, unless a further launcher has started this process. */
bool is_in_slurms_interactive_shell(void);

/* True if the local rank is this process's own, and so that of its descendants. */
bool is_started_as_rank(void);
