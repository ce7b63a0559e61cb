#include "host_facts.h"

#include "cli.h"

void given_option(Given **given, const char *text)
{
    if (!*given)
        *given = given_new();
    const char *fault = given_add(*given, text);
    if (fault)
        die("--given: %s", fault);
}

enum answer known_answer(const struct known_facts *known, const struct condition *condition)
{
    enum answer stated = given_answer(known->given, condition);
    if (stated == ANSWER_UNKNOWN && condition->kind == CONDITION_OPENMPI && known->openmpi)
        return answer_of(condition_matches(condition, known->openmpi));
    return stated;
}

static enum answer has_interface(const struct hardware *hardware, const struct condition *condition)
{
    for (guint i = 0; i < hardware->names->len; i++) {
        if (condition_matches(condition, hardware->names->pdata[i]))
            return ANSWER_YES;
    }
    return hardware_would_list(hardware, condition->value) ? ANSWER_NO : ANSWER_UNKNOWN;
}

enum answer hardware_answer(const struct hardware *hardware, const struct condition *condition)
{
    if (condition->kind == CONDITION_INTERFACE)
        return has_interface(hardware, condition);
    if (condition->kind != CONDITION_NETWORK || !hardware->all_addresses)
        return ANSWER_UNKNOWN;
    struct ip_network network = condition_network(condition);
    return answer_of(hardware_is_in(hardware, &network));
}

struct host_facts {
    Facts facts;
    struct known_facts known;
    struct hardware *hardware; /* NULL without interfaces */
};

static enum answer ask_host(Facts *base, const struct condition *condition)
{
    const struct host_facts *facts = (struct host_facts *)base;
    enum answer answer = known_answer(&facts->known, condition);
    return answer == ANSWER_UNKNOWN && facts->hardware ? hardware_answer(facts->hardware, condition)
                                                       : answer;
}

static void destroy_host(Facts *facts)
{
    g_clear_pointer(&((struct host_facts *)facts)->hardware, hardware_free);
    g_free(facts);
}

Facts *host_facts_new(const struct known_facts *known, const char *host)
{
    struct host_facts *facts = g_new(struct host_facts, 1);
    *facts =
        (struct host_facts){{ask_host, destroy_host},
                            *known,
                            known->interfaces ? interfaces_of_host(known->interfaces, host) : NULL};
    return &facts->facts;
}
