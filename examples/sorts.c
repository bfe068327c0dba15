/*
 * Sorts arrays of N random numbers with insertion sort or with qsort, and prints the time of one:
 *
 *     benchvet run -L n 8,64,512,4096 --metric 'time:ns=([0-9.]+) ns' \
 *         'sorts insertion {n}' 'sorts qsort {n}'
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    NUMBERS = 1 << 15 /* in all arrays together */
};

static int numbers[NUMBERS];

static void insertion_sort(int *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const int item = items[i];
        size_t at = i;

        for (; at && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void library_sort(int *items, size_t count)
{
    qsort(items, count, sizeof *items, ascending);
}

static double cpu_time_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    const size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;

    if (!count || count > NUMBERS ||
        (strcmp(argv[1], "insertion") != 0 && strcmp(argv[1], "qsort") != 0)) {
        fprintf(stderr, "usage: sorts insertion|qsort N, with N from 1 to %d\n", NUMBERS);
        return 2;
    }

    void (*const sort)(int *, size_t) = *argv[1] == 'i' ? insertion_sort : library_sort;
    const size_t arrays = NUMBERS / count;
    for (size_t i = 0; i < NUMBERS; i++)
        numbers[i] = (int)random();

    const double start_ns = cpu_time_ns();
    for (size_t i = 0; i < arrays; i++)
        sort(numbers + i * count, count);
    printf("%.1f ns\n", (cpu_time_ns() - start_ns) / (double)arrays);
    return numbers[0] > numbers[count - 1];
}
