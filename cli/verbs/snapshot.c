#include "probes/machine/snapshot.h"
#include "cli/output.h"
#include "core/base/text.h"
#include "reports/export/snapshot_folder.h"

static const struct option_row rows[] = {
    {.name = "sysroot",
     .value = "DIR",
     .help = "take it from a copy of /sys and /proc instead of this machine",
     .parse = option_text},
    {0},
};

static int snapshot_main(const struct invocation *call, const void *data, struct error *err)
{
    const char *const *sysroot = data;
    const char *folder = call->operands.words.items[0];
    AUTO(pairs) struct pairs files = {0};
    AUTO_FREE char *word = text_shell_quote(folder);
    size_t count = 0;
    int rc = snapshot_take(*sysroot, &files, err);

    if (rc == 0)
        rc = snapshot_folder_write(folder, &files, &count, err);
    json_put_text(call->reply, "folder", folder);
    json_put_number(call->reply, "files", (double)count);
    document_line(call->document, TONE_PLAIN,
                  "saved %zu file%s; audit them with `benchvet check --sysroot %s`", count,
                  text_plural(count), word);
    return rc;
}

const struct verb verb_snapshot = {
    .name = "snapshot",
    .summary = "save what the audit reads, to audit it elsewhere",
    .usages = {"[OPTION]... DIR"},
    .description = "Copies the parts of /sys and /proc that the audit reads into DIR, which must "
                   "be new or empty. `benchvet check --sysroot DIR` then gives the same findings "
                   "and fingerprints on any machine, for any choice of CPUs.\n\n"
                   "Serial numbers, host names, boot arguments that do not bear on speed, and the "
                   "names of processes, devices and cgroups are left out. The files are plain "
                   "text: read them before you share them.",
    .examples = {{"benchvet snapshot lab-3", "save this machine's state"},
                 {"benchvet check --sysroot lab-3 --cpus 2", "audit it, here or elsewhere"}},
    .groups = {{"Source", rows, 0}},
    .options_size = sizeof(const char *),
    .prints_json = true,
    .operands_min = 1,
    .operands_max = 1,
    .main = snapshot_main,
};
