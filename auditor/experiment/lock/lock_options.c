#include "auditor/experiment/lock/lock_options.h"

#include "auditor/experiment/process/interrupt.h"
#include "core/base/clock.h"

#define DEFAULT_TIMEOUT_NS (600 * NS_PER_S)

static int parse_timeout(const struct option_row *row, const char *text, void *field,
                         struct error *err)
{
    struct lock_options *options = field;

    options->timeout_given = true;
    return option_duration(row, text, &options->timeout_ns, err);
}

#define TIMEOUT_ROW                                                                      \
    {                                                                                    \
        .name = "lock-timeout", .value = "TIME", .parse = parse_timeout,                 \
        .help = "give up after waiting this long for the machine's lock (default: 10m)", \
    }

const struct option_row lock_option_rows[] = {
    TIMEOUT_ROW,
    {.name = "no-lock",
     .help = "start at once, even while another benchmark runs",
     .parse = option_switch,
     .offset = offsetof(struct lock_options, no_lock)},
    {0},
};

const struct option_row lock_timeout_rows[] = {TIMEOUT_ROW, {0}};

int lock_options_take(const struct lock_options *options, bool shared, lock_listener *notify,
                      void *context, struct lock **out, struct error *err)
{
    const struct lock_request request = {
        .shared = shared,
        .timeout_ns = options->timeout_given ? options->timeout_ns : DEFAULT_TIMEOUT_NS,
        .notify = notify,
        .context = context,
    };

    *out = NULL;
    if (options->no_lock)
        return 0;
    /* After a campaign's first experiment, Ctrl-C no longer kills us. */
    interrupt_end_waits(true);
    const int rc = lock_take(&request, out, err);
    interrupt_end_waits(false);
    return rc;
}
