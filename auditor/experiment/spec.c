#include "auditor/experiment/spec.h"

const struct option_group *spec_groups(enum run_kind kind)
{
    static const struct option_group run[] = {SPEC_RUN_GROUPS, {0}};
    static const struct option_group wrap[] = {SPEC_WRAP_GROUPS, {0}};

    return kind == KIND_WRAP ? wrap : run;
}

void spec_write(const struct spec *spec, struct strlist *out)
{
    static const struct spec defaults = SPEC_DEFAULTS;

    options_write(spec_groups(spec->kind), spec, &defaults, out);
    strlist_extend(out, &spec->commands.words);
    if (spec->commands.program.count)
        strlist_add(out, "--");
    strlist_extend(out, &spec->commands.program);
}
