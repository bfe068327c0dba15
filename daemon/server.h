/* Answers clients from within the daemon's one poll loop, and never waits for any of them. */
#pragma once

#include <poll.h>

#include "daemon/socket.h"

enum {
    SERVER_CLIENTS_MAX = 16, /* one more pushes out the oldest */
    SERVER_DESCRIPTORS = SERVER_CLIENTS_MAX + 1,
};

/* Gives a new reference. */
typedef json_t *server_answer(enum request request, void *context);

struct client {
    int fd; /* -1 in a free place */
    int64_t deadline_ns;
    char request[REQUEST_SIZE];
    size_t received;
    char *reply; /* NULL until the request is whole */
    size_t sent;
};

/* `{0}` is closed. */
struct server {
    int fd;
    char *path;  /* NULL while closed */
    ino_t inode; /* of the socket's file */
    server_answer *answer;
    void *context;
    struct client clients[SERVER_CLIENTS_MAX];
};

int server_open(struct server *server, const char *history, server_answer *answer, void *context,
                struct error *err);

/* Removes the socket. */
void server_clear(struct server *server);

/* False once the socket has been replaced, or removed as at a logout. */
bool server_reachable(const struct server *server);

/* Fills in what to wait for, and gives the time by which to call server_serve (or INT64_MAX). */
int64_t server_prepare(const struct server *server, struct pollfd fds[static SERVER_DESCRIPTORS]);

void server_serve(struct server *server, const struct pollfd fds[static SERVER_DESCRIPTORS],
                  int64_t now_ns);
