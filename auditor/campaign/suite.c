/* From the file and the command line to the specs of a suite. */
#include "auditor/campaign/suite.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/campaign/suite_changes.h"
#include "auditor/campaign/suite_find.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/git.h"
#include "probes/program/secrets.h"

static void name_commands(const struct section *section, struct spec *spec)
{
    const struct strlist *commands = &spec->commands.words;

    if (spec->plan.names.count)
        return;
    for (size_t i = 0; i < commands->count; i++)
        strlist_add_owned(&spec->plan.names,
                          commands->count == 1
                              ? xstrdup(section->name)
                              : xasprintf("%s: %s", section->name, commands->items[i]));
}

static int fill_spec(const struct suite *suite, const struct section *section,
                     const struct suite_request *request, struct spec *spec, struct error *err)
{
    const int rc = suite_file_spec(&suite->file, section, &request->given, spec, err);

    name_commands(section, spec);
    /* --revisions on the command line overrides the file's baseline. */
    if (spec->plan.revisions.count && !settings_find(&request->given, "baseline") &&
        settings_find(&request->given, "revisions"))
        spec->baseline = NULL;
    spec->project = request->project;
    spec->arguments = request->arguments;
    spec->hides_harness = !spec->show_output && !settings_find(&request->given, "show-output");
    spec->stdout_taken = true;
    return rc;
}

/* Once, so that a commit or an edit during the suite does not give its sections different code. */
static int pin_revisions(struct suite *suite, struct spec *spec, const struct builds **out,
                         struct error *err)
{
    AUTO_FREE char *asked = strlist_join(&spec->plan.revisions, ",");
    size_t index = suite->asked.list.count;

    if (!spec->plan.revisions.count)
        return 0;
    if (!strset_find(&suite->asked, asked, &index)) {
        struct builds *builds = NULL;
        const int rc = builds_open(spec, &builds, err);

        if (rc != 0)
            return rc;
        suite->resolved = array_grow(suite->resolved, index, sizeof(struct builds *));
        suite->resolved[index] = builds;
        strset_add(&suite->asked, asked);
    }
    *out = suite->resolved[index];
    strlist_clear(&spec->plan.revisions);
    strlist_extend(&spec->plan.revisions, &(*out)->pinned);
    return 0;
}

static int make_spec(struct suite *suite, size_t index, const struct suite_request *request,
                     struct error *err)
{
    const struct section *section = &suite->file.sections[index];
    struct spec *spec = &suite->specs[index];
    AUTO(strlist) struct strlist words = {0};
    int rc = fill_spec(suite, section, request, spec, err);

    spec_write(spec, &words);
    secrets_find_in_words(&words);
    /* The file is not to blame for the command line's revisions. */
    if (rc == 0 && (rc = pin_revisions(suite, spec, &suite->builds[index], err)) < 0 &&
        settings_find(&request->given, "revisions"))
        return rc;
    spec->gate.gate &= strlist_contains(&suite->whole.sections, section->name);
    /* The file's `profile` applies only where there are variants to compare. */
    if (rc == 0 && spec->profile && !settings_find(&request->given, "profile")) {
        struct spec plain = *spec;
        size_t variants = 0;

        plain.profile = false;
        spec->profile = spec_check(&plain, &variants, NULL) < 0 || variants > 1;
    }
    if (rc == 0)
        rc = spec_check(spec, NULL, err);
    if (rc < 0 && !suite->is_found)
        error_prefix(err, "%s:%d: [%s %s]", suite->path, section->line,
                     run_kind_names[section->kind], section->name);
    return rc;
}

static int refuse_name(const struct suite *suite, const char *name, struct error *err)
{
    const char *whose = suite->is_found ? SUITE_FOUND_NAME : suite->path;
    struct suggestion suggestion = {.typed = name};
    AUTO(strbuf) struct strbuf listed = {0};

    for (size_t i = 0; i < suite->file.count; i++) {
        suggestion_offer(&suggestion, suite->file.sections[i].name);
        strbuf_item(&listed, ", ", "%s", suite->file.sections[i].name);
    }
    if (suggestion.best)
        return error_set(err, ENOENT, "%s has no section '%s'; did you mean '%s'?", whose, name,
                         suggestion.best);
    return error_set(err, ENOENT, "%s has no section '%s'; it has %s", whose, name,
                     strbuf_text(&listed));
}

static int deal(struct suite *suite, const struct suite_request *request, struct error *err)
{
    const struct shard *shard = &request->shard;
    struct strlist *chosen = &suite->whole.sections;

    for (size_t i = 0; i < request->names.count; i++)
        if (!suite_file_section(&suite->file, request->names.items[i]))
            return refuse_name(suite, request->names.items[i], err);
    for (size_t i = 0; i < suite->file.count; i++) {
        const char *name = suite->file.sections[i].name;

        if (request->names.count && !strlist_contains(&request->names, name))
            continue;
        if (!shard->count || (int64_t)chosen->count % shard->count == shard->number - 1)
            strlist_add(&suite->dealt, name);
        strlist_add(chosen, name);
    }
    return 0;
}

static void add_words(struct strbuf *text, const struct strlist *words)
{
    strbuf_printf(text, "%zu:", words->count);
    for (size_t i = 0; i < words->count; i++)
        strbuf_add_bytes(text, words->items[i], strlen(words->items[i]) + 1);
}

static void add_settings(struct strbuf *text, const struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        strbuf_printf(text, "%s%c", settings->items[i].name, settings->items[i].off ? '-' : '+');
        add_words(text, &settings->items[i].values);
    }
}

/*
 * The suite's id. Shards cannot agree on one, so each derives it from what is measured. Options on
 * the command line may still fit the CPUs and the time to each machine.
 */
static struct digest identify(const struct suite *suite, bool sharded)
{
    static const struct spec defaults = SPEC_DEFAULTS;
    AUTO(strbuf) struct strbuf text = {0};
    bool in_place = false;

    if (!sharded)
        strbuf_printf(&text, "%" PRIu64 " %" PRIu64, random_entropy(), random_entropy());
    add_words(&text, &suite->whole.sections);
    add_settings(&text, &suite->file.defaults);
    for (size_t i = 0; i < suite->file.count; i++) {
        AUTO(strlist) struct strlist words = {0};
        struct spec measured = suite->specs[i];

        measured.sampling = defaults.sampling;
        measured.audit = defaults.audit;
        measured.tune = measured.shield = measured.show_output = false;
        spec_write(&measured, &words);
        add_words(&text, &words);
        add_settings(&text, &suite->file.sections[i].settings);
        in_place |= !measured.plan.revisions.count;
    }

    AUTO(git_state) struct git_state git = git_observe(".");
    strbuf_add(&text, in_place && git.commit ? git.commit : "");
    return digest_bytes(strbuf_text(&text), text.length);
}

/* By their commits, since the names mean others later and elsewhere. */
static char *lasting_revisions(const struct revisions *revisions)
{
    struct strbuf list = {0};

    for (size_t i = 0; i < revisions->count; i++) {
        const struct revision *revision = &revisions->items[i];

        strbuf_item(&list, ",", "%s", revision->edits ? REVISION_WORKING_TREE : revision->commit);
    }
    return strbuf_take(&list);
}

static void write_setting(const struct setting *setting, struct strlist *out)
{
    const struct option_row *row = options_find(section_groups(KIND_RUN), setting->name, NULL);
    const bool attached = row && row->optional && setting->values.count;

    strlist_add_owned(out, xasprintf("--%s%s%s", setting->name, attached ? "=" : "",
                                     attached ? setting->values.items[0] : ""));
    if (!attached)
        strlist_extend(out, &setting->values);
}

static void write_words(const struct suite *suite, const struct suite_request *request,
                        struct strlist *out)
{
    if (request->path) {
        strlist_add(out, "--file");
        strlist_add(out, request->path);
    }
    if (suite->asked.list.count == 1 && settings_find(&request->given, "revisions")) {
        strlist_add(out, "--revisions");
        strlist_add_owned(out, lasting_revisions(&suite->resolved[0]->revisions));
    }
    for (size_t i = 0; i < request->given.count; i++) {
        const struct setting *setting = &request->given.items[i];

        if (!TEXT_ANY(text_equal, setting->name, "revisions", "tag", "note"))
            write_setting(setting, out);
    }
    if (suite->gated)
        strlist_add_once(out, "--gate");
    strlist_extend(out, &request->names);
}

/* What the file and the command line give to all sections. */
static void common_spec(const struct suite *suite, const struct suite_request *request,
                        struct spec *out)
{
    static char nameless[] = "";

    suite_file_spec(&suite->file, &(struct section){.name = nameless}, &request->given, out, NULL);
}

/* The base's benchmarks were found without a file, and the first file must not drop them unseen. */
static void search_base_of_first_file(struct suite *suite, const struct spec *spec,
                                      const struct observer *observer)
{
    struct error err;

    if (suite_find_base(spec, observer, &suite->found_base, &err) == 0)
        return;
    observer->notice(observer->context, err.message);
    strlist_add_owned(&suite->whole.changes,
                      xasprintf("`%s`: new, and the base's benchmarks cannot be listed, so it may "
                                "leave some out",
                                suite->path));
}

/* The base is the first of the revisions that the whole suite is given. */
static void hold_against_base(struct suite *suite, const struct suite_request *request)
{
    AUTO(section_spec) struct spec spec = {0};
    const struct builds *builds = NULL;

    common_spec(suite, request, &spec);
    suite->gated = spec.gate.gate;
    suite->stores = !spec.no_store;
    pin_revisions(suite, &spec, &builds, NULL);
    if (!builds || builds->revisions.count < 2)
        return;
    if (!request->path && !suite->is_found && suite_file_is_new(suite->path, &builds->revisions))
        search_base_of_first_file(suite, &spec, request->observer);
    suite_changes_find(suite->path, &builds->revisions, &suite->file, &suite->found_base,
                       &request->given, &request->names, &suite->whole);
}

static int find_sections(struct suite *suite, const struct suite_request *request,
                         struct error *err)
{
    AUTO(section_spec) struct spec spec = {0};
    const struct builds *builds = NULL;

    common_spec(suite, request, &spec);

    int rc = pin_revisions(suite, &spec, &builds, err);
    if (builds && builds->revisions.count > 1)
        rc = suite_find_base(&spec, request->observer, &suite->found_base, err);
    return rc < 0 ? rc
                  : suite_find(&spec, &suite->found_base, request->observer, &suite->file, err);
}

int suite_open(const struct suite_request *request, struct suite *suite, struct error *err)
{
    suite->path = request->path ? request->path : SUITE_FILE_NAME;
    suite->is_found = !request->path && !suite_file_exists(suite->path);

    int rc = suite->is_found ? find_sections(suite, request, err)
                             : suite_file_read(suite->path, &suite->file, err);
    suite->specs = xcalloc(suite->file.count, sizeof *suite->specs);
    suite->builds = xcalloc(suite->file.count, sizeof(struct builds *));
    if (rc == 0)
        rc = deal(suite, request, err);
    for (size_t i = 0; rc == 0 && i < suite->file.count; i++)
        rc = make_spec(suite, i, request, err);
    if (rc == 0 || (rc == -ENOENT && !suite->file.count))
        hold_against_base(suite, request);
    /* A change that deletes all sections gets the same answer as one that deletes some. */
    if (rc != 0 && !suite->whole.removed.count)
        return rc;
    suite->whole.id = identify(suite, request->shard.count > 0);
    write_words(suite, request, &suite->whole.words);
    return 0;
}

void suite_clear(struct suite *suite)
{
    for (size_t i = 0; i < suite->file.count; i++)
        section_spec_clear(&suite->specs[i]);
    for (size_t i = 0; i < suite->asked.list.count; i++)
        builds_free(suite->resolved[i]);
    free(suite->specs);
    free(suite->resolved);
    free(suite->builds);
    suite_file_clear(&suite->found_base);
    suite_file_clear(&suite->file);
    membership_clear(&suite->whole);
    strlist_clear(&suite->dealt);
    strset_clear(&suite->asked);
}
