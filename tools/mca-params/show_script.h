/* The formats of `show` that other programs take values from. Both name what they leave out. */
#pragma once

#include "ompi/names.h"
#include "resolve.h"

void print_conf_line(const struct setting *setting, Release release);

/* Lines that give this process's shell the environment that `exec` would make of it. */
void print_shell_script(const Resolution *resolution, const char *host, bool from_named_files,
                        const GPtrArray *lines_for_some_ranks);
