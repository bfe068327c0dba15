/* An ELF file, mapped for reading. */
#pragma once

#include <sys/stat.h>

#include "core/base/error.h"

struct symbol {
    const char *name;
    bool defined;
    bool dynamic; /* from .dynsym, which stripping leaves */
    bool global;  /* neither local nor weak */
    bool function;
    uint64_t address, size;
};

struct bytes {
    const char *data;
    size_t length;
    uint64_t address; /* where a section is loaded */
};

struct binary {
    struct bytes file;
    struct stat status;
    unsigned machine;       /* EM_X86_64, ... */
    char *interpreter;      /* NULL if it is static, or a library */
    bool changes_user;      /* setuid or setgid to someone else */
    bool stripped;          /* it has no .symtab */
    struct symbol *symbols; /* of both tables */
    size_t symbol_count;
    struct Elf *elf;
};

int binary_open(const char *path, struct binary **out, struct error *err);
void binary_free(struct binary *binary);
DEFINE_SCOPED(binary);

bool binary_is_library(const struct binary *binary); /* a static PIE looks like one too */
bool binary_defines(const struct binary *binary, const char *name);
bool binary_exports(const struct binary *binary, const char *name);
bool binary_imports(const struct binary *binary, const char *name); /* weak imports do not count */

/* The first symbol, defined or not, whose name passes a test such as text_starts; or NULL. */
const struct symbol *binary_symbol(const struct binary *binary,
                                   bool (*matches)(const char *name, const char *text),
                                   const char *text);

/* Decompressed if need be. `data` is NULL if there is no such section. */
struct bytes binary_section(const struct binary *binary, const char *name);

/* A section with data that `other` lacks, apart from those for debuggers; or NULL. */
const char *binary_extra_section(const struct binary *binary, const struct binary *other);

/* Replaces each `name` in the bytes by `other`, which is equally long and not empty. */
void bytes_rename(char *data, size_t length, const char *name, const char *other);

/*
 * Whether two files are equal; programs and libraries in what is loaded of them, apart from their
 * notes and from what Go records of its build. Where one holds its name, the other may hold its
 * own. The names are equally long, and may be empty.
 */
bool binary_files_alike(const char *one, const char *other, const char *one_name,
                        const char *other_name);

bool bytes_contain(struct bytes within, const char *text);

/*
 * Whether its constants hold `mark`. Write the mark with a "|" somewhere inside, which is left out
 * of the search, so that benchvet's own binary does not match.
 */
bool binary_has_mark(const struct binary *binary, const char *mark);
