/* Makes a function the entry of a plug-in that poses as a component. */
#pragma once

#include "abi.h"

/* Open MPI calls the function when the framework registers, and finds it by this symbol. */
#define OPAL_COMPONENT(framework_name, function)                                                   \
    const struct abi_component mca_##framework_name##_ini_component = {                            \
        .mca_version = {2, 1, 0},                                                                  \
        .project = "opal",                                                                         \
        .framework = #framework_name,                                                              \
        .framework_version = {2, 0, 0},                                                            \
        .name = "ini",                                                                             \
        .register_params = (function),                                                             \
    }

/* The function's result. Open MPI then drops the component without a message. */
#define OPAL_COMPONENT_DECLINES ABI_ERR_NOT_AVAILABLE
