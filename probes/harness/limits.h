/* What the readers refuse to go beyond. docs/import.md states the main figures. */
#pragma once

enum {
    LIMIT_FILE_BYTES = 1 << 30,       /* of a file that is imported, or one JSON document */
    LIMIT_UNPACKED_BYTES = 256 << 20, /* of what is held in memory: a pipe, gzip, UTF-16 */
    LIMIT_LINE_BYTES = 64 << 10,      /* also of a name. JSON may have longer lines */
    LIMIT_UNSTOPPED_BYTES = 1 << 20,  /* an interrupt never keeps this much from being read */
    LIMIT_JSON_DEPTH = 64,
    LIMIT_JSON_VALUES = 30000000,
    LIMIT_JSON_CONTAINERS = 5000000, /* arrays and objects, which cost the most memory */
    LIMIT_FOLDER_DEPTH = 8,
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    LIMIT_SAMPLES = 50000, /* a few bytes of histogram reach it */
#else
    LIMIT_SAMPLES = 50000000,
#endif
    LIMIT_BENCHMARKS = 250000, /* over all runs of a file */
    LIMIT_METRICS = 256,       /* of one benchmark */
    LIMIT_PARAMETERS = 256,    /* likewise; further ones are left out */
};
