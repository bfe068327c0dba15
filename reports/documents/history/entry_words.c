#include "reports/documents/history/entry_words.h"

#include <math.h>

#include "core/base/label.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/wording.h"

char *entry_benchmarks(const struct run_entry *entry)
{
    size_t shown =
        entry->result_count < ENTRY_NAMES_SHOWN ? entry->result_count : ENTRY_NAMES_SHOWN;
    struct strbuf text = {0};

    for (size_t i = 0; i < shown; i++) {
        strbuf_separate(&text, ", ");
        strbuf_add(&text, entry->results[i].benchmark);
    }
    if (entry->benchmark_count > shown)
        strbuf_printf(&text, ", +%zu more", entry->benchmark_count - shown);
    return strbuf_take(&text);
}

struct label entry_minute(int64_t time_ns)
{
    return label_printf("%.*s", (int)sizeof "2026-03-01 13:00" - 1,
                        format_time_local(time_ns).text);
}

struct label entry_median(const struct result_entry *result)
{
    if (result->failed)
        return (struct label){"failed"};
    if (!result->unit)
        return (struct label){"n/a"};
    return wording_value(result->metric, result->summary.median, result->unit, 0);
}

static void add_remark(struct strbuf *text, const char *before, const char *words,
                       const char *after)
{
    strbuf_separate(text, " ");
    strbuf_printf(text, "%s%s%s", before, words, after);
}

char *entry_remarks(const struct run_entry *entry)
{
    const struct run *run = entry->run;
    struct strbuf text = {0};

    for (size_t i = 0; i < entry->baselines.count; i++)
        add_remark(&text, "[", entry->baselines.items[i], "]");
    if (run->foreign)
        add_remark(&text, "(", "merged", ")");
    for (size_t i = 0; i < run->tags.count; i++)
        add_remark(&text, run->tags.items[i].key, "=", run->tags.items[i].value);
    if (run->note)
        add_remark(&text, "", run->note, "");
    return strbuf_take(&text);
}

double entry_count(const struct run_entry *entry, const struct result_entry *result)
{
    return entry->run->analysis != ANALYSIS_NONE && result->metric ? (double)result->summary.n
                                                                   : NAN;
}

struct label entry_state(const struct run_entry *entry, enum tone *out_tone)
{
    const struct run *run = entry->run;
    const size_t findings = entry->fail_count ? entry->fail_count : entry->warn_count;

    if (run->status != RUN_COMPLETE) {
        *out_tone = run->status == RUN_RUNNING ? TONE_ACCENT : TONE_BAD;
        return label_printf("%s", run_status_names[run->status]);
    }
    /* Red and the word "fail" are kept for runs that did not complete. */
    if (findings) {
        *out_tone = TONE_WARN;
        return label_printf("%zu %s%s", findings, entry->fail_count ? "problem" : "warning",
                            text_plural(findings));
    }
    /* No warning is not a pass: rules may be unknown, and nobody audited an import's machine. */
    *out_tone = TONE_DIM;
    return label_printf("%s",
                        run->kind == KIND_IMPORT ? "imported" : run_status_names[run->status]);
}
