/*
 * What a watching launcher writes, and file_watch.c reads. A record is a character of this enum,
 * a text, and a NUL. The text is an absolute path unless said otherwise.
 */
#pragma once

enum watch_record {
    WATCH_READ = 'r',
    WATCH_READ_BY_GIT = 'g',
    WATCH_EXECUTE = 'x',
    WATCH_CREATE = 'c', /* or replace: nothing of what it held is kept */
    WATCH_UPDATE = 'u',
    WATCH_AGAIN = '=',   /* a call like an earlier one; no text */
    WATCH_MISSED = '?',  /* a call that could not be read; the text says why */
    WATCH_REFUSED = '!', /* the command was ended, or never started; the text says why */
};
