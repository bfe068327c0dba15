#include "cli/output.h"
#include "cli/verb.h"
#include "reports/documents/machine/counters_view.h"

static const struct option_row rows[] = {
    {.name = "native",
     .help = "also list the events of this CPU model, which can be many",
     .parse = option_switch},
    {0},
};

static int counters_main(const struct invocation *call, const void *data, struct error *err)
{
    const bool *native = data;
    const char *word = call->operands.words.count > 0 ? call->operands.words.items[0] : NULL;
    AUTO(offer) struct offer offer = {0};
    const int rc = offer_list(word, *native, &offer, err);

    if (rc < 0)
        return rc;
    if (call->json) {
        output_json(json_from_offer(&offer));
        return EXIT_DONE;
    }
    SCOPED(document) document = counters_view(&offer, word);
    output_document(call, stdout, document);
    return EXIT_DONE;
}

const struct verb verb_counters = {
    .name = "counters",
    .summary = "list the events that --counters can count here",
    .usages = {"[OPTION]... [WORD]"},
    .description =
        "Tries each event on this machine, as this user, and lists those that can be counted. For "
        "the others it gives the reason and the remedy.\n\n"
        "Generic events have one name on every CPU. Native events are those that libpfm4 knows for "
        "this model. With a WORD, it lists the events of both kinds whose name or description "
        "holds it.",
    .examples = {{"benchvet counters", "list the generic events"},
                 {"benchvet counters tlb", "search all events"},
                 {"benchvet run --counters default,dTLB-load-misses ./old ./new",
                  "count events, and compare them"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(bool),
    .prints_json = true,
    .operands_max = 1,
    .main = counters_main,
};
