/*
 * `run --revisions`: whether a revision prints something else than the base. That is taken from the
 * watched execution, which then is warmup or untimed, and from further untimed ones.
 */
#include <stdlib.h>
#include <string.h>

#include "auditor/experiment/execute.h"
#include "auditor/rules/rule.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/binary.h"
#include "probes/program/secrets.h"

enum {
    TRIES = 2, /* only a second execution shows that an output is steady */
    QUOTED_BYTES = 60,
};

struct printed {
    struct output_sample latest;
    unsigned tries;
    bool unsteady;
    bool complains[2]; /* whether an execution left stderr empty, and whether one did not */
};

struct outputs {
    struct printed *commands; /* one a variant */
    size_t count;
    struct command *watched; /* the one that is filling `sample` */
    struct output_sample sample;
};

static bool wanted(const struct spec *spec)
{
    return spec->kind == KIND_RUN && spec->plan.revisions.count && !spec->metrics.count;
}

static int open_outputs(void *state, struct experiment *experiment, struct error *err)
{
    struct outputs *outputs = state;

    (void)err;
    outputs->count = experiment->builds->revisions.count > 1 ? experiment->plan.count : 0;
    outputs->commands = xcalloc(outputs->count, sizeof *outputs->commands);
    return 0;
}

static void close_outputs(void *state)
{
    struct outputs *outputs = state;

    for (size_t i = 0; i < outputs->count; i++)
        output_sample_clear(&outputs->commands[i].latest);
    free(outputs->commands);
}

static bool is_same(const struct output_sample *one, const struct output_sample *other)
{
    return one->bytes == other->bytes &&
           memcmp(strbuf_text(&one->start), strbuf_text(&other->start), one->start.length) == 0;
}

static const struct printed *base_of(const struct outputs *outputs, const struct plan *plan,
                                     size_t i)
{
    return &outputs->commands[plan_base_revision(plan, &plan->commands[i])->variant->position];
}

static bool complains_anew(const struct printed *base, const struct printed *candidate)
{
    return !base->complains[true] && !candidate->complains[false];
}

/* In blocks, one side's turn may be over before the other has had its first. */
static bool may_differ(const struct printed *base, const struct printed *candidate)
{
    return base != candidate && !base->unsteady &&
           (!base->tries || !candidate->tries || !is_same(&base->latest, &candidate->latest) ||
            complains_anew(base, candidate));
}

static bool wants_round(void *state, const struct experiment *experiment, uint32_t number)
{
    const struct outputs *outputs = state;

    for (size_t i = 0; number < TRIES && i < outputs->count; i++) {
        const struct printed *base = base_of(outputs, &experiment->plan, i);
        const struct printed *candidate = &outputs->commands[i];

        if (may_differ(base, candidate) && (base->tries < TRIES || candidate->tries < TRIES))
            return true;
    }
    return false;
}

/* Takes the sample, if the execution went well. */
static void take(struct outputs *outputs, const struct experiment *experiment,
                 const struct command *command, bool sound)
{
    struct printed *printed = &outputs->commands[command->variant->position];
    AUTO(output_sample) struct output_sample sample = outputs->sample;
    const struct build *own = builds_of(experiment->builds, command->variant);
    const struct build *base =
        builds_of(experiment->builds, plan_base_revision(&experiment->plan, command)->variant);

    outputs->sample = (struct output_sample){0};
    if (!sound || !sample.complaint)
        return;
    /* A command may print the path of its checkout. */
    bytes_rename(sample.start.data, sample.start.length, path_name(own->entry->folder),
                 path_name(base->entry->folder));
    printed->complains[*sample.complaint != '\0'] = true;
    printed->unsteady = printed->tries++ && !is_same(&printed->latest, &sample);
    output_sample_clear(&printed->latest);
    printed->latest = sample;
    sample = (struct output_sample){0};
}

/* Output that is shown or goes into a file stays where it is wanted. */
static int enter(void *state, struct experiment *experiment, struct command *command,
                 struct error *err)
{
    struct outputs *outputs = state;
    const char *output = command->output ? command->output : experiment->streams.output;

    (void)err;
    if (outputs->count && command->watch &&
        (!output || TEXT_ANY(text_equal, output, "null", "pipe"))) {
        outputs->watched = command;
        command->sample = &outputs->sample;
    }
    return 0;
}

static void leave(void *state, struct experiment *experiment)
{
    struct outputs *outputs = state;
    struct command *command = TAKE(outputs->watched);

    if (!command)
        return;
    command->sample = NULL;
    take(outputs, experiment, command, command->trial != TRIAL_FAILED);
}

static enum step untimed(void *state, struct experiment *experiment, struct command *command,
                         const struct round *round)
{
    struct outputs *outputs = state;
    AUTO(pairs) struct pairs variables = {0};

    if (outputs->commands[command->variant->position].tries == TRIES)
        return STEP_DONE;
    pairs_extend(&variables, &command->variables);
    pairs_set(&variables, ITERATION_VARIABLE, round_iteration(round).text);

    const enum step step = execute_sampled(experiment, command, &variables, &outputs->sample);
    take(outputs, experiment, command, step == STEP_DONE);
    return step == STEP_STOP ? step : STEP_DONE;
}

/* The line that starts at `at`, around the difference. */
static char *quote(const struct strbuf *text, size_t at)
{
    AUTO_FREE char *start = xstrndup(strbuf_text(text) + at, 2 * (size_t)QUOTED_BYTES);
    AUTO_FREE char *line = secrets_mask_output(start);
    const size_t length = strcspn(line, "\n");

    if (!length)
        return xstrdup(at < text->length ? "an empty line" : "nothing");
    return xasprintf("`%.*s%s`", length < QUOTED_BYTES ? (int)length : QUOTED_BYTES, line,
                     length > QUOTED_BYTES ? "..." : "");
}

static char *describe(const struct output_sample *base, const struct output_sample *candidate)
{
    const struct strbuf *before = &base->start, *after = &candidate->start;
    size_t line = 1, line_at = 0, at = 0;

    for (; at < before->length && at < after->length && before->data[at] == after->data[at]; at++) {
        line += before->data[at] == '\n';
        line_at = before->data[at] == '\n' ? at + 1 : line_at;
    }
    if ((at == before->length && at == after->length) || at - line_at > QUOTED_BYTES ||
        strlen(strbuf_text(before)) < before->length)
        return xasprintf("other output: %s, where the base prints %s",
                         format_value((double)candidate->bytes, UNIT_BYTE).text,
                         format_value((double)base->bytes, UNIT_BYTE).text);

    AUTO_FREE char *was = quote(before, line_at);
    AUTO_FREE char *is = quote(after, line_at);
    return xasprintf("%s in line %zu, where the base prints %s", is, line, was);
}

static void conclude(void *state, struct experiment *experiment)
{
    const struct outputs *outputs = state;

    for (size_t i = 0; i < outputs->count; i++) {
        const struct printed *base = base_of(outputs, &experiment->plan, i);
        const struct printed *candidate = &outputs->commands[i];

        if (base->tries < TRIES || candidate->tries < TRIES || base->unsteady)
            continue;

        AUTO_FREE char *what = !is_same(&base->latest, &candidate->latest)
                                   ? describe(&base->latest, &candidate->latest)
                               : complains_anew(base, candidate)
                                   ? xasprintf("`%.*s` to stderr, where the base prints nothing",
                                               QUOTED_BYTES, candidate->latest.complaint)
                                   : NULL;
        if (what)
            rule_report("run.output_differs", FINDING_WARN,
                        experiment->plan.commands[i].variant->name, &experiment->run->findings,
                        "it prints %s", what);
    }
}

const struct collector collector_output = {.wanted = wanted,
                                           .state_size = sizeof(struct outputs),
                                           .open = open_outputs,
                                           .close = close_outputs,
                                           .enter = enter,
                                           .leave = leave,
                                           .untimed = untimed,
                                           .wants_round = wants_round,
                                           .conclude = conclude};
