/* Prints the number in a file as a noisy machine would measure it. See bisection.py. */
#include <math.h>
#include <stdio.h>

#include "core/base/clock.h"
#include "tests/unit/support/simulated.h"

#define SPREAD 0.05
#define SPELL_NS (250 * NS_PER_MS)
#define SPELL_FACTOR 1.3

int main(int argc, char **argv)
{
    struct random noise = {random_entropy()}, spell = {(uint64_t)(clock_monotonic_ns() / SPELL_NS)};
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    double cost;

    if (!file || fscanf(file, "%lf", &cost) != 1)
        return 1;
    cost *= random_below(&spell, 2) ? SPELL_FACTOR : 1;
    printf("%.3f\n", cost * exp(SPREAD * simulated_normal(&noise)));
    return fclose(file);
}
