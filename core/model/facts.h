/*
 * Facts: what was observed about a machine or a program. Every fact is declared in the catalogue,
 * core/model/catalogue/, whose row `FACT(CPU_TURBO, .key = "cpu.turbo", ...)` defines
 * FACT_CPU_TURBO.
 */
#pragma once

#include "core/base/cpuset.h"
#include "core/base/digest.h"
#include "core/base/strlist.h"

enum fact_class {
    CLASS_HARDWARE,
    CLASS_SETTINGS,
    CLASS_WORKLOAD,
    CLASS_VOLATILE, /* moves by itself: in no fingerprint and no difference */
    CLASS_COUNT,
};

enum fact_type {
    TYPE_TEXT,
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_BOOL,
    TYPE_LIST, /* sorted, distinct words */
    TYPE_CPUS, /* a CPU list such as "4-7" */
    TYPE_COUNT,
};

enum fact_state {
    FACT_PRESENT,
    FACT_ABSENT,
    FACT_DENIED,
    FACT_STATE_COUNT,
};

extern const char *const fact_class_names[CLASS_COUNT];
extern const char *const fact_type_names[TYPE_COUNT];
extern const char *const fact_state_names[FACT_STATE_COUNT];

enum fact_id {
#define FACT(id, ...) FACT_##id,
#include "core/model/catalogue/all.def"
#undef FACT
    FACT_ID_COUNT,
};

struct fact_spec {
    const char *key; /* one that ends in "." is a family: "mitigation." holds "mitigation.mds" */
    enum fact_class class;
    enum fact_type type;
    const char *unit;  /* NULL if none */
    const char *label; /* for people: "turbo" */
    unsigned impact;   /* 0 to 100: how likely a difference in it is to explain one in speed */
    bool unhashed;     /* left out of the fingerprint: it differs between users or logins */
    const char *usual; /* a value that is left out, so that a new fact keeps old fingerprints */
};

extern const struct fact_spec fact_catalogue[FACT_ID_COUNT];

/* The row that declares `key` or its family; NULL for a fact that a later release stored. */
const struct fact_spec *fact_spec_find(const char *key);

struct fact {
    char *key;
    enum fact_class class;
    enum fact_type type;
    enum fact_state state;
    char *value;  /* canonical text: "8", "0.25", "true", "a,b", "4-7". NULL unless present */
    char *reason; /* why it is unknown. NULL if present */
};

/* Sorted by key. Setting a fact again replaces it. */
struct facts {
    struct fact *items;
    size_t count;
};

struct facts *facts_new(void);
void facts_free(struct facts *facts);
DEFINE_SCOPED(facts);

/* Copies one fact in, whether or not the catalogue knows it; or all of `more`. */
void facts_put(struct facts *facts, const struct fact *fact);
void facts_extend(struct facts *facts, const struct facts *more);

void facts_set_text(struct facts *facts, enum fact_id id, const char *value);
void facts_set_integer(struct facts *facts, enum fact_id id, int64_t value);
void facts_set_real(struct facts *facts, enum fact_id id, double value);
void facts_set_bool(struct facts *facts, enum fact_id id, bool value);
void facts_set_list(struct facts *facts, enum fact_id id, const struct strlist *value);
void facts_set_cpus(struct facts *facts, enum fact_id id, const struct cpuset *value);
void facts_set_member(struct facts *facts, enum fact_id family, const char *name,
                      const char *value);

/* Records that a fact is unknown, and why. */
void facts_mark(struct facts *facts, enum fact_id id, enum fact_state state, const char *reason);
void facts_mark_member(struct facts *facts, enum fact_id family, const char *name,
                       enum fact_state state, const char *reason);

/* NULL if it was neither set nor marked. */
const struct fact *facts_find(const struct facts *facts, const char *key);
const struct fact *facts_get(const struct facts *facts, enum fact_id id);

/* These give NULL or false unless the fact is present. */
const char *facts_text(const struct facts *facts, enum fact_id id);
bool facts_integer(const struct facts *facts, enum fact_id id, int64_t *out);
bool facts_real(const struct facts *facts, enum fact_id id, double *out);
bool facts_bool(const struct facts *facts, enum fact_id id, bool *out);
bool facts_list(const struct facts *facts, enum fact_id id, struct strlist *out);
bool facts_cpus(const struct facts *facts, enum fact_id id, struct cpuset *out);

/* Hashes the present facts of one class. Empty if there is none. */
struct digest facts_fingerprint(const struct facts *facts, enum fact_class class);
