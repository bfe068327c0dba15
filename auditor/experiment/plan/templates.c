#include "auditor/experiment/plan/templates.h"

#include <string.h>
#include <unistd.h>

#include "auditor/experiment/conditions/conditions.h"
#include "core/base/text.h"
#include "probes/program/shell.h"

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

static bool has_parameter(const struct templates *templates, const char *name)
{
    for (size_t i = 0; i < templates->parameters.count; i++)
        if (text_equal(templates->parameters.items[i].name, name))
            return true;
    return false;
}

static int read_conditions(struct templates *templates, struct error *err)
{
    const struct strlist *requests = &templates->request->conditions;

    for (size_t i = 0; i < requests->count; i++) {
        const int rc = conditions_add_axis(&templates->axes, requests->items[i], err);

        if (rc < 0)
            return rc;

        const char *name = templates->axes.items[templates->axes.count - 1].name;
        if (has_parameter(templates, name))
            return error_set(err, EINVAL, "%s is a condition of --vary; rename the parameter",
                             name);
    }
    return 0;
}

static int read_servers(struct templates *templates, struct error *err)
{
    const struct strlist *servers = &templates->request->servers;

    templates->by_server =
        servers->count && templates->commands.count == 1 && !templates->request->reference;
    while (templates->by_server && templates->commands.count < servers->count)
        strlist_add(&templates->commands, templates->commands.items[0]);
    if (templates->by_server && servers->count > 1 && has_parameter(templates, AXIS_SERVER))
        return error_set(err, EINVAL,
                         "--server makes the axis `" AXIS_SERVER "`; rename the parameter");
    return 0;
}

int templates_read(const struct strlist *commands, const struct strlist *program,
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
    if (rc < 0)
        return rc;
    if (request->revisions.count && has_parameter(templates, AXIS_REVISION))
        return error_set(err, EINVAL,
                         "--revisions makes the axis `" AXIS_REVISION "`; rename the parameter");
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

void templates_clear(struct templates *templates)
{
    strlist_clear(&templates->commands);
    parameters_clear(&templates->parameters);
    parameters_clear(&templates->axes);
}
