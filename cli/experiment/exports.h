/* The files of --export-json and its kin. */
#pragma once

#include "cli/experiment/trial.h"

/* Before measuring: fails if one could not be written. Changes nothing. */
int exports_check(const struct trial *trial, struct error *err);

bool exports_use_stdout(const struct experiment_options *options);

/* Tries them all. After what looks like a typo it leaves the old files as they are. */
int exports_write(const struct trial *trial, struct error *err);
