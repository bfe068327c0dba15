#include "tui/ncurses.h"

#include <dlfcn.h>
#include <string.h>

#include "core/label.h"

struct ncurses ncurses;

int ncurses_load(struct error *err)
{
#define ROW(name) {#name, &ncurses.name},
    static const struct {
        const char *name;
        void *pointer;
    } functions[] = {NCURSES_FUNCTIONS(ROW)};
#undef ROW
    void *library = dlopen(label_printf("libncursesw.so.%d", NCURSES_VERSION_MAJOR).text, RTLD_NOW);

    for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;

        if (!function)
            return error_set(err, ELIBACC,
                             "the dashboard needs ncursesw (%s); install that package", dlerror());
        memcpy(functions[i].pointer, &function, sizeof function);
    }
    return 0;
}
