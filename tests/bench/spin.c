/* `spin [STEPS]` computes for that many steps; without them it is an empty program. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    volatile unsigned long state = 1;

    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        state = state * 2862933555777941757UL + 1;
    return 0;
}
