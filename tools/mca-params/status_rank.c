/* A real rank of any Open MPI: loads its libmpi, starts it, and says what it has taken. */
#include "cli.h"
#include "param_key.h"
#include "verbs.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MPI_THREAD_SINGLE = 0,
    DUMP_PARSABLE = 1,
};

static void *require(void *library, const char *symbol)
{
    void *address = dlsym(library, symbol);
    if (!address)
        die("this MPI library has no %s", symbol);
    return address;
}

/* The lines are those of `ompi_info --parsable`. */
static void print_parameter(void *library, const char *name)
{
    int (*find)(const char *name, int *index);
    int (*dump)(int index, char ***lines, int form);
    *(void **)&find = require(library, "mca_base_var_find_by_name");
    *(void **)&dump = require(library, "mca_base_var_dump");
    int index;
    g_auto(GStrv) lines = NULL;
    if (find(name, &index) != 0 || dump(index, &lines, DUMP_PARSABLE) != 0)
        return;
    for (char **line = lines; *line; line++)
        puts(*line);
}

/* A variable that is set shows as a parameter too, with its value escaped to fit one line. */
static void print_variable(const char *key)
{
    const char *value = getenv(param_key_env_name(key));
    g_autofree char *escaped = value ? g_uri_escape_string(value, NULL, FALSE) : NULL;
    if (escaped)
        printf("mca:env:base:param:%s:value:%s\n", key, escaped);
}

/* The operands are the path of libmpi, the file to write, and then the keys. */
int verb_be_rank(const struct options *options)
{
    void *library =
        options->operand_count >= 2 ? dlopen(options->operands[0], RTLD_LAZY | RTLD_GLOBAL) : NULL;
    if (!library)
        die("cannot load the MPI library: %s",
            options->operand_count >= 2 ? dlerror() : "none is named");
    int (*init)(int *argc, char ***argv);
    int (*register_all_components)(int thread_level, int *provided);
    int (*finalize)(void);
    *(void **)&init = require(library, "MPI_Init");
    *(void **)&register_all_components = require(library, "MPI_T_init_thread");
    *(void **)&finalize = require(library, "MPI_Finalize");

    init(NULL, NULL);
    register_all_components(MPI_THREAD_SINGLE, &(int){0});
    if (!freopen(options->operands[1], "w", stdout))
        die("cannot write %s: %s", options->operands[1], strerror(errno));
    for (char **key = options->operands + 2; *key; key++) {
        if (param_key_env_name(*key))
            print_variable(*key);
        else
            print_parameter(library, *key);
    }
    fflush(stdout);
    return finalize();
}
