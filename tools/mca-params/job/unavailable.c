/* Stands in for `measure` and `check` where PMIx's headers are missing. */
#include "cli.h"
#include "verbs.h"

static _Noreturn void refuse(const char *verb)
{
    die("this build has no %s: install PMIx's headers, and build with -Dmeasure=enabled", verb);
}

int verb_measure(const struct options *options G_GNUC_UNUSED)
{
    refuse("measure");
}

int verb_check(const struct options *options G_GNUC_UNUSED)
{
    refuse("check");
}
