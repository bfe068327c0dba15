#include "auditor/campaign/bisect_lines.h"

#include "auditor/analysis/history/select.h"
#include "auditor/experiment/plan/parameters.h"
#include "auditor/revisions/repository.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

/* A list that borrows `*text`, or is empty if that is NULL. */
static struct strlist list_of(char **text)
{
    return (struct strlist){text, *text != NULL};
}

/* The old run's budget would now bound each question, and was not chosen for that. */
static void forget_budget(struct spec *spec)
{
    const struct sampling given = spec->sampling;

    spec->sampling = ((struct spec)SPEC_DEFAULTS).sampling;
    spec->sampling.warmups = given.warmups;
    spec->sampling.timeout_ns = given.timeout_ns;
    if (given.order == ORDER_CHOICE_TOGETHER)
        spec->sampling.order = given.order;
}

char *bisect_line_to_profile(const struct spec *spec, const char *parent, const char *culprit)
{
    AUTO_FREE char *pair = xasprintf("%.*s,%.*s", COMMIT_SHORT, parent, COMMIT_SHORT, culprit);
    AUTO(strlist) struct strlist words = {0};
    struct spec race = *spec;

    forget_budget(&race);
    race.plan.revisions = list_of(&pair);
    race.profile = true;
    strlist_add(&words, "benchvet");
    strlist_add(&words, run_kind_names[spec->kind]);
    spec_write(&race, &words);
    return strlist_shell_line(&words);
}

static char *assignments_of(const struct pairs *pairs)
{
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < pairs->count; i++) {
        AUTO_FREE char *word = text_shell_quote(pairs->items[i].value);

        strbuf_item(&text, " ", "%s=%s", pairs->items[i].key, word);
    }
    return text.length ? strbuf_take(&text) : NULL;
}

/* The options of one of a spec's variants, alone. */
static void write_variant(const struct spec *spec, struct command *command, const char *by,
                          struct strlist *out)
{
    const struct pairs *values = &command->variant->parameters;
    AUTO_FREE char *environment = assignments_of(&command->given_variables);
    AUTO_FREE char *results = parameters_substitute(spec->results, values);
    AUTO_FREE char *directory = parameters_substitute(spec->directory, values);
    AUTO(strlist) struct strlist conditions = {0};
    struct spec alone = *spec;

    pairs_list(&command->conditions, &conditions);
    alone.commands = (struct operands){0};
    alone.plan = (struct plan_request){.outputs = list_of(&command->output),
                                       .environments = list_of(&environment),
                                       .allocators = list_of(&command->allocator),
                                       .conditions = conditions,
                                       .shell = spec->plan.shell,
                                       .no_shell = spec->plan.no_shell};
    for (int hook = 0; hook < HOOK_COUNT; hook++)
        alone.plan.hooks[hook] = list_of(&command->hooks[hook]);
    alone.gate =
        (struct gate_options){.threshold = spec->gate.threshold, .by = by ? by : spec->gate.by};
    alone.baseline = NULL;
    alone.profile = false;
    alone.results = results;
    alone.directory = directory;
    forget_budget(&alone);
    spec_write(&alone, out);
}

/* An import, and a run from before specs were stored, have none. */
static void write_options(const struct run *run, const struct variant *variant, const char *by,
                          struct strlist *out)
{
    struct spec spec = SPEC_DEFAULTS;
    SCOPED(run) scratch = run_new(run->kind);
    AUTO(operands) struct operands commands = {0};
    AUTO(plan) struct plan plan = {0};

    spec.kind = run->kind;
    if (variant && options_parse(spec_groups(run->kind), &run->spec, &spec, &commands, NULL) == 0 &&
        plan_make(&spec.plan, &commands, scratch, &plan, NULL) == 0 &&
        variant->position < plan.count)
        write_variant(&spec, &plan.commands[variant->position], by, out);
    else if (by)
        strlist_add_owned(out, xasprintf("--by=%s", by));
    options_release(spec_groups(run->kind), &spec);
}

static char *line_for(const struct run *run, const struct benchmark *benchmark, const char *by,
                      const char *good, const char *bad)
{
    const struct variant *variant = benchmark->variant;
    AUTO(strlist) struct strlist words = {0};

    strlist_add(&words, "benchvet");
    strlist_add(&words, "bisect");
    if (benchmark->own_name || !variant)
        strlist_add_owned(
            &words, xasprintf("--benchmark=%s", variant ? benchmark->own_name : benchmark->name));
    else if (run->kind == KIND_WRAP)
        strlist_add(&words, "--wrap");
    write_options(run, variant, by, &words);
    strlist_add_owned(&words, xstrndup(good, COMMIT_SHORT));
    strlist_add_owned(&words, xstrndup(bad, COMMIT_SHORT));
    strlist_add(&words, variant && variant->command ? variant->command : "COMMAND");
    return strlist_shell_line(&words);
}

int bisect_lines_for_trend(struct history *history, struct trend *trend, const char *by,
                           struct error *err)
{
    for (size_t i = 0; i < trend->change_count; i++) {
        struct trend_change *change = &trend->changes[i];
        const struct run_entry *entry = &trend->runs.items[change->index];
        SCOPED(run) run = NULL;

        if (change->commit_changed != TRISTATE_YES)
            continue;
        const int rc = select_id(history, entry->run->id, &run, err);
        if (rc < 0)
            return rc;
        const struct benchmark *benchmark = run_find_benchmark(run, entry->results->benchmark);
        if (benchmark)
            change->bisect =
                line_for(run, benchmark, by, trend->runs.items[change->previous].run->commit,
                         entry->run->commit);
    }
    return 0;
}
