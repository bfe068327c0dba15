/*
 * Routes calls to one of four operations in three ways, which all print the same checksum:
 *
 *   routing heap|vtable|switch [CALLS]
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALLS_DEFAULT = 2000000
};

enum operation {
    ADD,
    MIX,
    ROTATE,
    SCALE,
    OPERATION_COUNT,
};

struct handler_class {
    uint64_t (*apply)(uint64_t state, uint64_t argument);
};

/* A boxed call: what a closure or a future on the heap amounts to. */
struct request {
    const struct handler_class *class;
    uint64_t argument;
};

static uint64_t add(uint64_t state, uint64_t argument)
{
    return state + argument;
}

static uint64_t mix(uint64_t state, uint64_t argument)
{
    return state ^ (argument << 7);
}

static uint64_t rotate(uint64_t state, uint64_t argument)
{
    return (state << 5 | state >> 59) + argument;
}

static uint64_t scale(uint64_t state, uint64_t argument)
{
    return state * 31 + argument;
}

static const struct handler_class classes[OPERATION_COUNT] = {{add}, {mix}, {rotate}, {scale}};

/* A short cycle, which a branch predictor learns: the cost left is that of the routing. */
static enum operation operation_of(uint64_t call)
{
    return (enum operation)((call ^ call >> 2) % OPERATION_COUNT);
}

static uint64_t route_by_heap(uint64_t calls)
{
    uint64_t state = 1;

    for (uint64_t call = 0; call < calls; call++) {
        /* volatile, or the compiler would see that the object never escapes, and drop it. */
        struct request *volatile request = malloc(sizeof(struct request));

        if (!request)
            abort();
        *request = (struct request){&classes[operation_of(call)], call};
        state = request->class->apply(state, request->argument);
        free(request);
    }
    return state;
}

static uint64_t route_by_vtable(uint64_t calls)
{
    uint64_t state = 1;

    for (uint64_t call = 0; call < calls; call++)
        state = classes[operation_of(call)].apply(state, call);
    return state;
}

static uint64_t route_by_switch(uint64_t calls)
{
    uint64_t state = 1;

    for (uint64_t call = 0; call < calls; call++) {
        switch (operation_of(call)) {
        case ADD:
            state = add(state, call);
            break;
        case MIX:
            state = mix(state, call);
            break;
        case ROTATE:
            state = rotate(state, call);
            break;
        default:
            state = scale(state, call);
        }
    }
    return state;
}

static const struct {
    const char *name;
    uint64_t (*route)(uint64_t calls);
} routers[] = {{"heap", route_by_heap}, {"vtable", route_by_vtable}, {"switch", route_by_switch}};

int main(int argc, char **argv)
{
    const uint64_t calls = argc > 2 ? strtoull(argv[2], NULL, 10) : CALLS_DEFAULT;

    /* Unbuffered, so that printing allocates nothing either. */
    setvbuf(stdout, NULL, _IONBF, 0);
    for (size_t i = 0; argc > 1 && i < sizeof routers / sizeof *routers; i++) {
        if (strcmp(argv[1], routers[i].name) == 0) {
            printf("%016" PRIx64 "\n", routers[i].route(calls));
            return 0;
        }
    }
    fputs("usage: routing heap|vtable|switch [CALLS]\n", stderr);
    return 2;
}
