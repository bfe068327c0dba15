#include "auditor/rules/policy.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auditor/rules/rule.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"

static const char *const level_names[] = {[FINDING_PASS] = POLICY_IGNORE,
                                          [FINDING_INFO] = "info",
                                          [FINDING_WARN] = "warn",
                                          [FINDING_FAIL] = "fail"};

static const char *const fail_level_names[] = {[FAIL_ON_FAIL] = "fail",
                                               [FAIL_ON_WARN] = "warn",
                                               [FAIL_ON_UNKNOWN] = "unknown",
                                               [FAIL_ON_NEVER] = "never"};

static int policy_set_level(struct policy *policy, const char *rule, const char *level,
                            struct error *err)
{
    const struct rule *known;
    int rc = rule_lookup(rule, &known, err);

    if (rc < 0)
        return rc;
    if (text_index(level, level_names, ARRAY_LEN(level_names)) < 0)
        return error_set(err, EINVAL, "%s takes ignore, info, warn or fail, not '%s'", rule, level);
    pairs_set(&policy->levels, known->id, level);
    return 0;
}

static bool parse_fail_level(const char *text, enum fail_level *out)
{
    const int level = text_index(text, fail_level_names, ARRAY_LEN(fail_level_names));

    if (level >= 0)
        *out = (enum fail_level)level;
    return level >= 0;
}

/* What passes, or could not be judged, stays so at any level. */
static void set_level(struct finding *finding, enum finding_status level)
{
    const struct rule *rule = rule_find(finding->id);

    if (finding->status == FINDING_PASS || finding->status == FINDING_UNKNOWN)
        return;
    finding->status = level;
    if (!finding->fix && rule && level >= FINDING_WARN)
        finding->fix = xstrdup(rule->fix);
}

void policy_apply(const struct policy *policy, struct findings *findings)
{
    struct findings kept = {0};

    if (!policy->levels.count)
        return;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        const char *level = pairs_get(&policy->levels, finding->id);

        if (text_equal(level, POLICY_IGNORE))
            continue;
        if (level)
            set_level(finding, text_index(level, level_names, ARRAY_LEN(level_names)));
        findings_put(&kept, finding);
    }
    findings_clear(findings);
    *findings = kept;
}

bool policy_fails(const struct policy *policy, const struct findings *findings)
{
    static const enum finding_status mildest[] = {[FAIL_ON_UNSET] = FINDING_STATUS_COUNT,
                                                  [FAIL_ON_FAIL] = FINDING_FAIL,
                                                  [FAIL_ON_WARN] = FINDING_WARN,
                                                  [FAIL_ON_UNKNOWN] = FINDING_UNKNOWN,
                                                  [FAIL_ON_NEVER] = FINDING_STATUS_COUNT};

    return findings_worst(findings) >= mildest[policy->fail_on];
}

void policy_clear(struct policy *policy)
{
    free(policy->path);
    pairs_clear(&policy->levels);
    *policy = (struct policy){0};
}

enum {
    POLICY_LIMIT_BYTES = 1 << 20
};

struct parser {
    const char *next, *end;
    int line;
    struct policy policy;
    struct pairs seen; /* the settings so far, and their values */
    int failed_line;   /* the first; 0 if none */
    struct error cause;
};

static int set_threshold(struct policy *policy, const char *value, struct error *err)
{
    AUTO_FREE char *number = xstrdup(value);
    char *comma = strchr(number, ',');
    double percent;

    /* Nobody means a threshold of thousands of percent, so this is a decimal comma. */
    if (comma)
        *comma = '.';

    const char *rest = parse_double_prefix(number, &percent);
    if (rest)
        rest += strspn(rest, " ");
    if (!rest || (*rest && !text_equal(rest, "%")) || percent < 0 || percent >= 100)
        return error_set(err, EINVAL,
                         "threshold takes a percentage below 100, such as 2%%, not '%s'", value);
    policy->has_threshold = true;
    policy->threshold = percent / 100;
    return 0;
}

static int set_option(struct policy *policy, const char *name, const char *value, struct error *err)
{
    if (text_equal(name, "threshold"))
        return set_threshold(policy, value, err);
    if (TEXT_ANY(text_equal, name, "fail-on", "fail_on"))
        return parse_fail_level(value, &policy->fail_on)
                   ? 0
                   : error_set(err, EINVAL, "fail-on takes fail, warn, unknown or never, not '%s'",
                               value);
    if (text_equal(name, "cpus"))
        return cpuset_parse(value, -1, &policy->cpus) && cpuset_count(&policy->cpus)
                   ? 0
                   : error_set(err, EINVAL, "cpus takes a list such as 2,4-7, not '%s'", value);
    return error_set(err, EINVAL,
                     "there is no setting '%s': [benchvet] takes cpus, threshold and fail-on, and "
                     "rule levels go under [rules]",
                     name);
}

/* In lower case, and without a trailing "# comment" or quotes. */
static char *plain(const char *text)
{
    AUTO_FREE char *copy = xstrndup(text, strcspn(text, "#"));
    char *word = text_lower(text_trim(copy));
    const size_t length = strlen(word);

    if (length >= 2 && strchr("\"'", *word) && word[length - 1] == *word)
        return xstrndup(word + 1, length - 2);
    return xstrdup(word);
}

static int set_entry(struct parser *parser, const char *section, const char *name,
                     const char *value)
{
    const char *earlier = pairs_get(&parser->seen, name);

    if (earlier && !text_equal(earlier, value))
        return error_set(&parser->cause, EINVAL, "%s was already set to '%s'; keep one of the two",
                         name, earlier);
    pairs_set(&parser->seen, name, value);
    if (text_equal(section, "rules"))
        return policy_set_level(&parser->policy, name, value, &parser->cause);
    if (!*section || text_equal(section, "benchvet"))
        return set_option(&parser->policy, name, value, &parser->cause);
    return error_set(&parser->cause, EINVAL,
                     "this is under [%s], but the only sections are [benchvet] and [rules]",
                     section);
}

static int on_entry(void *user, const char *section, const char *name, const char *value)
{
    struct parser *parser = user;
    AUTO_FREE char *plain_section = plain(section);
    AUTO_FREE char *plain_name = plain(name ? name : "");
    AUTO_FREE char *plain_value = plain(value ? value : "");

    if (name && set_entry(parser, plain_section, plain_name, plain_value) < 0)
        parser->failed_line = parser->line;
    return !parser->failed_line;
}

/*
 * Hands inih one line at a time. It would take an indented line for the continuation of a value,
 * and the rest of a long one for a new line.
 */
static char *next_line(char *buffer, int size, void *stream)
{
    struct parser *parser = stream;

    if (parser->next >= parser->end || parser->failed_line)
        return NULL;
    parser->line++;

    const char *start = parser->next + strspn(parser->next, " \t");
    size_t length = strcspn(start, "\r\n");
    parser->next = start + length + (text_starts(start + length, "\r\n") ? 2 : 1);
    if (*start == '#' || *start == ';')
        length = 0;
    if (length + 2 > (size_t)size) {
        error_format(&parser->cause, "the line is longer than %d characters", size - 2);
        parser->failed_line = parser->line;
        return NULL;
    }
    memcpy(buffer, start, length);
    buffer[length] = '\0';
    return buffer;
}

static void parser_clear(struct parser *parser)
{
    policy_clear(&parser->policy);
    pairs_clear(&parser->seen);
}

int policy_parse(const char *text, size_t length, const char *name, struct policy *out,
                 struct error *err)
{
    AUTO_FREE char *copy = NULL;
    const int rc = text_as_typed(text, length, name, &copy, err);

    if (rc < 0)
        return rc;

    AUTO(parser) struct parser parser = {.next = copy, .end = copy + strlen(copy)};
    const int bad_line = ini_parse_stream(next_line, &parser, on_entry, &parser);

    if (bad_line && bad_line != parser.failed_line)
        return error_set(err, EINVAL,
                         "%s:%d: expected `[section]`, `name = value` or a `# comment`", name,
                         bad_line);
    if (parser.failed_line)
        return error_set(err, EINVAL, "%s:%d: %s", name, parser.failed_line, parser.cause.message);
    *out = parser.policy;
    parser.policy = (struct policy){0};
    return 0;
}

char *policy_file_find(const char *folder)
{
    AUTO_FREE char *place = realpath(folder, NULL);

    if (text_equal(place, "/"))
        *place = '\0';
    for (char *slash = place; slash;) {
        AUTO_FREE char *file = xasprintf("%s/" POLICY_FILE_NAME, place);
        AUTO_FREE char *repository = xasprintf("%s/.git", place);
        struct stat status;

        if (stat(file, &status) == 0 && S_ISREG(status.st_mode))
            return TAKE(file);
        slash = access(repository, F_OK) == 0 ? NULL : strrchr(place, '/');
        if (slash)
            *slash = '\0';
    }
    return NULL;
}

#define FIELD(name) .offset = offsetof(struct audit_options, name)

static int option_fail_level(const struct option_row *row, const char *text, void *field,
                             struct error *err)
{
    if (!parse_fail_level(text, field))
        return error_set(err, EINVAL, "--%s takes %s, not '%s'", row->name, row->choices, text);
    return 0;
}

static void write_fail_level(const struct option_row *row, const void *field, struct strlist *out)
{
    const enum fail_level level = *(const enum fail_level *)field;

    (void)row;
    if (level != FAIL_ON_UNSET)
        strlist_add(out, fail_level_names[level]);
}

const struct option_row audit_option_rows[] = {
    {.name = "cpus",
     .value = "LIST",
     .help =
         "the CPUs that the benchmark runs on, such as 2,4-7 (default: this process's affinity)",
     .parse = option_cpus,
     FIELD(cpus)},
    {.name = "fail-on",
     .value = "LEVEL",
     .choices = "fail|warn|unknown|never",
     .help = "stop with status 1 if the audit has a finding of this level or worse",
     .parse = option_fail_level,
     .write = write_fail_level,
     FIELD(fail_on)},
    {.name = "ignore",
     .value = "RULE",
     .help = "leave out a rule's findings; repeatable, or separated by commas",
     .parse = option_words,
     FIELD(ignored)},
    {.name = "config",
     .value = "FILE",
     .help = "the policy file (default: the nearest " POLICY_FILE_NAME "; /dev/null for none)",
     .parse = option_text,
     FIELD(config)},
    {0},
};

int audit_options_policy(const struct audit_options *options, struct policy *out, struct error *err)
{
    AUTO_FREE char *path = options->config ? xstrdup(options->config) : policy_file_find(".");
    AUTO(policy) struct policy policy = {0};
    AUTO(strbuf) struct strbuf content = {0};
    int rc = path ? file_read(path, POLICY_LIMIT_BYTES, &content, err) : 0;

    if (rc == 0 && path)
        rc = policy_parse(strbuf_text(&content), content.length, path, &policy, err);
    for (size_t i = 0; rc == 0 && i < options->ignored.count; i++)
        rc = policy_set_level(&policy, options->ignored.items[i], POLICY_IGNORE, err);
    if (rc < 0)
        return rc;
    if (cpuset_count(&options->cpus))
        policy.cpus = options->cpus;
    if (options->fail_on != FAIL_ON_UNSET)
        policy.fail_on = options->fail_on;
    policy.path = TAKE(path);
    *out = policy;
    policy = (struct policy){0};
    return 0;
}
