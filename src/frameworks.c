#include "frameworks.h"

#include "span.h"

/* Each list has a blank on both sides of every word. */
static const struct project {
    const char *name;
    const char *frameworks;
    const char *other_first_words; /* of parameters that belong to no framework */
} projects[] = {
    {"opal",
     " accelerator allocator backtrace btl compress crs dl event hwloc if installdirs memchecker "
     "memcpy memory mpool patcher pmix pstat rcache reachable shmem smsc threads timer ",
     " base dss ft mca opal "},
    {"ompi",
     " bml coll crcp fbtl fcoll fs hook io mtl op osc part pml rte sharedfp topo vprotocol ",
     " async mpi ompi "},
    {"orte",
     " errmgr ess filem grpcomm iof odls oob plm ras regx rmaps rml routed rtc schizo snapc sstore "
     "state ",
     " orte pls "},
    {"oshmem", " atomic memheap scoll spml sshmem ", " oshmem "},
};

/* PRRTE has those of "orte" too. */
static const char launcher_frameworks[] = " bfrops gds pcompress pfexec pgpu pif plog pmdl pnet "
                                          "preg prm prtebacktrace prtedl prtereachable psec "
                                          "psensor pshmem psquash pstrg ptl ";

/* These only look as if a project stood before a framework. */
static const char *const whole_names[] = {
    "opal_event_include",
    "opal_event_verbose",
    "orte_ess_jobid",
    "orte_ess_node_rank",
    "orte_ess_num_procs",
    "orte_ess_vpid",
    NULL,
};

static bool has_word(const char *list, struct span word)
{
    size_t length = span_length(word);
    for (const char *blank = list; blank[1]; blank = strchr(blank + 1, ' ')) {
        if (strncmp(blank + 1, word.start, length) == 0 && blank[length + 1] == ' ')
            return !span_find(word, ' ');
    }
    return false;
}

static bool project_has(const struct project *project, struct span word)
{
    return has_word(project->frameworks, word) || has_word(project->other_first_words, word);
}

bool is_framework(const char *name)
{
    if (strchr(name, '_'))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(projects); i++) {
        if (has_word(projects[i].frameworks, span_of(name)))
            return true;
    }
    return has_word(launcher_frameworks, span_of(name));
}

bool starts_like_parameter(const char *key)
{
    struct span word = {key, key + strcspn(key, "_")};
    for (size_t i = 0; i < G_N_ELEMENTS(projects); i++) {
        if (project_has(&projects[i], word))
            return true;
    }
    return has_word(launcher_frameworks, word) || span_equals(word, "prte");
}

const char *project_of(const char *framework)
{
    for (size_t i = 0; i < G_N_ELEMENTS(projects); i++) {
        if (project_has(&projects[i], span_of(framework)))
            return projects[i].name;
    }
    return "opal";
}

const char *key_without_project(const char *key)
{
    for (size_t i = 0; *key == 'o' && i < G_N_ELEMENTS(projects); i++) {
        size_t length = strlen(projects[i].name);
        if (strncmp(key, projects[i].name, length) != 0 || key[length] != '_')
            continue;
        const char *rest = key + length + 1;
        struct span first_word = {rest, rest + strcspn(rest, "_")};
        bool is_long = project_has(&projects[i], first_word) && !g_strv_contains(whole_names, key);
        return is_long ? rest : key;
    }
    return key;
}
