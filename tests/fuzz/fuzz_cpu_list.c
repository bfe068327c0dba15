/* A CPU list or mask that is accepted must stay within its bound, and survive formatting. */
#include <stdlib.h>

#include "core/base/cpuset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_round_trip(const struct cpuset *cpus)
{
    AUTO_FREE char *list = cpuset_format(cpus);
    struct cpuset again;

    if (!cpuset_parse(list, -1, &again) || !cpuset_equal(cpus, &again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = xstrndup((const char *)data, size);
    struct cpuset cpus;

    if (cpuset_parse(text, -1, &cpus))
        require_round_trip(&cpus);
    if (cpuset_parse_mask(text, &cpus))
        require_round_trip(&cpus);
    if (cpuset_parse(text, 100, &cpus) && cpuset_last(&cpus) > 100)
        abort();
    return 0;
}
