#include "probes/profile/costs.h"

#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/files.h"
#include "core/base/text.h"

enum {
    RUST_HASH_DIGITS = 16,
    SOURCE_MAX_BYTES = 32 << 20,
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

static int by_place(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    int order = strcmp(a->frame.symbol, b->frame.symbol);

    order = order ? order : (int)a->frame.line - (int)b->frame.line;
    order = order ? order : a->frame.inlined - b->frame.inlined;
    order = order ? order : memcmp(&a->caller, &b->caller, sizeof a->caller);
    order = order ? order : strcmp(a->frame.path, b->frame.path);
    return order ? order : strcmp(a->frame.source, b->frame.source);
}

const struct cost *costs_add(struct costs *costs, const struct cost *caller,
                             const struct frame *frame, double amount)
{
    const struct cost wanted = {.caller = caller, .frame = *frame};
    struct cost **found = tfind(&wanted, &costs->index, by_place);
    struct cost *cost = found ? *found : xmalloc(sizeof *cost);

    if (!found) {
        *cost = (struct cost){.caller = caller,
                              .frame = {xstrdup(frame->symbol), xstrdup(frame->path),
                                        xstrdup(frame->source), frame->line, frame->inlined},
                              .unnamed = text_starts(frame->symbol, "0x")};
        cost->function = cost->unnamed ? xasprintf("[%s]", path_name(frame->path))
                                       : function_name(frame->symbol);
        *ARRAY_PUSH(costs->items, costs->count) = cost;
        tsearch(cost, &costs->index, by_place);
    }
    cost->amount += amount;
    costs->total += amount;
    return cost;
}

/* Whether a system or a package manager put it there. */
static bool is_installed(const char *path, const char *project)
{
    static const char *const patterns[] = {
        "/usr/*",      "/lib*/*",     "/bin/*",     "/sbin/*",           "/opt/*",
        "/nix/*",      "/snap/*",     "/rustc/*",   "*/site-packages/*", "*/node_modules/*",
        "*/.[!./]*/*", "*/pkg/mod/*", "/*conda*/*", "*/_deps/*"};
    const char *inside = path_within(path, project);
    AUTO_FREE char *seen = inside ? xasprintf("./%s", inside) : xstrdup(path);

    for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
        if (fnmatch(patterns[i], seen, 0) == 0)
            return true;
    return *path != '/';
}

static int by_source(const void *left, const void *right)
{
    const struct frame *a = &(*(struct cost *const *)left)->frame;
    const struct frame *b = &(*(struct cost *const *)right)->frame;
    const int order = strcmp(a->source, b->source);

    return order ? order : (int)a->line - (int)b->line;
}

/* For the frames of one source file, by rising lines. Adds their programs to `described`. */
static void locate_source(struct cost **costs, size_t count, const char *project,
                          struct strlist *described)
{
    const char *given = costs[0]->frame.source;
    AUTO_FREE char *joined = path_from(project, given);
    AUTO_FREE char *path = path_resolved(joined);
    const char *inside = path_within(path, project);
    AUTO(strbuf) struct strbuf text = {0};
    struct stat status;

    if (is_installed(path, project))
        return;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        file_read(path, SOURCE_MAX_BYTES, &text, NULL);

    const char *at = strbuf_text(&text);
    for (size_t i = 0, line = 1; i < count; i++) {
        struct cost *cost = costs[i];

        /* A distribution's libraries name their sources by relative paths. */
        cost->own = (inside && *given == '/') || !is_installed(cost->frame.path, project);
        if (!cost->own)
            continue;
        for (; line < cost->frame.line && *at; line++)
            at += strcspn(at, "\n") + (strchr(at, '\n') != NULL);
        at += strspn(at, " \t");
        cost->source = xstrdup(inside ? inside : path_name(path));
        cost->statement = *at ? xstrndup(at, strcspn(at, "\n")) : xasprintf("%u", cost->frame.line);
        strlist_add_once(described, cost->frame.path);
    }
}

void costs_locate(struct costs *costs, const char *project)
{
    AUTO_FREE char *top = path_resolved(project);
    AUTO(strlist) struct strlist described = {0};
    struct cost **items = costs->items;

    if (costs->count)
        qsort(items, costs->count, sizeof *items, by_source);
    for (size_t first = 0, end = 0; first < costs->count; first = end) {
        while (end < costs->count &&
               text_equal(items[end]->frame.source, items[first]->frame.source))
            end++;
        if (*items[first]->frame.source)
            locate_source(items + first, end - first, top, &described);
    }
    /* In a program without debug information, only names tell what was linked into it. */
    for (size_t i = 0; i < costs->count && !*items[i]->frame.source; i++)
        items[i]->own = !items[i]->unnamed && !strlist_contains(&described, items[i]->frame.path) &&
                        !is_installed(items[i]->frame.path, top) &&
                        !text_ends(items[i]->frame.symbol, "@plt") &&
                        !TEXT_ANY(text_starts, items[i]->function + (*items[i]->function == '<'),
                                  "_start", "__", "std::", "core::", "alloc::", "runtime.");
}

static void cost_free(void *item)
{
    struct cost *cost = item;

    free((char *)cost->frame.symbol);
    free((char *)cost->frame.path);
    free((char *)cost->frame.source);
    free(cost->function);
    free(cost->source);
    free(cost->statement);
    free(cost);
}

void costs_clear(struct costs *costs)
{
    tdestroy(costs->index, cost_free);
    free(costs->items);
    *costs = (struct costs){0};
}
