#include "cli/verb.h"

#define VERB(name) extern const struct verb verb_##name;
VERB_ROWS
#undef VERB

#define VERB(name) &verb_##name,
const struct verb *const verbs[] = {VERB_ROWS NULL};
