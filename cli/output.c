#include "cli/output.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "core/model/reason.h"

enum {
    WIDTH_DEFAULT = 80,
    WIDTH_MAX = 10000,
};

void message(const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);

    const char *lead = "benchvet: ";
    for (char *rest = text.data; rest; lead = "  ") {
        AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));

        fprintf(stderr, "%s%s\n", lead, line);
    }
}

static size_t stream_width(FILE *stream)
{
    const char *columns = getenv("COLUMNS");
    struct winsize size;
    uint64_t width;

    if (columns && parse_u64(columns, &width) && width && width <= WIDTH_MAX)
        return width;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) < 0)
        return 0;
    return size.ws_col ? size.ws_col : WIDTH_DEFAULT;
}

static bool wants_color(enum color_choice choice, FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");

    if (choice != COLOR_CHOICE_AUTO)
        return choice == COLOR_CHOICE_ALWAYS;
    return isatty(fileno(stream)) && !(refusal && *refusal) && !text_equal(getenv("TERM"), "dumb");
}

struct text_style output_style(const struct invocation *call, FILE *stream)
{
    return (struct text_style){.width = stream_width(stream),
                               .unicode = text_equal(nl_langinfo(CODESET), "UTF-8"),
                               .color = wants_color(call->color, stream)};
}

/* Flushed, so that a message on stderr comes after it also where both go to one pipe. */
static void write_text(FILE *stream, const struct strbuf *text)
{
    fwrite(strbuf_text(text), 1, text->length, stream);
    fflush(stream);
}

void output_document(const struct invocation *call, FILE *stream, const struct document *document)
{
    const struct text_style style = output_style(call, stream);
    AUTO(strbuf) struct strbuf text = {0};

    render_text(document, &style, &text);
    write_text(stream, &text);
}

void output_markdown(const struct document *document)
{
    AUTO(strbuf) struct strbuf text = {0};

    render_markdown(document, &text);
    write_text(stdout, &text);
}

void output_json(json_t *document)
{
    AUTO(strbuf) struct strbuf text = {0};

    json_render(document, &text);
    json_decref(document);
    write_text(stdout, &text);
}

void output_result(const struct invocation *call, const struct result *result, enum view_kind view)
{
    SCOPED(document) document = document_new();

    result_view(document, result, view);
    if (view == VIEW_COMMENT || view == VIEW_COMPARISON_QUOTE)
        output_markdown(document);
    else
        output_document(call, stdout, document);
}

enum exit_status output_gate(const struct judgement *judgement, bool announce)
{
    static const enum exit_status statuses[GATE_OUTCOME_COUNT] = {
        [GATE_FAIL] = EXIT_NEGATIVE, [GATE_UNDECIDED] = EXIT_NO_VERDICT};
    const enum gate_outcome outcome = gate_outcome(&judgement->gate);
    AUTO_FREE char *reason = gate_reason(judgement, NULL);

    if (announce && outcome != GATE_NONE)
        message("gate: %s; %s", gate_outcome_names[outcome], reason);
    return statuses[outcome];
}
