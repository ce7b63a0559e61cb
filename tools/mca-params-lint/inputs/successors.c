/* Tells what became of the parameters that an older Open MPI had, or read. */
#include "base/text.h"
#include "catalog.h"
#include "ompi/values.h"
#include "process/launcher_sources.h"

#define MAPPING "rmaps_default_mapping_policy"
#define BINDING "hwloc_default_binding_policy"

/* What releases.txt says of one old parameter. */
struct successor {
    const char *old_name;
    const char *key; /* NULL if only an option has the effect */
    const char *value;
    const char *option; /* or NULL */
};

enum fate fate_of(const struct registry *registry, const char *key)
{
    g_autofree char *name = parameter_name(key, releases_with(TRAIT_HAS_ORTE));
    if (fact_find(facts_gone_before_4_1, name, ANY_RELEASE))
        return FATE_GONE_BEFORE_4_1;
    if (release_has(registry->release, TRAIT_HAS_ORTE))
        return FATE_UNKNOWN;
    if (fact_find(facts_gone_in_5, name, ANY_RELEASE))
        return FATE_GONE_IN_5;
    return fact_find(facts_left_with_orte, name, ANY_RELEASE) ? FATE_LEFT_WITH_ORTE : FATE_UNKNOWN;
}

static char *replace_all(const char *text, const char *old, const char *new)
{
    g_auto(GStrv) pieces = g_strsplit(text, old, -1);
    return g_strjoinv(new, pieces);
}

/* 4.1 says "socket" for a package, and has commas between modifiers. */
static char *policy_for_prrte(const char *policy)
{
    g_autofree char *lower = g_ascii_strdown(policy, -1);
    return g_strdelimit(replace_all(lower, "socket", "package"), ",", ':');
}

static char *stream_buffering_as_number(const char *mode)
{
    static const char *const modes[] = {"unbuffered", "line_buffered", "fully_buffered"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (g_ascii_strcasecmp(mode, modes[i]) == 0)
            return g_strdup_printf("%zu", i);
    }
    return g_strdup(g_ascii_strcasecmp(mode, "default") == 0 ? "-1" : mode);
}

/* The old value in the words of its new reader. */
static char *translate(const struct registry *registry, const struct successor *successor,
                       const char *value)
{
    if (g_str_has_suffix(successor->old_name, "_policy"))
        return policy_for_prrte(value);
    if (g_str_has_suffix(successor->old_name, "_buffering"))
        return stream_buffering_as_number(value);
    if (g_str_has_suffix(successor->old_name, "_launch_agent"))
        return replace_all(value, "orted", "prted");
    const struct parameter *new = successor->key ? registry_find(registry, successor->key) : NULL;
    if (new &&strcmp(new->type, "bool") == 0 && switch_of(value) >= 0)
        return g_strdup(switch_of(value) ? "true" : "false");
    return g_strdup(value);
}

static char *advise_line(const struct registry *registry, const char *key, const char *value)
{
    /* PRRTE binds a rank only within the object that it mapped the rank to. */
    struct span object = placement_of("bindto", value).object;
    if (strcmp(key, BINDING) == 0 && object_is_larger(object, placement_of("mapby", NULL).object))
        return g_strdup_printf("write '%s = %s' and '" MAPPING " = %s'", key, EXCERPT_STR(value),
                               EXCERPT(object));
    return g_strdup_printf("write '%s = %s'%s", key, EXCERPT_STR(value),
                           is_too_early(key, registry->release) ? " in openmpi-mca-params.conf"
                                                                : "");
}

static char *advise(const struct registry *registry, const struct successor *successor,
                    const char *old_value)
{
    const char *form = successor->key ? successor->value : successor->option;
    bool is_switch = !form || !strchr(form, '$');
    if (is_switch && switch_of(old_value) == 0)
        return NULL;

    g_autofree char *translated = translate(registry, successor, old_value);
    if (successor->key && registry_find(registry, successor->key)) {
        g_autofree char *value = replace_all(successor->value, "$", translated);
        struct policy_fault fault;
        if (!find_policy_fault(registry, successor->key, value, &fault))
            return advise_line(registry, successor->key, value);
        if (!fault.is_an_option)
            return g_strdup_printf("%s has no '%s'; it takes: %s", successor->key,
                                   EXCERPT(fault.word), fault.choices);
    }
    if (!successor->option)
        return NULL;
    g_autofree char *option = replace_all(successor->option, "$", translated);
    return g_strdup_printf("give mpirun '%s'", EXCERPT_STR(option));
}

static char *advise_single_copy(const struct registry *registry, const char *mechanism)
{
    bool is_named = registry_has_component(registry, "smsc", mechanism);
    if (!is_named && !is_among(mechanism, "none emulated"))
        return NULL;
    return g_strdup_printf("write 'smsc = %s'", is_named ? mechanism : "^cma,knem,xpmem");
}

char *successor_advice(const struct registry *registry, const char *key, const char *value)
{
    g_autofree char *name = parameter_name(key, releases_with(TRAIT_HAS_ORTE));
    const struct fact *component = fact_find(facts_replaced_components, name, ANY_RELEASE);
    if (component)
        return g_strdup_printf("remove the line; by itself, Open MPI now picks %s",
                               component->value);
    if (value && g_str_has_suffix(name, "_single_copy_mechanism"))
        return advise_single_copy(registry, value);
    const struct fact *line = fact_find(facts_successor_lines, name, ANY_RELEASE);
    const struct fact *option = fact_find(facts_successor_options, name, ANY_RELEASE);
    if (!value || !(line || option))
        return NULL;
    struct span rest = span_of(line ? line->value : "");
    g_autofree char *new_key = line ? span_dup(span_take_word(&rest)) : NULL;
    return advise(registry,
                  &(struct successor){name, new_key, rest.start, option ? option->value : NULL},
                  value);
}

const char *renamed_parameter(const struct registry *registry, const char *key)
{
    g_autofree char *name = parameter_name(key, releases_with(TRAIT_HAS_ORTE));
    g_autofree char *for_prrte = launcher_key_for_old_name(name);
    g_autofree char *for_ssh = replace_all(for_prrte, "_force_rsh", "_force_ssh");
    g_autofree char *renamed = replace_all(for_ssh, "io_romio321_", "io_romio341_");
    const struct parameter *parameter =
        strcmp(renamed, name) != 0 ? registry_find(registry, renamed) : NULL;
    return parameter && !catalog_is_never_read(parameter->name, registry->release) ? parameter->name
                                                                                   : NULL;
}
