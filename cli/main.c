#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/analysis/history/select.h"
#include "auditor/experiment/process/interrupt.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/verb.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/git.h"
#include "probes/program/secrets.h"

static const struct verb *find_verb(const char *name)
{
    struct suggestion suggestion = {.typed = name};

    for (const struct verb *const *verb = verbs; *verb; verb++) {
        if (text_equal((*verb)->name, name))
            return *verb;
        if (!(*verb)->hidden)
            suggestion_offer(&suggestion, (*verb)->name);
    }
    if (suggestion.best)
        message("there is no verb '%s'; did you mean '%s'?", name, suggestion.best);
    else if (name[0] == '-')
        message("the verb comes before '%s', as in `benchvet run %s ...`", name, name);
    else
        message("there is no verb '%s'; `benchvet --help` lists them", name);
    return NULL;
}

/* A reader that has left is no error. An earlier write's errno is gone, so the pipe is asked. */
static int finish_output(struct error *err)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    const char *cause = fflush(stdout) == 0 ? "the disk may be full" : strerror(errno);

    if (!ferror(stdout) || (poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP)))
        return 0;
    return error_set(err, EIO, "cannot write the output: %s", cause);
}

static char *default_history(void)
{
    const char *named = getenv("BENCHVET_DB");

    return named && *named ? xstrdup(named)
                           : path_xdg("XDG_DATA_HOME", ".local/share", "benchvet/history.db");
}

static char *default_project(void)
{
    AUTO(git_state) struct git_state git = git_observe(".");

    return xstrdup(git.name ? git.name : PROJECT_DEFAULT);
}

static int answer(struct verb_call *call, struct error *err)
{
    struct invocation *invocation = &call->invocation;
    SCOPED(document) document = invocation->document = document_new();
    json_auto_t *reply = invocation->reply = json_document();
    const size_t empty = json_object_size(reply);
    AUTO_FREE char *db = NULL;
    AUTO_FREE char *project = NULL;
    SCOPED(history) history = NULL;

    invocation->project_given = invocation->project != NULL;
    if (call->verb->uses_history && !invocation->db)
        invocation->db = db = default_history();
    if (call->verb->uses_history && !invocation->project)
        invocation->project = project = default_project();

    int status =
        call->verb->reads_history ? select_open(invocation->db, HISTORY_READ, &history, err) : 0;
    invocation->history = history;
    if (status == 0)
        status = call->verb->main(invocation, call->options, err);
    if (status >= 0 && !invocation->json && document->count)
        output_document(invocation, stdout, document);
    else if (status >= 0 && invocation->json && json_object_size(reply) > empty)
        output_json(TAKE(reply));
    return status;
}

static int perform(const struct verb *verb, const struct strlist *arguments)
{
    const int error_status = verb->passes_status ? EXIT_WRAPPER_ERROR : EXIT_ERROR;
    const bool measures = verb->takes_program || verb == &verb_suite;
    AUTO(strlist) struct strlist restored = {0};
    SCOPED(verb_call) call = NULL;
    struct error err = {""};

    /* So that the command that a report gives can be pasted. */
    if (measures && secrets_restore_words(arguments, &restored, &err) < 0) {
        message("%s", err.message);
        return error_status;
    }
    if (verb_call_parse(verb, measures ? &restored : arguments, &call, &err) < 0) {
        message("%s\nsee `benchvet %s --help`", err.message, verb->name);
        return error_status;
    }

    int status = EXIT_DONE;
    if (call->invocation.help)
        help_print_verb(verb);
    else
        status = answer(call, &err);
    if (status >= 0 && finish_output(&err) < 0)
        status = -EIO;
    if (status >= 0)
        return status;
    message("%s", err.message);
    return interrupt_signal() ? EXIT_SIGNAL_BASE + interrupt_signal() : error_status;
}

static void carry_on(__attribute__((unused)) int signal)
{
}

/*
 * A write beyond `ulimit -f` is to fail like one to a full disk, not kill us with the result. It is
 * handled rather than ignored, as a benchmarked command would inherit the ignoring.
 */
static void survive_file_size_limit(void)
{
    struct sigaction before;

    if (sigaction(SIGXFSZ, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = carry_on}, NULL);
}

/* A closed stream's number would go to the next file opened, which would get the user's output. */
static void mend_inheritance(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    signal(SIGCHLD, SIG_DFL); /* ignored, it would leave no child to wait for */
}

int main(int argc, char **argv)
{
    AUTO(strlist) struct strlist arguments = {0};
    const char *name = argc > 1 ? argv[1] : "help";
    bool help = TEXT_ANY(text_equal, name, "help", "--help", "-h");

    mend_inheritance();
    survive_file_size_limit();
    /* Only the character set: numbers are read and written with a point in every locale. */
    setlocale(LC_CTYPE, "");
    if (text_equal(name, "--version") || text_equal(name, "-V")) {
        help_print_version();
        return EXIT_DONE;
    }
    if (help && argc < 3) {
        help_print_overview();
        return argc > 1 ? EXIT_DONE : EXIT_ERROR;
    }

    const struct verb *verb = find_verb(help ? argv[2] : name);
    for (int i = 2; i < argc; i++)
        strlist_add(&arguments, help ? "--help" : argv[i]);
    secrets_find_in_words(&arguments);
    secrets_find_in_environment();
    return verb ? perform(verb, &arguments) : EXIT_ERROR;
}
