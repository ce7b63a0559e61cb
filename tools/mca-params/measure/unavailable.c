/* Stands in for the rest of this folder where PMIx's headers are missing. */
#include "cli.h"
#include "verbs.h"

int verb_measure(const struct options *options G_GNUC_UNUSED)
{
    die("this build has no measure: install PMIx's headers, and build with -Dmeasure=enabled");
}
