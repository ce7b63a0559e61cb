/* The plug-in's own parameters, and the setup that Open MPI's answers give. */
#pragma once

#include "format/resolve.h"
#include "opal.h"
#include "process/setup.h"

/* True if the plug-in has run since Open MPI last made its variables. */
bool own_parameters_are_registered(const Opal *opal);

/* Registers those that choose the files and the host. False if Open MPI names no flat files. */
bool own_parameters_set_up(Setup *setup, const Opal *opal, const Environment *environment);

/* Registers mca_base_ini_report. An INI file may set it, so this comes last. */
void own_parameters_list_report(const Opal *opal);

/* Shows the matching sections in ompi_info. */
void own_parameters_publish_sections(const Opal *opal, const Resolution *resolution);
