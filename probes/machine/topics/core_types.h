/* The values of the fact cpu.core_types. */
#pragma once

#define CORE_UNIFORM "uniform" /* all cores are alike */
#define CORE_PERFORMANCE "performance"
#define CORE_MEDIUM "medium"
#define CORE_EFFICIENCY "efficiency"
#define CORE_LOW_POWER "low-power"
