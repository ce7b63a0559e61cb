/* "PATTERN HOST": the matcher, the index and the naive model must agree. */
#include "fuzz.h"
#include "indexes.h"
#include "naive_match.h"
#include "patterns.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *pattern = input_as_string(data, size);
    char *name = strrchr(pattern, ' ');
    if (!name)
        return 0;
    *name++ = '\0';
    struct host_name host;
    struct span text = span_of(pattern);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new(4);
    diagnostics_enter_line(diagnostics, 1, pattern);
    if (!pattern_check(text, diagnostics) || !host_name_init(&host, name))
        return 0;

    g_autoptr(GArray) patterns = g_array_append_val(g_array_new(FALSE, FALSE, sizeof text), text);
    g_autoptr(GArray) found = index_list_new();
    struct pattern_index *index = pattern_index_new(patterns);
    pattern_index_match(index, &host, found);
    pattern_index_free(index);

    bool matches = pattern_matches(text, &host);
    g_assert(matches == (found->len == 1));
    g_assert(host.length > 32 || matches == naive_matches(pattern, name));
    return 0;
}
