#include "auditor/experiment/setup/same_program.h"

#include <stdlib.h>

#include "auditor/rules/rule.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/target.h"

/* The file in its checkout that a command executes, a binary or else a script; NULL if none. */
static char *own_program(const struct command *command)
{
    VISIT(command->variant->directory);
    AUTO(target) struct target target = target_resolve(&command->arguments, &command->variables);
    AUTO_FREE char *tree = realpath(command->places.tree, NULL);
    const char *const files[] = {target.path, target.script};

    for (size_t i = 0; tree && i < ARRAY_LEN(files); i++) {
        AUTO_FREE char *path = files[i] ? realpath(files[i], NULL) : NULL;

        if (path && text_starts(path, tree))
            return TAKE(path);
    }
    return NULL;
}

static void judge_program(const struct command *base, const struct command *candidate,
                          struct findings *out)
{
    AUTO_FREE char *before = own_program(command_measured(base));
    AUTO_FREE char *after = before ? own_program(command_measured(candidate)) : NULL;
    const char *first = variant_value(base->variant, AXIS_REVISION);
    const char *second = variant_value(candidate->variant, AXIS_REVISION);

    if (text_equal(base->places.tree, candidate->places.tree))
        rule_report(rules_run, "run.same_program", FINDING_INFO, NULL, out,
                    "`%s` and `%s` are the same commit, so their programs are identical", first,
                    second);
    else if (after && binary_files_alike(before, after))
        rule_report(rules_run, "run.same_program", FINDING_INFO, NULL, out,
                    "the program `%s` is identical in `%s` and `%s`; only what it loads or reads "
                    "can differ",
                    path_name(after), first, second);
}

void same_program_judge(const struct plan *plan, struct findings *out)
{
    for (size_t i = 1; i < plan->count && plan->commands[i].variant->commit; i++) {
        const struct command *candidate = &plan->commands[i];
        AUTO_FREE char *point = variant_name_apart(candidate->variant, AXIS_REVISION);
        bool found = false;

        for (size_t j = 0; j < i && !found; j++) {
            AUTO_FREE char *other = variant_name_apart(plan->commands[j].variant, AXIS_REVISION);

            found = text_equal(point, other);
            if (found && command_measured(&plan->commands[j])->path &&
                command_measured(candidate)->path)
                judge_program(&plan->commands[j], candidate, out);
        }
    }
}
