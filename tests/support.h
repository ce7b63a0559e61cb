/* What the unit tests share. */
#pragma once

#include "base/environment.h"

#include <glib.h>
#include <mca-params/mca-params.h>

/* CMocka needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* A string literal that may hold NULs. */
struct bytes {
    const char *data;
    size_t size;
};
#define BYTES(literal)                                                                             \
    {                                                                                              \
        (literal), sizeof(literal) - 1                                                             \
    }

#define UNIT_TEST(name) static void name(G_GNUC_UNUSED void **state)

typedef struct mca_params_settings Settings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, mca_params_settings_free)

/* What the host gets, as "key=value|key=value", or its fault as "LINE:COLUMN rule". */
char *resolve_to_string(struct bytes text, const char *host);
void assert_resolves(const char *text, const char *host, const char *expected);

const char *pick(GRand *random, const char *const *choices, size_t count);
#define PICK(random, choices) pick(random, choices, G_N_ELEMENTS(choices))

/* From a small alphabet, so that they often match each other. */
char *random_host(GRand *random);
char *random_pattern(GRand *random);

/* From "NAME=value NAME=value". The second call changes an environment in the same way. */
Environment *environment_of(const char *variables);
void set_variables(Environment *environment, const char *variables);
/* Compares all of its variables, in any order, with text of that form. */
void assert_environment(const Environment *environment, const char *expected);

/* Runs the test in an empty working folder of its own. */
#define TEST_IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_new_folder, remove_folder)
int enter_new_folder(void **state);
int remove_folder(void **state);
/* Makes the folders of the path too. */
void write_file(const char *text, const char *path_format, ...) G_GNUC_PRINTF(2, 3);
