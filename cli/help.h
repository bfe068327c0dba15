/* The text of --help, made from the verb and option tables. */
#pragma once

#include "cli/verb.h"

void help_print_overview(void);
void help_print_verb(const struct verb *verb);
