/* What UCX, libfabric and NCCL are left to use, and what they pay no heed to. */
#pragma once

#include "transport_reach.h"

extern const struct reach_words ucx_words;
extern const struct reach_words ofi_words;
extern const struct reach_words nccl_words;

/* For a list of transports or providers. The name is the parameter's one name. */
void check_choice_list(Lint *lint, const Assignment *assignment, const char *name);

void check_ucx(const struct group_check *check, struct mutual_reach *transports);
void check_ofi(const struct group_check *check, struct mutual_reach *providers);
void check_nccl(const struct group_check *check, struct mutual_reach *transports);
