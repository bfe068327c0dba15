#include "cli/options/filter_options.h"

#include "auditor/analysis/history/select.h"
#include "auditor/revisions/past.h"

#define FIELD(name) .offset = offsetof(struct filter_options, name)

static void list_answers(struct strlist *out)
{
    for (size_t i = 0; i < ANSWER_COUNT; i++)
        strlist_add(out, answer_names[i]);
}

const struct option_row filter_option_rows[] = {
    {.name = "verdict",
     .value = "WORD",
     .list_choices = list_answers,
     .help = "only runs with this verdict on the benchmark that matters most, or this outcome of "
             "their gate",
     .parse = option_choice,
     FIELD(filter.answer)},
    {.name = "tag",
     .value = "KEY=VALUE",
     .help = "only runs with this tag; repeatable",
     .parse = option_pair,
     FIELD(filter.tags)},
    {.name = "commit",
     .value = "HASH",
     .help = "only runs of the commit that starts so",
     .parse = option_text,
     FIELD(filter.commit)},
    {.name = "host",
     .value = "NAME",
     .help = "only runs of this machine",
     .parse = option_text,
     FIELD(filter.host)},
    {.name = "fingerprint",
     .value = "HASH",
     .help = "only runs with a hardware, settings or workload fingerprint that starts so",
     .parse = option_text,
     FIELD(filter.fingerprint)},
    {.name = "search",
     .value = "TEXT",
     .help =
         "only runs with this text in a benchmark's name, a tag, a baseline, the note or the host",
     .parse = option_text,
     FIELD(filter.search)},
    {.name = "since",
     .value = "WHEN",
     .help = "only runs from this date, or from so long ago: 2026-03-01, 7d",
     .parse = option_moment,
     FIELD(filter.since_ns)},
    {.name = "until",
     .value = "WHEN",
     .help = "only runs up to this date, or up to so long ago",
     .parse = option_moment_end,
     FIELD(filter.until_ns)},
    {.name = "all-projects",
     .help = "runs of every project",
     .parse = option_switch,
     FIELD(all_projects)},
    {0},
};

const struct option_row along_option_rows[] = {
    {.name = "along",
     .value = "REVISION",
     .help = "only runs on this revision's first-parent history, in the order of their commits",
     .parse = option_text,
     FIELD(along)},
    {0},
};

int filter_options_apply(const struct filter_options *options, const char *project,
                         struct lineage *lineage, struct run_filter *out, struct error *err)
{
    *out = options->filter;
    out->project = options->all_projects ? NULL : project;
    out->along = options->along ? lineage : NULL;
    return options->along ? git_lineage(options->along, lineage, err) : 0;
}

bool filter_options_given(const struct filter_options *options)
{
    const struct run_filter *filter = &options->filter;

    return filter->answer || filter->tags.count || filter->commit || filter->host ||
           filter->fingerprint || filter->search || filter->since_ns || filter->until_ns;
}

int filter_options_choose(const struct filter_options *options, const struct invocation *call,
                          struct history *history, struct strlist *out_ids, struct error *err)
{
    struct run_filter filter = options->filter;

    filter.project = options->all_projects ? NULL : call->project;
    if (call->operands.words.count == 0)
        return history_match(history, &filter, out_ids, err);
    if (filter_options_given(options) || options->all_projects)
        return error_set(err, EINVAL, "either name runs or choose them with options, not both");
    return select_ids(history, call->project, &call->operands.words, out_ids, err);
}
