/* Copies an scdoc page from standard input, with the linter's rules in place of @RULES@. */
#include "rules/rule.h"

#include <stdio.h>
#include <string.h>

static void print_escaped(const char *text)
{
    for (; *text; text++) {
        if (strchr("\\*_[", *text))
            putchar('\\');
        putchar(*text);
    }
}

static void print_rules(void)
{
    for (const struct rule *const *each = rules, *rule; (rule = *each); each++) {
        g_autofree char *explanation = rule_explain(rule);
        printf("*%s* (%s): ", rule->name, severity_name(rule->severity));
        print_escaped(rule->summary);
        fputs("\n\t", stdout);
        print_escaped(explanation);
        fputs("\n\n", stdout);
    }
}

int main(void)
{
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "@RULES@\n") == 0)
            print_rules();
        else
            fputs(line, stdout);
    }
    return fflush(stdout) != 0;
}
