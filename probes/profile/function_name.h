/* The name by which a function of one build is found in another. */
#pragma once

/*
 * A demangled symbol without what changes from build to build: the suffixes of a compiler's
 * clones, Rust's hash, a symbol version. Parameters go too, as perf never prints them, so overloads
 * are one function. For the caller to free.
 */
char *function_name(const char *symbol);
