/* Writes planned steps in an order that the kernel accepts, and reads each one back. */
#pragma once

#include "auditor/tune/journal.h"
#include "auditor/tune/steps.h"

/* The machine to change. Tests put a model of the kernel behind the functions. */
struct tune_target {
    const struct sysroot *root;
    /* Both return 0 or a negative errno. */
    int (*write)(const struct tune_target *target, const char *path, const char *value);
    int (*set_folder)(const struct tune_target *target, const char *path, bool present);
    void *context;
    int64_t patience_ns; /* for a limit to take effect, and for another tuner to finish */
};

/* The target that writes the files under `root`. */
struct tune_target tune_target_for(const struct sysroot *root);

/*
 * Journals each step before its write; a restoring has no `journal`. A refusal is an outcome: only
 * the journal can fail.
 */
int apply_steps(const struct tune_target *target, struct journal *journal, struct tune_steps *steps,
                struct error *err);
