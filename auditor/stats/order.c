#include "auditor/stats/order.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"

enum {
    RADIX_MIN = 256, /* below this, qsort is faster; at a million it is several times slower */
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
};

struct keyed {
    uint64_t key;
    size_t index;
};

/* An integer that orders as the double does. */
static uint64_t key_of(double value)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

static int by_key(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;

    return (a->key > b->key) - (a->key < b->key);
}

/* One stable pass of a radix sort. Returns false, without copying, if all share the digit. */
static bool sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
    size_t starts[DIGITS + 1] = {0};

    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    if (starts[(from->key >> shift) % DIGITS + 1] == count)
        return false;
    for (size_t digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
    return true;
}

static struct keyed *keyed_in_order(const double *values, size_t count)
{
    struct keyed *items = xcalloc(count, sizeof *items);

    for (size_t i = 0; i < count; i++)
        items[i] = (struct keyed){key_of(values[i]), i};
    if (count < RADIX_MIN) {
        qsort(items, count, sizeof *items, by_key);
        return items;
    }
    AUTO_FREE struct keyed *spare = xcalloc(count, sizeof *spare);

    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (sort_by_digit(items, spare, count, shift)) {
            struct keyed *sorted = spare;

            spare = items;
            items = sorted;
        }
    }
    return items;
}

size_t *values_order(const double *values, size_t count)
{
    AUTO_FREE struct keyed *items = keyed_in_order(values, count);
    size_t *order = xcalloc(count, sizeof *order);

    for (size_t i = 0; i < count; i++)
        order[i] = items[i].index;
    return order;
}

double *values_sorted(const double *values, size_t count)
{
    AUTO_FREE struct keyed *items = keyed_in_order(values, count);
    double *sorted = xcalloc(count, sizeof *sorted);

    for (size_t i = 0; i < count; i++)
        sorted[i] = values[items[i].index];
    return sorted;
}

/* Hoare's selection, which leaves nothing larger before `place` and nothing smaller after it. */
static void partition_at(double *values, size_t count, size_t place)
{
    struct random random = {count}; /* so that no pattern in a series makes the pivots bad */

    for (size_t low = 0, high = count; high - low > 1;) {
        double pivot = values[low + random_below(&random, high - low)];
        size_t below = low, above = high;

        for (size_t i = low; i < above;) {
            double value = values[i];

            if (value < pivot) {
                values[i++] = values[below];
                values[below++] = value;
            } else if (value > pivot) {
                values[i] = values[--above];
                values[above] = value;
            } else {
                i++;
            }
        }
        if (place >= below && place < above)
            return;
        if (place < below)
            high = below;
        else
            low = above;
    }
}

double *values_sorted_around(const double *values, size_t count, size_t place)
{
    double *copy = xcalloc(count, sizeof *copy);

    memcpy(copy, values, count * sizeof *copy);
    partition_at(copy, count, place);
    if (place + 1 < count)
        partition_at(copy + place + 1, count - place - 1, 0);
    return copy;
}
