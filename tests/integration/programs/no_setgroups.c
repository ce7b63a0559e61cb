/*
 * Preloaded into Slurm's daemons, which die if they cannot set their supplementary groups. A user
 * namespace made without privileges has only one group, and refuses every such call.
 */
#include <grp.h>

int setgroups(size_t count, const gid_t *groups)
{
    (void)count;
    (void)groups;
    return 0;
}

int initgroups(const char *user, gid_t group)
{
    (void)user;
    (void)group;
    return 0;
}
