/* What every unit test includes: cmocka, and the assertions that it lacks. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/memory.h"

/* Starts the definition of a test, for cmocka_unit_test(name). */
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* cmocka's failures never return, which the analyser cannot see from its header. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef assert_int_equal
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true(pointer)
#define assert_int_equal(a, b) assert_true((intmax_t)(a) == (intmax_t)(b))
#endif

/* As doubles: cmocka's assert_float_equal narrows to float. NaN is close to nothing. */
#define assert_close(actual, expected, tolerance) \
    unit_assert_close((actual), (expected), (tolerance), __FILE__, __LINE__)
#define assert_contains(text, part) unit_assert_contains((text), (part), __FILE__, __LINE__)

void unit_assert_close(double actual, double expected, double tolerance, const char *file,
                       int line);
void unit_assert_contains(const char *text, const char *part, const char *file, int line);

/* A temporary folder, removed with its contents by scratch_free. */
struct scratch {
    char *path;
};

struct scratch *scratch_new(void);
void scratch_free(struct scratch *scratch);
DEFINE_SCOPED(scratch);

/* The path of `name` within it, for the caller to free. */
char *scratch_path(const struct scratch *scratch, const char *name);

/* Writes a file within it, making folders as needed; reads one back, or gives NULL. */
void scratch_write(const struct scratch *scratch, const char *name, const char *text);
char *scratch_read(const struct scratch *scratch, const char *name);

/* Removes a file or a whole folder within it; false if that fails. */
bool scratch_remove(const struct scratch *scratch, const char *name);
