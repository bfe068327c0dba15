#include "auditor/experiment/plan/plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/experiment/conditions/conditions.h"
#include "auditor/experiment/plan/parameters.h"
#include "core/base/mask.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/shell.h"

/* The commands before their parameters are filled in. The reference is not among them. */
struct templates {
    const struct plan_request *request;
    struct strlist commands;
    const struct strlist *program; /* the words of the last of `commands`, or NULL */
    struct parameters parameters;
    struct parameters axes; /* the others: each variant has a value on each, and no text holds it */
    bool by_server;         /* the one command is listed once a server, and named after that */
    struct run *run;
    size_t count; /* of commands times combinations */
};

/* Which of them a variant is. The reference has `is_reference`, and 0 for the rest. */
struct place {
    bool is_reference;
    size_t command;
    size_t index; /* among the `count` */
};

/* hyperfine's users write `-- 'a 1' 'b 2'` for two commands. */
static bool holds_command_strings(const struct strlist *program)
{
    const char *first = program->items[0];

    return strpbrk(first, " \t") && !shell_assigned_length(first) && access(first, F_OK) != 0;
}

static int read_parameters(const struct plan_request *request, struct parameters *out,
                           struct error *err)
{
    char *const *scans = request->scans.items, *const *lists = request->lists.items;
    int rc = 0;

    if (request->scan_step && !request->scans.count)
        return error_set(err, EINVAL, "--parameter-step-size needs --parameter-scan");
    for (size_t i = 0; rc == 0 && i < request->scans.count; i += 3)
        rc =
            parameters_add_scan(out, scans[i], scans[i + 1], scans[i + 2], request->scan_step, err);
    for (size_t i = 0; rc == 0 && i < request->lists.count; i += 2)
        rc = parameters_add_list(out, lists[i], lists[i + 1], err);
    return rc;
}

static void add_axis(struct parameters *axes, const char *name, const struct strlist *values)
{
    if (!values->count)
        return;

    struct parameter *axis = ARRAY_PUSH(axes->items, axes->count);
    axis->name = xstrdup(name);
    strlist_extend(&axis->values, values);
}

/* `axis` is one that an option makes, and no parameter may have its name. */
static int check_axis(const struct templates *templates, const char *option, const char *axis,
                      struct error *err)
{
    for (size_t i = 0; i < templates->parameters.count; i++)
        if (text_equal(templates->parameters.items[i].name, axis))
            return error_set(err, EINVAL, "--%s makes the axis `%s`; rename the parameter", option,
                             axis);
    return 0;
}

static int read_conditions(struct templates *templates, struct error *err)
{
    const struct strlist *requests = &templates->request->conditions;
    struct parameters *axes = &templates->axes;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < requests->count; i++)
        if ((rc = conditions_add_axis(axes, requests->items[i], err)) == 0)
            rc = check_axis(templates, "vary", axes->items[axes->count - 1].name, err);
    return rc;
}

static int read_servers(struct templates *templates, struct error *err)
{
    const struct strlist *servers = &templates->request->servers;

    templates->by_server =
        servers->count && templates->commands.count == 1 && !templates->request->reference;
    while (templates->by_server && templates->commands.count < servers->count)
        strlist_add(&templates->commands, templates->commands.items[0]);
    return templates->by_server && servers->count > 1
               ? check_axis(templates, "server", AXIS_SERVER, err)
               : 0;
}

/* `templates` must have its request. Clear it either way. */
static int templates_read(const struct strlist *commands, const struct strlist *program,
                          struct templates *templates, struct error *err)
{
    const struct plan_request *request = templates->request;

    strlist_extend(&templates->commands, commands);
    if (program->count && holds_command_strings(program)) {
        strlist_extend(&templates->commands, program);
    } else if (program->count) {
        strlist_add_owned(&templates->commands, strlist_join(program, " "));
        templates->program = program;
    }
    if (!templates->commands.count)
        return error_set(err, EINVAL, "there is no command; give one in quotes, or after --");

    int rc = read_parameters(request, &templates->parameters, err);
    if (rc == 0)
        rc = read_conditions(templates, err);
    if (rc == 0)
        rc = read_servers(templates, err);
    if (rc == 0 && request->revisions.count)
        rc = check_axis(templates, "revisions", AXIS_REVISION, err);
    if (rc < 0)
        return rc;
    add_axis(&templates->axes, AXIS_REVISION, &request->revisions);
    add_axis(&templates->axes, AXIS_ALLOCATOR, &request->allocators);
    templates->count = templates->commands.count * parameters_combinations(&templates->parameters);
    if (templates->count * parameters_combinations(&templates->axes) > VARIANTS_MAX)
        return error_set(err, E2BIG, "that makes more than %d variants; take fewer values",
                         VARIANTS_MAX);
    if (request->names.count > templates->commands.count &&
        request->names.count != templates->count)
        return error_set(err, EINVAL,
                         "there are %zu names for %zu command%s; give one -n a command",
                         request->names.count, templates->commands.count,
                         text_plural(templates->commands.count));
    if (request->reference_name && !request->reference)
        return error_set(err, EINVAL, "--reference-name needs --reference");
    return 0;
}

static void templates_clear(struct templates *templates)
{
    strlist_clear(&templates->commands);
    parameters_clear(&templates->parameters);
    parameters_clear(&templates->axes);
}

/* Quotes the words so that splitting gives them back. A leading NAME= has to stay bare. */
static char *join_program(const struct strlist *program, const struct pairs *values)
{
    struct strbuf text = {0};
    bool leading = true;

    for (size_t i = 0; i < program->count; i++) {
        AUTO_FREE char *word = parameters_substitute(program->items[i], values);

        leading = leading && shell_assigned_length(word);
        const int bare = leading ? (int)strcspn(word, "=") + 1 : 0;
        AUTO_FREE char *quoted = text_shell_quote(word + bare);
        strbuf_printf(&text, "%s%.*s%s", i ? " " : "", bare, word, quoted);
    }
    return strbuf_take(&text);
}

/* The item of a per-command option that is meant for `place`. The reference takes the first. */
static int pick(const struct templates *templates, const struct strlist *list, const char *option,
                struct place place, const struct pairs *values, char **out, struct error *err)
{
    const size_t skipped = templates->request->reference ? 1 : 0;
    size_t index = 0;

    if (list->count == skipped + templates->count)
        index = skipped + place.index;
    else if (list->count == skipped + templates->commands.count)
        index = skipped + place.command;
    else if (list->count > 1)
        return error_set(err, EINVAL,
                         "--%s is given %zu times; give it once, or %zu times: once a command",
                         option, list->count, skipped + templates->commands.count);
    if (list->count)
        *out = parameters_substitute(list->items[place.is_reference ? 0 : index], values);
    return 0;
}

/* Parameters are filled in after the splitting, so that a value may hold anything. */
static int add_assignments(const char *text, const struct pairs *values, struct pairs *out,
                           struct error *err)
{
    AUTO(command_words) struct command_words words = {0};
    const int rc = command_words_split(text, &words, err);

    for (size_t i = 0; rc == 0 && i < words.all.count; i++) {
        AUTO_FREE char *word = parameters_substitute(words.all.items[i], values);
        char *equals = strchr(word, '=');

        if (!equals || equals == word)
            return error_set(
                err, EINVAL,
                "--env takes NAME=VALUE, not '%s'; a value with spaces needs quotes of its own",
                word);
        *equals = '\0';
        pairs_set(out, word, equals + 1);
    }
    return rc;
}

/* As in hyperfine, once or once a command; a lone command takes any number that do not clash. */
static int pick_variables(const struct templates *templates, struct place place,
                          const struct pairs *values, struct pairs *out, struct error *err)
{
    const struct strlist *given = &templates->request->environments;
    bool adds_up = templates->commands.count == 1 && !templates->request->reference;
    AUTO_FREE char *text = NULL;
    int rc = 0;

    for (size_t i = 0; rc == 0 && adds_up && i < given->count; i++) {
        AUTO(pairs) struct pairs own = {0};
        const size_t before = out->count;

        rc = add_assignments(given->items[i], values, &own, err);
        pairs_extend(out, &own);
        adds_up = own.count && out->count == before + own.count;
    }
    if (rc < 0 || adds_up)
        return rc;
    pairs_clear(out);
    rc = pick(templates, given, "env", place, &(struct pairs){0}, &text, err);
    return text ? add_assignments(text, values, out, err) : rc;
}

static const char *given_name(const struct templates *templates, struct place place)
{
    const struct strlist *names = &templates->request->names;
    const size_t index = names->count == templates->count ? place.index : place.command;

    if (place.is_reference)
        return templates->request->reference_name;
    return index < names->count ? names->items[index] : NULL;
}

/* Its given name, with the parameters that this does not show, and its value on the other axes. */
static char *make_name(const char *given, const char *name_template, const struct pairs *parameters,
                       const struct pairs *axes)
{
    AUTO(strbuf) struct strbuf hidden = {0};
    struct strbuf name = {0};

    for (size_t i = 0; i < parameters->count; i++) {
        const struct pair *parameter = &parameters->items[i];
        AUTO_FREE char *mention = xasprintf("{%s}", parameter->key);

        if (name_template && !strstr(name_template, mention))
            strbuf_item(&hidden, ", ", "%s = %s", parameter->key, parameter->value);
    }
    strbuf_add(&name, given);
    if (hidden.length)
        strbuf_printf(&name, " (%s)", hidden.data);
    for (size_t i = 0; i < axes->count; i++)
        if (condition_find(axes->items[i].key))
            strbuf_printf(&name, " [%s=%s]", axes->items[i].key, axes->items[i].value);
        else
            strbuf_printf(&name, " [%s]", axes->items[i].value);
    return strbuf_take(&name);
}

/* What names a command that has no -n. */
static const char *template_text(const struct templates *templates, size_t command)
{
    return (templates->by_server ? &templates->request->servers : &templates->commands)
        ->items[command];
}

static const char *template_name(const struct templates *templates, size_t command)
{
    const struct strlist *names = &templates->request->names;

    return command < names->count && names->count <= templates->commands.count
               ? names->items[command]
               : template_text(templates, command);
}

/* The value on the command axis. Two commands are never the same value. */
static char *make_command_name(const struct templates *templates, struct place place)
{
    const struct plan_request *request = templates->request;
    const char *reference = request->reference_name ? request->reference_name : request->reference;
    const char *name = place.is_reference ? reference : template_name(templates, place.command);
    size_t number = 1 + (!place.is_reference && text_equal(name, reference));

    for (size_t i = 0; i < place.command; i++)
        number += text_equal(template_name(templates, i), name);

    AUTO_FREE char *masked = mask_text(name);
    return number > 1 ? xasprintf("%s #%zu", masked, number) : TAKE(masked);
}

static int add_server(const struct templates *templates, struct place place,
                      struct command *command, struct error *err)
{
    struct variant *variant = command->variant;
    struct command *server = command->server = xcalloc(1, sizeof *server);
    const int rc = pick(templates, &templates->request->servers, "server", place,
                        &variant->parameters, &command->server_text, err);

    server->variant = variant;
    server->allocator = TAKE(command->allocator);
    if (templates->by_server && templates->commands.count > 1) {
        pairs_set(&variant->parameters, AXIS_SERVER, variant->command_name);
        text_set(&variant->command_name, templates->commands.items[0]);
    }
    return rc < 0 ? rc : command_words_split(command->server_text, &server->words, err);
}

static int add_variant(const struct templates *templates, struct place place,
                       const struct pairs *axes, struct plan *plan, struct error *err)
{
    const struct plan_request *request = templates->request;
    const char *text =
        place.is_reference ? request->reference : templates->commands.items[place.command];
    const bool in_words = !place.is_reference && templates->program &&
                          (templates->by_server || place.command == templates->commands.count - 1);
    const char *given = given_name(templates, place);
    const char *name =
        !given && templates->by_server ? template_text(templates, place.command) : given;
    /* Names given one a variant tell the variants apart already. */
    const char *shown = !name ? text : request->names.count == templates->count ? NULL : name;
    struct command *command = ARRAY_PUSH(plan->commands, plan->count);
    struct variant *variant = command->variant = run_add_variant(templates->run, "");
    struct pairs *values = &variant->parameters;

    if (!place.is_reference)
        parameters_combination(&templates->parameters, place.index / templates->commands.count,
                               values);
    variant->command =
        in_words ? join_program(templates->program, values) : parameters_substitute(text, values);
    command->given_name = name ? parameters_substitute(name, values) : xstrdup(variant->command);
    command->allocator = xstrdup(pairs_get(axes, AXIS_ALLOCATOR));
    for (size_t i = 0; i < axes->count; i++)
        if (condition_find(axes->items[i].key))
            pairs_set(&command->conditions, axes->items[i].key, axes->items[i].value);

    AUTO_FREE char *full_name = make_name(command->given_name, shown, values, axes);
    AUTO_FREE char *command_name = make_command_name(templates, place);
    AUTO_FREE char *masked_name = mask_text(full_name); /* it outlasts a change of the secret */
    text_set(&variant->name, masked_name);
    text_set(&variant->command_name, command_name);
    if (axes->count)
        text_set(&command->given_name, full_name);

    int rc = command_words_split(variant->command, &command->words, err);
    for (int hook = 0; rc == 0 && hook < HOOK_COUNT; hook++)
        rc = pick(templates, &request->hooks[hook], hook_names[hook], place, values,
                  &command->hooks[hook], err);
    if (rc == 0)
        rc = pick(templates, &request->outputs, "output", place, values, &command->output, err);
    if (rc == 0)
        rc = pick_variables(templates, place, values, &command->given_variables, err);
    if (rc == 0 && request->servers.count)
        rc = add_server(templates, place, command, err);
    pairs_extend(values, axes);
    return rc;
}

static int add_variants(const struct templates *templates, struct place place, struct plan *plan,
                        struct error *err)
{
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < parameters_combinations(&templates->axes); i++) {
        AUTO(pairs) struct pairs axes = {0};

        parameters_combination(&templates->axes, i, &axes);
        rc = add_variant(templates, place, &axes, plan, err);
    }
    return rc;
}

/* Equal for experiments on the same commands, however often they are run. */
static struct digest digest_variants(const struct plan *plan)
{
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < plan->count; i++) {
        const struct variant *variant = plan->commands[i].variant;
        AUTO_FREE char *command = mask_text(variant->command);
        AUTO_FREE char *server = mask_text(plan->commands[i].server_text);

        strbuf_add_bytes(&text, variant->name, strlen(variant->name) + 1);
        strbuf_add_bytes(&text, command, strlen(command) + 1);
        if (server)
            strbuf_add_bytes(&text, server, strlen(server) + 1);
    }
    return digest_bytes(strbuf_text(&text), text.length);
}

/* If one variant needs a shell, all get it, so that its start-up costs each the same. */
static int choose_shell(const struct plan_request *request, struct plan *plan, struct error *err)
{
    const bool refused = request->no_shell || text_equal(request->shell, "none");
    const bool named = request->shell && !refused && !text_equal(request->shell, "default");
    AUTO(command_words) struct command_words shell = {0};

    if (request->no_shell && request->shell && !text_equal(request->shell, "none"))
        return error_set(err, EINVAL, "-N and --shell contradict each other; leave one out");
    int rc = command_words_split(named ? request->shell : SHELL_DEFAULT, &shell, err);
    if (rc < 0)
        return rc;
    strlist_extend(&plan->shell, &shell.all);
    strlist_add(&plan->shell, "-c");
    plan->through_shell = plan->shell_chosen = request->shell && !refused;

    bool servers_through_shell = plan->shell_chosen;
    for (struct command *at = plan->commands; !refused && at < plan->commands + plan->count; at++) {
        plan->through_shell |= command_words_need_shell(&at->words);
        servers_through_shell |= at->server && command_words_need_shell(&at->server->words);
    }
    for (struct command *at = plan->commands; at < plan->commands + plan->count; at++) {
        if (!plan->through_shell && at->words.assignments == at->words.all.count)
            return error_set(err, EINVAL, "the command `%s` names no program",
                             at->variant->command);
        if (at->server && at->server->words.assignments == at->server->words.all.count)
            return error_set(err, EINVAL, "the server `%s` names no program", at->server_text);
        if (plan->through_shell)
            at->shell = plan->shell;
        if (servers_through_shell && at->server)
            at->server->shell = plan->shell;
    }
    return 0;
}

int plan_make(const struct plan_request *request, const struct operands *commands, struct run *run,
              struct plan *out, struct error *err)
{
    AUTO(templates) struct templates templates = {.request = request, .run = run};
    int rc = templates_read(&commands->words, &commands->program, &templates, err);

    if (rc == 0 && request->reference)
        rc = add_variants(&templates, (struct place){.is_reference = true}, out, err);
    for (size_t i = 0; rc == 0 && i < templates.count; i++)
        rc = add_variants(&templates,
                          (struct place){.command = i % templates.commands.count, .index = i}, out,
                          err);
    if (rc == 0)
        rc = choose_shell(request, out, err);
    run->experiment = digest_variants(out);
    return rc;
}

static bool same_variables(const struct pairs *a, const struct pairs *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (!text_equal(a->items[i].value, pairs_get(b, a->items[i].key)))
            return false;
    return a->count == b->count;
}

bool plan_shares_setup(const struct plan *plan)
{
    const struct command *first = plan->commands;

    for (const struct command *other = first + 1; other < first + plan->count; other++) {
        if (!text_equal(other->hooks[HOOK_SETUP], first->hooks[HOOK_SETUP]) ||
            !text_equal(other->hooks[HOOK_CLEANUP], first->hooks[HOOK_CLEANUP]))
            return false;
        /* What a hook starts in one directory, such as a server, must not serve another's. */
        if ((first->hooks[HOOK_SETUP] || first->hooks[HOOK_CLEANUP]) &&
            (!same_variables(&other->given_variables, &first->given_variables) ||
             !text_equal(other->variant->directory, first->variant->directory)))
            return false;
    }
    return true;
}

const struct command *plan_base_revision(const struct plan *plan, const struct command *command)
{
    AUTO_FREE char *point = variant_name_apart(command->variant, AXIS_REVISION);

    for (const struct command *base = plan->commands;; base++) {
        AUTO_FREE char *other = variant_name_apart(base->variant, AXIS_REVISION);

        if (text_equal(point, other))
            return base;
    }
}

void plan_clear(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        command_clear(&plan->commands[i]);
    free(plan->commands);
    strlist_clear(&plan->shell);
    *plan = (struct plan){0};
}
