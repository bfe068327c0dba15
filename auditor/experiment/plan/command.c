#include "auditor/experiment/plan/command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/experiment/process/process.h"
#include "auditor/experiment/setup/allocators.h"
#include "core/base/files.h"
#include "core/base/mask.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"
#include "probes/program/program.h"
#include "probes/program/shell.h"

#define PADDING_VARIABLE "BENCHVET_PADDING"
#define SCRIPT_SHELL "/bin/sh" /* as in execvp */

const char *const hook_names[] = {"setup", "prepare", "conclude", "cleanup"};

void command_program(const struct command_words *words, bool through_shell,
                     struct strlist *out_arguments, struct pairs *out_variables)
{
    for (size_t i = 0; i < (through_shell ? words->plain : words->all.count); i++) {
        const char *word = words->all.items[i];
        AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));

        if (i < words->assignments)
            pairs_set(out_variables, name, word + strlen(name) + 1);
        else
            strlist_add(out_arguments, word);
    }
}

/* benchvet's own two variables come last, and replace those of a benchvet that runs this one. */
static void make_environment(struct command *command, const struct pairs *variables)
{
    AUTO(strlist) struct strlist inherited = {0};

    strlist_clear(&command->environment);
    process_environment(variables, &inherited);
    for (size_t i = 0; i < inherited.count; i++)
        if (!text_starts(inherited.items[i], ITERATION_VARIABLE "=") &&
            !text_starts(inherited.items[i], PADDING_VARIABLE "="))
            strlist_add(&command->environment, inherited.items[i]);
    strlist_add(&command->environment, ITERATION_VARIABLE "=");
    strlist_add(&command->environment, PADDING_VARIABLE "=");
}

/* The kernel executes no text that lacks #!. An ELF file has a NUL among its first bytes. */
static bool is_bare_script(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char start[80] = "";
    const ssize_t length = fd < 0 ? -1 : read(fd, start, sizeof start - 1);

    return length == (ssize_t)strlen(start) && !text_starts(start, "#!");
}

static void pass_script_to_shell(struct command *command)
{
    struct strlist arguments = {0};

    strlist_add(&arguments, SCRIPT_SHELL);
    strlist_add(&arguments, command->script);
    for (size_t i = 1; i < command->arguments.count; i++)
        strlist_add(&arguments, command->arguments.items[i]);
    strlist_clear(&command->arguments);
    command->arguments = arguments;
}

static void set_arguments(struct command *command, const char *written)
{
    AUTO_FREE char *text = places_fill(&command->places, written, true);
    AUTO(command_words) struct command_words words = {0};

    strlist_clear(&command->arguments);
    if (command->shell.count) {
        strlist_extend(&command->arguments, &command->shell);
        strlist_add(&command->arguments, text);
    } else if (command_words_split(text, &words, NULL) == 0) {
        command_program(&words, false, &command->arguments, &command->variables);
    }
    if (command->script)
        pass_script_to_shell(command);
}

/* A quotation that is open around the mark is closed for it, so that the filter is never parsed. */
static char *with_filter(const char *text, const char *filter)
{
    AUTO_FREE char *word = text_shell_quote(filter);
    struct strbuf filled = {0};
    struct shell_cursor cursor = {.at = text};

    for (shell_seek(&cursor); *cursor.at; cursor.at++, shell_seek(&cursor)) {
        const char quote[] = {cursor.quote, '\0'};

        if (!text_starts(cursor.at, FILTER_MARK))
            continue;
        strbuf_printf(&filled, "%.*s%s%s%s", (int)(cursor.at - text), text, quote, word, quote);
        text = cursor.at + strlen(FILTER_MARK);
    }
    strbuf_add(&filled, text);
    return strbuf_take(&filled);
}

/* What only rounds together need stays out of the variables that untimed executions start from. */
int command_instruct(struct command *command, enum drive_step step, struct error *err)
{
    struct drive *drive = command->drive;
    AUTO_FREE char *filtered = with_filter(command->variant->command, command->filter);
    AUTO(pairs) struct pairs shared = {0};
    struct pairs *variables = step == DRIVE_TOGETHER ? &shared : &command->variables;

    set_arguments(command, filtered);
    pairs_extend(&shared, &command->variables);
    drive->step = step;
    drive->given = &command->words.all;
    text_set(&drive->filter, drive->name && !strstr(command->variant->command, FILTER_MARK)
                                 ? command->filter
                                 : NULL);
    strlist_clear(&drive->words);
    free(TAKE(drive->results));

    const int rc = drive->driver->instruct(drive, variables, err);
    if (command->shell.count) {
        AUTO_FREE char *line = strlist_shell_line(&drive->words);
        char **script = &command->arguments.items[command->arguments.count - 1];
        AUTO_FREE char *given = *script;

        *script = xasprintf("%s %s", given, line);
    } else {
        strlist_extend(&command->arguments, &drive->words);
    }
    make_environment(command, variables);
    return rc;
}

void command_filter(struct command *command, const char *filter)
{
    text_set(&command->filter, filter);
    if (!command->filtered || command->drive)
        return;

    AUTO_FREE char *text = with_filter(command->variant->command, filter);
    set_arguments(command, text);
    if (command->path)
        make_environment(command, &command->variables);
}

void command_select(struct command *command, const char *format, const struct strlist *names)
{
    struct drive *drive = command->drive;
    AUTO_FREE char *filter =
        drive ? driver_filter(drive->driver, names) : harness_filter(format, names);

    command_filter(command, filter ? filter : ".");
    if (!drive)
        return;
    text_set(&drive->name, names->count ? names->items[0] : NULL);
    command_instruct(command, drive->name ? DRIVE_ALONE : DRIVE_LIST, NULL);
}

const struct command *command_measured(const struct command *command)
{
    return command->server ? command->server : command;
}

void command_begin(struct command *command, const struct pairs *variables, struct run *run)
{
    struct variant *variant = command->variant;
    struct benchmark *benchmark = command->benchmark = run_add_benchmark(run, variant->name);
    AUTO_FREE char *shell =
        command->shell.count
            ? strlist_join(&(struct strlist){command->shell.items, command->shell.count - 1}, " ")
            : xstrdup("none");
    AUTO_FREE char *text = mask_text(variant->command), *server = mask_text(command->server_text);

    text_set(&variant->name, benchmark->name);
    facts_set_text(variant->facts, FACT_PROGRAM_COMMAND, text);
    facts_set_text(variant->facts, FACT_PROGRAM_SHELL, shell);
    if (command->server)
        facts_set_text(variant->facts, FACT_PROGRAM_SERVER, server);
    benchmark->variant = variant;
    pairs_extend(&benchmark->parameters, &variant->parameters);
    facts_extend(benchmark->workload, variant->facts);
    pairs_extend(&command->variables, &command->given_variables);
    pairs_extend(&command->variables, variables);
    if (variant->directory)
        pairs_set(&command->variables, "PWD", variant->directory);
    if (command->server) {
        command->server->places = command->places;
        pairs_extend(&command->server->variables, &command->variables);
        set_arguments(command->server, command->server_text);
    }
    set_arguments(command, variant->command);
    command->filtered = run->kind == KIND_WRAP && strstr(variant->command, FILTER_MARK);
    command_filter(command, ".");
}

int command_admit(struct command *command, struct missing_program *out_missing, struct error *err)
{
    VISIT(command->variant->directory);
    int rc = program_find(command->arguments.items[0], &command->variables, &command->path,
                          &out_missing->reason);

    out_missing->code = -rc;
    if (rc < 0)
        return 0;
    if (is_bare_script(command->path)) {
        command->script = command->path;
        command->path = xstrdup(SCRIPT_SHELL);
        pass_script_to_shell(command);
    }
    rc = command->allocator
             ? allocators_select(command->allocator, &command->arguments, &command->variables, err)
             : allocators_check_preload(&command->arguments, &command->variables, err);
    if (rc == 0)
        make_environment(command, &command->variables);
    return rc;
}

void command_inspect(struct command *command, struct pairs *hashes)
{
    const struct command *measured = command_measured(command);

    if (!measured->path || command->inspected)
        return;

    VISIT(command->variant->directory);
    program_observe(&measured->arguments, &measured->variables, hashes, command->variant->facts);
    facts_extend(command->benchmark->workload, command->variant->facts);
    command->inspected = true;
}

struct label round_iteration(const struct round *round)
{
    return label_printf("%s%u", round->warmup ? "warmup-" : "", round->iteration);
}

void command_vary_environment(struct command *command, const struct round *round,
                              size_t padding_bytes)
{
    char **last_two = command->environment.items + command->environment.count - 2;

    free(last_two[0]);
    free(last_two[1]);
    last_two[0] = xasprintf(ITERATION_VARIABLE "=%s", round_iteration(round).text);
    last_two[1] = xasprintf(PADDING_VARIABLE "=%.*d", (int)padding_bytes, 0);
}

void command_clear(struct command *command)
{
    if (command->server)
        command_clear(command->server);
    free(command->server);
    free(command->server_text);
    free(command->given_name);
    command_words_clear(&command->words);
    free(command->allocator);
    pairs_clear(&command->conditions);
    for (int hook = 0; hook < HOOK_COUNT; hook++)
        free(command->hooks[hook]);
    free(command->output);
    pairs_clear(&command->given_variables);
    strlist_clear(&command->arguments);
    pairs_clear(&command->variables);
    strlist_clear(&command->environment);
    strlist_clear(&command->own_files);
    if (command->drive)
        drive_clear(command->drive);
    free(command->drive);
    strset_clear(&command->listed);
    free(command->filter);
    free(command->path);
    free(command->script);
}
