#include "auditor/experiment/plan/parameters.h"
#include "auditor/experiment/plan/plan.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "tests/unit/support/unit.h"

#define LIST(...)                                             \
    ((struct strlist){(char **)(const char *[]){__VA_ARGS__}, \
                      ARRAY_LEN(((const char *[]){__VA_ARGS__}))})

static const struct strlist none;

/* A plan with the run that holds its variants. */
struct planned {
    struct run *run;
    struct plan plan;
};

static void planned_clear(struct planned *planned)
{
    plan_clear(&planned->plan);
    run_free(planned->run);
}

static int make(const struct plan_request *request, const struct strlist *words,
                const struct strlist *program, struct planned *out, struct error *err)
{
    out->run = run_new(KIND_WRAP);
    return plan_make(request, &(struct operands){*words, *program}, out->run, &out->plan, err);
}

static void assert_splits(const char *text, const char *expected, bool needs_shell)
{
    AUTO(command_words) struct command_words words = {0};

    assert_int_equal(command_words_split(text, &words, NULL), 0);
    AUTO_FREE char *joined = strlist_join(&words.all, "|");
    if (expected)
        assert_string_equal(joined, expected);
    assert_int_equal(command_words_need_shell(&words), needs_shell);
}

static void assert_labels(const struct plan *plan, const char *expected)
{
    AUTO(strbuf) struct strbuf labels = {0};

    for (size_t i = 0; i < plan->count; i++) {
        strbuf_separate(&labels, "|");
        strbuf_add(&labels, plan->commands[i].variant->name);
    }
    assert_string_equal(strbuf_text(&labels), expected);
}

static void assert_refused(const struct plan_request *request, struct strlist commands,
                           const char *cause)
{
    AUTO(planned) struct planned made = {0};
    struct error err;

    assert_true(make(request, &commands, &none, &made, &err) < 0);
    assert_contains(err.message, cause);
}

TEST(quoting_is_that_of_a_shell)
{
    assert_splits(" a  'b c' \"d \\\" \\e\" f\\ g '' ", "a|b c|d \" \\e|f g|", false);
    assert_splits("a \\\n  b\n", "a|b", false);
    assert_splits("grep 'a|b*' \"x > y\" a#b a~", "grep|a|b*|x > y|a#b|a~", false);
    assert_splits("A=1 B='x y' prog C=2", "A=1|B=x y|prog|C=2", false);
}

TEST(shell_syntax_is_noticed)
{
    const char *const commands[] = {"a | b",      "a>b",        "a && b", "echo $X",  "echo \"$X\"",
                                    "ls *.c",     "cat ~/x",    "a\nb",   "cd /",     "A=1",
                                    "A=~/x prog", "A=1 exit 3", "! a",    "a # it's", "echo `a`"};

    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        assert_splits(commands[i], NULL, true);
}

TEST(quoted_words_come_back_as_they_were)
{
    static const char alphabet[] = "ab '\"\\$`*?[]{}()<>|&;#~=!\n\t\xff";
    struct random random = {7};

    for (int trial = 0; trial < 3000; trial++) {
        AUTO(strlist) struct strlist program = {0};
        AUTO(planned) struct planned made = {0};

        strlist_add(&program, "prog");
        for (uint64_t words = random_below(&random, 4); words; words--) {
            char word[8] = "";

            for (uint64_t at = random_below(&random, sizeof word); at-- > 0;)
                word[at] = alphabet[random_below(&random, sizeof alphabet - 1)];
            strlist_add(&program, word);
        }
        assert_int_equal(make(&(struct plan_request){0}, &none, &program, &made, NULL), 0);
        assert_false(made.plan.through_shell);
        assert_int_equal(made.plan.commands[0].words.all.count, program.count);
        for (size_t i = 0; i < program.count; i++)
            assert_string_equal(made.plan.commands[0].words.all.items[i], program.items[i]);
    }
}

TEST(parameters_multiply_in_hyperfines_order)
{
    const struct plan_request request = {.lists = LIST("x", "1,2", "y", "a\\,b,"),
                                         .reference = "ref"};
    AUTO(planned) struct planned made = {0};

    assert_int_equal(make(&request, &LIST("p {x} {y}{z}"), &none, &made, NULL), 0);
    assert_labels(&made.plan, "ref|p 1 a,b{z}|p 2 a,b{z}|p 1 {z}|p 2 {z}");
}

TEST(a_decimal_scan_reaches_its_end)
{
    const struct plan_request request = {
        .scans = LIST("t", "0.1", "0.3"), .scan_step = "0.1", .names = LIST("{t}")};
    AUTO(planned) struct planned made = {0};

    assert_int_equal(make(&request, &LIST("sleep {t}"), &none, &made, NULL), 0);
    assert_labels(&made.plan, "0.1|0.2|0.3");
}

TEST(a_scan_starts_with_the_number_as_it_was_written)
{
    const struct plan_request request = {.scans = LIST("t", "1", "2"), .scan_step = "0.5"};
    AUTO(planned) struct planned made = {0};

    assert_int_equal(make(&request, &LIST("{t}"), &none, &made, NULL), 0);
    assert_labels(&made.plan, "1|1.5|2.0");
}

TEST(labels_show_what_the_command_does_not)
{
    const struct plan_request request = {.lists = LIST("v", "a,b"),
                                         .allocators = LIST("glibc"),
                                         .hooks[HOOK_SETUP] = LIST("make {v}")};
    AUTO(planned) struct planned made = {0};

    assert_int_equal(make(&request, &LIST("./p"), &none, &made, NULL), 0);
    assert_labels(&made.plan, "./p (v = a) [glibc]|./p (v = b) [glibc]");
    assert_string_equal(made.plan.commands[1].hooks[HOOK_SETUP], "make b");
    assert_false(plan_shares_setup(&made.plan));
}

TEST(one_command_with_shell_syntax_sends_all_through_the_shell)
{
    AUTO(planned) struct planned made = {0};

    assert_int_equal(make(&(struct plan_request){0}, &LIST("A=1 a", "b | c"), &none, &made, NULL),
                     0);
    command_begin(made.plan.commands, &(struct pairs){0}, made.run);
    AUTO_FREE char *joined = strlist_join(&made.plan.commands->arguments, "|");
    assert_string_equal(joined, "sh|-c|A=1 a");
}

TEST(a_filter_is_one_word_however_its_mark_is_quoted)
{
    AUTO(planned) struct planned made = {0};
    const char *filter = "^A$/^it's (x)$|^\"B\\.$";
    AUTO_FREE char *expected = xasprintf("b|-f=%s|%s|<%s>", filter, filter, filter);

    assert_int_equal(make(&(struct plan_request){0},
                          &LIST("b -f={filter} '{filter}' \"<{filter}>\""), &none, &made, NULL),
                     0);
    command_begin(made.plan.commands, &(struct pairs){0}, made.run);
    assert_string_equal(made.plan.commands->arguments.items[1], "-f=.");
    command_filter(made.plan.commands, filter);
    AUTO_FREE char *joined = strlist_join(&made.plan.commands->arguments, "|");
    assert_string_equal(joined, expected);
}

TEST(each_variant_knows_its_place_on_every_axis)
{
    const struct plan_request request = {.lists = LIST("n", "1,2"), .allocators = LIST("glibc")};
    AUTO(planned) struct planned made = {0};

    assert_int_equal(make(&request, &LIST("p {n}", "p {n}"), &none, &made, NULL), 0);
    assert_true(made.run->variants[0]->base && !made.run->variants[3]->base);
    assert_string_equal(variant_value(made.run->variants[2], AXIS_COMMAND), "p {n}");
    assert_string_equal(variant_value(made.run->variants[3], AXIS_COMMAND), "p {n} #2");
    assert_string_equal(variant_value(made.run->variants[3], "n"), "2");
    assert_string_equal(variant_value(made.run->variants[3], AXIS_ALLOCATOR), "glibc");
}

TEST(mistakes_are_refused_with_their_cause)
{
    assert_refused(&(struct plan_request){0}, LIST("a 'b"), "never closed");
    assert_refused(&(struct plan_request){0}, LIST(" "), "names no program");
    assert_refused(&(struct plan_request){.names = LIST("x", "y")}, LIST("a"),
                   "2 names for 1 command");
    assert_refused(&(struct plan_request){.hooks[HOOK_PREPARE] = LIST("x", "y")},
                   LIST("a", "b", "c"), "--prepare is given 2 times");
    assert_refused(&(struct plan_request){.scans = LIST("n", "3", "1")}, LIST("a"), "goes up");
    assert_refused(&(struct plan_request){.scans = LIST("n", "1", "999999999")}, LIST("a"),
                   "more than");
    assert_refused(&(struct plan_request){.lists = LIST("n", "1", "n", "2")}, LIST("a"), "twice");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoting_is_that_of_a_shell),
        cmocka_unit_test(shell_syntax_is_noticed),
        cmocka_unit_test(quoted_words_come_back_as_they_were),
        cmocka_unit_test(parameters_multiply_in_hyperfines_order),
        cmocka_unit_test(a_decimal_scan_reaches_its_end),
        cmocka_unit_test(a_scan_starts_with_the_number_as_it_was_written),
        cmocka_unit_test(labels_show_what_the_command_does_not),
        cmocka_unit_test(one_command_with_shell_syntax_sends_all_through_the_shell),
        cmocka_unit_test(a_filter_is_one_word_however_its_mark_is_quoted),
        cmocka_unit_test(each_variant_knows_its_place_on_every_axis),
        cmocka_unit_test(mistakes_are_refused_with_their_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
