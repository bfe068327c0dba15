/* Decides what to write. It only reads, so it needs no root and works on a capture. */
#pragma once

#include "auditor/tune/request.h"
#include "auditor/tune/steps.h"

/* Adds the steps that tune the machine. Every original is read here, before anything is written. */
int plan_tuning(const struct sysroot *root, const struct tune_request *request,
                struct tune_steps *steps, struct error *err);
