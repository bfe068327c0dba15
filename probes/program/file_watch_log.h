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

/*
 * It can also record each process of a linker, in a folder with these files. Items end with a NUL.
 * LINK_FILES has a record for each file that the linker wrote, or read and the build had made, by
 * the linker's name for it. What it read is kept there too, named by the offset of its record.
 */
#define LINK_WORDS "cmdline"
#define LINK_VARIABLES "environ"
#define LINK_FOLDER "cwd" /* a symbolic link */
#define LINK_FILES "files"
