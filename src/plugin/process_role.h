/* What kind of program has loaded us. In 4.1, every program of Open MPI does. */
#pragma once

enum process_role {
    ROLE_RANK,     /* and ompi_info */
    ROLE_LAUNCHER, /* mpirun and orted */
    ROLE_COMPILER, /* mpicc and the like: they use no value, so no fault should stop them */
};

enum process_role process_role(void);
