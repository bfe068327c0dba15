/* Where the calling process's control groups are. */
#pragma once

#include "probes/machine/sysroot.h"

#define SYS_CGROUP "sys/fs/cgroup"
#define SHIELD_NAME "benchvet.shield" /* the cpuset partition of `--shield` */
#define SYS_SHIELD SYS_CGROUP "/" SHIELD_NAME

/* Why no shield can be made here, with the remedy; NULL if one can. */
const char *cgroup_shield_obstacle(const struct sysroot *root);

/*
 * Adds the folders of its group under `controller` ("cpu", "cpuset") and of the ancestors, within
 * the sysroot and innermost first. Returns the cgroup version, or 0 if the machine does not say.
 * In a container only the last folders may exist.
 */
int cgroup_folders(const struct sysroot *root, const char *controller, struct strlist *out);
