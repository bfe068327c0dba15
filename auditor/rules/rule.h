/* A rule: one kind of finding. `explain` and the reference pages are made from these rows. */
#pragma once

#include "core/base/error.h"
#include "core/base/strbuf.h"
#include "core/model/facts.h"
#include "core/model/findings.h"

/* What a judge found. Without a `fix` of its own, a flagged finding gets the rule's. */
struct ruling {
    struct strbuf summary; /* one line, with the evidence; if unknown, the reason */
    struct strbuf fix;
    bool silent; /* the rule does not apply here, and makes no finding */
};

/* A table ends with `{0}`. */
struct rule {
    const char *id;    /* "cpu.turbo": published, so it never changes */
    const char *title; /* a few words, in lower case */
    const char *why;   /* sentences: why it matters, and when it is flagged */
    const char *reads; /* the evidence: files, facts or samples */
    const char *fix;   /* the general remedy */

    const struct fact_spec *needs; /* without its value, unknown and not judged; may be NULL */
    /* NULL for a rule that judges something else than facts; its owner calls rule_report. */
    enum finding_status (*judge)(const struct facts *facts, struct ruling *out);
};

#define NEEDS(id) .needs = &fact_catalogue[id]

/* On the machine. */
extern const struct rule rules_frequency[];
extern const struct rule rules_power[];
extern const struct rule rules_isolation[];
extern const struct rule rules_placement[];
extern const struct rule rules_memory[];
extern const struct rule rules_kernel[];
extern const struct rule rules_surroundings[];

extern const struct rule rules_program[]; /* on a benchmark's workload facts */
extern const struct rule rules_noise[];   /* on what else the machine did meanwhile */
extern const struct rule rules_series[];  /* on the shape of the samples */
extern const struct rule rules_input[];   /* on other tools' results, as they were read */
extern const struct rule rules_run[];     /* on how the commands behaved */

struct rule_topic {
    const char *title; /* "Frequency and power" */
    const struct rule *rules;
    bool machine; /* part of every audit */
};

/* Every table. Ends with `{0}`. */
extern const struct rule_topic rule_topics[];

/* NULL if there is no such rule. */
const struct rule *rule_find(const char *id);

/* The same for what a user typed: the error suggests what they may have meant. */
int rule_lookup(const char *id, const struct rule **out, struct error *err);

/* Each gives the status for the judge to return. */
PRINTF_LIKE(3, 4)
enum finding_status judge_say(struct ruling *out, enum finding_status status, const char *format,
                              ...);
enum finding_status judge_unknown(struct ruling *out, const struct facts *facts,
                                  enum fact_id missing);
enum finding_status judge_skip(struct ruling *out);

PRINTF_LIKE(2, 3) void judge_fix(struct ruling *out, const char *format, ...);

/* Adds a finding for each rule of the table that has a judge. `benchmark` may be NULL. */
void rules_apply(const struct rule *table, const struct facts *facts, const char *benchmark,
                 struct findings *out);

/* Adds a finding of the rule `id`, which must exist. `benchmark` may be NULL. */
PRINTF_LIKE(5, 6)
struct finding *rule_report(const char *id, enum finding_status status, const char *benchmark,
                            struct findings *out, const char *format, ...);
