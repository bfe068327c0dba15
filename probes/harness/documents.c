/*
 * Jansson parses. This only finds where a document ends, so that the limits hold before any tree
 * is built, other programs' JSON costs no memory, and the bare NaN of C++ and Python gets through.
 */
#include "probes/harness/documents.h"

#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "probes/harness/input.h"
#include "probes/harness/limits.h"
#include "probes/harness/words.h"

#define FOREIGN "is not that of a harness that benchvet reads, or holds no results"

enum {
    KEYS_WITHIN_BYTES = 1 << 20,
    LAST_RESORT_BYTES = 16 << 20, /* a larger one is parsed only if its format is asked for */
};

static const struct reader *identify(struct documents *documents, const struct reading *reading)
{
    const char *text = strbuf_text(&documents->text);

    for (const struct reader *const *row = readers; *row && !documents->reader; row++)
        if ((*row)->read_json && (*row)->last_resort == documents->last_resort &&
            reader_allowed(*row, reading) && strstr(text, (*row)->keys[0]) &&
            strstr(text, (*row)->keys[1]))
            documents->reader = *row;
    return documents->reader;
}

static void forget(struct documents *documents)
{
    strbuf_truncate(&documents->text, 0);
    *documents = (struct documents){.matched = documents->matched,
                                    .flaw = documents->flaw,
                                    .last_resort = documents->last_resort,
                                    .passed_over = documents->passed_over,
                                    .text = documents->text,
                                    .follows_text = true};
}

/* The keys of a last resort are common, so they make no document a harness's. */
static bool is_certain(const struct documents *documents, const struct reading *reading)
{
    return !documents->last_resort || documents->matched || reading->request->format;
}

/* A flaw is an error in a harness's document. Anything else that looks like JSON is chatter. */
static void give_up(struct documents *documents, struct reading *reading, const char *flaw)
{
    if (identify(documents, reading) && is_certain(documents, reading))
        reading_refuse_line(reading, "this %s JSON %s", documents->reader->name, flaw);
    else if (!documents->follows_text)
        documents->flaw = flaw;
    forget(documents);
}

static void pass_over(struct documents *documents, struct reading *reading)
{
    documents->passed_over = true;
    give_up(documents, reading, FOREIGN);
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

static void hand_over(struct documents *documents, struct reading *reading)
{
    json_error_t flaw;

    if (!identify(documents, reading)) {
        pass_over(documents, reading);
        return;
    }

    struct source source = {.text = documents->text.data, .stop = reading->request->stop};
    json_t *document =
        json_load_callback(give_piece, &source, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &flaw);
    strbuf_clear(&documents->text);
    if (document) {
        const size_t before = reading->benchmark_count + reading->sample_count;

        json_object_clear(reading->names);
        reading->process++;
        documents->reader->read_json(reading, document);
        json_decref(document);
        /* Other programs use such keys too. */
        if (reading->benchmark_count + reading->sample_count > before) {
            documents->matched = documents->reader;
        } else {
            documents->reader = NULL;
            pass_over(documents, reading);
        }
    } else if (source.stopped) {
        reading_refuse(reading, EINTR, "reading it was interrupted");
    } else if (!is_certain(documents, reading)) {
        if (!documents->follows_text)
            snprintf(reading->hint, sizeof reading->hint, "line %d: this JSON is damaged: %.80s",
                     flaw.line, flaw.text);
    } else {
        const size_t line = documents->first_line + (size_t)(flaw.line > 0 ? flaw.line - 1 : 0);

        if (json_error_code(&flaw) == json_error_invalid_utf8)
            reading_refuse(reading, EINVAL, "line %zu is not UTF-8; " NAME_THE_ENCODING, line);
        else
            reading_refuse(reading, EINVAL, "line %zu: this %s JSON is damaged: %s", line,
                           documents->reader->name, flaw.text);
    }
    forget(documents);
}

/* Whether what was just read outside quotes can be a value. */
static bool end_bare_word(struct documents *documents)
{
    const size_t start = documents->text.length - documents->bare_length;
    const char *word = documents->text.data + start;
    const char *bare = word + (*word == '-');

    documents->bare_length = 0;
    if ((*bare >= '0' && *bare <= '9') || TEXT_ANY(text_equal, word, "true", "false", "null"))
        return true;
    if (!TEXT_ANY(text_like, bare, "nan", "inf", "infinity"))
        return false;
    strbuf_truncate(&documents->text, start);
    strbuf_add(&documents->text, "null");
    return true;
}

static const char *add_structure(struct documents *documents, char c)
{
    if (c == '"')
        documents->in_string = true;
    if (c == '}' || c == ']')
        documents->depth--;
    if ((c == '{' || c == '[') && ++documents->depth > LIMIT_JSON_DEPTH)
        return "is nested deeper than the limit of 64 levels";
    if ((c == '{' || c == '[') && ++documents->containers > LIMIT_JSON_CONTAINERS)
        return "holds more than the limit of 5 million arrays and objects";
    if (c == ',' && ++documents->values > LIMIT_JSON_VALUES)
        return "holds more than the limit of 30 million values";
    return NULL;
}

/* Takes the next run of like characters. Gives the flaw, if that shows one. */
static const char *advance(struct documents *documents, const char **text)
{
    const char *at = *text;
    size_t length =
        documents->escaped ? 0 : strcspn(at, documents->in_string ? "\"\\\n" : "{}[],:\" \t\n");
    const char *flaw = NULL;

    if (length) {
        documents->bare_length += documents->in_string ? 0 : length;
    } else if (documents->in_string) {
        flaw = *at == '\n' ? "breaks off inside a string" : NULL;
        documents->in_string = documents->escaped || *at != '"';
        documents->escaped = !documents->escaped && *at == '\\';
    } else if (documents->bare_length && !end_bare_word(documents)) {
        flaw = "is interrupted by other text; have the harness write it to a file";
    } else if (*at == ' ' || *at == '\t') {
        *text = skip_blanks(at);
        strbuf_add_char(&documents->text, ' ');
        return NULL;
    } else {
        flaw = add_structure(documents, *at);
    }
    length = length ? length : 1;
    strbuf_add_bytes(&documents->text, at, length);
    *text += length;
    return flaw;
}

static void scan(struct documents *documents, struct reading *reading, const char *text,
                 bool may_open)
{
    while (*text && reading->status == 0) {
        if (documents->depth == 0) {
            text = skip_blanks(text);
            if (!may_open || (*text != '{' && *text != '[')) {
                documents->follows_text |= *text != '\0';
                return;
            }
            documents->first_line = reading->lines->number;
        }

        const char *flaw = advance(documents, &text);
        if (flaw) {
            give_up(documents, reading, flaw);
            return;
        }
        if (documents->depth == 0) {
            hand_over(documents, reading);
            may_open = true;
        }
    }
}

void documents_feed(struct documents *documents, struct reading *reading, const char *piece)
{
    const struct lines *lines = reading->lines;

    scan(documents, reading, piece, lines->starts);
    if (documents->depth && lines->ends && !lines->cut)
        scan(documents, reading, "\n", false);
    if (documents->text.length > KEYS_WITHIN_BYTES && !identify(documents, reading))
        pass_over(documents, reading);
    if (documents->text.length > LAST_RESORT_BYTES && !is_certain(documents, reading))
        give_up(documents, reading, "is too large to be recognised; give --format");
    if (documents->text.length > LIMIT_FILE_BYTES)
        give_up(documents, reading, "is larger than the limit of 1 GiB");
}

void documents_end(struct documents *documents, struct reading *reading)
{
    if (!documents->depth)
        return;
    /* It may be cut before its keys. What came before it can be a mere warmup. */
    if (!identify(documents, reading) && strchr(strbuf_text(&documents->text), '"'))
        documents->reader = documents->matched;
    give_up(documents, reading, "is cut off; let the harness finish, or copy the file again");
}

void documents_clear(struct documents *documents)
{
    strbuf_clear(&documents->text);
}
