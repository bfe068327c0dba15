/* Languages that bring their own way of allocating. */
#pragma once

#include "core/model/run.h"
#include "probes/program/binary.h"

bool runtime_is_go(const struct binary *binary);

/* Whether Rust's standard library is inside. */
bool runtime_is_rust(const struct binary *binary);

/* Whether a Rust program sets its #[global_allocator]. Unknown if it looks like the default. */
enum tristate runtime_rust_has_own_allocator(const struct binary *binary);
