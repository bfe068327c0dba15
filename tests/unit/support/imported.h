/* Reads text as `import` does, and spells out the result so that a test can state all of it. */
#pragma once

#include "core/base/strbuf.h"
#include "probes/harness/harness.h"

/* A descriptor of a file in memory with these bytes. */
int memory_file(const char *bytes, size_t length);

/* `request` may be NULL. */
int import_bytes(const char *bytes, size_t length, const struct harness_request *request,
                 struct runs *out, struct error *err);

/*
 * "FORMAT", " incomplete" if so, then a line for each benchmark, such as
 * "name failed=2 warmed=40: time ns w9 5 6 | 7; throughput byte/s ^ ~ 8". "^" is higher-is-better,
 * "~" a summary, "w" a warmup sample, "s" a scaled one, and "|" starts the next process.
 */
void describe_run(struct strbuf *out, const struct run *run);

/* That of each run in turn, or the refusal. */
char *describe_import(const char *text, const struct harness_request *request);

#define assert_imports(text, expected)                             \
    do {                                                           \
        AUTO_FREE char *described = describe_import((text), NULL); \
        assert_string_equal(described, (expected));                \
    } while (0)

#define assert_refuses(text, cause)                                \
    do {                                                           \
        AUTO_FREE char *described = describe_import((text), NULL); \
        assert_contains(described, "refused: ");                   \
        assert_contains(described, (cause));                       \
    } while (0)
