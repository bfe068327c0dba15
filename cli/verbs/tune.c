#include <stdlib.h>
#include <unistd.h>

#include "auditor/tune/plan.h"
#include "auditor/tune/tuner.h"
#include "cli/output.h"
#include "reports/documents/machine/tune_view.h"

struct options {
    struct tune_request request;
    bool dry_run;
    bool restore;
    const char *sysroot;
};

#define FIELD(name) .offset = offsetof(struct options, name)

static const struct option_row rows[] = {
    {.name = "restore",
     .help = "bring back the values from before tuning",
     .parse = option_switch,
     FIELD(restore)},
    {.name = "dry-run",
     .letter = 'n',
     .help = "show what would change, and write nothing; needs no root",
     .parse = option_switch,
     FIELD(dry_run)},
    {.name = "sysroot",
     .value = "DIR",
     .help = "with --dry-run: plan for a full copy of /sys and /proc",
     .parse = option_text,
     FIELD(sysroot)},
    {0},
};

static int check_usage(const struct options *options, struct error *err)
{
    const struct tune_request *request = &options->request;

    if (options->sysroot && !options->dry_run)
        return error_set(err, EINVAL, "--sysroot needs --dry-run: only this machine can be tuned");
    /* A sudo rule for `benchvet tune` must not let its user read any tree as root. */
    if (options->sysroot && geteuid() == 0 && getenv("SUDO_UID"))
        return error_set(err, EPERM, "under sudo, tune takes no path; run this without sudo");
    if (options->restore && (cpuset_count(&request->cpus) > 0 || request->with || request->without))
        return error_set(err, EINVAL,
                         "--restore brings back everything that was tuned; leave out --cpus, "
                         "--with and --without");
    if (!options->dry_run && geteuid() != 0)
        return error_set(err, EPERM,
                         "changing the kernel's settings needs root: run this with `sudo`, or add "
                         "`--dry-run` to see what would change");
    return 0;
}

static int rehearse(const struct sysroot *root, const struct options *options,
                    struct tune_steps *steps, struct error *err)
{
    AUTO(journal) struct journal journal = JOURNAL_EMPTY;

    if (!options->restore)
        return plan_tuning(root, &options->request, steps, err);

    const int rc = journal_read(&journal, root, err);
    if (rc == 0)
        tune_steps_restore(root, &journal, 0, steps);
    return rc;
}

static int perform(const struct sysroot *root, const struct options *options,
                   struct tune_steps *steps, struct error *err)
{
    const struct tune_target target = tune_target_for(root);
    AUTO(tuner) struct tuner tuner;
    const int rc = tuner_open(&tuner, &target, err);

    if (rc < 0)
        return rc;
    return options->restore ? tuner_restore(&tuner, steps, err)
                            : tuner_tune(&tuner, &options->request, steps, err);
}

/* At once, as an error may follow. */
static void print_report(const struct invocation *call, const struct tune_report *report)
{
    SCOPED(document) document = document_new();

    if (call->json) {
        output_json(json_from_tune_report(report));
        return;
    }
    tune_view(document, report);
    output_document(call, stdout, document);
}

static int tune_main(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct options *options = parsed;
    AUTO(tune_steps) struct tune_steps steps = {0};
    AUTO(sysroot) struct sysroot root = {0};
    int rc = check_usage(options, err);

    if (rc == 0)
        rc = sysroot_open(options->sysroot, &root, err);
    if (rc < 0)
        return rc;
    rc = (options->dry_run ? rehearse : perform)(&root, options, &steps, err);
    if (rc == 0 || tune_steps_count(&steps, STEP_DONE) + tune_steps_count(&steps, STEP_REFUSED) > 0)
        print_report(call,
                     &(struct tune_report){&steps, options->restore, options->dry_run, rc < 0});
    return rc;
}

const struct verb verb_tune = {
    .name = "tune",
    .summary = "steady this machine's settings, and bring them back",
    .usages = {"[OPTION]...", "--restore [--dry-run]"},
    .description =
        "Applies the audit's fixes: the performance governor and energy preference, turbo off, the "
        "clock held at its base frequency where the driver tells it, IRQs moved off the chosen or "
        "the isolated CPUs, and the NMI watchdog off. Each value is read back, and what the kernel "
        "refuses is reported. What needs a reboot is printed as boot arguments, and never edited."
        "\n\n"
        "Each original value is saved in /run/benchvet/tune.journal before it is changed. "
        "--restore brings back exactly those, also after a second tune or one that was killed; so "
        "does a reboot. To tune for one run only, use `benchvet run --tune`.",
    .examples = {{"benchvet tune --dry-run", "see what would change"},
                 {"sudo benchvet tune --cpus 2,3", "prepare these CPUs for benchmarks"},
                 {"sudo benchvet tune --with smt,idle --without turbo", "choose the settings"},
                 {"sudo benchvet tune --restore", "put everything back"}},
    .groups = {{"What to tune", tune_option_rows, offsetof(struct options, request)},
               {"Mode", rows, 0}},
    .options_size = sizeof(struct options),
    .prints_json = true,
    .main = tune_main,
};
