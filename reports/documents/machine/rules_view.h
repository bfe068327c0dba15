/* The rules, described from their rows. */
#pragma once

#include "auditor/rules/rule.h"
#include "reports/documents/document.h"

/* Every rule's id and title, by topic. */
void rules_view_list(struct document *document);

/* Why it matters, what is read, and the fix. */
void rule_view(struct document *document, const struct rule *rule);

/* Every rule in full: the reference page. */
void rules_view_reference(struct document *document);
