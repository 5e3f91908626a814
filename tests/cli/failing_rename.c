/* An LD_PRELOAD library that injects failures into rename(). Calls are numbered from 1.
 *   FAIL_FROM, FAIL_TO   calls in this inclusive range fail with EIO
 *   SIGNAL_AT            this call sends SIGTERM to the process before it renames */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int get_env_int(const char *name) {
    const char *value = getenv(name);
    return value ? atoi(value) : 0;
}

int rename(const char *from, const char *to) {
    static int call_count;
    call_count++;
    if (call_count >= get_env_int("FAIL_FROM") && call_count <= get_env_int("FAIL_TO")) {
        errno = EIO;
        return -1;
    }
    if (call_count == get_env_int("SIGNAL_AT")) {
        kill(getpid(), SIGTERM);
        /* Widens the race window for a signal cleanup that does not wait for the renames. */
        usleep(20000);
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
