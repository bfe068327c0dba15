/* A judgement's words, by value: `reason_of(comparison).text`. */
#pragma once

#include <stdio.h>

#include "core/model/reason.h"

struct words {
    char text[1024];
};

static inline struct words words_from(char *taken)
{
    AUTO_FREE char *text = taken;
    struct words words;

    snprintf(words.text, sizeof words.text, "%s", text);
    return words;
}

static inline struct words reason_of(const struct comparison *comparison)
{
    return words_from(comparison_reason(comparison));
}

static inline struct words gate_reason_of(const struct judgement *judgement)
{
    return words_from(gate_reason(judgement, NULL));
}
