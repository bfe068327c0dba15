/* The verbs, each defined in its own file under cli/verbs/. */
#pragma once

#include "cli/verb.h"

extern const struct verb verb_check, verb_run, verb_wrap, verb_suite, verb_import, verb_show,
    verb_history, verb_compare, verb_verify, verb_bisect, verb_baseline, verb_rename, verb_report,
    verb_tui, verb_explain, verb_snapshot, verb_counters, verb_events, verb_query, verb_export,
    verb_merge, verb_prune, verb_cache, verb_tune, verb_lock, verb_daemon, verb_hold;

/* In the order of the overview, ending with NULL. */
extern const struct verb *const verbs[];
