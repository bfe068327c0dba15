/* Callgrind's file of one dump, written with --compress-strings=no and the one event Ir. */
#include <string.h>

#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/profile/profiler.h"

enum {
    DUMP_MAX_BYTES = 1 << 30
};

/* Its names point into the file's text. */
struct dump {
    struct costs *costs;
    const char *file, *function;
    uint64_t own; /* of that function, so far */
    uint64_t sum, stated_sum;
    bool in_call; /* the next cost is a callee's, which has its own lines */
    bool ended;
};

static void end_function(struct dump *dump)
{
    costs_add(dump->costs, dump->function,
              text_equal(dump->file, "???") ? "generated code" : dump->file, (double)dump->own);
    dump->sum += dump->own;
    dump->own = 0;
}

static void read_line(struct dump *dump, const char *line)
{
    const char *rest = strchr(line, ' ');
    uint64_t count;

    if (*line && strchr("0123456789+-*", *line)) {
        if (!dump->in_call && rest && parse_u64(rest + 1, &count))
            dump->own += count;
        dump->in_call = false;
    } else if (text_starts(line, "calls=")) {
        dump->in_call = true;
    } else if ((rest = text_after(line, "fn="))) {
        end_function(dump);
        dump->function = rest;
    } else if ((rest = text_after(line, "ob="))) {
        end_function(dump);
        dump->file = rest;
    } else if ((rest = text_after(line, "totals: "))) {
        dump->ended = parse_u64(rest, &dump->stated_sum);
    }
}

int callgrind_read_file(const char *path, struct costs *out, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};
    struct dump dump = {.costs = out, .file = "???", .function = "0x0"};
    int rc = file_read(path, DUMP_MAX_BYTES, &text, err);

    if (rc < 0)
        return rc;
    for (char *rest = text.data; rest;)
        read_line(&dump, strsep(&rest, "\n"));
    end_function(&dump);
    costs_merge(out);
    if (!dump.ended)
        return error_set(err, ENODATA,
                         "one of the command's processes left no count: it was killed or still "
                         "running, or the folder for temporary files is full");
    if (dump.sum != dump.stated_sum)
        return error_set(err, EPROTO, "Valgrind's counts by function do not add up to its total");
    return 0;
}
