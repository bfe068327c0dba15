#include "auditor/revisions/link.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/model/benchmark.h"
#include "probes/program/binary.h"
#include "probes/program/capture.h"
#include "probes/program/file_watch_log.h"

#define SECTION_RETAINED (1 << 21) /* SHF_GNU_RETAIN: it survives --gc-sections */

enum {
    RECORD_MAX_BYTES = 64 << 20,
    LINE_BYTES = 64,
    STEP_BYTES = LINE_BYTES / LAYOUT_SET, /* to which compilers align functions */
    FIRST_PAD_LINES = 64,
    PAD_KINDS = 4, /* between two files: up to so many lines */
};

static void read_items(const char *record, const char *name, struct strlist *out)
{
    AUTO_FREE char *path = path_from(record, name);
    AUTO(strbuf) struct strbuf text = {0};

    file_read(path, RECORD_MAX_BYTES, &text, NULL);
    for (size_t at = 0; at < text.length; at += strlen(text.data + at) + 1)
        strlist_add(out, text.data + at);
}

/* Compilers write one word a line, with a backslash before what would end it. */
static void add_words_of(const char *path, struct strlist *out)
{
    AUTO(strbuf) struct strbuf text = {0}, word = {0};

    file_read(path, RECORD_MAX_BYTES, &text, NULL);
    strbuf_add_char(&text, '\n');
    for (const char *at = text.data, *quote = NULL; *at; at++) {
        if (*at == '"')
            quote = quote ? NULL : at;
        else if (quote || !strchr(" \n", *at))
            strbuf_add_char(&word, *(at += *at == '\\'));
        else if (word.length)
            strlist_add_owned(out, strbuf_take(&word));
    }
}

static const char *named_output(const struct link *link)
{
    const char *name = NULL;

    for (size_t i = 1; i < link->words.count; i++)
        name = text_equal(link->words.items[i - 1], "-o") ? link->words.items[i] : name;
    return name;
}

bool link_load(const char *record, struct link *out)
{
    AUTO(strlist) struct strlist words = {0}, files = {0};
    AUTO_FREE char *folder = path_from(record, LINK_FOLDER);

    read_items(record, LINK_WORDS, &words);
    read_items(record, LINK_VARIABLES, &out->variables);
    read_items(record, LINK_FILES, &files);
    for (size_t i = 0, at = 0; i < files.count; at += strlen(files.items[i++]) + 1) {
        AUTO_FREE char *kept = xasprintf("%s/%zu", record, at);
        const char *name = files.items[i] + (*files.items[i] != '\0');

        if (*files.items[i] != WATCH_READ)
            strlist_add(&out->outputs, name);
        else if (!strlist_contains(&out->outputs, name))
            pairs_set(&out->inputs, name, kept);
    }
    for (size_t i = 0; i < words.count; i++) {
        const char *list = text_after(words.items[i], "@");

        if (list && pairs_get(&out->inputs, list))
            add_words_of(pairs_get(&out->inputs, list), &out->words);
        else
            strlist_add(&out->words, words.items[i]);
    }
    out->record = xstrdup(record);
    out->folder = path_resolved(folder);
    return named_output(out) != NULL;
}

void link_clear(struct link *link)
{
    strlist_clear(&link->words);
    strlist_clear(&link->variables);
    strlist_clear(&link->outputs);
    pairs_clear(&link->inputs);
    free(TAKE(link->folder));
    free(TAKE(link->record));
}

char *link_output(const struct link *link)
{
    return path_from(link->folder, named_output(link));
}

/* A link while it is made again. */
struct replay {
    const struct link *link;
    char *scratch; /* the folder of all that is written but the output */
    struct strlist words;
    int rc;
    struct error *err;
};

static void replay_clear(struct replay *replay)
{
    folder_remove(replay->scratch, NULL);
    free(replay->scratch);
    strlist_clear(&replay->words);
}

static char *write_scratch(struct replay *replay, const char *name, const struct strbuf *content)
{
    char *path = path_from(replay->scratch, name);

    if (replay->rc == 0)
        replay->rc = file_replace(path, strbuf_text(content), content->length, replay->err);
    return path;
}

/*
 * A file is named by a whole word, or after any "=". An input that is still there keeps its name,
 * which for a shared library ends up in the program.
 */
static char *redirected(const struct replay *replay, const char *word)
{
    const struct link *link = replay->link;

    for (const char *name = word; name; name = text_after(strchrnul(name, '='), "=")) {
        const char *kept = pairs_get(&link->inputs, name);
        AUTO_FREE char *path = path_from(link->folder, name);
        const int before = (int)(name - word);

        if (strlist_contains(&link->outputs, name))
            return xasprintf("%.*s%s/%s", before, word, replay->scratch, path_name(name));
        if (kept && access(path, F_OK) != 0)
            return xasprintf("%.*s%s", before, word, kept);
    }
    return xstrdup(word);
}

/* A library's name for itself is often that of its file. */
static bool is_soname(const char *before, const char *word)
{
    return TEXT_ANY(text_equal, before, "-soname", "--soname", "-h") ||
           TEXT_ANY(text_starts, word, "-soname=", "--soname=");
}

/* Go's linker reads the files of the packages from a list. */
static char *redirected_list(struct replay *replay, const char *list)
{
    AUTO(strbuf) struct strbuf old = {0}, new = {0};

    file_read(list, RECORD_MAX_BYTES, &old, NULL);
    for (char *rest = old.data, *line; (line = strsep(&rest, "\n"));) {
        AUTO_FREE char *changed = redirected(replay, line);

        strbuf_printf(&new, "%s\n", changed);
    }
    return write_scratch(replay, "packages", &new);
}

/* An object file with nothing but code that never runs. It starts a cache line. */
static char *write_pad(struct replay *replay, const Elf64_Ehdr *like, const char *section,
                       size_t bytes)
{
    static const char fixed_names[] = "\0.shstrtab\0.note.GNU-stack";
    const size_t names_bytes = sizeof fixed_names + strlen(section) + 1;
    struct {
        Elf64_Ehdr header;
        Elf64_Shdr sections[4];
    } head = {{.e_type = ET_REL,
               .e_machine = like->e_machine,
               .e_version = EV_CURRENT,
               .e_shoff = sizeof(Elf64_Ehdr),
               .e_flags = like->e_flags,
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = ARRAY_LEN(head.sections),
               .e_shstrndx = 1},
              {{0},
               {1, SHT_STRTAB, .sh_offset = sizeof head + bytes, .sh_size = names_bytes},
               {1 + sizeof ".shstrtab", SHT_PROGBITS, .sh_offset = sizeof head},
               {sizeof fixed_names, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR | SECTION_RETAINED,
                .sh_offset = sizeof head, .sh_size = bytes, .sh_addralign = LINE_BYTES}}};
    AUTO_FREE char *name = xasprintf("%zu%s.o", bytes, section);
    AUTO_FREE char *zeros = xcalloc(bytes, 1);
    AUTO(strbuf) struct strbuf object = {0};

    memcpy(head.header.e_ident, like->e_ident, EI_NIDENT);
    head.header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    strbuf_add_bytes(&object, &head, sizeof head);
    strbuf_add_bytes(&object, zeros, bytes);
    strbuf_add_bytes(&object, fixed_names, sizeof fixed_names);
    strbuf_add_bytes(&object, section, strlen(section) + 1);
    return write_scratch(replay, name, &object);
}

/*
 * Each file's code starts at the layout's offset in a cache line, whatever lies before it. Linkers
 * put the "unlikely" code first, so that pad moves everything, by a random number of lines. A pad
 * that is short by less than a step also varies the offsets of code that is not aligned.
 */
static void add_pads(struct replay *replay, uint32_t layout, const Elf64_Ehdr *like)
{
    AUTO(strlist) struct strlist plain = replay->words, pads = {0};
    struct random random = {layout};
    const size_t least =
        LINE_BYTES + layout % LAYOUT_SET * STEP_BYTES - (size_t)random_below(&random, STEP_BYTES);
    AUTO_FREE char *first = write_pad(replay, like, ".text.unlikely.pad",
                                      least + LINE_BYTES * random_below(&random, FIRST_PAD_LINES));

    for (size_t i = 0; i < PAD_KINDS; i++)
        strlist_add_owned(&pads, write_pad(replay, like, ".text.pad", least + i * LINE_BYTES));
    replay->words = (struct strlist){0};
    for (size_t i = 0; i < plain.count; i++) {
        const char *word = plain.items[i];
        const bool has_code = text_starts(word, "-l") ||
                              (*word != '-' && (TEXT_ANY(text_ends, word, ".o", ".a", ".rlib") ||
                                                path_within(word, replay->link->record)));

        if (has_code && first)
            strlist_add_owned(&replay->words, TAKE(first));
        if (has_code)
            strlist_add(&replay->words, pads.items[random_below(&random, PAD_KINDS)]);
        strlist_add(&replay->words, word);
    }
}

static void list_words(struct replay *replay, uint32_t layout, const char *output)
{
    const struct strlist *words = &replay->link->words;
    const bool is_go = strlist_contains(words, "-importcfg");

    for (size_t i = 0; i < words->count; i++) {
        const char *before = i ? words->items[i - 1] : "";
        const char *given = words->items[i];
        AUTO_FREE char *word =
            is_soname(before, given) ? xstrdup(given) : redirected(replay, given);

        if (text_equal(before, "-o")) {
            strlist_add(&replay->words, output);
            /* Without debug information, mold drops the symbols, and an older Go moves its data. */
            if (is_go ? layout : !text_ends(*words->items, "mold"))
                strlist_add(&replay->words, is_go ? "-w" : "-S");
            if (is_go && layout)
                strlist_add_owned(&replay->words, xasprintf("-randlayout=%u", layout));
        } else if (text_equal(before, "-importcfg")) {
            strlist_add_owned(&replay->words, redirected_list(replay, word));
        } else if (!TEXT_ANY(text_equal, word, "-s", "--strip-all")) {
            strlist_add(&replay->words, word);
        }
    }
}

int link_again(const struct link *link, uint32_t layout, const char *like, const char *output,
               struct error *err)
{
    AUTO(replay) struct replay replay = {link, xasprintf("%s.scratch", output), .err = err};
    AUTO(strlist) struct strlist command = {0};
    AUTO(strbuf) struct strbuf said = {0};
    SCOPED(binary) binary = NULL;

    replay.rc = folder_make(replay.scratch, 0700, err);
    list_words(&replay, layout, output);
    if (replay.rc < 0 || (replay.rc = binary_open(like, &binary, err)) < 0)
        return replay.rc;
    if (binary->file.data[EI_CLASS] != ELFCLASS64)
        return error_set(err, ENOTSUP, "it is no 64-bit program");
    if (layout && !strlist_contains(&link->words, "-importcfg"))
        add_pads(&replay, layout, (const void *)binary->file.data);
    strlist_add(&command, "env");
    strlist_extend(&command, &link->variables);
    strlist_add_owned(&command, xasprintf("TMPDIR=%s", replay.scratch));
    strlist_extend(&command, &replay.words);

    const struct capture_request request = {(const char *const *)command.items, environ,
                                            link->folder, .with_stderr = true};
    if (replay.rc < 0 || capture_output(&request, &said) == 0)
        return replay.rc;
    return error_set(err, EIO, "its linker says: %.*s", (int)strcspn(strbuf_text(&said), "\n"),
                     strbuf_text(&said));
}
