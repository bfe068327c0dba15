/* Reads a file of any size line by line, in constant memory, as a person would have seen it. */
#pragma once

#include <sys/types.h>

#include "core/base/units.h"

/* All styles drop byte order marks, terminal escapes and line ends. */
enum line_style {
    LINES_CONSOLE, /* a lone carriage return starts the line over, as on a terminal */
    LINES_DATA,    /* it ends the line unless that is erased; blanks at the end are dropped */
    LINES_LOG,     /* and so are the prefixes that CI systems and build tools add */
};

/* Asked now and then while a large input is read. True ends that with EINTR. May be NULL. */
typedef bool stop_test(void);

struct lines {
    size_t number;    /* of the current line, from 1 */
    bool starts;      /* false for the later pieces of a line longer than LIMIT_LINE_BYTES */
    bool ends;        /* false for its earlier pieces */
    bool cut;         /* the file ends here without a line end, so perhaps in mid-word */
    int64_t stamp_ns; /* the latest timestamp dropped; 0 if none */
    int failure;      /* the errno that ended the reading, or 0 */

    int fd;
    stop_test *stop;
    enum line_style style;
    off_t offset;
    bool exhausted, after_return;
    struct label test_number; /* "7:", as ctest put it before the previous line */
    size_t next, filled;
    char buffer[];
};

/* Reads the regular file `fd` from its start, leaving its offset alone. The caller frees it. */
struct lines *lines_new(int fd, enum line_style style, stop_test *stop);

/* The next line or piece, which may be changed and lasts until the next call; NULL at the end. */
char *lines_next(struct lines *lines);
