/* `report --site`: writing a history's pages into a folder. */
#include "cli/report.h"

#include <string.h>
#include <unistd.h>

#include "auditor/analysis/history/select.h"
#include "auditor/revisions/past.h"
#include "cli/output.h"
#include "core/base/files.h"
#include "core/base/mask.h"
#include "core/base/text.h"
#include "probes/program/git.h"
#include "reports/documents/history/site.h"

enum {
    INDEX_MAX_BYTES = 256 << 20
};

static int option_url(const struct option_row *row, const char *text, void *field,
                      struct error *err)
{
    if (!text_equal(text, "none") &&
        !((text_starts(text, "https://") || text_starts(text, "http://")) &&
          strstr(text, COMMIT_PLACEHOLDER)))
        return error_set(
            err, EINVAL,
            "--%s takes an address such as https://example.org/app/commit/%s, not '%s'", row->name,
            COMMIT_PLACEHOLDER, text);
    return option_text(row, text, field, err);
}

#define FIELD(name) .offset = offsetof(struct site_options, name)

const struct option_row site_option_rows[] = {
    {.name = "site",
     .value = "DIR",
     .help = "write the history of all benchmarks as static pages, from DIR/index.html",
     .parse = option_text,
     FIELD(folder)},
    {.name = "commit-url",
     .value = "URL",
     .help =
         "link commits to URL, with {commit} for the hash; none for no links (default: from the "
         "git remote origin)",
     .parse = option_url,
     FIELD(commit_url)},
    {.name = "name-hosts",
     .help = "call machines by their host names instead of numbering them",
     .parse = option_switch,
     FIELD(name_hosts)},
    {0},
};

struct writer {
    const struct report *report;
    struct site *site;
    const char *pages; /* their folder */
    size_t astray;
};

/* The repository here says nothing about the commits of another project. */
static char *choose_commit_url(const struct report *report)
{
    const char *given = report->options->site.commit_url, *project = report->filter.project;
    AUTO(git_state) struct git_state git = git_observe(".");

    if (given)
        return text_equal(given, "none") ? NULL : xstrdup(given);
    return report->filter.along || (project && text_equal(project, git.name)) ? git_commit_url()
                                                                              : NULL;
}

static int check_index(const char *path, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};
    int rc = access(path, F_OK) == 0 ? file_read(path, INDEX_MAX_BYTES, &text, err) : 0;

    if (rc == 0 && text.length && !strstr(text.data, HTML_SIGNATURE))
        return error_set(err, EEXIST,
                         "%s was not written by benchvet; give --site a folder of its own", path);
    return rc;
}

static int save(const struct document *document, const char *path, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};

    render_html(document, &text);
    return file_replace(path, text.data, text.length, err);
}

static int write_page(struct writer *writer, const char *project, const char *benchmark,
                      struct error *err)
{
    const struct report *report = writer->report;
    AUTO(machine_trends) struct machine_trends trends = {0};
    struct run_filter filter = report->filter;

    filter.project = project;
    filter.benchmark = benchmark;

    int rc = machine_trends_load(report->history, &filter, report->limit,
                                 report->criteria.threshold, &writer->site->machines, &trends, err);
    writer->astray += trends.astray;
    if (rc < 0 || !trends.count)
        return rc;
    for (size_t i = 0; i < trends.count; i++)
        git_describe_points(&trends.items[i].trend);

    AUTO_FREE char *masked = mask_text(benchmark); /* it names a file too */
    AUTO_FREE char *name =
        report->filter.project ? xstrdup(masked) : xasprintf("%s: %s", project, masked);
    AUTO_FREE char *path = xasprintf("%s/%s", writer->pages, site_add(writer->site, name, &trends));
    SCOPED(document) document = document_new();
    site_page(document, writer->site, name, &trends);
    rc = folder_make(writer->pages, 0777, err);
    return rc < 0 ? rc : save(document, path, err);
}

static int write_pages(struct writer *writer, struct error *err)
{
    AUTO(strlist) struct strlist projects = {0};
    int rc = 0;

    if (writer->report->filter.project)
        strlist_add(&projects, writer->report->filter.project);
    else
        rc = history_projects(writer->report->history, &projects, err);
    for (size_t i = 0; i < projects.count && rc == 0; i++) {
        AUTO(strlist) struct strlist names = {0};

        rc = history_benchmark_names(writer->report->history, projects.items[i], "", SIZE_MAX,
                                     &names, err);
        for (size_t j = 0; j < names.count && rc == 0; j++)
            rc = write_page(writer, projects.items[i], names.items[j], err);
    }
    return rc;
}

static int write_index(const struct writer *writer, const char *path, struct error *err)
{
    const struct machines *machines = &writer->site->machines;
    SCOPED(document) document = document_new();

    site_index(document, writer->site);
    for (size_t i = 0; i < machines->count; i++) {
        SCOPED(run) newest = NULL;
        int rc = select_id(writer->report->history, machines->items[i].newest, &newest, err);

        if (rc < 0)
            return rc;
        site_machine(document, writer->site, i, newest);
    }
    return save(document, path, err);
}

/* A page that a filter now leaves out must not stay published, nor a killed writer's draft. */
static int remove_leftovers(const struct writer *writer, const char *folder, struct error *err)
{
    AUTO(strlist) struct strlist current = {0}, found = {0};
    int rc = folder_list(folder, &found, err);

    for (size_t i = 0; i < writer->site->benchmark_count; i++)
        strlist_add(&current, writer->site->benchmarks[i].file);
    for (size_t i = 0; rc == 0 && i < found.count; i++) {
        const char *name = found.items[i], *random = text_after(name, DRAFT_PREFIX);
        AUTO_FREE char *path = path_from(folder, name);
        const bool is_draft = random && *random && !random[strspn(random, "0123456789abcdef")];
        const bool is_old =
            folder == writer->pages && site_owns_file(name) && !strlist_contains(&current, name);

        if ((is_draft || is_old) && unlink(path) < 0 && errno != ENOENT)
            rc = error_errno(err, "cannot remove the old page %s", path);
    }
    return rc;
}

static int fail_empty(const struct writer *writer, struct error *err)
{
    const char *metric = writer->report->filter.metric;

    if (writer->astray && writer->report->filter.along)
        return error_set(err, ENOENT,
                         "no run that matches is of a commit on that line, so nothing was written; "
                         "in a shallow clone, `git fetch --unshallow` gets the older commits");
    if (metric)
        return error_set(err, ENOENT,
                         "no run that matches has the metric '%s', so nothing was written; "
                         "`benchvet show` lists a run's",
                         metric);
    return error_set(
        err, ENOENT,
        "no run with a result matches, so nothing was written; `benchvet history` lists them");
}

static void tell(const struct invocation *call, const struct site *site, const char *index)
{
    json_put_text(call->reply, "index", index);
    json_put_number(call->reply, "benchmark_count", (double)site->benchmark_count);
    json_put_number(call->reply, "change_count", (double)site->step_count);
    document_line(call->document, TONE_PLAIN,
                  "wrote %zu benchmark%s with %zu change%s: ", site->benchmark_count,
                  text_plural(site->benchmark_count), site->step_count,
                  text_plural(site->step_count));
    document_append(call->document, TONE_NAME, "%s", index);
}

int site_write(const struct invocation *call, const struct report *report, struct error *err)
{
    const char *folder = report->options->site.folder, *project = report->filter.project;
    AUTO_FREE char *index = xasprintf("%s/" SITE_INDEX, folder);
    AUTO_FREE char *pages = xasprintf("%s/" SITE_FOLDER, folder);
    AUTO_FREE char *url = choose_commit_url(report);
    AUTO_FREE char *title = project && !text_equal(project, PROJECT_DEFAULT)
                                ? xasprintf("Benchmarks of %s", project)
                                : xstrdup("Benchmarks");
    AUTO(site)
    struct site site = {.title = report->options->title ? report->options->title : title,
                        .commit_url = url,
                        .name_hosts = report->options->site.name_hosts};
    struct writer writer = {report, &site, pages, 0};
    int rc = check_index(index, err);

    if (rc == 0)
        rc = history_find_secrets(report->history, err);
    if (rc == 0)
        rc = machines_load(report->history, &report->filter, &site.machines, err);
    if (rc == 0)
        rc = write_pages(&writer, err);
    if (rc == 0)
        rc = site.benchmark_count ? write_index(&writer, index, err) : fail_empty(&writer, err);
    if (rc == 0)
        rc = remove_leftovers(&writer, pages, err);
    if (rc == 0)
        rc = remove_leftovers(&writer, folder, err);
    if (rc == 0)
        tell(call, &site, index);
    return rc;
}
