#include "auditor/experiment/record/output.h"

#include "auditor/experiment/plan/parameters.h"
#include "auditor/experiment/record/harvest.h"
#include "auditor/experiment/record/usage.h"
#include "probes/harness/harness.h"

static int read_harness(const struct experiment *experiment, const struct subject *subject,
                        const struct ended *ended, struct runs *out, struct error *err)
{
    AUTO(strlist) struct strlist words = {0};
    AUTO(pairs) struct pairs variables = {0};
    AUTO_FREE char *path =
        parameters_substitute(experiment->results, &subject->variant->parameters);
    struct run *reported = NULL;

    variant_program(subject->variant, experiment->plan.through_shell, &words, &variables);
    const struct harness_request request = {.format = experiment->format,
                                            .since_ns = ended->started_ns,
                                            .target_folder =
                                                pairs_get(&variables, "CARGO_TARGET_DIR")};
    if (path)
        return harness_read_path(path, &request, out, err);

    int rc = harness_read_output(ended->captured_fd, &request, &reported, err);
    if (rc == 0)
        runs_add(out, reported);
    if (rc != HARNESS_UNRECOGNISED || experiment->format)
        return rc;
    return subject->harvested
               ? error_set(err, ENOMSG, "it reported no benchmarks this time, though it did before")
               : 0;
}

int output_record(const struct experiment *experiment, struct subject *subject,
                  const struct ended *ended, struct run *run, struct error *err)
{
    AUTO(runs) struct runs reported = {0};

    if (experiment->patterns.count)
        return patterns_scan(&experiment->patterns, ended->captured_fd, subject->benchmark,
                             ended->turn->process, ended->flags, err);
    if (experiment->kind != KIND_WRAP)
        return 0;

    /* What a harness finished before it failed is kept, though it gets no verdict. */
    const struct harvest_source source = {.command = subject->benchmark,
                                          .has_rivals = experiment->plan.count > 1,
                                          .execution = usage_execution(ended->turn, ended->result),
                                          .flags = ended->flags & SAMPLE_WARMUP};
    int rc = read_harness(experiment, subject, ended, &reported, err);

    for (size_t i = 0; i < reported.count; i++) {
        harvest_add(run, reported.items[i], &source);
        subject->harvested = true;
        if (reported.items[i]->status == RUN_INTERRUPTED)
            run->status = RUN_INTERRUPTED;
    }
    return rc;
}
