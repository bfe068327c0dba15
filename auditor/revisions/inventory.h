/* A list of files and what they were like, to tell later whether they have changed. */
#pragma once

#include "core/base/digest.h"
#include "core/base/error.h"
#include "core/base/strset.h"

#define TOOL_FOLDER_TAG "CACHEDIR.TAG" /* by which a tool marks a folder as its own */

/* All 0 if the file is missing. */
struct stamp {
    unsigned mode;
    int64_t bytes, date_ns;
};

/* Of a link itself, and dated by its mtime, so that a copy by `cp -a` has the same. */
struct stamp stamp_in(const char *folder, const char *path);

/* Through links, and dated by its ctime, which no installer can set back. */
struct stamp stamp_of(const char *path);

bool stamp_equal(struct stamp one, struct stamp other);

/* Gives the file that stamp's date. */
void stamp_date(const char *folder, const char *path, struct stamp stamp);

/* The clock that dates files. */
int64_t stamp_now_ns(void);

char *file_link_target(const char *folder, const char *path); /* empty if it is no link */
struct digest file_checksum(const char *path);                /* empty if it cannot be read */

/* The characters are stored. */
enum item_role {
    ITEM_CHECKED_OUT = 'c',
    ITEM_BUILT = 'b',
    ITEM_INPUT = 'i',   /* outside the checkout, and read by the build */
    ITEM_PRODUCT = 'p', /* outside the checkout, and made by the build */
};

struct item {
    const char *path;
    enum item_role role;
    struct stamp stamp;
    struct digest content; /* may be empty */
};

/* `{0}` is empty. */
struct inventory {
    struct item *items;
    size_t count;
    struct strset paths;
};

/* Adds a copy of the item, unless one has its path. */
void inventory_add(struct inventory *inventory, struct item item);
const struct item *inventory_find(const struct inventory *inventory, const char *path);
void inventory_clear(struct inventory *inventory);

/* Adds all that `folder` holds, by relative paths, and each folder before its content. */
void inventory_add_folder(struct inventory *inventory, const char *folder, enum item_role role);

/* To and from the file `name` in `folder`. */
int inventory_save(const struct inventory *inventory, const char *folder, const char *name,
                   struct error *err);
bool inventory_load(struct inventory *inventory, const char *folder, const char *name);

/* Copies what the relative `paths` name from one folder into another, with their stamps. */
int files_copy(const char *from, const struct strlist *paths, const char *to, struct error *err);
