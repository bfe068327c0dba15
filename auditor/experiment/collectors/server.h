#pragma once

#include "auditor/experiment/spec.h"

/* Refuses --server without what it needs, and with what would describe the load generator. */
int server_check_options(const struct spec *spec, struct error *err);
