#include "tui/draw/cpus.h"

#include <math.h>
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"
#include "probes/machine/cpus.h"
#include "tui/draw/plots.h"

#define KHZ_PER_GHZ 1e6
#define LOAD_BUSY 0.5
#define LOAD_FULL 0.9

enum {
    METER_WIDTH_MIN = 4,
    METER_WIDTH_MAX = 60,
    NUMBER_WIDTH = 4,
    COLUMN_GAP = 2,
    CELLS_A_BLOCK = 8,
};

struct cpu_scene {
    const struct live_reading *reading;
    struct cpu_map governors, core_types;
    struct cpuset isolated;
    bool isolation_known, still;
};

/* The widths of what follows a CPU's number; 0 for what this machine does not tell. */
struct shape {
    int meter, frequency, governor, isolated, core;
    int spare; /* negative if it does not fit */
    bool brief;
};

static enum tone load_tone(double load)
{
    return load >= LOAD_FULL ? TONE_BAD : load >= LOAD_BUSY ? TONE_WARN : TONE_GOOD;
}

static struct label load_words(double load)
{
    return isnan(load) ? label_printf("n/a") : label_printf("%.0f%%", load * 100);
}

static const char *core_words(const char *type, bool brief)
{
    static const char *const types[] = {CORE_PERFORMANCE, CORE_MEDIUM, CORE_EFFICIENCY,
                                        CORE_LOW_POWER};
    static const char *const letters[] = {"P", "M", "E", "LP"};
    const int index = type ? text_index(type, types, ARRAY_LEN(types)) : -1;

    return index < 0 ? "" : brief ? letters[index] : type;
}

static int widest_value(const struct cpu_map *map, const char *title)
{
    size_t widest = strlen(title);

    for (size_t i = 0; i < map->count; i++)
        widest = strlen(map->groups[i].value) > widest ? strlen(map->groups[i].value) : widest;
    return (int)widest + 1;
}

/* The meter gets what the rest leaves of `width`. */
static struct shape shape_for(const struct cpu_scene *scene, int width, bool brief)
{
    struct shape shape = {
        .frequency = isnan(scene->reading->frequency_khz) ? 0 : (int)sizeof "0.00",
        .governor = scene->governors.count ? widest_value(&scene->governors, "governor") : 0,
        .isolated = brief ? (int)sizeof "iso" : (int)sizeof "isolated",
        .brief = brief,
    };

    if (scene->core_types.count > 1)
        shape.core = brief ? (int)sizeof "core" : widest_value(&scene->core_types, "core");
    shape.spare = width - NUMBER_WIDTH - (int)sizeof "100%" - shape.frequency - shape.governor -
                  shape.isolated - shape.core;
    if (!scene->still) {
        shape.meter = clamp(shape.spare, 0, METER_WIDTH_MAX);
        shape.spare -= brief ? METER_WIDTH_MIN : 2 * METER_WIDTH_MIN;
    }
    return shape;
}

static void add_field(struct lines *out, int width, enum tone tone, const char *text)
{
    if (width)
        lines_add(out, tone, " %-*s", width - 1, text ? text : "");
}

static void add_titles(struct lines *out, const struct shape *shape)
{
    lines_add(out, TONE_DIM, "CPU %*s load", shape->meter, "");
    add_field(out, shape->frequency, TONE_DIM, " GHz");
    add_field(out, shape->governor, TONE_DIM, "governor");
    add_field(out, shape->isolated, TONE_DIM, shape->brief ? "iso" : "isolated");
    add_field(out, shape->core, TONE_DIM, "core");
}

static void add_cpu(struct lines *out, const struct shape *shape, const struct live_cpu *cpu,
                    const struct cpu_scene *scene)
{
    const int filled = isnan(cpu->load) ? 0 : (int)lround(cpu->load * shape->meter);
    const bool isolated = cpuset_has(&scene->isolated, cpu->cpu);

    lines_add(out, TONE_ACCENT, "%*d ", NUMBER_WIDTH - 1, cpu->cpu);
    lines_repeat(out, load_tone(cpu->load), lines_glyph(out, "■", "|"), filled);
    lines_repeat(out, TONE_DIM, lines_glyph(out, "·", "."), shape->meter - filled);
    lines_add(out, isnan(cpu->load) ? TONE_DIM : TONE_PLAIN, " %4s", load_words(cpu->load).text);
    add_field(out, shape->frequency, TONE_PLAIN,
              isnan(cpu->frequency_khz)
                  ? " n/a"
                  : label_printf("%.2f", cpu->frequency_khz / KHZ_PER_GHZ).text);
    add_field(out, shape->governor, TONE_PLAIN, cpu_map_value(&scene->governors, cpu->cpu));
    add_field(out, shape->isolated, isolated ? TONE_STRONG : TONE_DIM,
              isolated                 ? "yes"
              : scene->isolation_known ? "no"
                                       : "n/a");
    add_field(out, shape->core, TONE_PLAIN,
              core_words(cpu_map_value(&scene->core_types, cpu->cpu), shape->brief));
}

static int column_width(const struct lines *out, int columns)
{
    return (out->width + COLUMN_GAP) / columns - COLUMN_GAP;
}

/* In as many columns as the height of `out` needs and its width allows. */
static void add_rows(struct lines *out, const struct cpu_scene *scene)
{
    const int count = (int)scene->reading->cpu_count;
    int columns = 1;

    while (columns < count && columns * (out->height - 1) < count &&
           shape_for(scene, column_width(out, columns + 1), true).spare >= 0)
        columns++;

    const int width = column_width(out, columns), rows = (count + columns - 1) / columns;
    struct shape shape = shape_for(scene, width, false);
    if (shape.spare < 0)
        shape = shape_for(scene, width, true);
    for (int row = -1; row < rows; row++) {
        lines_start(out);
        for (int column = 0; column * rows + clamp(row, 0, rows) < count; column++) {
            lines_pad(out, column * (width + COLUMN_GAP));
            if (row < 0)
                add_titles(out, &shape);
            else
                add_cpu(out, &shape, &scene->reading->cpus[column * rows + row], scene);
        }
    }
}

static void group_alike(const struct cpu_scene *scene, struct cpu_map *out)
{
    for (size_t i = 0; i < scene->reading->cpu_count; i++) {
        const int cpu = scene->reading->cpus[i].cpu;
        const char *governor = cpu_map_value(&scene->governors, cpu);
        const char *core = core_words(cpu_map_value(&scene->core_types, cpu), false);
        AUTO_FREE char *words = xasprintf("%s%s%s%s%s", core, *core ? " cores, " : "",
                                          governor ? governor : "", governor ? ", " : "",
                                          cpuset_has(&scene->isolated, cpu) ? "isolated"
                                          : scene->isolation_known          ? "not isolated"
                                                                            : "isolation unknown");

        cpu_map_add_cpu(out, words, cpu);
    }
}

static void add_group_title(struct lines *out, const struct cpu_scene *scene,
                            const struct cpu_group *group)
{
    double load = 0, slowest = NAN, fastest = NAN;

    for (size_t i = 0; i < scene->reading->cpu_count; i++) {
        if (!cpuset_has(&group->cpus, scene->reading->cpus[i].cpu))
            continue;
        load += scene->reading->cpus[i].load;
        slowest = fmin(slowest, scene->reading->cpus[i].frequency_khz / KHZ_PER_GHZ);
        fastest = fmax(fastest, scene->reading->cpus[i].frequency_khz / KHZ_PER_GHZ);
    }
    lines_start(out);
    lines_add(out, TONE_STRONG, "%s", format_cpus(&group->cpus).text);
    lines_add(out, TONE_PLAIN, "  %s", group->value);
    if (!isnan(load))
        lines_add(out, TONE_PLAIN, ", load %s", load_words(load / cpuset_count(&group->cpus)).text);
    if (slowest < fastest)
        lines_add(out, TONE_PLAIN, ", %.2f to %.2f GHz", slowest, fastest);
    else if (!isnan(slowest))
        lines_add(out, TONE_PLAIN, ", %.2f GHz", slowest);
}

static void add_cell(struct lines *out, const struct live_cpu *cpu, double fastest_khz)
{
    if (!isnan(cpu->load))
        lines_add(out, load_tone(cpu->load), "%s", plots_bar(cpu->load, 0, 1));
    else if (!isnan(cpu->frequency_khz / fastest_khz))
        lines_add(out, TONE_ACCENT, "%s", plots_bar(cpu->frequency_khz / fastest_khz, 0, 1));
    else
        lines_add(out, TONE_DIM, "%s", lines_glyph(out, "·", "?"));
}

static void add_group_cells(struct lines *out, const struct cpu_scene *scene,
                            const struct cpuset *cpus, double fastest_khz)
{
    int per_row = CELLS_A_BLOCK, drawn = 0;

    while (NUMBER_WIDTH + 2 * (per_row + per_row / CELLS_A_BLOCK) <= out->width)
        per_row *= 2;
    for (size_t i = 0; i < scene->reading->cpu_count; i++) {
        const struct live_cpu *cpu = &scene->reading->cpus[i];

        if (!cpuset_has(cpus, cpu->cpu))
            continue;
        if (drawn % per_row == 0) {
            lines_start(out);
            lines_add(out, TONE_ACCENT, "%*d", NUMBER_WIDTH, cpu->cpu);
        }
        lines_repeat(out, TONE_PLAIN, " ", drawn++ % CELLS_A_BLOCK == 0);
        add_cell(out, cpu, fastest_khz);
    }
}

/* Under a line for each group of CPUs that are set up alike. */
static void add_cells(struct lines *out, const struct cpu_scene *scene)
{
    AUTO(cpu_map) struct cpu_map groups = {0};
    double fastest_khz = NAN;

    for (size_t i = 0; scene->still && i < scene->reading->cpu_count; i++)
        fastest_khz = fmax(fastest_khz, scene->reading->cpus[i].frequency_khz);
    group_alike(scene, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        add_group_title(out, scene, &groups.groups[i]);
        add_group_cells(out, scene, &groups.groups[i].cpus, fastest_khz);
    }
}

bool cpus_draw(struct lines *out, const struct live_reading *reading, const struct facts *facts,
               bool still, enum folding folding)
{
    const struct cpuset online = fact_cpus(facts, FACT_CPU_ONLINE);
    struct cpu_scene scene = {.reading = reading,
                              .isolated = isolated_cpus(facts),
                              .isolation_known = facts_text(facts, FACT_CPU_ISOLATED) != NULL,
                              .still = still};

    cpu_map_load(&scene.governors, facts, FACT_CPU_FREQ_GOVERNORS, FACT_CPU_FREQ_GOVERNOR_BY_CPU,
                 &online);
    cpu_map_load(&scene.core_types, facts, FACT_CPU_CORE_TYPES, FACT_CPU_CORE_TYPE_BY_CPU, &online);
    add_rows(out, &scene);

    const bool folded =
        folding == FOLD_IF_NEEDED ? out->count > out->height : folding == FOLD_ALWAYS;
    if (folded) {
        lines_clear(out);
        add_cells(out, &scene);
    }
    cpu_map_clear(&scene.governors);
    cpu_map_clear(&scene.core_types);
    return folded;
}
