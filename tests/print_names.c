/* Usage: print-names VERSION KEY... Prints the model's one name for each key, a line each. */
#include "ompi/names.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        g_autofree char *name = parameter_name(argv[i], release_of(argv[1]));
        puts(name);
    }
    return 0;
}
