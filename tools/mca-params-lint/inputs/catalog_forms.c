#include "catalog_forms.h"

#define LIST_OF(item) ",*" item "(,+" item ")*,*"
#define RANGE "\\d+(-\\d+)?"
#define SIGNAL "(\\d+|SIG(TRAP|TSTP|ABRT|CONT|SYS|XCPU|XFSZ|ALRM|VTALRM|PROF|PWR|URG|USR1|USR2))"
#define LIMIT "([01]|(core|filesize|maxchildren|maxmem|openfiles|stacksize)(:[^,]+)?)"
#define NOT_ONLY_COMMAS "(?!,+$).*"
#define DISPLAY_ITEM "[^,:]+(:p[^,]*)?"

/* tests/integration/test_lint_launcher.py holds all but plm_ssh_agent against a real mpirun. */
static const struct form {
    const char *name;
    const char *pattern;
    const char *words;
} forms[] = {
    {"display", "(?i)|" LIST_OF(DISPLAY_ITEM),
     "words such as map and bindings, with commas between"},
    {"ess_base_forward_signals", "(?i)none|all|" LIST_OF(SIGNAL),
     "names such as SIGUSR1, but none that ends mpirun, with commas between"},
    {"hwloc_default_cpu_list", "(?i)|" LIST_OF(RANGE) "(:(hwt|core)cpus)?",
     "numbers and ranges, as in '0,4-7'"},
    {"hwloc_default_mem_alloc_policy", "(?i)|(none|local_only).*", "none or local_only"},
    {"hwloc_default_mem_bind_failure_action", "(?i)|(silent|warn|error).*",
     "silent, warn or error"},
    {"plm_ssh_agent", ".+", "a command, such as ssh"},
    {"plog_syslog_facility", ".+", "a facility, such as user"},
    {"plog_syslog_level", ".+", "a level, such as info"},
    {"prte_launch_agent", "(?!(\\S*/)?orted(\\s|$)).+", "a command that starts prted"},
    {"prte_progress_thread_cpus", NOT_ONLY_COMMAS, "ranges of CPUs, with commas between"},
    {"prte_set_max_sys_limits", "|" LIST_OF(LIMIT),
     "1, or items such as 'openfiles:4096' for core, filesize, maxchildren, maxmem, openfiles and "
     "stacksize"},
    {"prte_strip_prefix", NOT_ONLY_COMMAS, "starts of host names, with commas between"},
    {"rtc_hwloc_vmhole", ".+", "a kind of hole, such as biggest or none"},
    {"rtos", NOT_ONLY_COMMAS, "options such as recoverable, with commas between"},
};

const char *form_that_value_misses(const struct registry *registry, const char *name,
                                   const char *value)
{
    /* This is the default of older releases, and crashes later ones. */
    if (!*value && strcmp(name, "ess_base_forward_signals") == 0 &&
        !release_has(registry->release, TRAIT_CRASHES_ON_EMPTY_SIGNAL_LIST))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (strcmp(name, forms[i].name) != 0)
            continue;
        g_autofree char *whole = g_strconcat("^(?:", forms[i].pattern, ")$", NULL);
        return g_regex_match_simple(whole, value, G_REGEX_RAW, 0) ? NULL : forms[i].words;
    }
    return NULL;
}
