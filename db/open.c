/*
 * Opening a history: telling it from other files before SQLite may write to one.
 *
 * SQLite finds the write-ahead log by its name alone, and applies it to any file that is put at the
 * history's path. So a writer that lives long has no connection between its writes, and leaves no
 * log behind. Each write opens whatever is at the path then.
 */
#include "db/history.h"

#include <endian.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "db/schema.h"

#define PATIENCE_NS (60 * NS_PER_S)
#define BRIEF_PATIENCE_NS (200 * NS_PER_MS)
#define POLL_NS (2 * NS_PER_MS)

enum {
    STEPS_BETWEEN_STOPS = 2000 /* of SQLite's virtual machine: about a hundred rows */
};

#define HEADER_MAGIC "SQLite format 3"
#define FORMAT_WITH_LOG 2

/* The start of an SQLite file. Its numbers are big-endian. */
struct header {
    char magic[sizeof HEADER_MAGIC];
    uint8_t page_size[2], write_format, read_format, others[40];
    uint32_t user_version, incremental_vacuum, application_id;
};

/* Polls evenly: SQLite's own handler backs off, and so misses the pauses of a long merge. */
static int wait_for_turn(void *context, int attempts)
{
    struct history *history = context;

    if (attempts == 0)
        history->waiting_since_ns = clock_monotonic_ns();
    if (clock_monotonic_ns() - history->waiting_since_ns >= history->patience_ns)
        return 0;
    clock_sleep_ns(POLL_NS);
    return 1;
}

static void connect(struct history *history, const char *name, int flags)
{
    if (history->rc < 0)
        return;
    if (sqlite3_open_v2(name, &history->db, flags | SQLITE_OPEN_URI, NULL) != SQLITE_OK) {
        sql_fail_last(history);
        return;
    }
    sqlite3_busy_handler(history->db, wait_for_turn, history);
    /* The file may come from anyone, and benchvet makes no triggers. */
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
}

/* Always by a URI, escaped throughout, so that no file's name means anything to SQLite. */
static void connect_file(struct history *history, const char *parameters, int flags)
{
    AUTO(strbuf) struct strbuf uri = {0};

    strbuf_add(&uri, history->path[0] == '/' ? "file:" : "file:./");
    for (const char *at = history->path; *at; at++)
        strbuf_printf(&uri, "%%%02x", (unsigned char)*at);
    strbuf_add(&uri, parameters);
    connect(history, uri.data, flags);
}

/*
 * Any statement could roll back or checkpoint another program's journal, so look at the bytes. They
 * are read through SQLite's descriptor: closing one of our own would drop this process's locks.
 * True if it is a history that uses a write-ahead log.
 */
static bool check_header(struct history *history)
{
    struct header header = {0};
    sqlite3_file *file = NULL;
    struct stat status;

    if (history->rc < 0 || stat(history->path, &status) < 0 || status.st_size == 0)
        return false;
    sqlite3_file_control(history->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    file->pMethods->xRead(file, &header, sizeof header, 0);
    if (memcmp(header.magic, HEADER_MAGIC, sizeof HEADER_MAGIC) != 0)
        sql_fail(history, EBADMSG,
                 "%s is not a benchvet history, or is damaged, and was left as it is; check the "
                 "path, or move the file away",
                 history->path);
    else if (be32toh(header.application_id) != HISTORY_APPLICATION_ID)
        sql_fail(history, EBADMSG,
                 "%s is another program's database, not a benchvet history, and was left as it is; "
                 "check the path",
                 history->path);
    schema_refuse_newer(history, (int32_t)be32toh(header.user_version));
    return history->rc == 0 && header.read_format == FORMAT_WITH_LOG;
}

/* -1 if there is none. */
static off_t log_size(const struct history *history)
{
    AUTO_FREE char *resolved = path_resolved(history->path);
    AUTO_FREE char *log = xasprintf("%s-wal", resolved);
    struct stat status;

    return stat(log, &status) == 0 ? status.st_size : -1;
}

static bool is_writable(const char *path)
{
    AUTO_FREE char *resolved = realpath(path, NULL);
    AUTO_FREE char *folder = path_folder(resolved ? resolved : path);

    return (!resolved || eaccess(resolved, W_OK) == 0) && eaccess(folder, W_OK | X_OK) == 0;
}

/* Goes on with a private copy, which can be migrated although the file must not change. */
static void switch_to_copy(struct history *history)
{
    struct history original = *history;

    history->db = NULL;
    history->prepared = NULL;
    history->prepared_count = 0;
    connect(history, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (history->exists && history->rc == 0) {
        sqlite3_backup *copy = sqlite3_backup_init(history->db, "main", original.db, "main");
        int result = copy ? sqlite3_backup_step(copy, -1) : SQLITE_ERROR;

        if (sqlite3_backup_finish(copy) != SQLITE_OK || result != SQLITE_DONE)
            sql_fail_last(history);
    }
    sql_disconnect(&original);
    schema_migrate(history);
}

/* Takes no locks and makes no files. Without a log, the file alone is the whole history. */
static void reconnect_without_log(struct history *history)
{
    sql_disconnect(history);
    history->rc = 0;
    connect_file(history, "?immutable=1", SQLITE_OPEN_READONLY);
}

/* Gives the version. */
static int64_t connect_reader(struct history *history)
{
    /* Only a connection that may write removes the log's files when it closes. */
    connect_file(history, "", SQLITE_OPEN_READWRITE);

    bool logs = check_header(history);
    /* Any other would fail to make them, or leave some that the owner cannot write. */
    if (logs && !is_writable(history->path) && log_size(history) < 0)
        reconnect_without_log(history);

    int64_t version = schema_read_version(history);
    /* A full disk has no room for them. */
    if (logs && (history->rc == -ENOSPC || history->rc == -EIO) && log_size(history) <= 0) {
        reconnect_without_log(history);
        version = schema_read_version(history);
    }
    return version;
}

static void open_for_reading(struct history *history)
{
    int64_t version = history->exists ? connect_reader(history) : 0;

    history->exists = version > 0;
    if (history->rc == 0 && version < schema_version)
        switch_to_copy(history);
}

/* A log needs memory shared between all users of the file, which a network cannot give. */
static bool is_remote(const char *path)
{
    static const uint32_t remote[] = {NFS_SUPER_MAGIC,
                                      SMB_SUPER_MAGIC,
                                      0xff534d42 /* CIFS */,
                                      0xfe534d42 /* SMB2 */,
                                      V9FS_MAGIC,
                                      AFS_SUPER_MAGIC,
                                      0x00c36400 /* Ceph */,
                                      0x0bd00bd0 /* Lustre */,
                                      0x65735546 /* FUSE */,
                                      0x47504653 /* GPFS */,
                                      0x19830326 /* BeeGFS */,
                                      0x01161970 /* GFS2 */,
                                      OCFS2_SUPER_MAGIC,
                                      0xaad7aaea /* PanFS */,
                                      0x20030528 /* OrangeFS */};
    struct statfs status;

    if (statfs(path, &status) < 0)
        return false;
    for (size_t i = 0; i < ARRAY_LEN(remote); i++)
        if ((uint32_t)status.f_type == remote[i])
            return true;
    return false;
}

/*
 * With a write-ahead log, readers and the writer never wait for each other. Switching fails at once
 * while another process reads; the history works either way, and the next writer tries again.
 */
static void prefer_log(struct history *history)
{
    if (history->rc == 0)
        sqlite3_exec(history->db,
                     history->single_file || is_remote(history->path)
                         ? "PRAGMA journal_mode = DELETE"
                         : "PRAGMA journal_mode = WAL",
                     NULL, NULL, NULL);
}

/* Reads the ends of the tables that every run is appended to, so that damage shows beforehand. */
static void probe_tables(struct history *history)
{
    sql_run(history,
            "SELECT (SELECT max(key) FROM stored_run), (SELECT max(run) FROM stored_benchmark),"
            " (SELECT max(run) FROM stored_metric), (SELECT max(rowid) FROM stored_samples),"
            " (SELECT max(fact_set) FROM stored_fact), (SELECT max(run) FROM stored_run_finding)",
            NULL);
}

static void open_for_writing(struct history *history)
{
    AUTO_FREE char *folder = path_folder(history->path);

    if (history->rc == 0 && !history->exists) {
        history->rc = folder_make(folder, 0700, &history->failure);
        if (history->rc < 0)
            error_prefix(&history->failure, "cannot make the history %s", history->path);
    }
    if (!is_writable(history->path))
        sql_fail(
            history, EACCES,
            "cannot write the history %s: %s; check its permissions and its folder's, or choose "
            "another with --db",
            history->path, strerror(errno));
    connect_file(history, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    check_header(history);
    /* Before the switch to a log, so that the header of a file that is not empty is always ours. */
    if (schema_read_version(history) < schema_version && history->rc == 0)
        schema_migrate(history);
    probe_tables(history);
    prefer_log(history);
    sql_script(history, "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304");
    history->exists = true;
}

static void look_at_path(struct history *history)
{
    struct stat status;

    history->exists = stat(history->path, &status) == 0;
    if (!*history->path)
        sql_fail(history, EINVAL, "the history's path is empty; give --db a file's name");
    else if (history->exists && !S_ISREG(status.st_mode))
        sql_fail(history, EINVAL, "the history %s is %s; name a file, such as history.db",
                 history->path, S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    else if (!history->exists && errno != ENOENT)
        sql_fail(history, errno, "cannot reach the history %s: %s; choose another with --db",
                 history->path, strerror(errno));
}

/* Closing would copy the log into a file that is to stay as it is. */
static void spare_refused_file(struct history *history)
{
    if (history->rc < 0 && history->db && log_size(history) > 0)
        sqlite3_db_config(history->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

static void reconnect(struct history *history)
{
    history->reconnect = NULL; /* while it migrates */
    look_at_path(history);
    open_for_writing(history);
    history->reconnect = reconnect;
    spare_refused_file(history);
    /* Callers go on after a failure, and some of SQLite's functions take no NULL. */
    if (!history->db)
        sqlite3_open(":memory:", &history->db);
}

int history_open(const char *path, enum history_mode mode, struct history **out, struct error *err)
{
    SCOPED(history) history = xmalloc(sizeof *history);

    *history = (struct history){
        .path = xstrdup(path),
        .patience_ns = mode == HISTORY_WRITE_BRIEFLY ? BRIEF_PATIENCE_NS : PATIENCE_NS,
        .claims_fd = -1,
    };
    look_at_path(history);
    if (mode == HISTORY_READ || (mode == HISTORY_AMEND && !history->exists))
        open_for_reading(history);
    else
        open_for_writing(history);
    if (mode == HISTORY_READ)
        sql_script(history, "PRAGMA query_only = 1");
    spare_refused_file(history);
    if (history->rc < 0)
        return error_set(err, -history->rc, "%s", history->failure.message);
    if (mode == HISTORY_WRITE) {
        history->reconnect = reconnect;
        sql_disconnect(history);
    }
    *out = TAKE(history);
    return 0;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    sql_disconnect(history);
    descriptor_drop(&history->claims_fd);
    free(history->path);
    free(history);
}

const char *history_path(const struct history *history)
{
    return history->path;
}

void history_stop_when(struct history *history, int (*stop)(void *context), void *context)
{
    sqlite3_progress_handler(history->db, STEPS_BETWEEN_STOPS, stop, context);
}
