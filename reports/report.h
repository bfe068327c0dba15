/* A report on what a history holds, in any format. */
#pragma once

#include "auditor/analysis/criteria.h"
#include "core/base/strbuf.h"
#include "db/history.h"

enum report_format {
    REPORT_AUTO, /* not chosen yet */
    REPORT_MARKDOWN,
    REPORT_HTML,
    REPORT_CSV,
    REPORT_JSON,
};

enum report_subject {
    REPORT_ON_RUNS,       /* any number of selectors; none means `last` */
    REPORT_ON_COMPARISON, /* the selectors of the base and the candidate */
    REPORT_ON_HISTORY,    /* a benchmark's name */
};

struct report_request {
    enum report_subject subject;
    const char *project;
    const struct strlist *words; /* as the subject says */
    const char *title;           /* NULL chooses one */
    struct criteria criteria;    /* a history uses only the threshold */
    size_t limit;                /* of a history: its latest runs */
    bool samples;                /* CSV of runs: raw samples in place of summaries */
};

/* Appends the report to `out`. */
int report_make(struct history *history, const struct report_request *request,
                enum report_format format, struct strbuf *out, struct error *err);
