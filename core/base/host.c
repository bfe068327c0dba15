#include "core/base/host.h"

#include <unistd.h>

struct label host_name(void)
{
    struct label name = {""};

    gethostname(name.text, sizeof name.text - 1);
    return name;
}
