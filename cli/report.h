/* `report`: loading what was asked for, and writing it in one format. */
#pragma once

#include "auditor/analysis/comparison/criteria.h"
#include "cli/options/filter_options.h"
#include "cli/verb.h"
#include "db/listing.h"
#include "reports/documents/document.h"

enum report_format {
    REPORT_AUTO, /* not chosen yet */
    REPORT_MARKDOWN,
    REPORT_HTML,
    REPORT_CSV,
    REPORT_JSON,
    REPORT_SVG,
};

struct site_options {
    const char *folder;
    const char *commit_url; /* NULL: from git. "none": no links */
    bool name_hosts;
};

extern const struct option_row site_option_rows[];

struct report_options {
    const char *output;
    enum report_format format;
    const char *title, *across;
    bool compare, history, samples, flame;
    int64_t limit;
    struct gate_options criteria;
    struct filter_options choice;
    struct site_options site;
};

struct report {
    const struct report_options *options;
    const struct strlist *words;
    const char *project;
    struct criteria criteria;
    struct run_filter filter;
    size_t limit;
    struct history *history;
    enum report_format format;
    struct document *document; /* for Markdown and HTML; else NULL */
    struct strbuf *out;
};

/* By the ending of a file's name. */
int report_format_of(const char *path, enum report_format *out, struct error *err);

/* Sets the last three fields of `report` itself. To stdout if `path` is NULL. */
int report_write(struct report report, enum report_format format, const char *path,
                 struct error *err);

/* --site. Also removes the pages that an earlier call wrote for benchmarks that are gone. */
int site_write(const struct invocation *call, const struct report *report, struct error *err);
