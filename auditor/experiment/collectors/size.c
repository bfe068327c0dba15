/* The size of each command's program, with the libraries of its own tree that it loads. */
#include <stdlib.h>

#include "auditor/experiment/collectors/collector.h"
#include "core/base/files.h"
#include "core/base/strset.h"
#include "core/base/text.h"
#include "probes/program/loader.h"

struct program {
    char *problem;  /* why it has no size; else NULL */
    char *path;     /* both are NULL until it has run */
    bool installed; /* it is not the project's, or was not made from its revision */
    bool opens_libraries;
    struct strset files; /* that were counted */
    double bytes;
};

struct sizes {
    struct program *programs; /* one a variant */
    size_t count;
};

/* A --metric of that name replaces it. */
static bool wanted(const struct spec *spec)
{
    for (size_t i = 0; i < spec->metrics.count; i++)
        if (TEXT_ANY(text_starts, spec->metrics.items[i], METRIC_SIZE "=", METRIC_SIZE ":"))
            return false;
    return true;
}

bool size_decides(const struct spec *spec)
{
    return text_equal(spec->gate.by, METRIC_SIZE) && wanted(spec);
}

static int open_sizes(void *state, struct experiment *experiment, struct error *err)
{
    struct sizes *sizes = state;

    (void)err;
    sizes->count = experiment->plan.count;
    sizes->programs = xcalloc(sizes->count, sizeof *sizes->programs);
    return 0;
}

static void close_sizes(void *state)
{
    struct sizes *sizes = state;

    for (size_t i = 0; i < sizes->count; i++) {
        free(sizes->programs[i].problem);
        free(sizes->programs[i].path);
        strset_clear(&sizes->programs[i].files);
    }
    free(sizes->programs);
}

static void declare(void *state, struct benchmark *benchmark)
{
    (void)state;
    benchmark_metric(benchmark, METRIC_SIZE, UNIT_BYTE, false);
}

static void add_file(struct program *program, const char *path)
{
    const size_t known = program->files.list.count;
    struct stat status;

    if (strset_add(&program->files, path) == known && stat(path, &status) == 0)
        program->bytes += (double)status.st_size;
}

/*
 * A program's tree is the project that holds it, or else its folder, or the one above "bin". What
 * it finds through $ORIGIN is spelt from its folder, wherever that leads.
 */
static void add_libraries(struct program *program, const struct libraries *all, const char *project)
{
    AUTO_FREE char *folder = path_folder(program->path);
    AUTO_FREE char *prefix = text_ends(folder, "bin") ? path_folder(folder) : xstrdup(folder);
    const char *tree = path_within(program->path, project) ? project : prefix;

    for (const struct library *one = all->items; one < all->items + all->count; one++) {
        AUTO_FREE char *path = path_resolved(one->path);

        if ((path_within(path, tree) || path_within(one->path, folder)) &&
            !TEXT_ANY(text_starts, path, "/lib/", "/lib32/", "/lib64/", "/usr/lib"))
            add_file(program, path);
    }
}

static void measure(struct program *program, const struct command *command)
{
    VISIT(command->variant->directory);
    const struct command *measured = command_measured(command);
    AUTO(target) struct target target = target_resolve(&measured->arguments, &measured->variables);
    AUTO_FREE char *project = path_resolved(command->places.tree);
    AUTO(libraries) struct libraries libraries = {0};
    SCOPED(binary) binary = NULL;
    struct error err;

    if ((program->problem = target_doubt(&target)))
        return;
    if (target_open(&target, &binary, &err) < 0) {
        program->problem = xstrdup(err.message);
        return;
    }
    if (binary->interpreter)
        libraries = libraries_list(&target, binary);
    program->problem = xstrdup(libraries.failure);
    program->path = path_resolved(target.path);
    program->installed = !path_within(program->path, project) &&
                         (command->variant->commit || *target_installed_name(program->path));
    program->opens_libraries = binary_imports(binary, "dlopen");
    add_file(program, program->path);
    add_libraries(program, &libraries, project);
}

/* The first execution is of the build as it is, and no other variant's hook has run since. */
static int collect(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err)
{
    struct program *program = &((struct sizes *)state)->programs[ended->command->variant->position];

    (void)experiment, (void)err;
    if (!program->path && !program->problem)
        measure(program, ended->command);
    return 0;
}

/* Under --revisions the first execution was watched, which shows what it opened while it ran. */
static void add_opened(struct program *program, const struct command *command)
{
    for (size_t i = 0; i < command->own_files.count; i++) {
        AUTO_FREE char *spelt = path_from(command->places.tree, command->own_files.items[i]);
        AUTO_FREE char *path = path_resolved(spelt);
        SCOPED(binary) binary = NULL;

        if (binary_open(path, &binary, NULL) == 0 && binary_is_library(binary))
            add_file(program, path);
    }
}

/*
 * An installed program is not what is compared if it serves several variants or as a harness. Nor
 * is a lone one of the system's, which would be the same in every later run.
 */
static bool is_only_a_tool(const struct sizes *sizes, const struct program *program,
                           const struct command *command)
{
    size_t users = 0;

    for (const struct program *one = sizes->programs; one < sizes->programs + sizes->count; one++)
        users += one->bytes == program->bytes && text_equal(one->path, program->path);
    return program->installed && (users > 1 || (command->harvested && !command->server) ||
                                  (sizes->count == 1 && (command->variant->commit ||
                                                         text_starts(program->path, "/usr/bin/"))));
}

static void record(const struct program *program, const struct command *command,
                   struct benchmark *benchmark)
{
    struct metric *metric = benchmark_metric(benchmark, METRIC_SIZE, UNIT_BYTE, false);

    if (program->problem) {
        metric->note = xasprintf("not measurable: %s", program->problem);
        return;
    }
    metric_add(metric, program->bytes, 0, 0);
    if (program->opens_libraries && !command->own_files.count)
        metric->note = xstrdup("leaves out any library that the program opens while it runs");
}

/* Only now, since the loop would take a sample of the first round for warmup. */
static void conclude(void *state, struct experiment *experiment)
{
    const struct sizes *sizes = state;
    const struct run *run = experiment->run;

    for (size_t i = 0; i < sizes->count; i++) {
        const struct command *command = &experiment->plan.commands[i];
        struct program *program = &sizes->programs[i];

        if (!program->problem && is_only_a_tool(sizes, program, command))
            program->problem = xasprintf(
                "%s is an installed tool, and not the code that is compared", program->path);
    }
    for (size_t i = 0; i < sizes->count; i++)
        add_opened(&sizes->programs[i], &experiment->plan.commands[i]);
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];
        const size_t position = benchmark->variant->position;
        const struct program *program = &sizes->programs[position];

        /* A harness may report a size of its own. */
        if ((program->path || program->problem) && benchmark->metric_count &&
            !benchmark_find_metric(benchmark, METRIC_SIZE) &&
            (!program->problem || !benchmark->own_name || size_decides(experiment->spec)))
            record(program, &experiment->plan.commands[position], benchmark);
    }
}

const struct collector collector_size = {.wanted = wanted,
                                         .state_size = sizeof(struct sizes),
                                         .open = open_sizes,
                                         .close = close_sizes,
                                         .declare = declare,
                                         .collect = collect,
                                         .conclude = conclude,
                                         .takes_together = true};
