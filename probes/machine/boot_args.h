/* The kernel's command line, read as the kernel reads it. */
#pragma once

#include "core/base/cpuset.h"
#include "core/base/strlist.h"

struct boot_arg {
    char *name;  /* with "_" for "-", which the kernel treats alike */
    char *value; /* without quotes; NULL if there is no "=" */
};

/* In their order. `{0}` is empty. */
struct boot_args {
    struct boot_arg *items;
    size_t count;
};

/* Any text parses. What follows "--" belongs to init, and is left out. */
void boot_args_parse(const char *line, struct boot_args *out);

/* The last of that name, which is the one that counts; NULL if there is none. */
const struct boot_arg *boot_args_find(const struct boot_args *args, const char *name);

/* What an argument bears on, as bits. */
enum boot_topic {
    BOOT_TOPIC_ISOLATION = 1,
    BOOT_TOPIC_MITIGATION = 2,
    BOOT_TOPIC_TUNING = 4,
    BOOT_TOPIC_SPEED = 7, /* any of them. The rest names disks, hosts and consoles */
};

/* The arguments on those topics, as a command line. */
char *boot_args_format(const struct boot_args *args, enum boot_topic topics);

void boot_args_clear(struct boot_args *args);

/*
 * Reads the value of isolcpus: flags, then a CPU list. Adds the known flags, or "domain" if there
 * is none. False if the kernel would ignore it. `last_cpu` is as for cpuset_parse.
 */
bool isolcpus_parse(const char *value, int last_cpu, struct strlist *flags, struct cpuset *cpus);
