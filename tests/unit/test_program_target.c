#include "tests/unit/support/unit.h"

#include <sys/stat.h>

#include "core/base/random.h"
#include "core/base/text.h"
#include "probes/program/shell.h"
#include "probes/program/target.h"
#include "probes/program/variables.h"

static void add_program(const struct scratch *folder, const char *name, const char *content)
{
    AUTO_FREE char *path = scratch_path(folder, name);

    scratch_write(folder, name, content);
    assert_int_equal(chmod(path, 0755), 0);
}

/* Resolves shell text in a folder whose bin/ holds empty stand-ins for the usual programs. */
static struct target resolve(const struct scratch *folder, const char *text)
{
    static const char *const programs[] = {"bin/env",     "bin/taskset", "bin/nice",  "bin/timeout",
                                           "bin/setarch", "bin/sh",      "bin/cargo", "bin/cat",
                                           "bin/tool",    "app",         "sub/app",   "time"};
    AUTO_FREE char *bin = scratch_path(folder, "bin");
    AUTO_FREE char *line = xasprintf("cd %s; %s", folder->path, text);
    AUTO(strlist) struct strlist argv = {0};
    AUTO(pairs) struct pairs env = {0};

    for (size_t i = 0; i < ARRAY_LEN(programs); i++)
        add_program(folder, programs[i], "");
    pairs_set(&env, "PATH", bin);
    pairs_set(&env, "KEPT", "yes");
    strlist_split(&argv, "sh -ec", " ");
    strlist_add(&argv, line);
    return target_resolve(&argv, &env);
}

TEST(the_program_is_found_behind_what_starts_it)
{
    static const char *const cases[][2] = {
        {"./app", "/app"},
        {"./a\\\npp", "/app"},
        {"taskset -c 0,2 ./app -c 1", "/app"},
        {"nice -n 5 nice -n5 nice --adjustment=5 nice --adjustment 5 nice -5 tool", "/bin/tool"},
        {"timeout -s KILL -- 5 env -u A B=1 ./app", "/app"},
        {"setarch $(uname -m) -R setarch -R ./app", "/app"},
        {"env -C sub ./app", "/sub/app"},
        {"cd sub && exec './app' <in 2>&1", "/sub/app"},
        {"cat in | tool | cat", "/bin/tool"},
        {"for i in 1 2; do tool; \"./app\" $i; done # cargo", "/app"},
        {"sh -c 'taskset 1 ./app'", "/app"},
        {"./time tool", "/time"},
        {"taskset", "/bin/taskset"},
        {"echo only builtins", "/bin/sh"},
    };
    SCOPED(scratch) folder = scratch_new();

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO(target) struct target target = resolve(folder, cases[i][0]);

        assert_non_null(target.path);
        assert_string_equal(text_after(target.path, folder->path), cases[i][1]);
    }
}

TEST(what_cannot_be_found_has_a_reason)
{
    static const char *const cases[][2] = {
        {"$(which tool)", "only running the shell"},
        {"cd $NOT_SET && ./app", "only running the shell"},
        {"app", "write ./app"},
        {"./missing", "does not exist"},
        {"./sub", "not an executable file"},
        {"./itself", "leads to no program"},
    };
    SCOPED(scratch) folder = scratch_new();

    add_program(folder, "itself", "#!./itself\n");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO(target) struct target target = resolve(folder, cases[i][0]);

        assert_null(target.path);
        assert_contains(target.reason, cases[i][1]);
    }
}

TEST(the_environment_follows_the_route)
{
    SCOPED(scratch) folder = scratch_new();
    AUTO(target)
    struct target set = resolve(folder, "export A=1; X=1 cat; B=${KEPT}! env -u KEPT C=3 ./app");
    AUTO(target) struct target cleared = resolve(folder, "env -i D=4 ./app");

    assert_string_equal(pairs_get(&set.context.environment, "A"), "1");
    assert_string_equal(pairs_get(&set.context.environment, "B"), "yes!");
    assert_string_equal(pairs_get(&set.context.environment, "C"), "3");
    assert_null(pairs_get(&set.context.environment, "X"));
    assert_null(pairs_get(&set.context.environment, "KEPT"));
    assert_int_equal(cleared.context.environment.count, 1);
}

TEST(a_script_leads_to_its_interpreter)
{
    SCOPED(scratch) folder = scratch_new();

    add_program(folder, "script", "#! bin/env -S A='1 2' tool -x \nbody\n");
    AUTO(target) struct target target = resolve(folder, "./script");
    assert_true(text_ends(target.path, "/bin/tool") && text_ends(target.script, "/script"));
    assert_string_equal(pairs_get(&target.context.environment, "A"), "1 2");
}

TEST(a_shell_script_is_followed_only_where_it_is_plain)
{
    static const char *const cases[][2] = {
        {"#!bin/sh\n# it's plain\nset -e\nexport A=1\ncd sub\nexec ./app \"$@\"\n", "/sub/app"},
        {"#!bin/sh\n./app\ntool\n", "/bin/sh"},
        {"#!bin/sh\nif test -e x; then cd sub; fi\n./app\n", "/bin/sh"},
        {"#!bin/sh\nexec \"$(dirname \"$0\")/app\"\n", "/bin/sh"},
    };
    SCOPED(scratch) folder = scratch_new();

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        add_program(folder, "script", cases[i][0]);
        AUTO(target) struct target direct = resolve(folder, "./script");
        AUTO(target) struct target named = resolve(folder, "sh script");

        assert_string_equal(text_after(direct.path, folder->path), cases[i][1]);
        assert_string_equal(named.path, direct.path);
        assert_string_equal(named.script, direct.script);
    }
}

TEST(a_launcher_is_the_end_of_what_can_be_seen)
{
    SCOPED(scratch) folder = scratch_new();
    AUTO(target) struct target target = resolve(folder, "nice cargo bench");
    AUTO_FREE char *description = target_describe(&target);

    assert_non_null(target.launcher);
    assert_contains(description,
                    "/bin/cargo, behind sh, nice, and not the programs that it starts");
}

TEST(any_shell_text_is_read_to_its_end)
{
    static const char alphabet[] = "a1 \n\\'\"`$(){}<>&|;#~/=*";
    struct random random = {1};
    const struct pairs environment = {0};

    for (int trial = 0; trial < 20000; trial++) {
        const size_t length = random_below(&random, 12);
        AUTO_FREE char *text = xcalloc(length + 1, 1);
        AUTO(strlist) struct strlist words = {0};

        for (size_t i = 0; i < length; i++)
            text[i] = alphabet[random_below(&random, sizeof(alphabet) - 1)];
        const char *rest = shell_read_command(text, &environment, &words);
        assert_true(!rest || (rest > text && rest <= text + length));
    }
}

TEST(only_variables_that_affect_speed_are_kept)
{
    static const char *const cases[][3] = {
        {"MALLOC_ARENA_MAX", "2", "2"},
        {"MALLOC_TRIM_THRESHOLD_", "1", "1"},
        {"_RJEM_MALLOC_CONF", "narenas:1", "narenas:1"},
        {"RAYON_NUM_THREADS", "4", "4"},
        {"GOGC", "off", "off"},
        {"JAVA_TOOL_OPTIONS", "-Xmx2g -Ddb.password=x -XX:+UseZGC -XX:OnError=x",
         "-Xmx2g -XX:+UseZGC"},
        {"NODE_OPTIONS", "--require secret.js", NULL},
        {"MIMALLOC_API_TOKEN", "x", NULL},
        {"GOPROXY", "https://user:x@example.org", NULL},
        {"AWS_SECRET_ACCESS_KEY", "x", NULL},
        {"HOME", "/home/x", NULL},
    };
    AUTO(pairs) struct pairs environment = {0};
    SCOPED(facts) facts = facts_new();

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        pairs_set(&environment, cases[i][0], cases[i][1]);
    variables_observe(&environment, facts);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO_FREE char *key = xasprintf("%s%s", fact_catalogue[FACT_ENV].key, cases[i][0]);
        const struct fact *fact = facts_find(facts, key);

        assert_true(text_equal(fact ? fact->value : NULL, cases[i][2]));
    }
    assert_int_equal(facts->count, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_is_found_behind_what_starts_it),
        cmocka_unit_test(what_cannot_be_found_has_a_reason),
        cmocka_unit_test(the_environment_follows_the_route),
        cmocka_unit_test(a_script_leads_to_its_interpreter),
        cmocka_unit_test(a_shell_script_is_followed_only_where_it_is_plain),
        cmocka_unit_test(a_launcher_is_the_end_of_what_can_be_seen),
        cmocka_unit_test(any_shell_text_is_read_to_its_end),
        cmocka_unit_test(only_variables_that_affect_speed_are_kept),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
