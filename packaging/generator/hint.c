#include "packaging/generator/hint.h"

#include <ctype.h>
#include <stdlib.h>

#include "auditor/rules/rule.h"
#include "core/base/text.h"
#include "db/views.h"

static void list_rules(struct strlist *out)
{
    for (const struct rule_topic *topic = rule_topics; topic->title; topic++)
        for (const struct rule *rule = topic->rules; rule->id; rule++)
            strlist_add(out, rule->id);
}

static void list_views(struct strlist *out)
{
    for (const struct view *view = views; view->name; view++)
        strlist_add(out, view->name);
}

/* By the name that the help gives to a value. */
static const struct {
    const char *name;
    enum hint_kind kind;
    void (*list)(struct strlist *out);
} placeholders[] = {
    {.name = "FILE", .kind = HINT_FILE},
    {.name = "PATH", .kind = HINT_FILE},
    {.name = "WHERE", .kind = HINT_FILE},
    {.name = "DIR", .kind = HINT_FOLDER},
    {.name = "COMMAND", .kind = HINT_COMMAND},
    {.name = "SHELL", .kind = HINT_COMMAND},
    {.name = "RUN", .kind = HINT_RUN},
    {.name = "BASE", .kind = HINT_RUN},
    {.name = "RULE", .kind = HINT_WORDS, .list = list_rules},
    {.name = "VIEW", .kind = HINT_WORDS, .list = list_views},
};

static struct hint hint_of_words(const struct strlist *words)
{
    return (struct hint){HINT_WORDS, strlist_join(words, " ")};
}

static struct hint hint_for_placeholder(const char *name)
{
    AUTO(strlist) struct strlist words = {0};

    for (size_t i = 0; i < ARRAY_LEN(placeholders); i++) {
        if (!text_equal(placeholders[i].name, name))
            continue;
        if (!placeholders[i].list)
            return (struct hint){.kind = placeholders[i].kind};
        placeholders[i].list(&words);
        return hint_of_words(&words);
    }
    return (struct hint){0};
}

struct hint hint_for_option(const struct option_row *row)
{
    AUTO(strlist) struct strlist words = {0};

    option_choices(row, &words);
    if (!words.count)
        return hint_for_placeholder(row->value);
    return hint_of_words(&words);
}

struct hint hint_for_operands(const struct verb *verb)
{
    AUTO(strlist) struct strlist words = {0};
    AUTO(strlist) struct strlist actions = {0};

    for (size_t i = 0; i < VERB_USAGES_MAX && verb->usages[i]; i++)
        strlist_split(&words, verb->usages[i], " []'.|");
    for (size_t i = 0; i < words.count; i++) {
        const struct hint hint = hint_for_placeholder(words.items[i]);

        if (hint.kind != HINT_NOTHING)
            return hint;
        if (islower((unsigned char)words.items[i][0]))
            strlist_add(&actions, words.items[i]);
    }
    return actions.count ? hint_of_words(&actions) : (struct hint){0};
}

void hint_clear(struct hint *hint)
{
    free(TAKE(hint->words));
}
