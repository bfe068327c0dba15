/* Criterion.rs. It reads only the wall clock, which helper/clock.c replaces in rounds together. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "probes/harness/driver.h"
#include "probes/harness/drivers/helper/clock.h"
#include "probes/harness/json.h"

#define MESSAGES "cargo.json" /* in DRIVE_BUILD_FOLDER */
#define CLOCK_MARK "clock"

enum {
    MESSAGES_MAX_BYTES = 256 << 20
};

/* The console cuts a long name, and ends it with dots. */
static void filter(struct strbuf *out, const char *name)
{
    const char *cut =
        text_ends(name, "...") ? strchr(name, '\0') - strlen("...") : strstr(name, "... ");
    AUTO_FREE char *kept = cut ? xstrndup(name, (size_t)(cut - name)) : xstrdup(name);

    strbuf_add_char(out, '^');
    filter_add_name(out, kept);
    strbuf_add(out, cut ? "" : "$");
}

static int preload_clock(const struct drive *drive, struct pairs *variables, struct error *err)
{
    const char *given = pairs_get(variables, "LD_PRELOAD");
    const char *others = given ? given : getenv("LD_PRELOAD");
    AUTO_FREE char *library = NULL;
    const int rc = drive_add_helper(drive, CLOCK_LIBRARY, &library, err);

    if (rc < 0)
        return rc;

    AUTO_FREE char *all = xasprintf("%s %s", others ? others : "", library);
    AUTO_FREE char *mark = path_from(drive->output, CLOCK_MARK);
    pairs_set(variables, "LD_PRELOAD", all);
    pairs_set(variables, CLOCK_VARIABLE, mark);
    return 0;
}

/* Before 0.4 it takes only whole seconds. Those pass quickly on the replaced clock. */
static int instruct(struct drive *drive, struct pairs *variables, struct error *err)
{
    const bool in_fractions =
        drive->step == DRIVE_PROBE || (drive->step == DRIVE_ALONE && drive->is_recent);
    const bool is_slow = drive->step == DRIVE_ALONE && !in_fractions;
    const double seconds = is_slow        ? 1
                           : in_fractions ? drive_seconds(drive, 0.1)
                                          : round(drive_seconds(drive, 0.06) * CLOCK_SPEED);
    AUTO_FREE char *home = path_from(drive->output, "criterion");

    drive->window_ns = (int64_t)((is_slow ? 2 : drive_seconds(drive, 0.1)) * NS_PER_S);
    pairs_set(variables, "CRITERION_HOME", home);
    if (!strlist_contains(drive->given, "cargo"))
        drive_suggest(drive, "--bench");
    else
        drive_suggest(drive, "--");
    if (drive->step < DRIVE_ALONE)
        strlist_add(&drive->words, drive->step == DRIVE_PROBE ? "--list" : "--test");
    drive_suggest(drive, "--noplot");
    drive_suggest(drive, "--sample-size=10");
    drive_suggest(drive, "--nresamples=2");
    drive_suggest(drive, in_fractions ? "--warm-up-time=0.02" : "--warm-up-time=1");
    drive_suggest(drive, label_printf("--measurement-time=%g", seconds).text);
    if (drive->filter)
        strlist_add(&drive->words, drive->filter);
    return drive->step == DRIVE_TOGETHER ? preload_clock(drive, variables, err) : 0;
}

static void read_list(char *output, struct strlist *out)
{
    for (const char *line; (line = strsep(&output, "\n"));)
        if (text_starts(line, "Testing "))
            strlist_add(out, line + strlen("Testing "));
}

/* A static program takes no preload. */
static void amend(const struct drive *drive, struct benchmark *reported,
                  struct execution *execution)
{
    AUTO_FREE char *mark = path_from(drive->output, CLOCK_MARK);

    if (execution->together && access(mark, F_OK) == 0)
        drive_take_as_cpu_time(reported, CLOCK_SPEED);
}

static bool is_bench(const json_t *target)
{
    return text_equal(json_string_value(json_array_get(member(target, "kind"), 0)), "bench");
}

/* Two packages of a workspace may have targets of one name, but not with one source file. */
static char *lasting_name(const char *top, const char *source)
{
    const char *inner = source ? path_within(source, top) : NULL;

    return inner && text_ends(inner, ".rs") ? xstrndup(inner, strlen(inner) - strlen(".rs")) : NULL;
}

/* A program's own name has a hash in it, so it gets a second one after its source. */
static int after_build(const char *folder, struct error *err)
{
    AUTO_FREE char *path = path_from(folder, MESSAGES);
    AUTO_FREE char *above = path_folder(folder);
    AUTO_FREE char *top = path_resolved(above);
    AUTO(strbuf) struct strbuf text = {0};
    int rc = 0;

    file_read(path, MESSAGES_MAX_BYTES, &text, NULL);
    for (char *rest = text.data, *line; rc == 0 && (line = strsep(&rest, "\n"));) {
        json_auto_t *message = json_loads(line, 0, NULL);
        const char *program = member_text(message, "executable");
        AUTO_FREE char *name = lasting_name(top, member_text(message, "target/src_path"));

        if (!program || !name || !is_bench(member(message, "target")))
            continue;

        AUTO_FREE char *second = path_from(folder, name);
        AUTO_FREE char *parent = path_folder(second);
        unlink(second);
        if ((rc = folder_make(parent, 0777, err)) == 0 && symlink(program, second) < 0)
            rc = error_errno(err, "cannot make %s", second);
    }
    return rc;
}

static void add_target(struct discovery *discovery, const json_t *package, const json_t *target,
                       bool among_others)
{
    const char *source = member_text(target, "src_path"),
               *owner = member_text_or(package, "name", "?");
    AUTO_FREE char *from_here = lasting_name(discovery->folder, source);
    AUTO_FREE char *folder = path_folder(member_text_or(package, "manifest_path", ""));
    const char *inner = path_within(folder, discovery->folder);
    const char *name = member_text_or(target, "name", "");
    AUTO_FREE char *word = text_shell_quote(name);
    struct strbuf parts = {0};
    const json_t *feature;
    size_t i;

    if (!is_bench(target) || !from_here || !inner ||
        !discovery_take(discovery, path_within(source, discovery->folder)))
        return;
    /* A dependency may have the same name, and a pattern matches only the workspace's members. */
    strbuf_printf(&parts, "-p '[%c]%s'\n--bench %s", *owner, owner + 1, word);
    json_array_foreach (member(target, "required-features"), i, feature) {
        const char *text = json_string_value(feature);
        /* Before the edition 2021, the package in the present folder must not be named. */
        AUTO_FREE char *whole = path_from(strchr(text, '/') || !*inner ? NULL : owner, text);

        strbuf_printf(&parts, "\n--features=%s", whole);
    }

    AUTO_FREE char *program = discovery_path(discovery->built, from_here);
    AUTO_FREE char *manifest_folder = discovery_path(discovery->in_tree, inner);
    *ARRAY_PUSH(discovery->programs, discovery->count) = (struct discovered){
        among_others ? xasprintf("%s/%s", owner, name) : xstrdup(name), strbuf_take(&parts),
        xasprintf("CARGO_MANIFEST_DIR=%s %s", manifest_folder, program),
        *inner ? xstrdup(inner) : NULL};
}

static int discover(struct discovery *discovery, struct error *err)
{
    AUTO(strbuf) struct strbuf answer = {0};
    const int rc = discovery_ask(
        discovery, DISCOVERY_WORDS("cargo", "metadata", "--no-deps", "--format-version=1"), &answer,
        err);
    json_auto_t *metadata = json_loads(strbuf_text(&answer), 0, NULL);
    const json_t *packages = member(metadata, "packages"), *package, *target;
    size_t i, j;

    json_array_foreach (packages, i, package)
        json_array_foreach (member(package, "targets"), j, target)
            add_target(discovery, package, target, json_array_size(packages) > 1);
    discovery->build = xstrdup("cargo bench --no-run --message-format=json-render-diagnostics "
                               ">{tree}/" DRIVE_BUILD_FOLDER "/" MESSAGES);
    return rc;
}

const struct driver driver_criterion = {
    .name = "criterion",
    .title = "Criterion",
    .filter = filter,
    .instruct = instruct,
    .probes = true,
    .read_list = read_list,
    .amend = amend,
    .after_build = after_build,
    .manifest = "Cargo.toml",
    .files = "*.rs",
    .sign = "criterion_main!|Criterion::default",
    .sought = "a Cargo bench target with `criterion_main!`",
    .discover = discover,
};
