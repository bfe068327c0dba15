#include "auditor/experiment/experiment.h"

#include <string.h>

#include "core/base/strbuf.h"

struct digest experiment_digest(const struct experiment *experiment)
{
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < experiment->plan.count; i++) {
        const struct variant *variant = &experiment->plan.variants[i];

        strbuf_add_bytes(&text, variant->label, strlen(variant->label) + 1);
        strbuf_add_bytes(&text, variant->command, strlen(variant->command) + 1);
    }
    return digest_bytes(strbuf_text(&text), text.length);
}

void experiment_clear(struct experiment *experiment)
{
    plan_clear(&experiment->plan);
    policy_clear(&experiment->policy);
    pairs_clear(&experiment->variables);
    patterns_clear(&experiment->patterns);
    counters_free(experiment->counters);
    *experiment = (struct experiment){0};
}
