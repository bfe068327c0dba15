#include "cli/options/tune_options.h"

#define FIELD(name) .offset = offsetof(struct tune_request, name)

static int option_topics(const struct option_row *row, const char *text, void *field,
                         struct error *err)
{
    const int rc = tune_topics_parse(text, field, err);

    if (rc < 0)
        error_prefix(err, "--%s", row->name);
    return rc;
}

const struct option_row tune_option_rows[] = {
    {.name = "cpus",
     .value = "LIST",
     .help = "the benchmark's CPUs: tune their cores, and move IRQs off them (default: tune all)",
     .parse = option_cpus,
     FIELD(cpus)},
    {.name = "with",
     .value = "LIST",
     .help = "also turn these off: smt, thp, aslr, idle",
     .parse = option_topics,
     FIELD(with)},
    {.name = "without",
     .value = "LIST",
     .help = "leave these alone: turbo, governor, epp, frequency, irq, watchdog",
     .parse = option_topics,
     FIELD(without)},
    {0},
};

const struct option_row hold_option_rows[] = {
    {.name = "shield",
     .help = "keep other tasks off --cpus, and move the benchvet that started this onto them",
     .parse = option_switch,
     FIELD(shield)},
    {.name = "vary",
     .value = "LIST",
     .help = "switch these when standard input says so: turbo, governor, smt",
     .parse = option_topics,
     FIELD(vary)},
    {0},
};
