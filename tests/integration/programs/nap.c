/* Preloaded into ranks on emulated hosts, where those that spin would starve those that work. */
#include <sched.h>
#include <unistd.h>

int sched_yield(void)
{
    return usleep(5000);
}
