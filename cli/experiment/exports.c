#include "cli/experiment/exports.h"

#include <stdio.h>
#include <sys/stat.h>

#include "cli/message.h"
#include "cli/session.h"
#include "core/base/files.h"
#include "core/base/text.h"

bool exports_use_stdout(const struct experiment_options *options)
{
    return text_index("-", options->exports, EXPORT_FORMAT_COUNT) >= 0;
}

static int check_path(const struct invocation *call, const char *path, struct error *err)
{
    AUTO_FREE char *history = session_path(call);
    struct stat exported, kept;

    if (history && stat(path, &exported) == 0 && stat(history, &kept) == 0 &&
        exported.st_dev == kept.st_dev && exported.st_ino == kept.st_ino)
        return error_set(err, EINVAL, "%s is the history; export to another file", path);
    return file_check_writable(path, err);
}

int exports_check(const struct trial *trial, struct error *err)
{
    const char *const *paths = trial->options->exports;
    int rc = 0;

    if (trial->call->json && exports_use_stdout(trial->options))
        return error_set(err, EINVAL, "--json fills stdout; export to a file instead of -");
    for (size_t i = 0; rc == 0 && i < EXPORT_FORMAT_COUNT; i++)
        if (paths[i])
            rc = check_path(trial->call, paths[i], err);
    return rc;
}

int exports_write(const struct trial *trial, struct error *err)
{
    const struct export_options options = {.time_unit_ns = trial->options->time_unit_ns,
                                           .fastest_first = trial->options->sort == SORT_MEAN_TIME};
    int rc = 0;

    fflush(stdout);
    for (enum export_format format = 0; format < EXPORT_FORMAT_COUNT; format++) {
        const char *path = trial->options->exports[format];
        AUTO(strbuf) struct strbuf text = {0};

        if (!path)
            continue;
        if (trial->ending.program_missing || !hyperfine_export_count(trial->run)) {
            message("%s is not written, as %s", path,
                    trial->ending.program_missing ? "a program is missing"
                                                  : "nothing was measured");
            continue;
        }
        hyperfine_export(format, trial->run, &trial->experiment.plan, &options, &text);
        const int written = file_replace(path, text.data, text.length, err);
        rc = written < 0 ? written : rc;
    }
    return rc;
}
