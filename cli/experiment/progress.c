#include "cli/experiment/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/output.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/units.h"

/* Each drawing wakes the terminal's program, which then competes with the next sample. */
#define REDRAW_INTERVAL_NS (200 * NS_PER_MS)
/* In a log each line stays, so a build's come at ever longer gaps. */
#define BUILD_FIRST_LOGGED_NS (5 * NS_PER_S)
#define BUILD_LOG_GAP_MAX_NS (120 * NS_PER_S)
#define ERASE_LINE "\r\033[K"

/* A wrapped line could not be erased, and the terminal may be resized at any time. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum {
    BAR_CELLS = 24
};

struct progress_bar progress_bar_for(const struct spec *spec, const struct invocation *call,
                                     enum style_choice style)
{
    const bool redraws =
        style == STYLE_FULL || style == STYLE_NOCOLOR ||
        (style == STYLE_AUTO && isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb"));
    const bool commands_print = (spec->kind == KIND_WRAP && !spec->drive) || spec->show_output ||
                                strlist_contains(&spec->plan.outputs, "inherit");

    return (struct progress_bar){.enabled = redraws && !commands_print,
                                 .shows_builds = redraws,
                                 .style = output_style(call, stderr)};
}

void progress_bar_clear(struct progress_bar *bar)
{
    if (bar->visible)
        fputs(ERASE_LINE, stderr);
    bar->visible = false;
}

static void add_bar(struct strbuf *line, const struct progress *progress, bool unicode)
{
    const size_t filled = (size_t)(progress->fraction * BAR_CELLS);

    strbuf_repeat(line, unicode ? "█" : "#", filled);
    strbuf_repeat(line, unicode ? "░" : ".", BAR_CELLS - filled);
    strbuf_printf(line, " %3.0f%%", floor(100 * progress->fraction));
    if (progress->remaining_ns >= 0)
        strbuf_printf(line, "  %u run%s  ETA %s", progress->executions,
                      text_plural(progress->executions),
                      format_duration((progress->remaining_ns / NS_PER_S + 1) * NS_PER_S).text);
    if (progress->precision < 1)
        strbuf_printf(line, "  within %s", format_percent(progress->precision).text);
    if (progress->layouts)
        strbuf_printf(line, progress->links ? "  linking layout %u" : "  %u layouts",
                      progress->layouts);
}

static void draw(void *context, const struct progress *progress)
{
    struct progress_bar *bar = context;
    const int64_t now_ns = clock_monotonic_ns();
    AUTO(strbuf) struct strbuf line = {0};

    if (!bar->enabled)
        progress_bar_clear(bar); /* of a build's line */
    if (!bar->enabled || now_ns - bar->drawn_ns < REDRAW_INTERVAL_NS)
        return;
    add_bar(&line, progress, bar->style.unicode);
    fprintf(stderr, ERASE_LINE WRAP_OFF "%s" WRAP_ON, line.data);
    bar->visible = true;
    bar->drawn_ns = now_ns;
}

/* Of "`NAME` does this, as REASON", what is the same for every name and reason. */
static char *gist_of(const char *text)
{
    const char *reason = *text == '`' ? strstr(text, ", as ") : NULL;
    const char *deed = reason ? memrchr(text, '`', (size_t)(reason - text)) : NULL;

    return deed ? xstrndup(deed, (size_t)(reason - deed)) : xstrdup(text);
}

static void tell(void *context, const char *text)
{
    struct progress_bar *bar = context;
    AUTO_FREE char *gist = gist_of(text);

    if (bar->told && strlist_contains(bar->told, gist))
        return;
    if (bar->told)
        strlist_add(bar->told, gist);
    progress_bar_clear(bar);
    message("%s", text);
}

static void show_build(void *context, const char *label, int64_t elapsed_ns, const char *line)
{
    struct progress_bar *bar = context;

    if (!line) {
        bar->build_due_ns = bar->shows_builds ? NS_PER_S : BUILD_FIRST_LOGGED_NS;
        if (!bar->builds_in_passing)
            tell(bar, label);
        return;
    }
    if (elapsed_ns < bar->build_due_ns)
        return;

    AUTO_FREE char *text =
        xasprintf("%s, %s  %s", label, format_duration(elapsed_ns / NS_PER_S * NS_PER_S).text,
                  line + strspn(line, " "));
    AUTO_FREE char *printable = text_printable(text);
    if (bar->shows_builds) {
        fprintf(stderr, ERASE_LINE WRAP_OFF "%s" WRAP_ON, printable);
        bar->visible = true;
        bar->build_due_ns = elapsed_ns + REDRAW_INTERVAL_NS;
    } else {
        message("%s", printable);
        bar->build_due_ns += elapsed_ns < BUILD_LOG_GAP_MAX_NS ? elapsed_ns : BUILD_LOG_GAP_MAX_NS;
    }
}

struct observer progress_observer(struct progress_bar *bar)
{
    return (struct observer){
        .context = bar, .progress = draw, .notice = tell, .building = show_build};
}
