/* The conditions that --vary makes an axis of. A set of them is pairs of name and value. */
#pragma once

#include "auditor/experiment/launcher/protocol.h"
#include "auditor/experiment/plan/parameters.h"
#include "auditor/tune/request.h"
#include "core/base/strbuf.h"
#include "core/model/facts.h"

enum condition_kind {
    CONDITION_AFFINITY,
    CONDITION_SWITCH, /* of a process, so it can change with every execution */
    CONDITION_TUNED,  /* of the machine: it needs --tune, and changes between blocks */
};

struct condition {
    const char *name;
    enum condition_kind kind;
    enum launch_switch launch_switch;
    enum tune_topic topic;
    enum fact_id fact;     /* what it is read back as */
    enum fact_id by_cpu;   /* the same where CPUs differ; 0 if they cannot */
    const char *wider_key; /* a fact of the whole machine that it can stand in for, or NULL */
    /* Its value where either fact has that text. NULL: the text itself. */
    const char *(*value_of)(const char *text);
    const char *otherwise; /* the usual cause of reading back as something else */
    /* Why it would have no effect although it reads back, or NULL. May be NULL. */
    const char *(*obstacle)(const struct facts *facts);
};

/* NULL if there is none of that name; or none that tests a difference in the fact `key`. */
const struct condition *condition_find(const char *name);
const struct condition *condition_of_fact(const char *key);

/* The value that a fact's text stands for; NULL if --vary cannot ask for that. */
char *condition_value(const struct condition *condition, const char *text);

/* Adds the axis that "aslr=on,off" asks for. */
int conditions_add_axis(struct parameters *axes, const char *request, struct error *err);

/* The part of a set that the launcher applies. */
struct launch_conditions conditions_of_launch(const struct pairs *conditions);

/* The topics that the holder has to switch, a bit each. `switches`, unless NULL, gets the words. */
unsigned conditions_of_holder(const struct pairs *conditions, struct strbuf *switches);

/*
 * Copies the condition's fact from `seen`, which was observed under it, to `out`. Fails with the
 * cause if it is not in effect, or if the kernel has `refused` to set it.
 */
int condition_confirm(const struct pair *asked, const struct facts *seen, bool refused,
                      struct facts *out, struct error *err);
