/* The formats of `show` that other programs take values from. Both name what they leave out. */
#pragma once

#include "process/process.h"

void print_conf_line(const struct setting *setting, Release release);

/*
 * Lines that give this process's shell the environment that `exec` would make of it. The values
 * must be those against the shell's own environment. `any_rank` is as in struct export_request.
 */
void print_shell_script(const ProcessValues *values, const char *host, bool from_named_files,
                        const ProcessValues *any_rank);
