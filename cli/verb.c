#include "cli/verb.h"

#include <stdlib.h>
#include <string.h>

const struct verb *const verbs[] = {
    &verb_check,   &verb_run,     &verb_wrap,    &verb_suite,    &verb_import,   &verb_show,
    &verb_history, &verb_compare, &verb_verify,  &verb_bisect,   &verb_baseline, &verb_rename,
    &verb_report,  &verb_tui,     &verb_explain, &verb_snapshot, &verb_counters, &verb_events,
    &verb_query,   &verb_export,  &verb_merge,   &verb_prune,    &verb_cache,    &verb_tune,
    &verb_lock,    &verb_daemon,  &verb_hold,    NULL,
};

#define FIELD(name) .offset = offsetof(struct invocation, name)

static const struct option_row history_rows[] = {
    {.name = "db",
     .value = "FILE",
     .help = "the history (default: $BENCHVET_DB, else ~/.local/share/benchvet/history.db)",
     .parse = option_text,
     FIELD(db)},
    {.name = "project",
     .value = "NAME",
     .help = "the project (default: the git repository's name, else 'default')",
     .parse = option_text,
     FIELD(project)},
    {0},
};

static const struct option_row json_rows[] = {
    {.name = "json", .help = "print one JSON document", .parse = option_switch, FIELD(json)},
    {0},
};

static const struct option_row common_rows[] = {
    {.name = "color",
     .value = "WHEN",
     .choices = "auto|always|never",
     .help = "use colour (default: on a terminal, unless NO_COLOR is set)",
     .parse = option_choice,
     FIELD(color)},
    {.name = "help", .letter = 'h', .help = "show this help", .parse = option_switch, FIELD(help)},
    {0},
};

void verb_groups(const struct verb *verb, struct option_group out[static VERB_ALL_GROUPS_MAX])
{
    const size_t shared = offsetof(struct verb_call, invocation);
    size_t count = 0;

    for (; count < VERB_GROUPS_MAX && verb->groups[count].rows; count++) {
        out[count] = verb->groups[count];
        out[count].offset += offsetof(struct verb_call, options);
    }
    if (verb->uses_history)
        out[count++] = (struct option_group){"General", history_rows, shared};
    if (verb->prints_json)
        out[count++] = (struct option_group){"General", json_rows, shared};
    out[count++] = (struct option_group){"General", common_rows, shared};
    out[count] = (struct option_group){0};
}

static int check_operands(const struct verb *verb, struct operands *operands, struct error *err)
{
    if (!verb->takes_program) {
        strlist_extend(&operands->words, &operands->program);
        strlist_clear(&operands->program);
    }
    if (operands->words.count < verb->operands_min)
        return error_set(err, EINVAL, "something is missing: benchvet %s %s", verb->name,
                         verb->usages[0]);
    if (operands->words.count > verb->operands_max)
        return error_set(err, EINVAL, "'%s' is one word too many: benchvet %s %s",
                         operands->words.items[verb->operands_max], verb->name, verb->usages[0]);
    return 0;
}

int verb_call_parse(const struct verb *verb, const struct strlist *arguments,
                    struct verb_call **out, struct error *err)
{
    SCOPED(verb_call) call = xcalloc(1, sizeof *call + verb->options_size);
    struct invocation *invocation = &call->invocation;
    struct option_group groups[VERB_ALL_GROUPS_MAX];

    call->verb = verb;
    if (verb->defaults)
        memcpy(call->options, verb->defaults, verb->options_size);
    strlist_extend(&invocation->arguments, arguments);
    verb_groups(verb, groups);

    int rc = options_parse(groups, &invocation->arguments, call, &invocation->operands, err);
    if (rc == 0 && !invocation->help)
        rc = check_operands(verb, &invocation->operands, err);
    if (rc == 0)
        *out = TAKE(call);
    return rc;
}

void verb_call_free(struct verb_call *call)
{
    struct option_group groups[VERB_ALL_GROUPS_MAX];

    if (!call)
        return;
    verb_groups(call->verb, groups);
    options_release(groups, call);
    operands_clear(&call->invocation.operands);
    strlist_clear(&call->invocation.arguments);
    free(call);
}
