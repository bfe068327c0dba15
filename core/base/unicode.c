#include "core/base/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <uninorm.h>
#include <unistr.h>

#include "core/base/strbuf.h"

size_t text_character(const char *text, uint32_t *code)
{
    const int length = u8_mbtoucr(code, (const uint8_t *)text, strnlen(text, 3) + 1);

    return length > 0 ? (size_t)length : 0;
}

bool text_is_utf8(const char *text)
{
    return !u8_check((const uint8_t *)text, strlen(text));
}

char *text_utf8(const char *text)
{
    struct strbuf valid = {0};
    uint32_t code;

    while (*text) {
        size_t length = text_character(text, &code);

        if (length)
            strbuf_add_bytes(&valid, text, length);
        else
            strbuf_add(&valid, "\xef\xbf\xbd");
        text += length ? length : 1;
    }
    return strbuf_take(&valid);
}

char *text_composed(const char *text)
{
    size_t length;

    if (!text_is_utf8(text))
        return xstrdup(text);

    uint8_t *composed =
        u8_normalize(UNINORM_NFC, (const uint8_t *)text, strlen(text) + 1, NULL, &length);
    if (!composed)
        abort(); /* out of memory */
    return (char *)composed;
}
