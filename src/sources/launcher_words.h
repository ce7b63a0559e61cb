/* Which words of its command line mpirun takes as its own flags, and for which of its programs. */
#pragma once

#include "model/versions.h"

/*
 * Each gives the flags with their values, and a ":" between those of two programs. It leaves out
 * the programs' names and arguments. The caller frees the result.
 */
char **launcher_words_among(char *const *arguments, enum ompi_series series);
/* From this process's command line and its --app file. */
char **launcher_words_read_own(enum ompi_series series);

enum {
    NO_PROGRAM = -1
};

unsigned launcher_words_count_programs(char *const *words);
/*
 * Under 5.0, the flags that hold for the whole job, and for the program with this number from 0.
 * The caller frees the result.
 */
char **launcher_words_for_program(char *const *words, int program);

/* The name of an option without its dashes, of which mpirun takes one or two. Else "". */
const char *launcher_option_name(const char *word);
