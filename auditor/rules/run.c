#include "auditor/rules/rule.h"

const struct rule rules_run[] = {
    {0},
};
