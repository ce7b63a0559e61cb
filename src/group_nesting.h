/* Follows groups into groups. A file decides how deep that goes, so this does not recurse. */
#pragma once

#include "group_table.h"

/* Sets each group's depth, and marks the lines that close a cycle, go too deep or lead nowhere. */
void groups_measure_nesting(Groups *groups);
