#include "core/base/random.h"

#include <sys/random.h>
#include <unistd.h>

#include "core/base/clock.h"

uint64_t random_next(struct random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

uint64_t random_below(struct random *random, uint64_t bound)
{
    return random_next(random) % bound; /* the bias, bound / 2^64, is beyond measuring */
}

double random_unit(struct random *random)
{
    return ((double)(random_next(random) >> 12) + 0.5) / 0x1p52;
}

void random_shuffle(struct random *random, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        size_t other = random_below(random, count), last = items[count - 1];

        items[count - 1] = items[other];
        items[other] = last;
    }
}

uint64_t random_entropy(void)
{
    struct random fallback = {(uint64_t)clock_wall_ns() ^ (uint64_t)getpid() << 40};
    uint64_t value;

    if (getrandom(&value, sizeof value, GRND_NONBLOCK) == sizeof value)
        return value;
    return random_next(&fallback);
}
