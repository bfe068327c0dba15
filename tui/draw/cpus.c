#include "tui/draw/cpus.h"

#include <math.h>
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/label.h"
#include "core/text.h"
#include "probes/machine/core_types.h"
#include "tui/draw/chart.h"

#define KHZ_PER_GHZ 1e6
#define LOAD_BUSY 0.5
#define LOAD_FULL 0.9

enum {
    METER_WIDTH_MIN = 4,
    METER_WIDTH_MAX = 50,
    NUMBER_WIDTH = 4,
    COLUMN_GAP = 2,
    CELLS_A_BLOCK = 8,
};

/* The widths of what follows a CPU's number; 0 for what this machine does not tell. */
struct shape {
    int meter, frequency, governor, core;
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
static struct shape shape_for(const struct live_reading *reading, const struct cpu_table *table,
                              int width, bool brief)
{
    struct shape shape = {
        .frequency = isnan(reading->frequency_khz) ? 0 : (int)sizeof "0.00",
        .governor = table->governors.count ? widest_value(&table->governors, "governor") : 0,
        .brief = brief,
    };

    if (table->core_types.count > 1)
        shape.core = brief ? (int)sizeof "core" : widest_value(&table->core_types, "core");
    shape.meter = width - NUMBER_WIDTH - (int)sizeof "100%" - shape.frequency - shape.governor -
                  (int)(brief ? sizeof "iso" : sizeof "isolated") - shape.core;
    shape.meter = clamp(shape.meter, 0, METER_WIDTH_MAX);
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
    lines_add(out, TONE_DIM, "%s", shape->brief ? " iso" : " isolated");
    add_field(out, shape->core, TONE_DIM, "core");
}

static void add_cpu(struct lines *out, const struct shape *shape, const struct live_cpu *cpu,
                    const struct cpu_table *table)
{
    const int filled = isnan(cpu->load) ? 0 : (int)lround(cpu->load * shape->meter);
    const bool isolated = cpuset_has(&table->isolated, cpu->cpu);

    lines_add(out, TONE_ACCENT, "%*d ", NUMBER_WIDTH - 1, cpu->cpu);
    lines_repeat(out, load_tone(cpu->load), lines_glyph(out, "■", "|"), filled);
    lines_repeat(out, TONE_DIM, lines_glyph(out, "·", "."), shape->meter - filled);
    lines_add(out, isnan(cpu->load) ? TONE_DIM : TONE_PLAIN, " %4s", load_words(cpu->load).text);
    add_field(out, shape->frequency, TONE_PLAIN,
              isnan(cpu->frequency_khz)
                  ? " n/a"
                  : label_printf("%.2f", cpu->frequency_khz / KHZ_PER_GHZ).text);
    add_field(out, shape->governor, TONE_PLAIN, cpu_map_value(&table->governors, cpu->cpu));
    add_field(out, shape->brief ? sizeof "iso" : sizeof "isolated",
              isolated ? TONE_STRONG : TONE_DIM, isolated ? "yes" : "no");
    add_field(out, shape->core, TONE_PLAIN,
              core_words(cpu_map_value(&table->core_types, cpu->cpu), shape->brief));
}

static int column_width(const struct lines *out, int columns)
{
    return (out->width + COLUMN_GAP) / columns - COLUMN_GAP;
}

void cpus_list(struct lines *out, const struct live_reading *reading, const struct cpu_table *table)
{
    const int count = (int)reading->cpu_count;
    int columns = 1;

    while (columns < count && columns * (out->height - 1) < count &&
           shape_for(reading, table, column_width(out, columns + 1), true).meter >= METER_WIDTH_MIN)
        columns++;

    const int width = column_width(out, columns), rows = (count + columns - 1) / columns;
    struct shape shape = shape_for(reading, table, width, false);
    if (shape.meter < 2 * METER_WIDTH_MIN)
        shape = shape_for(reading, table, width, true);
    for (int row = -1; row < rows; row++) {
        lines_start(out);
        for (int column = 0; column * rows + clamp(row, 0, rows) < count; column++) {
            lines_pad(out, column * (width + COLUMN_GAP));
            if (row < 0)
                add_titles(out, &shape);
            else
                add_cpu(out, &shape, &reading->cpus[column * rows + row], table);
        }
    }
}

static void group_alike(const struct live_reading *reading, const struct cpu_table *table,
                        struct cpu_map *out)
{
    for (size_t i = 0; i < reading->cpu_count; i++) {
        const int cpu = reading->cpus[i].cpu;
        const char *governor = cpu_map_value(&table->governors, cpu);
        const char *core = core_words(cpu_map_value(&table->core_types, cpu), false);
        AUTO_FREE char *words = xasprintf(
            "%s%s%s%s%s", core, *core ? " cores, " : "", governor ? governor : "",
            governor ? ", " : "", cpuset_has(&table->isolated, cpu) ? "isolated" : "not isolated");

        cpu_map_add_cpu(out, words, cpu);
    }
}

static void add_group_title(struct lines *out, const struct live_reading *reading,
                            const struct cpu_group *group)
{
    double load = 0, slowest = NAN, fastest = NAN;

    for (size_t i = 0; i < reading->cpu_count; i++) {
        if (!cpuset_has(&group->cpus, reading->cpus[i].cpu))
            continue;
        load += reading->cpus[i].load;
        slowest = fmin(slowest, reading->cpus[i].frequency_khz / KHZ_PER_GHZ);
        fastest = fmax(fastest, reading->cpus[i].frequency_khz / KHZ_PER_GHZ);
    }
    lines_start(out);
    lines_add(out, TONE_STRONG, "%s", format_cpus(&group->cpus).text);
    lines_add(out, TONE_PLAIN, "  %s", group->value);
    if (!isnan(load))
        lines_add(out, TONE_PLAIN, ", load %s", load_words(load / cpuset_count(&group->cpus)).text);
    if (!isnan(slowest))
        lines_add(out, TONE_PLAIN, ", %.2f to %.2f GHz", slowest, fastest);
}

static void add_group_cells(struct lines *out, const struct live_reading *reading,
                            const struct cpuset *cpus)
{
    int per_row = CELLS_A_BLOCK, drawn = 0;

    while (NUMBER_WIDTH + 2 * (per_row + per_row / CELLS_A_BLOCK) <= out->width)
        per_row *= 2;
    for (size_t i = 0; i < reading->cpu_count; i++) {
        const struct live_cpu *cpu = &reading->cpus[i];

        if (!cpuset_has(cpus, cpu->cpu))
            continue;
        if (drawn % per_row == 0) {
            lines_start(out);
            lines_add(out, TONE_ACCENT, "%*d", NUMBER_WIDTH, cpu->cpu);
        }
        lines_repeat(out, TONE_PLAIN, " ", drawn++ % CELLS_A_BLOCK == 0);
        if (isnan(cpu->load))
            lines_add(out, TONE_DIM, "%s", lines_glyph(out, "·", "?"));
        else
            lines_add(out, load_tone(cpu->load), "%s", chart_bar(cpu->load, 0, 1));
    }
}

void cpus_fold(struct lines *out, const struct live_reading *reading, const struct cpu_table *table)
{
    AUTO(cpu_map) struct cpu_map groups = {0};

    group_alike(reading, table, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        add_group_title(out, reading, &groups.groups[i]);
        add_group_cells(out, reading, &groups.groups[i].cpus);
    }
}
