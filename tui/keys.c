#include "tui/keys.h"

#include <limits.h>
#include <wchar.h>
#include <wctype.h>

#include "core/base/text.h"
#include "tui/input.h"

enum {
    ANSWER_BYTES_MAX = 200
};

static int unalias(int input)
{
    static const struct {
        int alias, input;
    } aliases[] = {
        {'k', INPUT_UP},
        {'j', INPUT_DOWN},
        {'h', INPUT_LEFT},
        {'l', INPUT_RIGHT},
        {'g', INPUT_HOME},
        {'G', INPUT_END},
        {INPUT_CONTROL('b'), INPUT_PAGE_UP},
        {INPUT_CONTROL('u'), INPUT_PAGE_UP},
        {INPUT_CONTROL('f'), INPUT_PAGE_DOWN},
        {INPUT_CONTROL('d'), INPUT_PAGE_DOWN},
        {INPUT_CONTROL('l'), 'r'},
        {INPUT_BACKSPACE, INPUT_ESCAPE},
        {'?', INPUT_HELP},
        {'q', INPUT_CLOSED},
    };

    for (size_t i = 0; i < ARRAY_LEN(aliases); i++)
        if (aliases[i].alias == input)
            return aliases[i].input;
    return input;
}

static void edit(struct strbuf *answer, int input)
{
    char bytes[MB_LEN_MAX];

    if (input == INPUT_BACKSPACE && answer->length) {
        size_t length = answer->length - 1;

        for (uint32_t code; length && !text_character(answer->data + length, &code);)
            length--;
        strbuf_truncate(answer, length);
    } else if (input == INPUT_ESCAPE || input == INPUT_CONTROL('u')) {
        strbuf_clear(answer);
    } else if (input < INPUT_NONE && iswprint((wint_t)input) && answer->length < ANSWER_BYTES_MAX) {
        const size_t length = wcrtomb(bytes, (wchar_t)input, &(mbstate_t){0});

        if (length <= sizeof bytes)
            strbuf_add_bytes(answer, bytes, length);
    }
}

static int type(struct board *board, int input)
{
    const bool searching = board->prompt == PROMPT_SEARCH;

    edit(searching ? &board->search : &board->baseline, input);
    if (input == INPUT_ENTER && !searching && board->baseline.length)
        board_name_baseline(board, strbuf_text(&board->baseline));
    if (input == INPUT_ENTER || input == INPUT_ESCAPE)
        board->prompt = PROMPT_NONE;
    /* The matches can be moved through while typing. */
    return searching && (input == INPUT_UP || input == INPUT_DOWN) ? input : INPUT_NONE;
}

int keys_handle(struct board *board, int input)
{
    const int tab = board->trail[0];

    if (input == INPUT_NONE || input == INPUT_CLOSED)
        return input;
    text_set(&board->notice, NULL);
    if (board->prompt != PROMPT_NONE)
        return type(board, input);
    input = unalias(input);
    if (input >= '1' && input < '1' + TAB_COUNT)
        board_go(board, input - '1');
    else if (input == INPUT_TAB || input == INPUT_BACK_TAB)
        board_go(board, (tab + (input == INPUT_TAB ? 1 : TAB_COUNT - 1)) % TAB_COUNT);
    else if (input == INPUT_HELP && board_screen(board) != SCREEN_HELP)
        board_go(board, SCREEN_HELP);
    else if ((input == INPUT_HELP || input == INPUT_ESCAPE) && board->depth > 1)
        board->depth--;
    else if (input == 'r')
        board_hurry(board);
    else
        return input;
    return INPUT_NONE;
}
