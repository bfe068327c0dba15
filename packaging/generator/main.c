/* Makes the man pages and the completions from benchvet's tables. It runs during the build. */
#include <stdio.h>

#include "cli/verb.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "packaging/generator/completion.h"
#include "packaging/generator/manual.h"

static const struct {
    const char *name;
    void (*write)(struct strbuf *out);
} shells[] = {{"bash", completion_bash}, {"zsh", completion_zsh}, {"fish", completion_fish}};

static int generate(int argc, char **argv, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};

    if (argc == 4 && text_equal(argv[1], "man"))
        return manual_write(argv[2], argv[3], err);
    for (size_t i = 0; argc == 2 && i < ARRAY_LEN(shells); i++) {
        if (text_equal(argv[1], shells[i].name)) {
            shells[i].write(&text);
            return file_replace("-", text.data, text.length, err);
        }
    }
    return error_set(err, EINVAL, "usage: generator man FOLDER DATE, or generator bash|zsh|fish");
}

int main(int argc, char **argv)
{
    struct error err = {""};

    if (generate(argc, argv, &err) == 0)
        return EXIT_DONE;
    fprintf(stderr, "%s\n", err.message);
    return EXIT_ERROR;
}
