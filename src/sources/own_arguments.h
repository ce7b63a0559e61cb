/* The command line of the launcher that has loaded a plug-in. */
#pragma once

/* Without the program's name, and up to a "--". The caller frees them with g_strfreev(). */
char **own_arguments_read(void);
