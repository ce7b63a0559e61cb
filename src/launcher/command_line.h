/* The parameters on PRRTE's command line. It has not parsed them yet when the plug-in runs. */
#pragma once

#include "sources/environment.h"

/* The word after the last one that equals `option`, or NULL. */
const char *command_line_value(char *const *arguments, const char *option);

/* Sets the PRTE_MCA_* and PMIX_MCA_* variables that PRRTE is about to set for its flags. */
void command_line_set_launcher_variables(char *const *arguments, Environment *environment);
