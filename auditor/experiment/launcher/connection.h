/* The launcher's process, and the messages to and from it. For client.c. */
#pragma once

#include <sys/types.h>

#include "auditor/experiment/launcher/protocol.h"
#include "core/base/cpuset.h"
#include "core/base/error.h"
#include "core/base/strbuf.h"
#include "core/base/strlist.h"

struct connection {
    pid_t pid;
    int socket;
    uint32_t serial;
};

/* Close it after a failure too. */
int connection_open(struct connection *connection, const struct cpuset *cpus, bool aslr_off,
                    struct error *err);
void connection_close(struct connection *connection);

/* One command of a request. `directory` may be NULL. */
struct strbuf connection_pack(const char *path, const char *directory,
                              const struct strlist *arguments, const struct strlist *environment,
                              const struct launch_conditions *conditions);

/* Starts the commands. The socket becomes readable when they have ended. */
int connection_send(struct connection *connection, struct launch_request request,
                    const int streams[static LAUNCH_STREAMS], const struct strbuf *commands,
                    struct error *err);

/* At least one result, and the last may come before the last command. */
int connection_receive(const struct connection *connection, struct launch_answer *out,
                       struct error *err);

/* Has the running command's tree sent `signal` (0: none), and killed if it stays. */
void connection_abort(const struct connection *connection, int signal);
