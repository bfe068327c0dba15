#include "tests/unit/support/unit.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auditor/revisions/cache.h"
#include "auditor/revisions/places.h"

static struct scratch *cache_in_scratch(void)
{
    struct scratch *home = scratch_new();

    setenv("XDG_CACHE_HOME", home->path, 1);
    unsetenv("BENCHVET_CACHE_GIB");
    return home;
}

static struct cache_entry *hold(const char *key)
{
    struct cache_entry *entry = NULL;

    assert_int_equal(cache_hold(key, &entry, NULL), 0);
    return entry;
}

/* With a read-only folder, and last used at `used_s`. */
static void put(const char *key, time_t used_s)
{
    SCOPED(cache_entry) entry = hold(key);
    AUTO_FREE char *record = xasprintf("%s/record", entry->folder);
    AUTO_FREE char *closed = xasprintf("%s/closed", entry->folder);

    assert_int_equal(cache_empty(entry, NULL), 0);
    scratch_write(&(struct scratch){entry->folder}, "closed/file", "some bytes");
    assert_int_equal(chmod(closed, 0500), 0);
    assert_int_equal(cache_complete(entry, key, "make\nall", NULL), 0);
    assert_int_equal(utimensat(AT_FDCWD, record, (struct timespec[]){{used_s, 0}, {used_s, 0}}, 0),
                     0);
}

static void assert_listed(const char *keys)
{
    AUTO(cache_items) struct cache_items list = {0};

    cache_list(&list);
    assert_int_equal(list.count, strlen(keys));
    for (size_t i = 0; i < list.count; i++) {
        assert_int_equal(list.items[i].commit[0], keys[i]);
        assert_string_equal(list.items[i].content, "make\nall");
    }
}

TEST(the_least_recently_used_go_first)
{
    __attribute__((unused)) SCOPED(scratch) home = cache_in_scratch();
    AUTO(cache_items) struct cache_items list = {0};

    put("a", 1);
    put("b", 2);
    put("c", 3);
    cache_entry_free(hold("a"));
    cache_list(&list);
    assert_int_equal(cache_trim(list.items[0].bytes + list.items[1].bytes, NULL), 0);
    assert_listed("ac");
    assert_int_equal(cache_trim(0, NULL), 0);
    assert_listed("");
}

TEST(what_is_held_stays_and_what_was_abandoned_goes)
{
    __attribute__((unused)) SCOPED(scratch) home = cache_in_scratch();
    SCOPED(cache_entry) held = hold("a");
    struct cache_entry *abandoned = hold("b");

    assert_int_equal(cache_empty(abandoned, NULL), 0);
    cache_entry_free(abandoned);
    put("a", 1);
    assert_listed("a");
    assert_int_equal(cache_trim(0, NULL), 0);
    assert_listed("a");
    cache_discard(held);
}

TEST(only_one_holder_at_a_time_may_fill_an_entry)
{
    __attribute__((unused)) SCOPED(scratch) home = cache_in_scratch();
    SCOPED(cache_entry) first = hold("a");
    SCOPED(cache_entry) second = hold("a");
    SCOPED(cache_entry) other = hold("a longer key");

    assert_true(cache_claim(first));
    assert_false(cache_claim(second));
    assert_true(cache_claim(other));
    cache_unclaim(first);
    assert_true(cache_claim(second));
    assert_int_equal(strlen(first->folder), strlen(other->folder));
}

TEST(a_path_stays_one_word_within_any_quotes)
{
    static const char *const cases[][2] = {
        {"{tree}/app {here}/in", "/t/app '/my files'/in"},
        {"cat \"{here}/in\" '{here}' \"{tree}\"",
         "cat \"\"'/my files'\"/in\" '''/my files''' \"/t\""},
        {"echo \\\" {here} ${here} {n}", "echo \\\" '/my files' ${here} {n}"},
    };
    const struct places places = {"/t", "/my files"};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO_FREE char *filled = places_fill(&places, cases[i][0], true);

        assert_string_equal(filled, cases[i][1]);
    }
    AUTO_FREE char *word = places_fill(&places, "{here}/in", false);
    assert_string_equal(word, "/my files/in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_go_first),
        cmocka_unit_test(what_is_held_stays_and_what_was_abandoned_goes),
        cmocka_unit_test(only_one_holder_at_a_time_may_fill_an_entry),
        cmocka_unit_test(a_path_stays_one_word_within_any_quotes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
