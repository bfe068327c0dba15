/* Scaling, in words and as a table. */
#pragma once

#include "core/base/units.h"
#include "reports/documents/result/naming.h"

/* The exponents and the first few crossings; nothing without any. */
void scaling_headline(struct document *document, const struct naming *naming);

/* Under a heading, a row for each series; nothing without any. */
void scaling_table(struct document *document, const struct naming *naming);

/* Never empty. */
char *scaling_name(const struct naming *naming, const struct scaling *scaling);

/* "n^1.98". */
struct label scaling_power(const struct scaling *scaling, double exponent);

/* Where it lies, to two digits. */
struct label scaling_crossing_size(const struct crossing *crossing);
