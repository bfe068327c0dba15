#include "probes/program/secrets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/mask.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/shell.h"

#define BLANKS " \t\r\n"
#define OPERATORS ";&|()<>"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define WEB_SIGNS "://", "curl "
#define URL_ENDS BLANKS "'\"<>"

/* By its words. In lower case, a lone key is more often one to sort by. */
bool secret_is_named(const char *name)
{
    AUTO_FREE char *words = text_lower(xasprintf("_%s_", name));

    for (char *digit = words; (digit = strpbrk(digit, "0123456789"));)
        *digit = '_';
    if (TEXT_ANY(text_ends, words, "_file_", "_path_", "_dir_", "_sock_", "_mode_", "_method_",
                 "_type_", "_algorithm_", "_size_", "_length_", "_ttl_", "_timeout_") ||
        TEXT_ANY(text_has, words, "_cache_key", "_sort_key", "_public_key", "_primary_key",
                 "_partition_key"))
        return false;
    return TEXT_ANY(text_has, words, "secret", "passw", "passphrase", "credential", "token_",
                    "tokens_", "apikey", "accesskey", "privatekey", "_auth_", "_authorization_",
                    "_cookie_") ||
           TEXT_ANY(text_has, words + 1, "_key_", "_keys_") ||
           TEXT_ANY(text_ends, words + 1, "_pass_", "_pwd_", "_pat_", "_signature_") ||
           TEXT_ANY(text_equal, name, "KEY", "PASS", "sig");
}

/* Whether it only stands for another value: {parameter}, a mask, $NAME, ${NAME}, $(command). */
static bool is_reference(const char *value)
{
    for (const char *brace = value; (brace = strchr(brace, '{')); brace++)
        if (brace[1] != '}' && brace[1 + strspn(brace + 1, LOWER UPPER ":-")] == '}')
            return true;
    return TEXT_ANY(text_starts, value, "${", "$(", "`") ||
           (*value == '$' && !value[1 + strspn(value + 1, UPPER)]);
}

/* The path of a file that holds a key is no secret, and may well start many other paths. */
static void add(const char *name, const char *value)
{
    if (value && !(*value == '/' && access(value, F_OK) == 0))
        mask_add(name, value, false);
}

/* The name that ends at `equals`, as a variable's: "--api-token" is "api_token". */
static char *name_before(const char *word, const char *equals)
{
    const char *start = equals;

    while (start > word && strchr(LOWER UPPER "-", start[-1]))
        start--;
    start += strspn(start, "-");

    char *name = xstrndup(start, (size_t)(equals - start));
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

/* USER:PASSWORD, or on the web a lone user, which is how tokens are given. */
static void find_logins(const char *word)
{
    for (const char *at = word; (at = strstr(at, "://")); at++) {
        const char *start = at + strlen("://");
        const char *end = memrchr(start, '@', strcspn(start, "/" BLANKS));
        AUTO_FREE char *login = end ? xstrndup(start, (size_t)(end - start)) : NULL;

        if (login && (strchr(login, ':') || strstr(word, "http")) && !strpbrk(login, "${"))
            add("URL_LOGIN", login);
    }
}

/* Whether the word gives a secret name a value, by an "=" among its first `bare` bytes. */
static bool find_assignment(const char *word, size_t bare)
{
    for (const char *equals = word; (equals = strchr(equals, '=')) && equals < word + bare;
         equals++) {
        AUTO_FREE char *name = name_before(word, equals);

        if (!secret_is_named(name))
            continue;
        if (!is_reference(equals + 1))
            add(name, equals + 1);
        else if (equals[1] == '$')
            add(name, getenv(equals + 2));
        return true;
    }
    return false;
}

/* "Authorization: Bearer VALUE", or "X-Api-Key: VALUE" after an option for headers. */
static void find_header(const char *previous, const char *word)
{
    const char *colon = strchr(word, ':');
    AUTO_FREE char *name = colon ? name_before(word, colon) : NULL;

    if (!name || !secret_is_named(name) ||
        !(text_like(name, "authorization") || text_equal(previous, "-H") ||
          text_has(previous, "-header")))
        return;

    const char *value = colon + 1 + strspn(colon + 1, BLANKS);
    const size_t scheme = strspn(value, LOWER UPPER);
    value += value[scheme] == ' ' ? scheme + 1 : 0;
    if (!is_reference(value))
        add(name, value);
}

/* What the word before makes a secret: "--password VALUE", and on the web "-u USER:PASSWORD". */
static void find_option_value(const char *previous, const char *word, bool web)
{
    AUTO_FREE char *name = name_before(previous, previous + strlen(previous));
    const char *colon = strchr(word, ':');

    find_header(previous, word);
    /* An option may hold its value too: "--user=VALUE", "-uVALUE". */
    if (colon && TEXT_ANY(text_starts, word, "--", "-u", "-H")) {
        const size_t length = word[1] == '-' ? strcspn(word, "=") : strlen("-u");
        AUTO_FREE char *option = xstrndup(word, length);
        const char *value = word + length + (word[length] == '=');

        if (*value != '-')
            find_option_value(option, value, web);
    }
    if (*previous != '-' || *word == '-' || is_reference(word) || strstr(word, "://") ||
        access(word, F_OK) == 0)
        return;
    if (TEXT_ANY(text_ends, name, "password", "passwd", "secret", "token", "bearer", "api_key",
                 "apikey"))
        add(name, word);
    else if (web && TEXT_ANY(text_equal, name, "u", "user", "a", "A") && colon &&
             colon[1 + strspn(colon + 1, "0123456789")] && !is_reference(colon + 1))
        add("URL_LOGIN", word);
}

/* A word that is quoted as a whole may be a command of its own, as after `sh -c`. */
static void find_in_text(const char *text, const char *separators)
{
    AUTO(strlist) struct strlist pending = {0};

    strlist_add(&pending, text);
    for (size_t i = 0; i < pending.count; i++) {
        const bool web = TEXT_ANY(text_has, pending.items[i], WEB_SIGNS);
        AUTO_FREE char *previous = xstrdup("");

        for (const char *at = pending.items[i]; *(at += strspn(at, separators));) {
            const size_t bare = strcspn(at, "'\"\\");
            AUTO(strbuf) struct strbuf word = {0};
            struct shell_cursor cursor = {.at = at};

            while ((shell_seek(&cursor) != SHELL_BARE || !strchr(separators, *cursor.at)) &&
                   *cursor.at)
                strbuf_add_char(&word, *cursor.at++);
            find_logins(strbuf_text(&word));
            find_option_value(previous, strbuf_text(&word), web);
            text_set(&previous, strbuf_text(&word));
            if (!find_assignment(strbuf_text(&word), bare) &&
                word.length < (size_t)(cursor.at - at))
                strlist_add(&pending, strbuf_text(&word));
            at = cursor.at;
        }
    }
}

/* Sorted, so that of two names for one value the same one is taken each time. */
void secrets_find_in_environment(void)
{
    AUTO(strlist) struct strlist entries = {0};

    for (char **entry = environ; *entry; entry++)
        strlist_add(&entries, *entry);
    strlist_sort_unique(&entries);
    for (size_t i = 0; i < entries.count; i++) {
        char *value = entries.items[i];
        const char *name = strsep(&value, "=");

        if (secret_is_named(name))
            add(name, value);
        else if (value)
            find_in_text(value, BLANKS OPERATORS);
    }
}

/* Whether the word at `index` is the value of that option, or the option with its value. */
static bool is_value_of(const struct strlist *words, size_t index, const char *option)
{
    const char *rest = text_after(words->items[index], option);

    return (rest && *rest == '=') || (index && text_equal(words->items[index - 1], option));
}

void secrets_find_in_words(const struct strlist *words)
{
    AUTO_FREE char *all = strlist_join(words, " ");
    const bool web = TEXT_ANY(text_has, all, WEB_SIGNS);
    bool literal = false;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const bool lists =
            i && (is_value_of(words, i - 1, "--parameter-list") || is_value_of(words, i - 1, "-L"));

        if (literal)
            find_option_value(words->items[i - 1], word, web);
        /* After `--` a word is one argument, which only -c takes for a command. */
        if (literal && shell_assigned_length(word) && !text_ends(words->items[i - 1], "c") &&
            find_assignment(word, strlen(word)))
            continue;
        if (!literal && (lists || is_value_of(words, i, "--revisions")))
            mask_spare(word);
        else
            find_in_text(word, is_value_of(words, i, "--env") ? BLANKS : BLANKS OPERATORS);
        literal |= text_equal(word, "--");
    }
}

char *secrets_mask_output(const char *output)
{
    const size_t count = mask_count();

    for (const char *at = output; at && (at = strstr(at, "://"));) {
        at += strcspn(at, "?#" URL_ENDS);

        AUTO_FREE char *query =
            *at && strchr("?#", *at) ? xstrndup(at + 1, strcspn(at + 1, URL_ENDS)) : NULL;
        /* A fragment without a value names a place, or one of Cargo's packages. */
        if (query && (*at == '?' || strchr(query, '=')))
            add("URL_QUERY", query);
    }
    find_in_text(output ? output : "", BLANKS OPERATORS);

    char *masked = mask_pieces(output);
    mask_keep(count);
    return masked;
}

/* Adds the value so that a shell reads it back, after what `out` holds. */
static void add_escaped(struct strbuf *out, const char *value)
{
    struct shell_cursor cursor = {.at = strbuf_text(out)};
    bool escaped = false;

    for (enum shell_quoting quoting; quoting = shell_seek(&cursor), *cursor.at; cursor.at++)
        escaped = quoting == SHELL_BARE && *cursor.at == '\\';
    for (const char *at = value; *at; at++, escaped = false) {
        if (cursor.quote == '\'' && *at == '\'')
            strbuf_add(out, "'\\''");
        else if (!cursor.quote && *at == '\n')
            strbuf_add(out, "'\n'");
        else if (cursor.quote != '\'' && !escaped &&
                 strchr(cursor.quote ? "$`\"\\" : "$`\"\\'" BLANKS OPERATORS, *at))
            strbuf_printf(out, "\\%c", *at);
        else
            strbuf_add_char(out, *at);
    }
}

static int restore(const char *text, bool parses, struct strlist *out, struct error *err)
{
    AUTO(strbuf) struct strbuf restored = {0};

    for (const char *start, *end; (start = strstr(text, MASK_START)) && (end = strchr(start, '}'));
         text = end + 1) {
        const char *inside = start + strlen(MASK_START);
        AUTO_FREE char *name = xstrndup(inside, (size_t)(end - inside));
        const char *value = getenv(name);

        if (!value || !*value)
            return error_set(err, ENOENT,
                             "the value of %s is secret, and was masked; export %s, and try again",
                             name, name);

        AUTO_FREE char *core = mask_core(value);
        mask_add(name, value, true);
        strbuf_add_bytes(&restored, text, (size_t)(start - text));
        if (parses)
            add_escaped(&restored, core);
        else
            strbuf_add(&restored, core);
    }
    strbuf_add(&restored, text);
    strlist_add_owned(out, strbuf_take(&restored));
    return 0;
}

int secrets_restore(const char *text, struct strlist *out, struct error *err)
{
    return restore(text, false, out, err);
}

int secrets_restore_words(const struct strlist *words, struct strlist *out, struct error *err)
{
    bool literal = false;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < words->count; i++) {
        rc = restore(words->items[i], !literal, out, err);
        literal |= text_equal(words->items[i], "--");
    }
    return rc;
}
