#include "reports/documents/result/vary_advice.h"

#include "auditor/experiment/conditions/conditions.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

/* What follows the verb, without a baseline and without the option that fixes the condition. */
static void list_words(const struct run *run, const struct condition *condition,
                       struct strlist *out)
{
    AUTO_FREE char *fixing = xasprintf("--%s", condition->name);

    for (size_t i = 0; i < run->spec.count; i++) {
        const char *word = run->spec.items[i];

        if ((text_equal(word, "--baseline") || text_equal(word, fixing)) &&
            !strlist_contains(out, "--"))
            i++;
        else
            strlist_add(out, word);
    }
    for (size_t i = 0; !run->spec.count && i < run->variant_count; i++) {
        const char *command = run->variants[i]->command;

        if (command && !strlist_contains(out, command))
            strlist_add(out, command);
    }
    if (!out->count)
        strlist_add(out, "COMMAND");
}

static bool is_varied(const struct strlist *words, const struct condition *condition)
{
    AUTO_FREE char *start = xasprintf("%s=", condition->name);

    for (size_t i = 1; i < words->count; i++) {
        if (text_equal(words->items[i - 1], "--vary") && text_starts(words->items[i], start))
            return true;
    }
    return false;
}

static void add_line(struct document *document, const struct run *run,
                     const struct condition *condition, const char *base, const char *candidate)
{
    const bool tune = condition->kind == CONDITION_TUNED && !strlist_contains(&run->spec, "--tune");
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf line = {0};

    list_words(run, condition, &words);
    strbuf_printf(&line, "benchvet %s%s --vary %s=%s,%s", run->kind == KIND_WRAP ? "wrap" : "run",
                  tune ? " --tune" : "", condition->name, base, candidate);
    AUTO_FREE char *rest = strlist_shell_line(&words);
    strbuf_printf(&line, " %s", rest);
    document_paragraph(document, TONE_DIM, "to test that, vary %s:", condition->name);
    document_code(document, strbuf_text(&line));
}

void vary_advice(struct document *document, const struct fact_diff *diff, const struct run *run)
{
    AUTO(strlist) struct strlist advised = {0};

    for (size_t i = 0; i < diff->count; i++) {
        const struct fact_change *change = &diff->items[i];
        const struct condition *condition = condition_of_fact(change->key);

        if (!condition || change->allowed || is_varied(&run->spec, condition) ||
            strlist_contains(&advised, condition->name))
            continue;

        AUTO_FREE char *base = condition_value(condition, change->base);
        AUTO_FREE char *candidate = condition_value(condition, change->candidate);
        if (base && candidate && !text_equal(base, candidate)) {
            add_line(document, run, condition, base, candidate);
            strlist_add(&advised, condition->name);
        }
    }
}
