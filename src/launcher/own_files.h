/* The plug-in is one file with a link for each later moment. People copy such things by hand. */
#pragma once

/* Where the links have become copies, the first to load holds the state. This is its symbol. */
const void *own_files_first_symbol(const char *name);

/* Stops the process if the links are gone, since nothing would take the values back. */
void own_files_require_links(void);
