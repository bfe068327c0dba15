/* What the verbs about the machine print as JSON. */
#include "reports/export/json.h"

#include "auditor/rules/rule.h"
#include "probes/counters/offer.h"
#include "reports/documents/machine/tune_view.h"

static void put_step(json_t *object, const struct tune_step *step)
{
    AUTO_FREE char *path = xasprintf("/%s", step->path);
    AUTO_FREE char *cpus = cpuset_format(&step->cpus);

    json_put_text(object, "knob", knobs[step->knob].id);
    json_put_text(object, "path", path);
    json_put_text(object, "cpus", *cpus ? cpus : NULL);
    json_put_text(object, "from", step->from);
    json_put_text(object, "to", step->to);
    json_put_text(object, "outcome", step_outcome_names[step->outcome]);
    json_put_text(object, "reason", step->reason);
}

json_t *json_from_tune_report(const struct tune_report *report)
{
    json_t *document = json_document();
    json_t *settings = json_array();

    for (size_t i = 0; i < report->steps->count; i++)
        put_step(json_add_object(settings), &report->steps->items[i]);
    json_put_text(document, "action", report->restoring ? "restore" : "tune");
    json_put(document, "dry_run", json_boolean(report->dry_run));
    json_put(document, "settings", settings);
    json_put(document, "notes", json_from_strlist(&report->steps->notes));
    json_put_text(document, "boot_arguments", report->steps->boot_arguments);
    return document;
}

json_t *json_from_offer(const struct offer *offer)
{
    json_t *document = json_document();
    json_t *events = json_put(document, "events", json_array());

    for (size_t i = 0; i < offer->count; i++) {
        const struct offered_event *event = &offer->items[i];
        json_t *item = json_add_object(events);

        json_put_text(item, "name", event->name);
        json_put_text(item, "description", event->description);
        json_put_text(item, "pmu", event->pmu);
        json_put(item, "default", json_boolean(event->is_default));
        json_put(item, "available", json_boolean(!event->obstacle));
        json_put(item, "user_only", json_boolean(event->user_only));
        json_put_text(item, "reason", event->obstacle);
    }
    json_put_number(document, "native_count", (double)offer->native_count);
    return document;
}

static void put_rule(json_t *object, const struct rule *rule, const char *topic)
{
    json_put_text(object, "id", rule->id);
    json_put_text(object, "topic", topic);
    json_put_text(object, "title", rule->title);
    json_put_text(object, "why", rule->why);
    json_put_text(object, "evidence", rule->reads);
    json_put_text(object, "fix", rule->fix);
}

void json_put_rules(json_t *object, const struct rule *only)
{
    json_t *rules = json_put(object, "rules", json_array());

    for (const struct rule_topic *topic = rule_topics; topic->title; topic++)
        for (const struct rule *rule = topic->rules; rule->id; rule++)
            if (!only || rule == only)
                put_rule(json_add_object(rules), rule, topic->title);
}

json_t *json_from_machine_samples(const struct machine_samples *samples)
{
    json_t *array = json_array();

    for (size_t i = 0; i < samples->count; i++) {
        const struct machine_sample *sample = &samples->items[i];
        json_t *entry = json_add_object(array);

        json_put(entry, "time", json_from_time(sample->time_ns));
        json_put_text(entry, "host", sample->host);
        json_put(entry, "span", json_integer(sample->span_ns));
        json_put_number(entry, "load", sample->load);
        json_put_number(entry, "frequency_khz", sample->frequency_khz);
        json_put_number(entry, "temperature_c", sample->temperature_c);
        json_put_number(entry, "steal", sample->steal);
        json_put_number(entry, "pressure_cpu", sample->pressure_cpu);
        json_put_number(entry, "pressure_memory", sample->pressure_memory);
        json_put_number(entry, "pressure_io", sample->pressure_io);
        json_put_text(entry, "busiest", sample->busiest);
    }
    return array;
}
