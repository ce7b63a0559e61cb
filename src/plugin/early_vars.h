/* Variables that registered before the plug-in was loaded, and have looked their values up. */
#pragma once

#include "delivery.h"

void early_vars_apply(struct delivery *delivery, const struct setting *setting,
                      struct opal_var var);
/* Under OMPIHOME, Open MPI skips the override file and lets the system file beat the user's. */
void early_vars_restore_order(const struct delivery *delivery);
/* Open MPI enforces two rules among these right after it registers them, so before our values. */
void early_vars_enforce_rules(const struct delivery *delivery);
