/*
 * The dialects in which harnesses select benchmarks. Each adds one alternative of a regular
 * expression, for a name as its readers store it.
 */
#pragma once

#include "core/base/strbuf.h"

void filter_go(struct strbuf *out, const char *name);
void filter_gbench(struct strbuf *out, const char *name);
void filter_criterion(struct strbuf *out, const char *name);
void filter_jmh(struct strbuf *out, const char *name);
