#include "probes/harness/discovery.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/capture.h"

enum {
    TEXT_MAX_BYTES = 16 << 20,
    QUOTED_BYTES = 600,
    STATUS_NO_PROGRAM = 127,
};

int discovery_ask(const struct discovery *discovery, const struct strlist *words,
                  struct strbuf *out, struct error *err)
{
    AUTO_FREE char *log = path_from(discovery->scratch, "said");
    AUTO(strlist) struct strlist argv = {0};
    AUTO(strbuf) struct strbuf said = {0};

    strlist_extend(&argv, DISCOVERY_WORDS("sh", "-c", "exec env \"$@\" 2>\"$0\"", log));
    strlist_extend(&argv, words);

    const int status = capture_output(
        &(struct capture_request){(const char *const *)argv.items, environ,
                                  .folder = discovery->folder, .stop_fd = &discovery->stop_fd},
        out);
    if (status == 0)
        return 0;
    file_read(log, TEXT_MAX_BYTES, &said, NULL);

    const struct strbuf *shown = said.length ? &said : out;
    const char *end = strbuf_text(shown) + shown->length;
    AUTO_FREE char *tail = xstrdup(
        shown->length > QUOTED_BYTES ? strchrnul(end - QUOTED_BYTES, '\n') : end - shown->length);
    return status == STATUS_NO_PROGRAM
               ? error_set(err, ENOEXEC, "%s; install it, or put it on PATH", text_trim(tail))
               : error_set(err, ENOEXEC, "its tool says:\n%s", text_trim(tail));
}

bool discovery_take(struct discovery *discovery, const char *file)
{
    const bool has_sign = strlist_contains(&discovery->files, file);

    if (has_sign)
        strlist_add(&discovery->taken, file);
    return has_sign;
}

bool discovery_finds(const struct discovery *discovery, const char *file, const char *pattern)
{
    AUTO_FREE char *path = path_from(discovery->folder, file);
    AUTO(strbuf) struct strbuf text = {0};
    regex_t regex;

    file_read(path, TEXT_MAX_BYTES, &text, NULL);
    regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB);

    const bool found = regexec(&regex, strbuf_text(&text), 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

char *discovery_path(const char *mark, const char *path)
{
    AUTO_FREE char *word = text_shell_quote(path);

    return *path ? xasprintf("%s/%s", mark, word) : xstrdup(mark);
}

void discovery_clear(struct discovery *discovery)
{
    for (struct discovered *one = discovery->programs; one < discovery->programs + discovery->count;
         one++) {
        free(one->name);
        free(one->target);
        free(one->command);
        free(one->directory);
    }
    free(discovery->programs);
    free(discovery->build);
    strlist_clear(&discovery->files);
    strlist_clear(&discovery->taken);
}
