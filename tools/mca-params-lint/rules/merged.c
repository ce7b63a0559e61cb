#include "merged.h"

#include "inputs/network.h"
#include "inputs/ompi_reading.h"

static void check_self(Lint *lint, const GroupView *view, guint group)
{
    const struct setting *btl = lint_effective(view, "btl").setting;
    if (!btl || selection_allows(btl->value, "self") ||
        !selection_allows(lint_effective(view, "pml").value, "ob1"))
        return;
    struct finding *finding =
        findings_add_for_group(&lint->findings, RULE_MISSING_SELF, at_setting(btl), 0, group);
    if (!finding)
        return;
    finding_say(finding, "'self' is missing, so a rank cannot send to itself");
    if (*btl->value == '^')
        finding_hint(finding, "do not exclude it");
    else
        finding_hint(finding, "write '%s,self'", EXCERPT_STR(btl->value));
}

static bool excludes_loopback(const char *list)
{
    const guint32 loopback = 0x7f000001;
    struct span rest = span_of(list);
    for (struct span item; span_split(&rest, ',', &item);) {
        guint32 address;
        unsigned prefix;
        if (span_equals(item, "lo") || span_equals(item, "l") ||
            (network_parse(item, &address, &prefix) &&
             (guint64)(address ^ loopback) >> (32 - prefix) == 0))
            return true;
    }
    return false;
}

static void check_loopback(Lint *lint, const GroupView *view, guint group)
{
    const struct setting *exclude = lint_effective(view, "btl_tcp_if_exclude").setting;
    if (!exclude || excludes_loopback(exclude->value) ||
        lint_effective(view, "btl_tcp_if_include").value)
        return;
    struct finding *finding = findings_add_for_group(&lint->findings, RULE_LOOPBACK_NOT_EXCLUDED,
                                                     at_setting(exclude), 0, group);
    if (finding) {
        const char *list = exclude->value;
        finding_say(finding, "this list replaces the default, so loopback is no longer excluded");
        finding_hint(finding, "write 'lo%s%s'", *list ? "," : "", EXCERPT_STR(list));
    }
}

void check_merged(Lint *lint, const GroupView *view, guint group)
{
    check_self(lint, view, group);
    check_loopback(lint, view, group);
}
