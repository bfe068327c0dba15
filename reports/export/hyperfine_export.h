/* A run of whole commands in the files that hyperfine writes, for the scripts that read those. */
#pragma once

#include "core/base/strbuf.h"
#include "core/model/run.h"

enum export_format {
    EXPORT_JSON,
    EXPORT_JSON_2,
    EXPORT_CSV,
    EXPORT_MARKDOWN,
    EXPORT_ASCIIDOC,
    EXPORT_ORGMODE,
    EXPORT_FORMAT_COUNT,
};

struct export_options {
    double time_unit_ns; /* of the tables; 0 chooses */
    bool fastest_first;  /* the tables' rows; they stay relative to the first variant */
};

/*
 * `run` is analysed, and has a benchmark for each of `names`. Those that failed are left out; false
 * if that leaves none.
 */
bool hyperfine_export(enum export_format format, const struct run *run, const struct strlist *names,
                      const struct export_options *options, struct strbuf *out);
