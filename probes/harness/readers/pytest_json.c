/* pytest-benchmark, JSON: --benchmark-json has every round, a saved run only their statistics. */
#include "probes/harness/reader.h"

static void read_machine(struct reading *reading, const json_t *machine)
{
    const json_t *cpu = json_object_get(machine, "cpu");

    text_set(&reading->run->host, member_text(machine, "node"));
    reading_fact(reading, FACT_CPU_MODEL,
                 member_text_or(cpu, "brand_raw", member_text(cpu, "brand")));
    reading_fact(reading, FACT_CPU_ONLINE_COUNT, member_label(cpu, "count").text);
    reading_fact(reading, FACT_CPU_ARCH, member_text(machine, "machine"));
    reading_fact(reading, FACT_KERNEL_RELEASE, member_text(machine, "release"));
}

static void read_commit(struct run *run, const json_t *commit)
{
    const char *id = member_text(commit, "id");

    if (!id || text_equal(id, "unversioned") || text_equal(id, "unknown"))
        return;
    text_set(&run->commit, id);
    run->dirty = json_is_true(json_object_get(commit, "dirty")) ? TRISTATE_YES : TRISTATE_NO;
}

/*
 * `pedantic` has warmup rounds of its own, and the file shows neither them nor the mode. But it
 * ignores the options, which otherwise give at least `min_rounds` that last for about `max_time`.
 */
static bool may_be_pedantic(const json_t *options, const json_t *stats)
{
    const double rounds = member_number(stats, "rounds");

    return rounds < member_number(options, "min_rounds") ||
           rounds * member_number(stats, "iterations") * member_number(stats, "mean") <
               member_number(options, "max_time") / 20;
}

static void read_entry(struct reading *reading, struct benchmark *benchmark, const json_t *entry)
{
    const json_t *stats = json_object_get(entry, "stats"), *rounds = json_object_get(stats, "data");
    const json_t *options = json_object_get(entry, "options"),
                 *warmup = json_object_get(options, "warmup");
    const json_t *round;
    size_t i;

    json_array_foreach (rounds, i, round)
        reading_sample(reading, benchmark, METRIC_TIME, number_of(round), "s");
    if (!json_array_size(rounds))
        reading_summary(reading, benchmark, METRIC_TIME, member_number(stats, "median"), "s");
    members_to_pairs(json_object_get(entry, "params"), &benchmark->parameters);
    reading_check_claim(
        reading, benchmark, json_array_size(rounds),
        (struct claim){member_number(stats, "rounds"), member_number(stats, "median"), "s"});
    if (!may_be_pedantic(options, stats))
        benchmark_warmed(benchmark, json_is_false(warmup) ? 0 : number_of(warmup));
}

static void read_pytest(struct reading *reading, json_t *document)
{
    const json_t *machine = json_object_get(document, "machine_info"), *entry;
    size_t i;

    read_machine(reading, machine);
    read_commit(reading->run, json_object_get(document, "commit_info"));
    reading_date(reading, member_text(document, "datetime"));
    json_array_foreach (json_object_get(document, "benchmarks"), i, entry) {
        const char *name = member_text_or(entry, "fullname", member_text(entry, "name"));

        if (!name) {
            reading_unread(reading, "an entry without a name", NULL);
            continue;
        }

        struct benchmark *benchmark = reading_namesake(reading, name);
        read_entry(reading, benchmark, entry);
        benchmark_fact(benchmark, FACT_PROGRAM_HARNESS, "pytest-benchmark",
                       member_text(document, "version"));
        benchmark_fact(benchmark, FACT_PROGRAM_RUNTIME,
                       member_text_or(machine, "python_implementation", "Python"),
                       member_text(machine, "python_version"));
    }
}

const struct reader reader_pytest_json = {
    .name = "pytest-benchmark",
    .keys = {"\"machine_info\"", "\"benchmarks\""},
    .read_json = read_pytest,
};
