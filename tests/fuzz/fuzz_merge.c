/*
 * A merged history's contents. Random bytes would only test SQLite's own checks, so the input is a
 * list of edits to the cells of a sound history. What is then merged must load and be shown.
 * It mostly waits for the disk, so run it with TMPDIR=/dev/shm.
 */
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/analysis.h"
#include "core/base/files.h"
#include "db/transfer.h"
#include "reports/documents/history/history_view.h"
#include "reports/documents/result/result.h"
#include "reports/export/json.h"
#include "reports/render/render.h"

#define FIXTURE "tests/fixtures/history/version-1.sql"

enum {
    EDIT_HEAD = 4 /* the column, which rows, the value's type, and its length */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *folder, *source_path, *target_path;
static unsigned char *sound;
static sqlite3_int64 sound_size;
static struct strlist updates;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static int add_update(__attribute__((unused)) void *context, __attribute__((unused)) int count,
                      char **values, __attribute__((unused)) char **names)
{
    strlist_add_owned(&updates, xasprintf("UPDATE OR REPLACE %s SET %s = ?1 WHERE chosen(?2)",
                                          values[0], values[1]));
    return 0;
}

static void clean_up(void)
{
    unlink(source_path);
    unlink(target_path);
    rmdir(folder);
}

static void set_up(void)
{
    AUTO(strbuf) struct strbuf script = {0};
    sqlite3 *db = NULL;

    folder = xasprintf("%s/benchvet-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    require(mkdtemp(folder) && file_read(FIXTURE, 1 << 20, &script, NULL) == 0);
    source_path = xasprintf("%s/source.db", folder);
    target_path = xasprintf("%s/target.db", folder);
    atexit(clean_up);
    sqlite3_open(":memory:", &db);
    require(sqlite3_exec(db, script.data, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_exec(db,
                 "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
                 " WHERE t.type = 'table'",
                 add_update, NULL, NULL);
    sound = sqlite3_serialize(db, "main", &sound_size, 0);
    sqlite3_close(db);
}

/* Picks rows by the bits of its argument, in turn. */
static void chosen(sqlite3_context *context, __attribute__((unused)) int count,
                   sqlite3_value **values)
{
    unsigned *row = sqlite3_user_data(context);

    sqlite3_result_int(context, sqlite3_value_int(values[0]) >> ((*row)++ % 8) & 1);
}

static void edit(sqlite3 *db, const uint8_t *head, const uint8_t *bytes, size_t length)
{
    sqlite3_stmt *update = NULL;
    union {
        int64_t integer;
        double real;
    } number = {0};

    memcpy(&number, bytes, length < sizeof number ? length : sizeof number);
    sqlite3_prepare_v2(db, updates.items[head[0] % updates.count], -1, &update, NULL);
    if (head[2] % 4 == 0)
        sqlite3_bind_int64(update, 1, number.integer);
    else if (head[2] % 4 == 1)
        sqlite3_bind_double(update, 1, number.real);
    else if (head[2] % 4 == 2)
        sqlite3_bind_text(update, 1, (const char *)bytes, (int)length, SQLITE_STATIC);
    sqlite3_bind_int(update, 2, head[1]);
    sqlite3_step(update);
    sqlite3_finalize(update);
}

static void write_source(const uint8_t *data, size_t size)
{
    sqlite3 *db = NULL;
    unsigned row = 0;

    require(file_replace(source_path, sound, (size_t)sound_size, NULL) == 0);
    sqlite3_open(source_path, &db);
    sqlite3_create_function(db, "chosen", 1, SQLITE_UTF8, &row, chosen, NULL, NULL);
    sqlite3_exec(db, "PRAGMA synchronous = OFF; BEGIN", NULL, NULL, NULL);
    for (size_t at = 0, length; at + EDIT_HEAD <= size; at += EDIT_HEAD + length) {
        size_t left = size - at - EDIT_HEAD;

        length = data[at + EDIT_HEAD - 1] % 64U < left ? data[at + EDIT_HEAD - 1] % 64U : left;
        edit(db, data + at, data + at + EDIT_HEAD, length);
    }
    sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(db);
}

static void show_all(struct history *history, size_t expected)
{
    AUTO(run_list) struct run_list list = {0};
    AUTO(strbuf) struct strbuf text = {0};
    SCOPED(document) document = document_new();

    require(history_list(history, &(struct run_filter){0}, 0, SIZE_MAX, &list, NULL) == 0);
    require(list.count == expected);
    history_view_runs(document, &list);
    for (size_t i = 0; i < list.count; i++) {
        SCOPED(run) run = NULL;

        require(select_id(history, list.items[i].run->id, &run, NULL) == 0 && run->foreign);
        result_view(document, &(struct result){.run = run, .facts = true}, VIEW_FULL);
        result_view(document, &(struct result){.run = run, .full = true}, VIEW_REPORT);
        json_decref(json_from_run(run, true));
    }
    render_text(document, &(struct text_style){.width = 80}, &text);
    require(!strchr(strbuf_text(&text), '\x1b'));
    render_html(document, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(transfer) struct transfer transfer = {.analyse = run_analyse};
    SCOPED(history) history = NULL;
    struct error err;

    if (!sound)
        set_up();
    write_source(data, size);
    unlink(target_path);
    require(history_open(target_path, HISTORY_WRITE, &history, &err) == 0);

    bool merged = transfer_merge(history, source_path, &transfer, &err) == 0;
    show_all(history, merged ? transfer.added : 0);
    return 0;
}
