/* What benchvet says of itself: --help, from the verb and option tables, and --version. */
#pragma once

#include "cli/verb.h"

void help_print_overview(void);
void help_print_verb(const struct verb *verb);
void help_print_version(void);
