/* What UCX, libfabric and NCCL are left to use, and what they pay no heed to. */
#pragma once

#include "transport_group.h"

/* For a list of transports or providers. The name is the parameter's one name. */
void check_choice_list(Lint *lint, const Assignment *assignment, const char *name);

void check_ucx(const struct group_check *check);
void check_ofi(const struct group_check *check);
void check_nccl(const struct group_check *check);
