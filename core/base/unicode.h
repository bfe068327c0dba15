/* UTF-8 in any locale, through libunistring. A returned `char *` is the caller's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads the character at `text`, and gives its length in bytes; 0 if it is not a valid one. */
size_t text_character(const char *text, uint32_t *code);

bool text_is_utf8(const char *text);

/* A copy in which each byte that is not UTF-8 has become U+FFFD. */
char *text_utf8(const char *text);

/* A copy in Unicode's form NFC, where "é" is one code point. What is not UTF-8 keeps its bytes. */
char *text_composed(const char *text);
