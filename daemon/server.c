#include "daemon/server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "daemon/socket.h"

#define PATIENCE_NS (5 * NS_PER_S) /* for the whole exchange, so that dribbling does not help */

static void dismiss(struct client *client)
{
    descriptor_drop(&client->fd);
    free(client->reply);
    *client = (struct client){.fd = -1};
}

static ino_t inode_of(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 ? status.st_ino : 0;
}

int server_open(struct server *server, const char *history, server_answer *answer, void *context,
                struct error *err)
{
    char *path = NULL;
    const int fd = socket_listen(history, &path, err);

    if (fd < 0)
        return fd;
    *server = (struct server){
        .fd = fd, .path = path, .inode = inode_of(path), .answer = answer, .context = context};
    for (size_t i = 0; i < SERVER_CLIENTS_MAX; i++)
        server->clients[i].fd = -1;
    return 0;
}

void server_clear(struct server *server)
{
    if (!server->path)
        return;
    for (size_t i = 0; i < SERVER_CLIENTS_MAX; i++)
        dismiss(&server->clients[i]);
    if (server_reachable(server))
        unlink(server->path);
    close(server->fd);
    free(server->path);
    *server = (struct server){0};
}

bool server_reachable(const struct server *server)
{
    return server->inode && inode_of(server->path) == server->inode;
}

int64_t server_prepare(const struct server *server, struct pollfd fds[static SERVER_DESCRIPTORS])
{
    int64_t deadline_ns = INT64_MAX;

    for (size_t i = 0; i < SERVER_CLIENTS_MAX; i++) {
        const struct client *client = &server->clients[i];

        fds[i] = (struct pollfd){.fd = client->fd, .events = client->reply ? POLLOUT : POLLIN};
        if (client->fd >= 0 && client->deadline_ns < deadline_ns)
            deadline_ns = client->deadline_ns;
    }
    fds[SERVER_CLIENTS_MAX] = (struct pollfd){.fd = server->fd, .events = POLLIN};
    return deadline_ns;
}

/* This and the next give false when the exchange is over, for better or worse. */
static bool receive(const struct server *server, struct client *client)
{
    const ssize_t got = read(client->fd, client->request + client->received,
                             sizeof client->request - client->received);

    if (got <= 0)
        return got < 0 && errno == EAGAIN;
    client->received += (size_t)got;

    const enum request request = request_parse(client->request, client->received);
    if (request == REQUEST_PARTIAL || request == REQUEST_GARBLED)
        return request == REQUEST_PARTIAL;

    json_t *reply = server->answer(request, server->context);
    client->reply = json_dumps(reply, JSON_COMPACT);
    json_decref(reply);
    return client->reply != NULL;
}

static bool respond(struct client *client)
{
    const char *rest = client->reply + client->sent;
    const ssize_t put = send(client->fd, rest, strlen(rest), MSG_NOSIGNAL);

    if (put < 0)
        return errno == EAGAIN;
    client->sent += (size_t)put;
    return rest[put] != '\0';
}

static void attend(const struct server *server, struct client *client)
{
    if ((!client->reply && !receive(server, client)) || (client->reply && !respond(client)))
        dismiss(client);
}

/* One at a time, so that a flood of them cannot keep the loop from its other work. */
static void admit(struct server *server, int64_t now_ns)
{
    AUTO_CLOSE int fd = accept4(server->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct client *place = &server->clients[0];

    if (fd < 0 || !socket_trusts(fd))
        return;
    for (size_t i = 1; i < SERVER_CLIENTS_MAX; i++)
        if (server->clients[i].deadline_ns < place->deadline_ns) /* a free place has 0 */
            place = &server->clients[i];
    dismiss(place);
    place->fd = descriptor_take(&fd);
    place->deadline_ns = now_ns + PATIENCE_NS;
    attend(server, place);
}

void server_serve(struct server *server, const struct pollfd fds[static SERVER_DESCRIPTORS],
                  int64_t now_ns)
{
    for (size_t i = 0; i < SERVER_CLIENTS_MAX; i++) {
        struct client *client = &server->clients[i];

        if (client->fd >= 0 && fds[i].revents)
            attend(server, client);
        if (client->fd >= 0 && now_ns >= client->deadline_ns)
            dismiss(client);
    }
    if (fds[SERVER_CLIENTS_MAX].revents)
        admit(server, now_ns);
}
