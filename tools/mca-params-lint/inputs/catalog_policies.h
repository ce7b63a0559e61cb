/* How mpirun reads a default for mapping, ranking or binding, which ompi_info calls a string. */
#pragma once

#include "registry.h"

struct policy_fault {
    struct span word;    /* the part of the text that mpirun refuses */
    const char *choices; /* what may stand there, with blanks between */
    bool is_an_option;   /* mpirun takes the word on its command line, but not as a default */
};

/* False if the key sets no policy, or if mpirun takes the text. */
bool find_policy_fault(const struct registry *registry, const char *key, const char *text,
                       struct policy_fault *fault);
