#include "packaging/generator/manual.h"

#include <ctype.h>

#include "auditor/rules/rule.h"
#include "cli/verb.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "db/views.h"
#include "packaging/generator/roff.h"

struct page {
    const char *name; /* after "benchvet-" */
    int section;
    const char *summary;
    struct strbuf body; /* what follows NAME */
};

static void page_clear(struct page *page)
{
    strbuf_clear(&page->body);
}

static void add_capitals(struct strbuf *out, const char *text)
{
    for (; *text; text++)
        strbuf_add_char(out, (char)toupper((unsigned char)*text));
}

static int page_write(const struct page *page, const char *folder, const char *date,
                      struct error *err)
{
    AUTO_FREE char *path = xasprintf("%s/benchvet-%s.%d", folder, page->name, page->section);
    AUTO(strbuf) struct strbuf out = {0};

    strbuf_add(&out, ".TH BENCHVET-");
    add_capitals(&out, page->name);
    strbuf_printf(&out, " %d %s benchvet \"benchvet manual\"\n.nh\n.ad l\n", page->section, date);
    strbuf_printf(&out, ".SH NAME\nbenchvet-%s \\-\n", page->name);
    roff_prose(&out, page->summary);
    strbuf_add(&out, page->body.data);
    return file_replace(path, out.data, out.length, err);
}

static void add_synopsis(struct strbuf *out, const struct verb *verb)
{
    strbuf_add(out, ".SH SYNOPSIS\n");
    for (size_t i = 0; i < VERB_USAGES_MAX && verb->usages[i]; i++) {
        strbuf_printf(out, "%s.B benchvet %s\n", i ? ".br\n" : "", verb->name);
        roff_usage(out, verb->usages[i]);
        strbuf_add(out, "\n");
    }
}

static void add_option(struct strbuf *out, const struct option_row *row)
{
    AUTO(strbuf) struct strbuf flags = {0};
    AUTO(strbuf) struct strbuf help = {0};
    AUTO(strlist) struct strlist choices = {0};

    if (row->letter)
        strbuf_printf(&flags, "-%c, ", row->letter);
    strbuf_printf(&flags, "--%s", row->name);
    if (row->value)
        strbuf_printf(&flags, row->optional ? "[=%s]" : " %s", row->value);
    strbuf_add(out, ".TP\n");
    roff_usage(out, flags.data);
    strbuf_add(out, "\n");

    strbuf_add(&help, row->help);
    option_choices(row, &choices);
    for (size_t i = 0; i < choices.count; i++)
        strbuf_printf(&help, "%s `%s`", i ? "," : "; one of", choices.items[i]);
    roff_prose(out, help.data);
}

static void add_options(struct strbuf *out, const struct verb *verb)
{
    struct option_group groups[VERB_ALL_GROUPS_MAX];

    strbuf_add(out, ".SH OPTIONS\n");
    verb_groups(verb, groups);
    for (const struct option_group *group = groups; group->rows; group++) {
        const char *before = group == groups ? "Options" : group[-1].title;

        if (!text_equal(group->title, before))
            strbuf_printf(out, ".SS %s\n", group->title);
        for (const struct option_row *row = group->rows; row->name; row++)
            add_option(out, row);
    }
}

static void add_verb(struct strbuf *out, const struct verb *verb)
{
    add_synopsis(out, verb);
    strbuf_add(out, ".SH DESCRIPTION\n");
    roff_prose(out, verb->description);
    add_options(out, verb);
    for (size_t i = 0; i < VERB_EXAMPLES_MAX && verb->examples[i].command; i++) {
        strbuf_add(out, i ? "" : ".SH EXAMPLES\n");
        roff_term(out, verb->examples[i].command);
        roff_prose(out, verb->examples[i].meaning);
    }
    strbuf_add(out, ".SH SEE ALSO\n.BR benchvet (1),\n"
                    "for the exit statuses, the environment and the files.\n");
}

static void add_rules(struct strbuf *out)
{
    strbuf_add(out, ".SH DESCRIPTION\n");
    roff_prose(out, "Each finding names the rule that made it. `--ignore RULE` leaves a rule out, "
                    "and `.benchvet.ini` sets its level. A rule that cannot read its evidence "
                    "reports `unknown`, never a pass.");
    for (const struct rule_topic *topic = rule_topics; topic->title; topic++) {
        strbuf_printf(out, ".SS %s\n", topic->title);
        for (const struct rule *rule = topic->rules; rule->id; rule++) {
            strbuf_printf(out, ".TP\n\\fB%s\\fR: ", rule->id);
            roff_literal(out, rule->title);
            strbuf_add(out, "\n");
            roff_prose(out, rule->why);
            strbuf_add(out, ".IP\n.I Evidence:\n");
            roff_prose(out, rule->reads);
            strbuf_add(out, ".IP\n.I Fix:\n");
            roff_prose(out, rule->fix);
        }
    }
    strbuf_add(out, ".SH SEE ALSO\n.BR benchvet (1),\n.BR benchvet-check (1),\n"
                    ".BR benchvet-explain (1)\n");
}

static void add_views(struct strbuf *out)
{
    strbuf_add(out, ".SH DESCRIPTION\n");
    roff_prose(out, "The history is an SQLite database. Read it through the views below, with "
                    "`benchvet query` or the `sqlite3` shell. A view or a column never goes away "
                    "or changes its meaning; the tables behind them may.\n\n"
                    "Times are nanoseconds and sizes bytes. What is unknown is NULL.");
    for (const struct view *view = views; view->name; view++) {
        AUTO_FREE char *row = xasprintf("Each row is %s.", view->row);

        strbuf_printf(out, ".SS %s\n", view->name);
        roff_prose(out, row);
        for (const struct view_column *column = view->columns; column->name; column++) {
            strbuf_printf(out, ".TP 18\n.B %s\n", column->name);
            roff_prose(out, column->meaning);
            strbuf_add(out, column == view->columns ? ".PD 0\n" : "");
        }
        strbuf_add(out, ".PD\n");
    }
    strbuf_add(out, ".SH SEE ALSO\n.BR benchvet (1),\n.BR benchvet-query (1),\n.BR sqlite3 (1)\n");
}

int manual_write(const char *folder, const char *date, struct error *err)
{
    AUTO(page)
    struct page rules = {
        .name = "rules", .section = 7, .summary = "what benchvet looks for, and how to fix it"};
    AUTO(page)
    struct page history = {
        .name = "views", .section = 5, .summary = "the SQL views of benchvet's history"};

    add_rules(&rules.body);
    add_views(&history.body);
    int rc = page_write(&rules, folder, date, err);
    if (rc == 0)
        rc = page_write(&history, folder, date, err);
    for (const struct verb *const *verb = verbs; rc == 0 && *verb; verb++) {
        AUTO(page)
        struct page page = {.name = (*verb)->name, .section = 1, .summary = (*verb)->summary};

        add_verb(&page.body, *verb);
        if (!(*verb)->hidden)
            rc = page_write(&page, folder, date, err);
    }
    return rc;
}
