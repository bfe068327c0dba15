/* Every key, those of the screen underneath first. */
#include "tui/screen.h"

static const struct screen everywhere = {
    .title = "Everywhere",
    .keys = {{"1 to 5", NULL, "go to a screen; Tab and Shift-Tab go to the next and the previous"},
             {"arrows", NULL, "move; also h, j, k and l"},
             {"PgUp PgDn", NULL, "move by a page; also Ctrl-B and Ctrl-F"},
             {"Home End", NULL, "go to the top or the bottom; also g and G"},
             {"Esc", NULL, "go back"},
             {"r", NULL, "refresh now; also Ctrl-L"},
             {"?", NULL, "this help; also F1"},
             {"q", NULL, "quit"}},
};

static void add_screen(struct document *document, const struct screen *screen)
{
    document_heading(document, "%s", screen->title);
    for (const struct key_hint *hint = screen->keys; hint->key; hint++)
        document_field(document, hint->key, TONE_PLAIN, "%s", hint->help);
    if (screen->legend)
        document_line(document, TONE_DIM, "%s", screen->legend);
}

static void help_page(void *state, struct board *board, struct strbuf *heading,
                      struct document *out)
{
    const int underneath = board->trail[board->depth - 2];

    (void)state;
    strbuf_add(heading, "keys");
    add_screen(out, screens[underneath]);
    add_screen(out, &everywhere);
    for (int id = 0; id < SCREEN_HELP; id++)
        if (id != underneath && screens[id]->keys[1].key)
            add_screen(out, screens[id]);
}

const struct screen screen_help = {
    .title = "Help",
    .keys = {{"j/k", "scroll", "scroll"}},
    .page = help_page,
};
