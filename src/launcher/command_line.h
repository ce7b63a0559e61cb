/* What PRRTE will take from its flags. It has not parsed them yet when the plug-in runs. */
#pragma once

#include "sources/environment.h"
#include "sources/launcher_words.h"

/* The last value that a flag gives this parameter, or NULL. */
const char *command_line_value(const LauncherFlags *flags, const char *key);

/* Sets the PRTE_MCA_* and PMIX_MCA_* variables that PRRTE is about to set for its flags. */
void command_line_set_launcher_variables(const LauncherFlags *flags, Environment *environment);
