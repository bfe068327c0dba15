/* What the keyboard gives: a character's code point, or one of these. */
#pragma once

#define INPUT_CONTROL(letter) ((letter) - 'a' + 1)

enum input {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 0x1b,
    INPUT_BACKSPACE = 0x7f,
    INPUT_NONE = 0x110000, /* time has passed, or the terminal was resized */
    INPUT_CLOSED,          /* the terminal is gone */
    INPUT_BACK_TAB,
    INPUT_HELP,
    INPUT_UP,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
};
