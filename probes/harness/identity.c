#include "probes/harness/identity.h"

#include <sha2.h>
#include <string.h>

#include "core/base/text.h"
#include "probes/harness/input.h"
#include "probes/harness/reader.h"

static void hash_text(SHA2_CTX *hash, const char *text)
{
    text = text ? text : "";
    SHA256Update(hash, (const uint8_t *)text, strlen(text) + 1);
}

static void hash_number(SHA2_CTX *hash, int64_t number)
{
    SHA256Update(hash, (const uint8_t *)&number, sizeof number);
}

static void hash_benchmark(SHA2_CTX *hash, const struct benchmark *benchmark)
{
    hash_text(hash, benchmark->name);
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const struct metric *metric = benchmark->metrics[i];

        hash_text(hash, metric->name);
        hash_text(hash, metric->unit);
        hash_number(hash, metric->higher_is_better);
        SHA256Update(hash, (const uint8_t *)metric->samples,
                     metric->count * sizeof *metric->samples);
    }
}

static void identify_by_samples(struct run *run, bool with_date)
{
    SHA2_CTX hash;

    SHA256Init(&hash);
    hash_number(&hash, with_date ? run->started_ns : 0);
    hash_text(&hash, run->commit);
    for (size_t i = 0; i < run->benchmark_count; i++)
        hash_benchmark(&hash, run->benchmarks[i]);
    SHA256End(&hash, run->experiment.hex);
}

static void identify_by_bytes(struct reading *reading)
{
    const struct harness_request *request = reading->request;
    struct digest content = {""};
    SHA2_CTX hash;

    reading->status = input_digest(reading->fd, &content, reading->err);
    SHA256Init(&hash);
    hash_text(&hash, content.hex);
    hash_text(&hash, reading->run->format);
    hash_text(&hash, request->name);
    hash_text(&hash, request->unit);
    hash_number(&hash, request->decimal);
    hash_number(&hash, request->higher_is_better);
    if (request->column)
        hash_text(&hash, request->column);
    SHA256End(&hash, reading->run->experiment.hex);
}

void reading_identify(struct reading *reading)
{
    const bool timeline = reading->dated && text_equal(reading->run->format, reader_csv.name);

    if (reading->fd >= 0 && !timeline) {
        identify_by_bytes(reading);
        return;
    }
    for (size_t i = 0; i < reading->runs.count; i++)
        identify_by_samples(reading->runs.items[i], timeline);
}
