#include "placement.h"

#include "inputs/catalog_policies.h"
#include "model/selection.h"
#include "printable.h"

/* One host's mapping. */
struct mapping {
    const struct group_check *check;
    const struct setting *line; /* or NULL */
    struct placement placement;
};

static struct finding *report(const struct mapping *mapping, const struct setting *other)
{
    return group_report_pair(mapping->check, RULE_PLACEMENT_CONFLICT, mapping->line, other);
}

static void check_binding(const struct mapping *mapping, const struct setting *binding)
{
    struct span target = placement_of("bindto", value_of(binding)).object;
    struct finding *finding =
        object_is_larger(target, mapping->placement.object) ? report(mapping, binding) : NULL;
    if (!finding)
        return;
    finding_say(finding, "a rank that is mapped to a %s cannot be bound to a %s, so jobs stop",
                EXCERPT(mapping->placement.object), EXCERPT(target));
    finding_hint(finding, "map by %s too", EXCERPT(target));
}

static bool object_has_one_cpu(const struct mapping *mapping)
{
    bool counts_hwthreads = mapping_has_modifier(mapping->line->value, "hwtcpus") ||
                            group_turns_on(mapping->check, "hwloc_base_use_hwthreads_as_cpus");
    return span_equals(mapping->placement.policy, "hwthread") ||
           (span_equals(mapping->placement.policy, "core") && !counts_hwthreads);
}

static void check_room_for_cpus(const struct mapping *mapping)
{
    struct finding *finding = object_has_one_cpu(mapping) ? report(mapping, NULL) : NULL;
    if (!finding)
        return;
    finding_say(finding, "a %s has no room for a rank with several CPUs, so jobs stop",
                EXCERPT(mapping->placement.policy));
    finding_hint(finding, "map by slot, numa or package");
}

static void check_binding_to_cpus(const struct mapping *mapping, const struct setting *binding)
{
    struct span target = placement_of("bindto", value_of(binding)).policy;
    bool is_served =
        span_is_empty(target) || span_equals(target, "core") || span_equals(target, "hwthread");
    struct finding *finding = is_served ? NULL : report(mapping, binding);
    if (!finding)
        return;
    finding_say(finding, "a rank with several CPUs must be bound to them, so jobs stop");
    finding_hint(finding, "bind to core or hwthread");
}

static void check_ranking(const struct mapping *mapping, const struct setting *ranking)
{
    struct span order = placement_of("rankby", value_of(ranking)).policy;
    bool needs_objects = span_equals(order, "fill") || span_equals(order, "span");
    /* A file of hosts or of ranks gives the order itself. */
    bool is_served = !span_is_empty(mapping->placement.object) ||
                     span_equals(mapping->placement.policy, "seq") ||
                     span_equals(mapping->placement.policy, "rankfile");
    struct finding *finding = needs_objects && !is_served ? report(mapping, ranking) : NULL;
    if (!finding)
        return;
    finding_say(finding, "ranking by %s needs a mapping by an object, so jobs stop",
                EXCERPT(order));
    finding_hint(finding, "rank by slot or node, or map by core, numa or package");
}

static void check_mapper(const struct mapping *mapping, const struct setting *mappers)
{
    const char *needed = mapper_for(mapping->placement.policy);
    struct finding *finding =
        selection_allows(value_of(mappers), needed) ? NULL : report(mapping, mappers);
    if (!finding)
        return;
    finding_say(finding, "mapping by %s needs the component %s of rmaps, so jobs stop",
                EXCERPT(mapping->placement.policy), needed);
    finding_hint(finding, "remove the line for rmaps, since the mapping chooses its component");
}

void check_placement(const struct group_check *check)
{
    const struct registry *registry = check->lint->registry;
    if (!registry || !release_has(registry->release, TRAIT_HAS_TESTED_PRRTE_POLICIES))
        return;
    const struct setting *line = group_setting(check, "mapby");
    const struct setting *binding = group_setting(check, "bindto");
    const struct setting *ranking = group_setting(check, "rankby");
    const struct setting *mappers = group_setting(check, "rmaps");
    if (!line && !binding && !ranking && !mappers)
        return;
    struct mapping mapping = {check, line, placement_of("mapby", value_of(line))};
    /* A refused policy has a finding of its own, and modifiers alone go with any binding. */
    if (span_is_empty(mapping.placement.policy))
        return;
    if (line && cpus_per_rank(registry, line->value) > 1) {
        check_room_for_cpus(&mapping);
        check_binding_to_cpus(&mapping, binding);
    } else {
        check_binding(&mapping, binding);
    }
    check_ranking(&mapping, ranking);
    check_mapper(&mapping, mappers);
}
