/* What a shell should offer for an option's value or for a verb's operands. */
#pragma once

#include "cli/verb.h"

enum hint_kind {
    HINT_NOTHING,
    HINT_WORDS,
    HINT_FILE,
    HINT_FOLDER,
    HINT_COMMAND,
    HINT_RUN,
    HINT_KIND_COUNT,
};

struct hint {
    enum hint_kind kind;
    char *words; /* of HINT_WORDS, with spaces between; none needs quoting */
};

struct hint hint_for_option(const struct option_row *row);

/* One hint serves every operand: the first that the verb's usage lines suggest. */
struct hint hint_for_operands(const struct verb *verb);

void hint_clear(struct hint *hint);
