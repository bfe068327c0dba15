#include "tui/display.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/clock.h"

enum {
    ESCAPE_DELAY_MS = 50
};

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP,   SIGABRT,
                                    SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2,   SIGPIPE,
                                    SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGSYS};

static struct {
    SCREEN *screen;
    WINDOW *window;
    attr_t attributes[TONE_COUNT];
    short pairs[TONE_COUNT];
    sigset_t mask; /* as it was found */
} display;

/* What a signal handler needs, as it may not call ncurses. */
static struct {
    struct termios modes;
    char sequence[256];
    size_t length;
    struct sigaction actions[NSIG];
} found;

static void leave_on_signal(int signal)
{
    /* In the background, the terminal has been given back already, and is another's. */
    if (tcgetpgrp(STDIN_FILENO) == getpgrp() &&
        write(STDOUT_FILENO, found.sequence, found.length) >= 0)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &found.modes);
    sigaction(signal, &found.actions[signal], NULL);
    raise(signal);
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = leave_on_signal};

    tcgetattr(STDIN_FILENO, &found.modes);
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++) {
        const int signal = fatal_signals[i];

        sigaction(signal, NULL, &found.actions[signal]);
        if (found.actions[signal].sa_handler != SIG_IGN)
            sigaction(signal, &action, NULL);
    }
}

/* Plain text, a visible cursor, the usual keypad, and the shell's screen. */
static void note_leaving_sequence(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};

    for (size_t i = 0; i < ARRAY_LEN(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        const size_t length = sequence ? strcspn(sequence, "$") : 0; /* "$<2>" asks for a delay */

        if (length && found.length + length <= sizeof found.sequence) {
            memcpy(found.sequence + found.length, sequence, length);
            found.length += length;
        }
    }
}

static void choose_tones(bool color)
{
    static const struct {
        attr_t colored, plain;
        short color; /* 0 for the terminal's own */
    } looks[TONE_COUNT] = {
        [TONE_STRONG] = {A_BOLD, A_BOLD, 0},
        [TONE_NAME] = {A_BOLD, A_BOLD, 0},
        [TONE_DIM] = {A_DIM, A_DIM, 0},
        [TONE_GOOD] = {A_NORMAL, A_NORMAL, COLOR_GREEN},
        [TONE_WARN] = {A_NORMAL, A_BOLD, COLOR_YELLOW},
        [TONE_BAD] = {A_BOLD, A_BOLD, COLOR_RED},
        [TONE_ACCENT] = {A_NORMAL, A_NORMAL, COLOR_CYAN},
    };

    color = color && has_colors() && start_color() == OK;

    const short background = color && use_default_colors() == OK ? -1 : COLOR_BLACK;
    for (int tone = 0; tone < TONE_COUNT; tone++) {
        display.attributes[tone] = looks[tone].plain;
        if (color && looks[tone].color && init_pair(tone, looks[tone].color, background) == OK) {
            display.attributes[tone] = looks[tone].colored;
            display.pairs[tone] = (short)tone;
        }
    }
}

int display_open(bool color, struct error *err)
{
    const char *name = getenv("TERM");
    sigset_t resizing;

    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(err, ENOTTY,
                         "the dashboard needs a terminal; `benchvet check`, `history` and `events` "
                         "print the same as text");

    /* A resize is let in only while waiting, so that none slips in just before the wait. */
    sigemptyset(&resizing);
    sigaddset(&resizing, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resizing, &display.mask);
    catch_signals(); /* first: ncurses takes the signals that have no handler yet */
    /* ncurses would keep to these through every resize. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    display.screen = newterm(NULL, stdout, stdin);
    if (display.screen && tigetstr("cup"))
        display.window = newwin(0, 0, 0, 0);
    if (!display.window) {
        display_close();
        return error_set(err, ENOTTY,
                         "cannot draw on a terminal of the type '%s'; try `TERM=xterm`",
                         name ? name : "");
    }
    note_leaving_sequence();
    cbreak();
    noecho();
    curs_set(0);
    keypad(display.window, TRUE);
    nodelay(display.window, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    choose_tones(color);
    return 0;
}

void display_close(void)
{
    if (display.screen) {
        endwin();
        delscreen(display.screen);
    }
    for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
        sigaction(fatal_signals[i], &found.actions[fatal_signals[i]], NULL);
    sigprocmask(SIG_SETMASK, &display.mask, NULL);
}

struct lines display_lines(bool unicode)
{
    return lines_like(&(struct lines){.unicode = unicode}, getmaxx(display.window),
                      getmaxy(display.window));
}

void display_show(const struct lines *lines, bool afresh)
{
    werase(display.window);
    clearok(display.window, afresh);
    for (int row = 0; row < lines->count && wmove(display.window, row, 0) == OK; row++) {
        for (size_t i = 0; i < lines->items[row].count; i++) {
            const struct glyph *glyph = &lines->items[row].glyphs[i];

            wattr_set(display.window,
                      display.attributes[glyph->tone] | (glyph->inverse ? A_REVERSE : A_NORMAL),
                      display.pairs[glyph->tone], NULL);
            waddnwstr(display.window, &glyph->code, 1);
        }
    }
    wrefresh(display.window);
}

static int read_waiting(void)
{
    static const struct {
        wint_t key;
        enum input input;
    } keys[] = {
        {KEY_UP, INPUT_UP},         {KEY_DOWN, INPUT_DOWN},
        {KEY_LEFT, INPUT_LEFT},     {KEY_RIGHT, INPUT_RIGHT},
        {KEY_PPAGE, INPUT_PAGE_UP}, {KEY_NPAGE, INPUT_PAGE_DOWN},
        {KEY_HOME, INPUT_HOME},     {KEY_END, INPUT_END},
        {KEY_BTAB, INPUT_BACK_TAB}, {KEY_BACKSPACE, INPUT_BACKSPACE},
        {KEY_ENTER, INPUT_ENTER},   {KEY_F(1), INPUT_HELP},
    };
    wint_t key;
    const int kind = wget_wch(display.window, &key);

    if (kind == OK)
        return key == '\b' ? INPUT_BACKSPACE : (int)key;
    for (size_t i = 0; kind == KEY_CODE_YES && i < ARRAY_LEN(keys); i++)
        if (keys[i].key == key)
            return keys[i].input;
    return kind == ERR ? ERR : INPUT_NONE;
}

bool display_has_input(void)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

int display_read(int64_t patience_ns)
{
    const int64_t wait_ns = patience_ns > 0 ? patience_ns : 0;
    const struct timespec patience = {wait_ns / NS_PER_S, wait_ns % NS_PER_S};
    struct pollfd keyboard = {.fd = STDIN_FILENO, .events = POLLIN};
    int input = read_waiting();

    if (input != ERR)
        return input;
    if (ppoll(&keyboard, 1, &patience, &display.mask) > 0 && keyboard.revents & ~POLLIN)
        return INPUT_CLOSED;
    input = read_waiting();
    return input == ERR ? INPUT_NONE : input;
}
