/* loop ROUNDS [child]: executes two instructions a round; with "child", in a child process. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

    if (rounds == 0)
        return 2;
    if (argc > 2 && fork() > 0)
        return wait(NULL) < 0;
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds) : : "cc");
    return 0;
#else
    return 2;
#endif
}
