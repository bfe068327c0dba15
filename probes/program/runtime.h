/* Languages that bring their own way of allocating. */
#pragma once

#include "probes/program/binary.h"

bool runtime_is_go(const struct binary *binary);

/* Whether Rust's standard library is inside. */
bool runtime_is_rust(const struct binary *binary);

/* Whether a Rust program shows that its #[global_allocator] is not the default. */
bool runtime_rust_has_own_allocator(const struct binary *binary);
