/*
 * Jansson parses. This only finds where a document ends, so that the limits hold before any tree
 * is built, other programs' JSON costs no memory, and the bare NaN of C++ and Python gets through.
 */
#include "probes/harness/survey.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "probes/harness/input.h"

#define FOREIGN "is not that of a harness that benchvet reads, or holds no results"

enum {
    KEYS_WITHIN_BYTES = 1 << 20,
    LAST_RESORT_BYTES = 16 << 20, /* a larger one is parsed only if its format is asked for */
    MARK_BYTES_MIN = 8, /* no shorter line marks a log, which makes `yes` cheap to pass over */
};

struct scanner {
    struct reading *reading;
    struct survey found;
    bool last_resort;
    bool follows_text;

    struct strbuf text; /* of the open document */
    struct open_document {
        const struct reader *reader;
        size_t first_line, depth, values, containers;
        size_t bare_length; /* of the number or word that the text ends with */
        bool in_string, escaped;
    } open;
};

static const struct reader *identify(struct scanner *scanner)
{
    const char *text = strbuf_text(&scanner->text);

    for (const struct reader *row = readers; row->name && !scanner->open.reader; row++)
        if (row->read_json && row->last_resort == scanner->last_resort &&
            reading_allows(scanner->reading, row->name) && strstr(text, row->keys[0]) &&
            strstr(text, row->keys[1]))
            scanner->open.reader = row;
    return scanner->open.reader;
}

static void forget(struct scanner *scanner)
{
    strbuf_truncate(&scanner->text, 0);
    scanner->open = (struct open_document){0};
    scanner->follows_text = true;
}

/* The keys of a last resort are common, so they make no document a harness's. */
static bool is_certain(const struct scanner *scanner)
{
    return !scanner->last_resort || scanner->found.matched || scanner->reading->request->format;
}

/* A flaw is an error in a harness's document. Anything else that looks like JSON is chatter. */
static void give_up(struct scanner *scanner, const char *flaw)
{
    if (identify(scanner) && is_certain(scanner))
        reading_refuse_line(scanner->reading, "this %s JSON %s", scanner->open.reader->name, flaw);
    else if (!scanner->follows_text)
        scanner->found.flaw = flaw;
    forget(scanner);
}

static void pass_over(struct scanner *scanner)
{
    scanner->found.passed_over = true;
    give_up(scanner, FOREIGN);
}

struct source {
    const char *text;
    size_t given;
    stop_test *stop;
    bool stopped;
};

static size_t give_piece(void *buffer, size_t size, void *context)
{
    struct source *source = context;
    const size_t length = strnlen(source->text + source->given, size);

    source->stopped = source->given > LIMIT_UNSTOPPED_BYTES && source->stop && source->stop();
    memcpy(buffer, source->text + source->given, length);
    source->given += length;
    return source->stopped ? (size_t)-1 : length;
}

static void hand_over(struct scanner *scanner)
{
    struct reading *reading = scanner->reading;
    json_error_t flaw;

    if (!identify(scanner)) {
        pass_over(scanner);
        return;
    }

    struct source source = {.text = scanner->text.data, .stop = reading->request->stop};
    json_t *document =
        json_load_callback(give_piece, &source, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &flaw);
    strbuf_clear(&scanner->text);
    if (document) {
        const size_t before = reading->benchmark_count + reading->sample_count;

        reading_restart(reading);
        scanner->open.reader->read_json(reading, document);
        json_decref(document);
        /* Other programs use such keys too. */
        if (reading->benchmark_count + reading->sample_count > before) {
            scanner->found.matched = scanner->open.reader;
        } else {
            scanner->open.reader = NULL;
            pass_over(scanner);
        }
    } else if (source.stopped) {
        reading_refuse(reading, EINTR, "reading it was interrupted");
    } else if (!is_certain(scanner)) {
        if (!scanner->follows_text)
            snprintf(reading->hint, sizeof reading->hint, "line %d: this JSON is damaged: %.80s",
                     flaw.line, flaw.text);
    } else {
        const size_t line = scanner->open.first_line + (size_t)(flaw.line > 0 ? flaw.line - 1 : 0);

        if (json_error_code(&flaw) == json_error_invalid_utf8)
            reading_refuse(reading, EINVAL, "line %zu is not UTF-8; " NAME_THE_ENCODING, line);
        else
            reading_refuse(reading, EINVAL, "line %zu: this %s JSON is damaged: %s", line,
                           scanner->open.reader->name, flaw.text);
    }
    forget(scanner);
}

/* Whether what was just read outside quotes can be a value. */
static bool end_bare_word(struct scanner *scanner)
{
    const size_t start = scanner->text.length - scanner->open.bare_length;
    const char *word = scanner->text.data + start;
    const char *bare = word + (*word == '-');

    scanner->open.bare_length = 0;
    if ((*bare >= '0' && *bare <= '9') || TEXT_ANY(text_equal, word, "true", "false", "null"))
        return true;
    if (!TEXT_ANY(text_like, bare, "nan", "inf", "infinity"))
        return false;
    strbuf_truncate(&scanner->text, start);
    strbuf_add(&scanner->text, "null");
    return true;
}

static const char *add_structure(struct scanner *scanner, char c)
{
    if (c == '"')
        scanner->open.in_string = true;
    if (c == '}' || c == ']')
        scanner->open.depth--;
    if ((c == '{' || c == '[') && ++scanner->open.depth > LIMIT_JSON_DEPTH)
        return "is nested deeper than the limit of 64 levels";
    if ((c == '{' || c == '[') && ++scanner->open.containers > LIMIT_JSON_CONTAINERS)
        return "holds more than the limit of 5 million arrays and objects";
    if (c == ',' && ++scanner->open.values > LIMIT_JSON_VALUES)
        return "holds more than the limit of 30 million values";
    return NULL;
}

/* Takes the next run of like characters. Gives the flaw, if that shows one. */
static const char *advance(struct scanner *scanner, const char **text)
{
    const char *at = *text;
    size_t length = scanner->open.escaped
                        ? 0
                        : strcspn(at, scanner->open.in_string ? "\"\\\n" : "{}[],:\" \t\n");
    const char *flaw = NULL;

    if (length) {
        scanner->open.bare_length += scanner->open.in_string ? 0 : length;
    } else if (scanner->open.in_string) {
        flaw = *at == '\n' ? "breaks off inside a string" : NULL;
        scanner->open.in_string = scanner->open.escaped || *at != '"';
        scanner->open.escaped = !scanner->open.escaped && *at == '\\';
    } else if (scanner->open.bare_length && !end_bare_word(scanner)) {
        flaw = "is interrupted by other text; have the harness write it to a file";
    } else if (*at == ' ' || *at == '\t') {
        *text = skip_blanks(at);
        strbuf_add_char(&scanner->text, ' ');
        return NULL;
    } else {
        flaw = add_structure(scanner, *at);
    }
    length = length ? length : 1;
    strbuf_add_bytes(&scanner->text, at, length);
    *text += length;
    return flaw;
}

static void scan(struct scanner *scanner, const char *text, bool may_open)
{
    while (*text && scanner->reading->status == 0) {
        if (scanner->open.depth == 0) {
            text = skip_blanks(text);
            if (!may_open || (*text != '{' && *text != '[')) {
                scanner->follows_text |= *text != '\0';
                return;
            }
            scanner->open.first_line = scanner->reading->lines->number;
        }

        const char *flaw = advance(scanner, &text);
        if (flaw) {
            give_up(scanner, flaw);
            return;
        }
        if (scanner->open.depth == 0) {
            hand_over(scanner);
            may_open = true;
        }
    }
}

static void feed(struct scanner *scanner, const char *piece)
{
    const struct lines *lines = scanner->reading->lines;

    scan(scanner, piece, lines->starts);
    if (scanner->open.depth && lines->ends && !lines->cut)
        scan(scanner, "\n", false);
    if (scanner->text.length > KEYS_WITHIN_BYTES && !identify(scanner))
        pass_over(scanner);
    if (scanner->text.length > LAST_RESORT_BYTES && !is_certain(scanner))
        give_up(scanner, "is too large to be recognised; give --format");
    if (scanner->text.length > LIMIT_FILE_BYTES)
        give_up(scanner, "is larger than the limit of 1 GiB");
}

static void look_for_marks(struct survey *survey, const char *line)
{
    for (size_t i = 0; readers[i].name; i++)
        survey->marked[i] = survey->marked[i] ||
                            (readers[i].label && after_label(line, readers[i].label)) ||
                            (readers[i].marks && readers[i].marks(line));
}

/* A number that is not part of a word, as in "utf8". */
static bool holds_figure(const char *text)
{
    for (const char *at = text; (at = strpbrk(at, "0123456789")); at++)
        if (at == text || !isalnum((unsigned char)at[-1]))
            return true;
    return false;
}

struct survey survey_input(struct reading *reading, bool last_resort)
{
    struct scanner scanner = {.reading = reading, .last_resort = last_resort};

    reading_rewind(reading, LINES_LOG);
    for (const char *piece; (piece = reading_piece(reading));) {
        scanner.found.has_text = scanner.found.has_text || *skip_blanks(piece);
        scanner.found.has_figure = scanner.found.has_figure || holds_figure(piece);
        feed(&scanner, piece);
        if (reading->lines->starts && strnlen(piece, MARK_BYTES_MIN) == MARK_BYTES_MIN)
            look_for_marks(&scanner.found, piece);
    }
    if (scanner.open.depth) {
        /* It may be cut before its keys. What came before it can be a mere warmup. */
        if (!identify(&scanner) && strchr(strbuf_text(&scanner.text), '"'))
            scanner.open.reader = scanner.found.matched;
        give_up(&scanner, "is cut off; let the harness finish, or copy the file again");
    }
    strbuf_clear(&scanner.text);
    return scanner.found;
}
