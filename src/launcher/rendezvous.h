/*
 * prun and pterm look for a running prte below $TMPDIR only. An INI line that moves its session
 * folder must not hide it from them.
 */
#pragma once

#include "model/levels.h"
#include "prrte.h"

/* Points PMIx at the folder, if this process connects to a prte and this user has one there. */
void rendezvous_follow_session(const Prrte *prrte, const Outcome *outcome);
