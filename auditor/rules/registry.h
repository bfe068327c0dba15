/* Every rule of every table, by topic. */
#pragma once

#include "auditor/rules/rule.h"
#include "core/base/error.h"

struct rule_topic {
    const char *title; /* "Frequency and power" */
    const struct rule *rules;
    bool machine; /* part of every audit */
};

/* Ends with `{0}`. */
extern const struct rule_topic rule_topics[];

/* NULL if there is no such rule. */
const struct rule *rule_find(const char *id);

/* The same for what a user typed: the error suggests what they may have meant. */
int rule_lookup(const char *id, const struct rule **out, struct error *err);
