#include "probes/profile/function_name.h"

#include <string.h>

#include "core/base/text.h"

enum {
    RUST_HASH_DIGITS = 16
};

/* Cuts `name` where `mark` first occurs after its start, if one of `next` (or the end) follows. */
static void cut_at(char *name, const char *mark, const char *next)
{
    for (char *at = strstr(name, mark); at; at = strstr(at + 1, mark)) {
        if (at > name && strchr(next, at[strlen(mark)])) {
            *at = '\0';
            return;
        }
    }
}

static void cut_ending(char *name, const char *ending)
{
    if (text_ends(name, ending))
        name[strlen(name) - strlen(ending)] = '\0';
}

static void cut_clones(char *name)
{
    /* The digit tells them from Go's `package.part.Method`. */
    static const char *const numbered[] = {".llvm.",        ".constprop.", ".isra.",
                                           ".part.",        ".lto_priv.",  ".cold.",
                                           ".specialized.", ".__uniq."};

    cut_at(name, " [clone", " ");
    cut_at(name, " (.llvm", ".");
    for (size_t i = 0; i < ARRAY_LEN(numbered); i++)
        cut_at(name, numbered[i], "0123456789");
    cut_ending(name, ".cold");
    cut_ending(name, ".localalias");
}

static void cut_rust_hash(char *name)
{
    char *last = strrchr(name, ':');

    if (last && last > name + 1 && text_starts(last - 1, "::h") &&
        strlen(last + 2) == RUST_HASH_DIGITS &&
        strspn(last + 2, "0123456789abcdef") == RUST_HASH_DIGITS)
        last[-1] = '\0';
}

static void cut_parameters(char *name)
{
    static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};
    size_t depth = 0;

    for (size_t i = 0; i < ARRAY_LEN(qualifiers); i++)
        cut_ending(name, qualifiers[i]);
    if (!text_ends(name, ")") || text_ends(name, "::operator()"))
        return;
    for (size_t at = strlen(name) - 1; at > 0; at--) {
        depth += name[at] == ')';
        if (name[at] == '(' && --depth == 0) {
            name[at] = '\0';
            return;
        }
    }
}

char *function_name(const char *symbol)
{
    char *name = xstrdup(symbol);

    cut_ending(name, "@plt");
    cut_at(name, "@", "@ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    cut_clones(name);
    cut_rust_hash(name);
    cut_parameters(name);
    return name;
}
