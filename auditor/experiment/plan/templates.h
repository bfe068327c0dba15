/* From a request to its commands and axes, which the plan multiplies out. */
#pragma once

#include "auditor/experiment/plan/parameters.h"
#include "auditor/experiment/plan/plan.h"

/* The commands before their parameters are filled in. The reference is not among them. */
struct templates {
    const struct plan_request *request;
    struct strlist commands;
    const struct strlist *program; /* the words of the last of `commands`, or NULL */
    struct parameters parameters;
    struct parameters axes; /* the others: each variant has a value on each, and no text holds it */
    bool by_server;         /* the one command is listed once a server, and named after that */
    struct run *run;
    size_t count; /* of commands times combinations */
};

/* `templates` must have its request. Clear it either way. */
int templates_read(const struct strlist *commands, const struct strlist *program,
                   struct templates *templates, struct error *err);
void templates_clear(struct templates *templates);
