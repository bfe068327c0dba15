/* The files of --export-json and its kin. */
#pragma once

#include "auditor/experiment/perform.h"
#include "cli/experiment/options.h"

/* Before measuring: fails if one could not be written. Changes nothing. */
int exports_check(const struct invocation *call, const struct experiment_options *options,
                  struct error *err);

bool exports_use_stdout(const struct experiment_options *options);

/* Tries them all. After what looks like a typo it leaves the old files as they are. */
int exports_write(const struct experiment_options *options, const struct outcome *outcome,
                  struct error *err);
