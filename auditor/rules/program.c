#include "auditor/rules/rule.h"

const struct rule rules_program[] = {
    {0},
};
