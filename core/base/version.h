#pragma once

#define BENCHVET_VERSION "0.1.0"
