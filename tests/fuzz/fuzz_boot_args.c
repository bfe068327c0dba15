/* What is kept of any kernel command line must read back the same. */
#include <stdlib.h>

#include "core/base/text.h"
#include "probes/machine/boot_args.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *line = xstrndup((const char *)data, size);
    AUTO(boot_args) struct boot_args args = {0};
    AUTO(boot_args) struct boot_args kept = {0};
    AUTO(strlist) struct strlist flags = {0};
    struct cpuset cpus;

    boot_args_parse(line, &args);
    for (size_t i = 0; i < args.count; i++)
        if (args.items[i].value && isolcpus_parse(args.items[i].value, 63, &flags, &cpus) &&
            (cpuset_last(&cpus) > 63 || !flags.count))
            abort();

    AUTO_FREE char *once = boot_args_format(&args, BOOT_TOPIC_SPEED);
    boot_args_parse(once, &kept);

    AUTO_FREE char *twice = boot_args_format(&kept, BOOT_TOPIC_SPEED);
    if (!text_equal(once, twice))
        abort();
    return 0;
}
