/* An LD_PRELOAD library that makes system calls fail as they do on exFAT: renameat2() with flags,
 * hard links and O_TMPFILE. It uses seccomp, because onemove makes these calls without libc. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Makes system call `number` fail with `error` if argument `index` has any bit of `mask`. */
static void reject_call(int number, int index, unsigned mask, int error) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * index),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, mask, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
}

__attribute__((constructor)) static void install_filters(void) {
    reject_call(SYS_renameat2, 4, ~0u, EINVAL);
    reject_call(SYS_linkat, 1, ~0u, EPERM);
    reject_call(SYS_openat, 2, O_TMPFILE & ~O_DIRECTORY, EOPNOTSUPP);
#ifdef SYS_open
    reject_call(SYS_open, 1, O_TMPFILE & ~O_DIRECTORY, EOPNOTSUPP);
#endif
}
