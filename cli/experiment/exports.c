#include "cli/experiment/exports.h"

#include <stdio.h>

#include "cli/output.h"
#include "core/base/files.h"
#include "core/base/text.h"

bool exports_use_stdout(const struct experiment_options *options)
{
    return text_index("-", options->exports, EXPORT_FORMAT_COUNT) >= 0;
}

static int check_path(const struct invocation *call, const char *path, struct error *err)
{
    if (file_is_same(call->db, path))
        return error_set(err, EINVAL, "%s is the history; export to another file", path);
    return file_check_writable(path, err);
}

int exports_check(const struct invocation *call, const struct experiment_options *options,
                  struct error *err)
{
    const char *const *paths = options->exports;
    int rc = 0;

    if (call->json && exports_use_stdout(options))
        return error_set(err, EINVAL, "--json fills stdout; export to a file instead of -");
    for (size_t i = 0; rc == 0 && i < EXPORT_FORMAT_COUNT; i++)
        if (paths[i])
            rc = check_path(call, paths[i], err);
    return rc;
}

int exports_write(const struct experiment_options *options, const struct outcome *outcome,
                  struct error *err)
{
    const struct export_options how = {.time_unit_ns = options->time_unit_ns,
                                       .fastest_first = options->sort == SORT_MEAN_TIME};
    int rc = 0;

    fflush(stdout);
    for (enum export_format format = 0; format < EXPORT_FORMAT_COUNT; format++) {
        const char *path = options->exports[format];
        AUTO(strbuf) struct strbuf text = {0};

        if (!path)
            continue;
        if (outcome->program_missing ||
            !hyperfine_export(format, outcome->run, &outcome->given_names, &how, &text)) {
            message("%s is not written, as %s", path,
                    outcome->program_missing ? "a program is missing" : "nothing was measured");
            continue;
        }

        const int written = file_replace(path, text.data, text.length, err);
        rc = written < 0 ? written : rc;
    }
    return rc;
}
