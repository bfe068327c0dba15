/*
 * Not inih: it cuts lines at 200 bytes and section names at 50, ends a command at " ;", and passes
 * over a section without keys. Only some distributions let a program change that.
 */
#include "auditor/campaign/suite_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/base/files.h"
#include "core/base/text.h"

#define BLANKS " \t"

enum {
    SUITE_LIMIT_BYTES = 1 << 20,
    SETTINGS_MAX = 1000, /* in one section, and in [limits] */
};

enum place {
    PLACE_NONE,
    PLACE_DEFAULTS,
    PLACE_LIMITS,
    PLACE_SECTION, /* the last of the file's */
};

struct parser {
    struct suite_file *file;
    enum place place;
    int line;
    struct error *err;
};

const struct section *suite_file_section(const struct suite_file *file, const char *name)
{
    for (size_t i = 0; i < file->count; i++)
        if (text_equal(file->sections[i].name, name))
            return &file->sections[i];
    return NULL;
}

void suite_file_clear(struct suite_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->sections[i].name);
        settings_clear(&file->sections[i].settings);
    }
    free(file->sections);
    settings_clear(&file->defaults);
    strlist_clear(&file->limits);
    *file = (struct suite_file){0};
}

/* These three change the text in place, and give a pointer into it. */
static char *without_comment(char *text)
{
    for (char *at = text; *at; at++) {
        if (strchr(";#", *at) && at > text && strchr(BLANKS, at[-1])) {
            *at = '\0';
            break;
        }
    }
    return text_trim(text);
}

/* `"a" "b"` is two words, and keeps its quotes. */
static char *without_quotes(char *text)
{
    char *closing = *text && strchr("\"'", *text) ? strchr(text + 1, *text) : NULL;

    if (!closing || closing[1])
        return text;
    *closing = '\0';
    return text + 1;
}

/* "2,5 %" becomes "2.5%". Nobody means thousands of percent. */
static char *as_percentage(char *text)
{
    char *comma = strchr(text, ',');

    if (comma)
        *comma = '.';
    if (text_ends(text, " %"))
        memcpy(text + strlen(text) - 2, "%", 2);
    return text;
}

static int add_section(struct parser *parser, enum run_kind kind, const char *name)
{
    struct suite_file *file = parser->file;
    const struct section *earlier = suite_file_section(file, name);

    if (!*name)
        return error_set(parser->err, EINVAL, "the section needs a name, as in [%s parse]",
                         run_kind_names[kind]);
    if (earlier)
        return error_set(parser->err, EINVAL, "line %d has a section '%s' already; rename one",
                         earlier->line, name);
    if (file->count == SUITE_SECTIONS_MAX)
        return error_set(parser->err, E2BIG,
                         "a suite has at most %d sections; split the file, and use --file",
                         SUITE_SECTIONS_MAX);
    *ARRAY_PUSH(file->sections, file->count) =
        (struct section){.name = xstrdup(name), .kind = kind, .line = parser->line};
    parser->place = PLACE_SECTION;
    return 0;
}

static int read_header(struct parser *parser, char *inside)
{
    static const char *const words[] = {"run", "wrap", "suite", "limits"};
    const size_t length = strcspn(inside, BLANKS ":");
    AUTO_FREE char *word = text_lower(xstrndup(inside, length));
    const char *name = without_quotes(inside + length + strspn(inside + length, BLANKS ":"));
    struct suggestion suggestion = {.typed = word};

    if (text_equal(word, "run") || text_equal(word, "wrap"))
        return add_section(parser, text_equal(word, "run") ? KIND_RUN : KIND_WRAP, name);
    if (!*name && (text_equal(word, "suite") || text_equal(word, "limits"))) {
        parser->place = text_equal(word, "suite") ? PLACE_DEFAULTS : PLACE_LIMITS;
        return 0;
    }
    for (size_t i = *name ? 0 : 2; i < (*name ? 2 : 4); i++)
        suggestion_offer(&suggestion, words[i]);
    return error_set(parser->err, EINVAL,
                     "the sections are [suite], [run NAME], [wrap NAME] and [limits]; did you mean "
                     "[%s%s%s]?",
                     suggestion.best ? suggestion.best : "run",
                     suggestion.best && !*name ? "" : " ", suggestion.best ? name : inside);
}

/* A benchmark's name may hold "=", ";" and "#", and so may a comment. */
static int read_limit(struct parser *parser, char *line)
{
    struct strlist *limits = &parser->file->limits;

    for (char *mark = line; (mark = strchr(mark, '=')); mark++) {
        AUTO_FREE char *rest = xstrdup(mark + 1);
        const char *value = as_percentage(text_lower(without_quotes(without_comment(rest))));

        if (strchr(value, '='))
            continue;
        *mark = '\0';

        const char *name = without_quotes(text_trim(line));
        for (size_t i = 0; i < limits->count; i++)
            if (text_after(limits->items[i], name) == strrchr(limits->items[i], '='))
                return error_set(parser->err, EINVAL, "'%s' has a limit already; keep one", name);
        if (limits->count == SETTINGS_MAX)
            return error_set(parser->err, E2BIG, "there are over %d limits; use * in their names",
                             SETTINGS_MAX);
        strlist_add_owned(limits, xasprintf("%s=%s", name, value));
        if (gate_options_check(
                &(struct gate_options){.limits = {&limits->items[limits->count - 1], 1}}, NULL) ==
            0)
            return 0;
        break;
    }
    return error_set(parser->err, EINVAL, "a limit is `NAME = 10%%` or `NAME = ignore`");
}

static int refuse_key(const struct parser *parser, enum run_kind kind, const char *key)
{
    const enum run_kind other = kind == KIND_RUN ? KIND_WRAP : KIND_RUN;
    struct suggestion suggestion = {.typed = key};

    if (options_find(section_groups(other), key, NULL))
        return error_set(parser->err, EINVAL, "%s is a key of [%s NAME], not of [%s NAME]", key,
                         run_kind_names[other], run_kind_names[kind]);
    suggestion_offer(&suggestion, SUITE_KEY_COMMAND);
    for (const struct option_group *group = section_groups(kind); group->rows; group++)
        for (const struct option_row *row = group->rows; row->name; row++)
            suggestion_offer(&suggestion, row->name);
    if (suggestion.best)
        return error_set(parser->err, EINVAL, "there is no key '%s'; did you mean '%s'?", key,
                         suggestion.best);
    return error_set(parser->err, EINVAL,
                     "there is no key '%s'; the keys are `command` and the long options of "
                     "`benchvet %s` that shape a measurement",
                     key, run_kind_names[kind]);
}

/* In these, ";" and "#" mean what they do to a shell, a pattern or a reader. */
static bool is_verbatim(const struct option_row *row)
{
    static const char *const kinds[] = {"COMMAND", "SPEC", "TEXT"};

    return text_index(row->value, kinds, ARRAY_LEN(kinds)) >= 0;
}

/* 1 for yes, 0 for no, else -1. An option that may have a value takes digits as that. */
static int truth_of(const struct option_row *row, const char *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};

    for (size_t i = 0; i < ARRAY_LEN(words) - (row->value ? 2 : 0); i++)
        if (strcasecmp(value, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}

/* `value` is NULL where the key stands alone. */
static int read_values(const struct option_row *row, char *value, struct setting *out,
                       struct error *err)
{
    const bool is_switch = !row->value || row->optional;

    if (!value)
        return is_switch ? 0 : error_set(err, EINVAL, "write `%s = %s`", row->name, row->value);
    value = without_quotes(is_verbatim(row) ? text_trim(value) : without_comment(value));

    const int truth = is_switch ? truth_of(row, value) : -1;
    out->off = truth == 0 || (!*value && row->value);
    if (truth >= 0 || out->off)
        return 0;
    if (!row->value)
        return error_set(err, EINVAL, "%s takes yes or no, not '%s'", row->name, value);
    for (const char *more = row->value; (more = strchr(more + 1, ' '));) {
        const char *word = strsep(&value, BLANKS);

        if (!value)
            return error_set(err, EINVAL, "write `%s = %s`", row->name, row->value);
        strlist_add(&out->values, word);
        value = without_quotes(text_trim(value));
    }
    strlist_add(&out->values, text_equal(row->value, "PERCENT") ? as_percentage(value)
                              : row->choices                    ? text_lower(value)
                                                                : value);
    return 0;
}

static bool is_repeatable(const struct option_row *row)
{
    return row->parse == option_list || row->parse == option_words || row->parse == option_pair;
}

static int check_place(const struct parser *parser, const struct settings *settings,
                       const struct option_row *row)
{
    const struct setting *earlier = settings_find(settings, row->name);
    const bool of_the_whole = text_equal(row->name, "gate") || text_equal(row->name, "no-store");

    if (earlier && !is_repeatable(row))
        return error_set(parser->err, EINVAL, "line %d sets %s already; keep one of the two",
                         earlier->line, row->name);
    if (parser->place == PLACE_SECTION && of_the_whole)
        return error_set(parser->err, EINVAL,
                         "%s is for the whole suite, under [suite]; `NAME = ignore` under [limits] "
                         "exempts a section from the gate",
                         row->name);
    if (parser->place == PLACE_DEFAULTS && text_equal(row->name, SUITE_KEY_COMMAND))
        return error_set(parser->err, EINVAL, "a command belongs under [run NAME] or [wrap NAME]");
    if (settings->count == SETTINGS_MAX)
        return error_set(parser->err, E2BIG, "a section has at most %d keys", SETTINGS_MAX);
    return 0;
}

/* So that a mistake shows at its line, also in a default that every section replaces. */
static int try_setting(const struct setting *setting, enum run_kind kind, struct error *err)
{
    AUTO(section_spec) struct spec spec = SPEC_DEFAULTS;

    spec.kind = kind;

    const int rc = setting_apply(setting, &spec, err);
    return rc < 0 ? rc : gate_options_check(&spec.gate, err);
}

static int read_setting(struct parser *parser, char *line)
{
    static const struct option_row command_row = {
        .name = SUITE_KEY_COMMAND, .value = "COMMAND", .parse = option_list};
    struct suite_file *file = parser->file;
    struct section *section =
        parser->place == PLACE_SECTION ? &file->sections[file->count - 1] : NULL;
    struct settings *settings = section ? &section->settings : &file->defaults;
    const size_t length = strcspn(line, BLANKS "=:");
    AUTO_FREE char *key = text_lower(xstrndup(line, length));
    char *mark = line + length + strspn(line + length, BLANKS);
    const bool alone = !*mark || strchr(";#", *mark);
    enum run_kind kind = section ? section->kind : KIND_RUN;

    /* With its dashes, it may as well be the rest of a command. */
    if (!isalpha((unsigned char)*key) || !(alone || strchr("=:", *mark)))
        return error_set(parser->err, EINVAL,
                         "expected `key = value`, with no dashes before the key; to go on with a "
                         "command here, end the line above with \\");
    for (char *at = key; (at = strchr(at, '_'));)
        *at = '-';
    if (!section && options_find(section_groups(KIND_WRAP), key, NULL))
        kind = KIND_WRAP;

    const struct option_row *row = text_equal(key, SUITE_KEY_COMMAND)
                                       ? &command_row
                                       : options_find(section_groups(kind), key, NULL);
    if (!row)
        return refuse_key(parser, kind, key);

    int rc = check_place(parser, settings, row);
    if (rc < 0)
        return rc;

    struct setting *setting = ARRAY_PUSH(settings->items, settings->count);
    *setting = (struct setting){.name = row->name, .line = parser->line};
    rc = read_values(row, alone ? NULL : mark + 1, setting, parser->err);
    return rc < 0 ? rc : try_setting(setting, kind, parser->err);
}

/* Where the "]" of a header is; NULL if the line is none. A limit's name may start with "[" too. */
static char *header_end(char *line)
{
    for (char *at = line; *line == '[' && (at = strchr(at, ']')); at++)
        if (strchr(";#", at[1 + strspn(at + 1, BLANKS)]))
            return at;
    return NULL;
}

static int read_line(struct parser *parser, char *line)
{
    char *end = header_end(line);

    if (!*line)
        return 0;
    if (end) {
        *end = '\0';
        return read_header(parser, text_trim(line + 1));
    }
    if (*line == '[' && (parser->place != PLACE_LIMITS || !strchr(line, '=')))
        return error_set(parser->err, EINVAL, "a section's header ends with ], alone on its line");
    if (parser->place == PLACE_NONE)
        return error_set(parser->err, EINVAL,
                         "this comes before any section; start with [suite] or [run NAME], and a "
                         "comment with ; or #");
    return parser->place == PLACE_LIMITS ? read_limit(parser, line) : read_setting(parser, line);
}

/* Takes a line off `*rest`, with those that a final backslash joins to it. A comment is empty. */
static char *take_line(char **rest, int *lines)
{
    struct strbuf line = {0};

    for (bool joins = true; joins && **rest;) {
        char *piece = *rest;
        const size_t length = strcspn(piece, "\r\n");

        *rest += length + (text_starts(piece + length, "\r\n") ? 2 : piece[length] ? 1 : 0);
        ++*lines;
        piece[length] = '\0';

        const bool indented = *piece && strchr(BLANKS, *piece);
        piece = text_trim(piece);
        if (!line.length && strchr(";#", *piece))
            break;
        joins = text_ends(piece, "\\");
        if (indented && line.length && !strchr(BLANKS, line.data[line.length - 1]))
            strbuf_add_char(&line, ' ');
        strbuf_add_bytes(&line, piece, strlen(piece) - joins);
    }
    return strbuf_take(&line);
}

/* What only the whole file shows. */
static int check_section(struct parser *parser, const struct section *section)
{
    for (size_t i = 0; i < section->settings.count; i++) {
        const struct setting *setting = &section->settings.items[i];
        const struct option_row *row =
            options_find(section_groups(section->kind), setting->name, NULL);

        parser->line = setting->line;
        if (setting->off && (!row || (row->value && !row->optional)) &&
            !settings_find(&parser->file->defaults, setting->name))
            return error_set(parser->err, EINVAL, "%s has no value", setting->name);
    }
    parser->line = section->line;
    if (!settings_find(&section->settings, SUITE_KEY_COMMAND))
        return error_set(parser->err, EINVAL, "the section '%s' needs a line `command = ...`",
                         section->name);
    return 0;
}

int suite_file_parse(const char *text, size_t length, const char *name, struct suite_file *out,
                     struct error *err)
{
    struct parser parser = {.file = out, .err = err};
    AUTO_FREE char *copy = NULL;
    int lines = 0, rc = text_as_typed(text, length, name, &copy, err);
    char *rest = copy;

    if (rc < 0)
        return rc;
    while (rc == 0 && *rest) {
        parser.line = lines + 1;

        AUTO_FREE char *line = take_line(&rest, &lines);
        rc = read_line(&parser, text_trim(line));
    }
    for (size_t i = 0; rc == 0 && i < out->count; i++)
        rc = check_section(&parser, &out->sections[i]);
    if (rc < 0)
        error_prefix(err, "%s:%d", name, parser.line);
    else if (!out->count)
        rc = error_set(err, ENOENT, "%s has no benchmark; add [run NAME] with `command = ...`",
                       name);
    return rc;
}

bool suite_file_exists(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0 || errno != ENOENT;
}

int suite_file_read(const char *path, struct suite_file *out, struct error *err)
{
    AUTO(strbuf) struct strbuf content = {0};
    const int rc = file_read(path, SUITE_LIMIT_BYTES, &content, err);

    if (rc == -ENOENT)
        return error_set(err, ENOENT, "there is no %s; `benchvet suite --help` says what it holds",
                         path);
    return rc < 0 ? rc : suite_file_parse(strbuf_text(&content), content.length, path, out, err);
}
