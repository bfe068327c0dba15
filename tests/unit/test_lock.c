#include <sys/wait.h>
#include <unistd.h>

#include "auditor/experiment/lock.h"
#include "core/base/clock.h"
#include "tests/unit/support/unit.h"

/* Whether another process sees us as the holder. */
static bool seen_holding(bool shared, const struct cpuset *cpus, int64_t taken_after_ns)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        struct lock_holder holder;

        _exit(lock_peek(&holder) && holder.pid == getppid() && holder.shared == shared &&
              cpuset_equal(&holder.cpus, cpus) && holder.since_ns > taken_after_ns - NS_PER_S &&
              holder.since_ns <= clock_wall_ns());
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return WEXITSTATUS(status) == 1;
}

TEST(peeking_shows_the_holder_and_creates_nothing)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = scratch_path(scratch, "lock");
    const int64_t start_ns = clock_wall_ns();
    struct lock_holder holder;
    struct cpuset cpus;

    setenv("BENCHVET_LOCK", path, 1);
    assert_false(lock_peek(&holder));
    assert_int_equal(access(path, F_OK), -1);
    assert_true(cpuset_parse("0,2-3,511", -1, &cpus));
    for (int shared = 0; shared <= 1; shared++) {
        struct lock *lock = NULL;

        assert_int_equal(lock_take(&(struct lock_options){.timeout_given = true}, shared, NULL,
                                   NULL, &lock, NULL),
                         0);
        assert_true(seen_holding(shared, &(struct cpuset){0}, start_ns));
        lock_announce_cpus(lock, &cpus);
        assert_true(seen_holding(shared, &cpus, start_ns));
        lock_free(lock);
        assert_false(seen_holding(shared, &cpus, start_ns));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peeking_shows_the_holder_and_creates_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
