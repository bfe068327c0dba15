#include "tests/unit/support/imported.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "core/base/files.h"
#include "tests/unit/support/unit.h"

int memory_file(const char *bytes, size_t length)
{
    int fd = memfd_create("input", MFD_CLOEXEC);

    assert_int_equal(fd_write_all(fd, bytes, length), 0);
    return fd;
}

int import_bytes(const char *bytes, size_t length, const struct harness_request *request,
                 struct runs *out, struct error *err)
{
    AUTO_CLOSE int fd = memory_file(bytes, length);
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

    return harness_read_path(path, request ? request : &(struct harness_request){0}, out, err);
}

static void describe_metric(struct strbuf *out, const struct metric *metric)
{
    strbuf_printf(out, " %s %s%s%s", metric->name, metric->unit,
                  metric->higher_is_better ? " ^" : "", metric->summary_only ? " ~" : "");
    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];

        strbuf_repeat(out, " |", sample->process - (i ? sample[-1].process : 0));
        strbuf_printf(out, " %s%s%.12g", sample->flags & SAMPLE_WARMUP ? "w" : "",
                      sample->flags & SAMPLE_SCALED ? "s" : "", sample->value);
    }
}

void describe_run(struct strbuf *out, const struct run *run)
{
    strbuf_printf(out, "%s%s\n", run->format, run->status == RUN_INTERRUPTED ? " incomplete" : "");
    for (size_t b = 0; b < run->benchmark_count; b++) {
        const struct benchmark *benchmark = run->benchmarks[b];

        /* A series is named after its file, which here is the number of a descriptor. */
        const char *name = benchmark->name;
        strbuf_add(out, name[strspn(name, "0123456789")] ? name : "series");
        if (benchmark->failed)
            strbuf_printf(out, " failed=%" PRIu64, benchmark->failed);
        if (benchmark->warmup.declared_iterations >= 0)
            strbuf_printf(out, " warmed=%" PRId64, benchmark->warmup.declared_iterations);
        for (size_t m = 0; m < benchmark->metric_count; m++) {
            strbuf_add(out, m ? ";" : ":");
            describe_metric(out, benchmark->metrics[m]);
        }
        strbuf_add(out, "\n");
    }
}

char *describe_import(const char *text, const struct harness_request *request)
{
    AUTO(runs) struct runs runs = {0};
    struct strbuf described = {0};
    struct error err;

    if (import_bytes(text, strlen(text), request, &runs, &err) < 0)
        strbuf_printf(&described, "refused: %s", err.message);
    for (size_t i = 0; i < runs.count; i++)
        describe_run(&described, runs.items[i]);
    return strbuf_take(&described);
}
