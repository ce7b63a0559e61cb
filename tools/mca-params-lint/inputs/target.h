/* Gathers what a file is checked against. These die when something named cannot be had. */
#pragma once

#include "host/given.h"
#include "interfaces.h"
#include "registry.h"

/* What a file is checked against. Each part may be NULL. */
struct target {
    GPtrArray *registries; /* one for each build; may be empty */
    const Given *given;
    HostSet *hosts;
    struct interfaces *interfaces;
    GHashTable *ignored; /* a set of struct rule */
};

/* From saved output, or else the program, or else the ompi_info on PATH. NULL if there is none. */
struct registry *load_registry(const char *saved, const char *program);

/* Reads saved output, and adds what the catalog knows beyond it. */
struct registry *registry_parse(const File *file, GError **error);
