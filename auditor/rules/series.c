#include "auditor/rules/rule.h"

const struct rule rules_series[] = {
    {0},
};
