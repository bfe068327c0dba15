#include "auditor/rules/rule.h"

const struct rule rules_noise[] = {
    {0},
};
