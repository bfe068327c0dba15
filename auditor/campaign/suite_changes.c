#include "auditor/campaign/suite_changes.h"

#include <stdlib.h>
#include <string.h>

#include "auditor/revisions/git.h"
#include "core/base/mask.h"
#include "core/base/strset.h"
#include "core/base/text.h"
#include "probes/program/secrets.h"

#define POLICIES ":(top,glob)**/" POLICY_FILE_NAME

enum {
    VALUE_BYTES = 200
};

/* Gives -ENOENT if the commit has no such file, or that has no section. A link is followed. */
static int read_at(const char *commit, const char *path, struct suite_file *out)
{
    AUTO_FREE char *resolved = realpath(path, NULL);
    const char *const paths[] = {path, resolved ? resolved : path};
    int rc = -ENOENT;

    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        AUTO(strbuf) struct strbuf entry = {0}, text = {0};
        AUTO(strlist) struct strlist fields = {0}; /* mode, type, object, name */

        git_run(GIT_IN("."), GIT_WORDS("ls-tree", commit, "--", paths[i]), &entry, NULL);
        strlist_split(&fields, strbuf_text(&entry), " \t");
        if (fields.count > 2 && text_starts(fields.items[0], "100") &&
            git_run(GIT_IN("."), GIT_WORDS("cat-file", "blob", fields.items[2]), &text, NULL) == 0)
            return suite_file_parse(strbuf_text(&text), text.length, path, out, NULL);
        rc = fields.count ? -EINVAL : rc;
    }
    return rc;
}

bool suite_file_is_new(const char *path, const struct revisions *revisions)
{
    const struct revision *last = &revisions->items[revisions->count - 1];
    AUTO(suite_file) struct suite_file base = {0}, candidate = {0};

    return read_at(revisions->items[0].commit, path, &base) == -ENOENT &&
           (last->edits || read_at(last->commit, path, &candidate) == 0);
}

enum section_base suite_section_base(const char *path, const struct revisions *revisions,
                                     const char *name)
{
    AUTO(suite_file) struct suite_file base = {0};

    if (read_at(revisions->items[0].commit, path, &base) < 0)
        return suite_file_is_new(path, revisions) ? SECTION_BASE_NO_SUITE : SECTION_BASE_VARIANT;
    return suite_file_section(&base, name) ? SECTION_BASE_VARIANT : SECTION_BASE_NONE;
}

/* A section as one of the two files has it. */
struct version {
    struct spec spec;
    struct criteria criteria;
    struct pairs settings; /* but for those that the criteria stand for */
};

static void version_clear(struct version *version)
{
    section_spec_clear(&version->spec);
    pairs_clear(&version->settings);
}

static void add_value(struct pairs *settings, const char *name, const char *value)
{
    const char *earlier = pairs_get(settings, name);
    AUTO_FREE char *all = xasprintf("%s%s%s", earlier ? earlier : "", earlier ? ", " : "", value);

    pairs_set(settings, name, all);
}

/* Any option may hide a loss. The criteria are compared apart, and two others only show more. */
static void add_option(void *settings, const struct option_row *row, const char *value, bool first)
{
    (void)first;
    if (!TEXT_ANY(text_equal, row->name, "threshold", "tolerance", "limit", "profile",
                  "show-output"))
        add_value(settings, row->name, value ? value : "yes");
}

static void version_read(const struct suite_file *file, const struct section *section,
                         const struct settings *given, struct version *out)
{
    struct spec *spec = &out->spec;
    AUTO(strlist) struct strlist words = {0};
    AUTO(policy) struct policy policy = {0};

    suite_file_spec(file, section, given, spec, NULL);
    audit_options_policy(&spec->audit, &policy, NULL);
    out->criteria = criteria_given(criteria_of_policy(&policy), &spec->gate);
    spec_write(spec, &words);
    secrets_find_in_words(&words);
    options_visit(spec_groups(spec->kind), &words, add_option, &out->settings);
    add_value(&out->settings, "kind", run_kind_names[spec->kind]);
    for (size_t i = 0; i < spec->commands.words.count; i++)
        add_value(&out->settings, SUITE_KEY_COMMAND, spec->commands.words.items[i]);
}

/* Each change in words, and beside it the sections and limits that it holds for. */
struct changes {
    struct strset texts;
    struct strlist *subjects;
    size_t count;
};

static void changes_clear(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        strlist_clear(&changes->subjects[i]);
    free(changes->subjects);
    strset_clear(&changes->texts);
}

PRINTF_LIKE(3, 4)
static void note(struct changes *changes, const char *subject, const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);

    const size_t number = strset_add(&changes->texts, text.data);
    if (number == changes->count)
        ARRAY_PUSH(changes->subjects, changes->count);
    strlist_add_once(&changes->subjects[number], subject);
}

static void compare_criteria(struct criteria before, struct criteria after, const char *name,
                             struct changes *out)
{
    if (!criteria_narrow(&before, name))
        return;
    if (!criteria_narrow(&after, name))
        note(out, name, "no longer gated");
    else if (after.threshold > before.threshold)
        note(out, name, "threshold loosened from %g%% to %g%%", 100 * before.threshold,
             100 * after.threshold);
    else if (after.tolerance > before.tolerance)
        note(out, name, "tolerance loosened from %g%% to %g%%", 100 * before.tolerance,
             100 * after.tolerance);
}

/* A limit's pattern stands for the benchmarks that it matches, which only a run can name. */
static void compare_limits(const struct version *before, const struct version *after,
                           const struct suite_file *file, const char *section, struct changes *out)
{
    const struct strlist *lists[] = {&before->criteria.limits, &after->criteria.limits};
    AUTO_FREE char *was = strlist_join(lists[0], "\n"), *is = strlist_join(lists[1], "\n");
    AUTO(strlist) struct strlist kept = {0};

    compare_criteria(before->criteria, after->criteria, section, out);
    for (size_t i = 0; !text_equal(was, is) && i < ARRAY_LEN(lists); i++) {
        for (size_t j = 0, place = 0; j < lists[i]->count; j++) {
            const char *limit = lists[i]->items[j];
            AUTO_FREE char *name = xstrndup(limit, (size_t)(strrchr(limit, '=') - limit));

            if (!text_equal(name, "*") && !suite_file_section(file, name))
                compare_criteria(before->criteria, after->criteria, name, out);
            /* Of two that match, the last applies. */
            if (!i && strlist_contains(lists[1], limit))
                strlist_add(&kept, limit);
            else if (i && strlist_contains(&kept, limit) && place < kept.count &&
                     !text_equal(kept.items[place++], limit))
                note(out, name, "limits reordered");
        }
    }
}

/* Masked before it is cut, which starts at the word where it differs from `other` if need be. */
static char *quote(const char *value, const char *other)
{
    AUTO_FREE char *text = mask_text(value), *against = mask_text(other ? other : "");
    size_t start = 0;

    if (!text)
        return xstrdup("none");
    for (size_t i = 0; strlen(text) > VALUE_BYTES && text[i] && text[i] == against[i]; i++)
        start = text[i] == ' ' ? i : start;
    return xasprintf("`%s%.*s%s`", start ? "..." : "", VALUE_BYTES, text + start,
                     strlen(text + start) > VALUE_BYTES ? "..." : "");
}

static void compare_settings(const struct pairs *before, const struct pairs *after,
                             const char *section, struct changes *out)
{
    AUTO(pairs) struct pairs all = {0};

    pairs_extend(&all, before);
    pairs_extend(&all, after);
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i].key;
        const char *old = pairs_get(before, name), *new = pairs_get(after, name);
        AUTO_FREE char *was = quote(old, new), *is = quote(new, old);

        if (!text_equal(old, new))
            note(out, section, "%s changed from %s to %s", name, was, is);
    }
}

/* It sets the default threshold, and can silence a rule. */
static void compare_policy(const struct revisions *revisions, const char *pathspec,
                           struct changes *out)
{
    AUTO(strlist) struct strlist paths = {0};

    git_list(GIT_IN("."),
             GIT_WORDS("diff-tree", "-r", "--name-only", "-z", revisions->items[0].commit,
                       revisions->items[revisions->count - 1].commit, "--", pathspec),
             &paths, NULL);
    for (size_t i = 0; i < paths.count; i++)
        note(out, paths.items[i], "default threshold or rules changed");
}

void suite_changes_find(const char *path, const struct revisions *revisions,
                        const struct suite_file *ours, const struct suite_file *found,
                        const struct settings *given, const struct strlist *names,
                        struct membership *out)
{
    AUTO(suite_file) struct suite_file written = {0};
    AUTO(changes) struct changes changes = {0};
    AUTO(strlist) struct strlist policies = {0};
    const int rc = read_at(revisions->items[0].commit, path, &written);
    const struct suite_file *theirs = rc == -ENOENT ? found : &written;

    if (rc < 0 && rc != -ENOENT)
        note(&changes, path, "the base's copy cannot be read, so any setting may have changed");
    for (size_t i = 0; (rc == 0 || rc == -ENOENT) && i < theirs->count; i++) {
        const struct section *old = &theirs->sections[i],
                             *new = suite_file_section(ours, old->name);
        /* One that is gone has only what the file gives to all. */
        const struct section bare = {.name = old->name, .kind = old->kind};
        AUTO(version) struct version before = {0}, after = {0};

        if (names->count && !strlist_contains(names, old->name))
            continue;
        version_read(theirs, old, given, &before);
        version_read(ours, new ? new : &bare, given, &after);
        strlist_add_once(&policies, after.spec.audit.config ? after.spec.audit.config : POLICIES);
        if (new) {
            compare_limits(&before, &after, theirs, old->name, &changes);
            compare_settings(&before.settings, &after.settings, old->name, &changes);
        } else if (criteria_narrow(&before.criteria, old->name) &&
                   criteria_narrow(&after.criteria, old->name)) {
            strlist_add(&out->removed, old->name);
        } else {
            note(&changes, old->name, "removed, which a limit allows");
        }
    }
    for (size_t i = 0; i < policies.count; i++)
        compare_policy(revisions, policies.items[i], &changes);
    for (size_t i = 0; i < changes.count; i++) {
        AUTO_FREE char *subjects = strlist_join(&changes.subjects[i], "`, `");

        strlist_add_owned(&out->changes,
                          xasprintf("`%s`: %s", subjects, changes.texts.list.items[i]));
    }
}
