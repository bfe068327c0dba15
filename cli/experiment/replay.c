#include "cli/experiment/replay.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/experiment/perform.h"
#include "cli/output.h"
#include "cli/verb.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/secrets.h"

/* Of the imported formats, only hyperfine's tells what was executed. */
static void list_arguments(const struct run *run, struct strlist *out)
{
    strlist_extend(out, &run->spec);
    if (run->kind != KIND_IMPORT || !text_equal(run->format, "hyperfine"))
        return;
    strlist_add(out, "--shell=default");
    if (run->benchmark_count && run->benchmarks[0]->metric_count)
        strlist_add_owned(out,
                          xasprintf("--runs=%zu", benchmark_primary(run->benchmarks[0])->count));
    for (size_t i = 0; i < run->benchmark_count; i++)
        strlist_add_owned(out, xasprintf("--command-name=%s", run->benchmarks[i]->name));
    /* The space keeps a name from being taken for an option. */
    for (size_t i = 0; i < run->benchmark_count; i++)
        strlist_add_owned(out, xasprintf("%s%s", run->benchmarks[i]->name[0] == '-' ? " " : "",
                                         run->benchmarks[i]->name));
}

/* NULL for one of our own. The host tells of a history that was copied, and opened with --db. */
static const char *foreign_origin(const struct run *run)
{
    return run->kind == KIND_IMPORT                   ? "a file"
           : run->foreign                             ? "another history"
           : !text_equal(run->host, host_name().text) ? "another host"
                                                      : NULL;
}

static void add_word(struct strbuf *line, const char *word)
{
    AUTO_FREE char *printable = text_printable(word);
    AUTO_FREE char *quoted = text_shell_quote(printable);

    strbuf_printf(line, " %s", quoted);
}

static int refuse_untrusted(const struct run *run, const struct verb *verb,
                            const struct strlist *arguments, struct error *err)
{
    AUTO(strbuf) struct strbuf commands = {0};

    if (run->directory) {
        strbuf_add(&commands, "\ncd");
        add_word(&commands, run->directory);
    }
    strbuf_printf(&commands, "\nbenchvet %s", verb->name);
    for (size_t i = 0; i < arguments->count; i++)
        add_word(&commands, arguments->items[i]);
    message("to verify %.*s would be to execute:%s", RUN_ID_SHORT, run->id, commands.data);
    return error_set(err, EPERM, "that run came from %s; if you trust these commands, add --trust",
                     foreign_origin(run));
}

int replay_parse(const struct run *run, bool trusted, struct verb_call **out, struct error *err)
{
    const struct verb *verb = run->kind == KIND_WRAP ? &verb_wrap : &verb_run;
    AUTO(strlist) struct strlist arguments = {0}, restored = {0};

    list_arguments(run, &arguments);
    if (!arguments.count)
        return error_set(err, EINVAL,
                         "%.*s does not say what was executed; measure again with `benchvet wrap "
                         "--baseline %.*s -- COMMAND`",
                         RUN_ID_SHORT, run->id, RUN_ID_SHORT, run->id);
    if (foreign_origin(run) && !trusted)
        return refuse_untrusted(run, verb, &arguments, err);

    int rc = secrets_restore_words(&arguments, &restored, err);
    if (rc < 0)
        error_prefix(err, "cannot repeat %.*s", RUN_ID_SHORT, run->id);
    else if ((rc = verb_call_parse(verb, &restored, out, err)) < 0)
        error_prefix(err, "cannot repeat %.*s with this benchvet", RUN_ID_SHORT, run->id);
    return rc;
}

struct spec replay_spec(const struct run *run, const struct verb_call *parsed)
{
    const struct experiment_options *options = (const void *)parsed->options;
    struct spec spec = perform_spec(&options->spec, run->kind == KIND_WRAP ? KIND_WRAP : KIND_RUN,
                                    &parsed->invocation, run->project);

    spec.baseline = spec.note = NULL;
    spec.no_store = false;
    /* A gate with nothing but an earlier run to judge is what `verify` itself does. */
    spec.gate.gate &= run->variant_count > 1;
    return spec;
}

void replay_enter_directory(const struct run *run)
{
    AUTO(strlist) struct strlist restored = {0};

    if (!run->directory)
        return;
    secrets_restore(run->directory, &restored, NULL);

    const char *directory = restored.count ? restored.items[0] : run->directory;
    if (chdir(directory) < 0)
        message("cannot enter %s, where it ran (%s), so it is repeated here", directory,
                strerror(errno));
    else
        setenv("PWD", directory, 1);
}
