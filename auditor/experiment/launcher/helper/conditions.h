#pragma once

#include "auditor/experiment/launcher/protocol.h"

/* Puts this process under the conditions. False, with errno, if the kernel refuses one. */
bool conditions_adopt(const struct launch_conditions *conditions);
