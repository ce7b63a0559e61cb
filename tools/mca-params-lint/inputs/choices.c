/* Reads a value as Open MPI does, by its parameter's type in the registry. */
#include "base/text.h"
#include "catalog.h"
#include "ompi/values.h"

#include <errno.h>
#include <stdlib.h>

static const struct choice *choice_at(const struct parameter *parameter, guint index)
{
    return parameter->choices && index < parameter->choices->len
               ? &g_array_index(parameter->choices, struct choice, index)
               : NULL;
}

static const struct choice *choice_named(const struct parameter *parameter, const char *name)
{
    const struct choice *choice;
    for (guint i = 0; (choice = choice_at(parameter, i)); i++) {
        if (g_ascii_strcasecmp(choice->name, name) == 0)
            break;
    }
    return choice;
}

static bool is_bool(const struct parameter *parameter)
{
    return strcmp(parameter->type, "bool") == 0;
}

bool is_switch(const struct parameter *parameter)
{
    return is_bool(parameter) ||
           (choice_named(parameter, "true") && choice_named(parameter, "auto"));
}

bool has_choices(const struct parameter *parameter)
{
    return is_bool(parameter) || parameter->choices;
}

static bool read_whole_number(const char *text, int base, long long *number)
{
    char *end;
    *number = strtoll(text, &end, base);
    return *text && !*end;
}

static bool read_launcher_switch(const char *text, long long *number)
{
    *number = launcher_switch_of(text);
    return *text && *number >= 0;
}

static bool read_switch(const struct parameter *parameter, const char *text, long long *number)
{
    if (is_bool(parameter))
        return (*number = switch_of(text)) >= 0;
    /* The switch with three positions ignores letter case, and takes a negative number for auto. */
    g_autofree char *word = g_ascii_strdown(text, -1);
    bool is_auto =
        strcmp(word, "auto") == 0 || (read_whole_number(text, 10, number) && *number < 0);
    *number = is_auto ? -1 : switch_of(word);
    return is_auto || *number >= 0;
}

/* The output does not mark flags, but only they have nothing but single bits. */
static long long all_flags(const struct parameter *parameter)
{
    long long all = 0;
    const struct choice *choice;
    for (guint i = 0; (choice = choice_at(parameter, i)); i++) {
        if (choice->number <= 0 || (choice->number & (choice->number - 1)))
            return 0;
        all |= choice->number;
    }
    return all;
}

/* From 5.0 on, a BTL either does each of these itself or has it emulated. */
static bool flags_conflict(const struct parameter *parameter, long long flags)
{
    static const char *const pairs[][2] = {
        {"put", "put-am"}, {"get", "get_am"}, {"fetching-atomics", "atomic-am"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const struct choice *own = choice_named(parameter, pairs[i][0]);
        const struct choice *emulated = choice_named(parameter, pairs[i][1]);
        if (own && emulated && (flags & own->number) && (flags & emulated->number))
            return true;
    }
    return false;
}

/* Each word must stand for at least one flag, so Open MPI refuses 0. */
static bool read_flags(const struct parameter *parameter, const char *text, long long *number)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    *number = 0;
    for (char **word = words; *word; word++) {
        const struct choice *choice = choice_named(parameter, *word);
        long long bits = choice ? choice->number : 0;
        if (!choice && **word &&
            (!read_whole_number(*word, 0, &bits) || !bits || (bits & ~all_flags(parameter))))
            return false;
        *number |= bits;
    }
    return (*number || !*text) && !flags_conflict(parameter, *number);
}

bool read_choice(const struct parameter *parameter, const char *text, long long *number)
{
    if (parameter->is_launchers)
        return read_launcher_switch(text, number);
    if (is_switch(parameter))
        return read_switch(parameter, text, number);
    if (all_flags(parameter))
        return read_flags(parameter, text, number);

    /* A verbosity takes any number, and its names in lower case only. */
    bool is_verbosity = choice_named(parameter, "component") && choice_named(parameter, "max");
    const struct choice *choice = choice_named(parameter, text);
    if (choice) {
        *number = choice->number;
        return !is_verbosity || strcmp(choice->name, text) == 0;
    }
    if (!read_whole_number(text, is_verbosity ? 10 : 0, number))
        return false;
    for (guint i = 0; (choice = choice_at(parameter, i)); i++) {
        if (choice->number == *number)
            return true;
    }
    return is_verbosity;
}

/* The order of a list means nothing, and neither does leaving out what the build does not have. */
static char *normalise_selection(const struct registry *registry, const char *framework,
                                 const char *text)
{
    bool excludes = *text == '^';
    g_auto(GStrv) names = g_strsplit(text + strspn(text, "^"), ",", -1);
    qsort(names, g_strv_length(names), sizeof *names, compare_strings);
    GString *normal = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        bool is_real = registry ? registry_has_component(registry, framework, *name)
                                : catalog_has_component(framework, *name);
        if (**name && (is_real || !excludes) && g_strcmp0(name[0], name[1]) != 0)
            g_string_append_printf(normal, "%s%s,", excludes ? "^" : "", *name);
    }
    return g_string_free(normal, FALSE);
}

char *normalise_value(const struct registry *registry, const char *name, const char *text)
{
    if (catalog_has_framework(name))
        return normalise_selection(registry, name, text);
    /* Without a registry, "true" is still most likely 1. */
    static const struct parameter unknown = {.type = "bool"};
    const struct parameter *parameter = registry_find(registry, name);
    long long number;
    if (parameter ? has_choices(parameter) && read_choice(parameter, text, &number)
                  : g_ascii_isalpha(*text) && read_choice(&unknown, text, &number))
        return g_strdup_printf("%lld", number);
    struct integer_reading reading = read_integer(text);
    if (reading.has_digits && !(parameter && strcmp(parameter->type, "string") == 0))
        return g_strdup_printf("%lld", (long long)reading.bits);
    return g_strdup(text);
}
