/* Revisions whose builds gave the same program. */
#pragma once

#include "auditor/experiment/plan/plan.h"

/* Holds each revision's program against that of the first revision. */
void same_program_judge(const struct plan *plan, struct findings *out);
