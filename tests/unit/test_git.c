#include "tests/unit/support/unit.h"

#include "probes/program/git.h"

#define COMMIT "0123456789abcdef0123456789abcdef01234567"
#define OTHER "fedcba9876543210fedcba9876543210fedcba98"

static struct git_state observe(const struct scratch *folder, const char *name)
{
    AUTO_FREE char *path = scratch_path(folder, name);

    return git_observe(path);
}

TEST(a_loose_reference_wins_over_a_packed_one)
{
    SCOPED(scratch) folder = scratch_new();

    scratch_write(folder, "app/src/main.c", "");
    scratch_write(folder, "app/.git/HEAD", "ref: refs/heads/main\n");
    scratch_write(folder, "app/.git/packed-refs",
                  "# pack-refs\n" OTHER " refs/heads/main2\n" COMMIT " refs/heads/main\n");
    AUTO(git_state) struct git_state packed = observe(folder, "app/src");
    scratch_write(folder, "app/.git/refs/heads/main", OTHER "\n");
    AUTO(git_state) struct git_state loose = observe(folder, "app/src");

    assert_string_equal(packed.name, "app");
    assert_string_equal(packed.commit, COMMIT);
    assert_string_equal(loose.commit, OTHER);
}

TEST(a_worktree_belongs_to_its_main_repository)
{
    SCOPED(scratch) folder = scratch_new();

    scratch_write(folder, "app/.git/refs/heads/topic", COMMIT "\n");
    scratch_write(folder, "app/.git/worktrees/w/HEAD", "ref: refs/heads/topic\n");
    scratch_write(folder, "app/.git/worktrees/w/commondir", "../..\n");
    scratch_write(folder, "w/.git", "gitdir: ../app/.git/worktrees/w\n");
    AUTO(git_state) struct git_state git = observe(folder, "w");

    assert_string_equal(git.name, "app");
    assert_string_equal(git.commit, COMMIT);
}

TEST(a_submodule_is_a_project_of_its_own)
{
    SCOPED(scratch) folder = scratch_new();

    scratch_write(folder, "app/.git/modules/lib/HEAD", COMMIT "\n");
    scratch_write(folder, "app/lib/.git", "gitdir: ../.git/modules/lib\n");
    AUTO(git_state) struct git_state git = observe(folder, "app/lib");

    assert_string_equal(git.name, "lib");
    assert_string_equal(git.commit, COMMIT);
}

TEST(a_reference_that_leads_nowhere_gives_no_commit)
{
    SCOPED(scratch) folder = scratch_new();

    scratch_write(folder, "new/.git/HEAD", "ref: refs/heads/main\n");
    scratch_write(folder, "loop/.git/HEAD", "ref: HEAD\n");
    AUTO(git_state) struct git_state unborn = observe(folder, "new");
    AUTO(git_state) struct git_state loop = observe(folder, "loop");

    assert_string_equal(unborn.name, "new");
    assert_null(unborn.commit);
    assert_null(loop.commit);
}

static enum tristate dirty_after(const struct scratch *folder, const char *commands)
{
    AUTO_FREE char *line = xasprintf("cd '%s' && %s", folder->path, commands);

    assert_int_equal(system(line), 0);
    AUTO(git_state) struct git_state git = git_observe(folder->path);
    assert_non_null(git.commit);
    git_observe_dirty(&git);
    return git.dirty;
}

TEST(only_tracked_changes_make_it_dirty)
{
    SCOPED(scratch) folder = scratch_new();

    setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
    scratch_write(folder, "tracked", "1");
    assert_int_equal(dirty_after(folder,
                                 "git init -q && git add . && touch untracked && "
                                 "git -c user.name=t -c user.email=t@example.org commit -qm m"),
                     TRISTATE_NO);
    assert_int_equal(dirty_after(folder, "echo 2 >>tracked"), TRISTATE_YES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loose_reference_wins_over_a_packed_one),
        cmocka_unit_test(a_worktree_belongs_to_its_main_repository),
        cmocka_unit_test(a_submodule_is_a_project_of_its_own),
        cmocka_unit_test(a_reference_that_leads_nowhere_gives_no_commit),
        cmocka_unit_test(only_tracked_changes_make_it_dirty),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
