/*
 * A daemon has no local rank, so a header that asks for one may hold for a rank and not for its
 * daemon, or the other way round. A cluster tells the two apart in a document that is split here.
 */
#pragma once

#include "document.h"
#include "ompi/names.h"

/*
 * Under such a header, the lines that only daemons read move to a section of their own. That has
 * the same header, and stands just before what is left for the ranks.
 */
void split_off_daemon_sections(Document *document, Release release);

static inline bool term_is_local_rank(const struct term *term)
{
    return term->kind == TERM_CONDITION && condition_of(term->text).kind == CONDITION_LOCAL_RANK;
}

static inline bool is_daemon_section(const Document *document, guint index)
{
    const char *header = document_section(document, index)->line_start;
    return header && index + 1 < document->sections->len &&
           header == document_section(document, index + 1)->line_start;
}
