/*
 * The build cache: a folder for each key, which never moves, as builds record their own path. All
 * these paths are equally long. Any number of processes may use the cache at once, and an entry
 * that one of them holds is never removed.
 */
#pragma once

#include "core/base/error.h"

#define CACHE_TREE "tree" /* the folder of an entry that holds the project's files */

/* $XDG_CACHE_HOME/benchvet/builds, by default under ~/.cache. Without links, once it exists. */
char *cache_folder(void);

/* $BENCHVET_CACHE_GIB, by default 10 GiB. */
int cache_limit(uint64_t *out_bytes, struct error *err);

struct cache_entry {
    char *folder; /* without links; it exists once the entry has been emptied */
    int lock_fd;
    int64_t lock_at;
};

/* Holds the entry for `key`, which is any text, whether or not there is one yet. */
int cache_hold(const char *key, struct cache_entry **out, struct error *err);
void cache_entry_free(struct cache_entry *entry);
DEFINE_SCOPED(cache_entry);

bool cache_is_complete(const struct cache_entry *entry);

/*
 * To fill an entry: claim it, see that it is still incomplete, empty it, write, complete it, and
 * give up the claim. A claim is refused, without waiting, while someone else has it.
 */
bool cache_claim(const struct cache_entry *entry);
void cache_unclaim(const struct cache_entry *entry);
int cache_empty(const struct cache_entry *entry, struct error *err);

/* `commit` and `content` describe it in listings. Then trims the cache to its limit. */
int cache_complete(const struct cache_entry *entry, const char *commit, const char *content,
                   struct error *err);

/* Notes the present size of a complete entry. */
void cache_weigh(const struct cache_entry *entry);

/* Removes what a claimed entry holds. */
void cache_discard(const struct cache_entry *entry);

struct cache_item {
    char *folder;
    char *commit, *content; /* NULL while it is incomplete */
    uint64_t bytes;
    int64_t used_ns; /* since 1970 */
};

/* The most recently used first. `{0}` is empty. */
struct cache_items {
    struct cache_item *items;
    size_t count;
};

void cache_list(struct cache_items *out);
void cache_items_clear(struct cache_items *items);

/* Of the entries that nobody holds, removes the incomplete, and the oldest beyond the limit. */
int cache_trim(uint64_t limit_bytes, struct error *err);
