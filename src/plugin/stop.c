#include "stop.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void stop(const char *cause, const char *remedy)
{
    fprintf(stderr, "mca-params: %s\nmca-params: stopping on %s. %s\n", cause, g_get_host_name(),
            remedy);
    /* Not exit(): a handler that calls MPI_Finalize would wait for the MPI_Init that we are in. */
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

void stop_for_ini(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    stop(cause, "To run without the INI files, set OMPI_MCA_mca_base_ini_files=none.");
}

void stop_unsupported(const char *missing)
{
    stop_for_ini("cannot work with this Open MPI: did not find %s", missing);
}
