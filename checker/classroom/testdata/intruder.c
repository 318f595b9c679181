/* Tries one thing that a sandbox must stop, on what the test names. Status 0 means that it worked.
   Every flood has an end of its own. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char megabyte[1 << 20];

static void* nap(void* unused) {
    sleep(5);
    return unused;
}

static int connect_to_loopback(int port) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr*)&address, sizeof address);
}

static int write_files(int count, size_t bytes) {
    for (int i = 0; i < count; ++i) {
        char name[32];
        sprintf(name, "%d", i);
        const int file = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(file, megabyte, bytes) < 0 || close(file) != 0) return -1;
    }
    return 0;
}

/* A megabyte of them, for pages that are never written. */
static void fill_page_tables(void) {
    const size_t stride = 2 << 20, count = 256;
    volatile char* pages = mmap(NULL, stride * count, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < count; ++i) (void)pages[i * stride];
}

#define ON(name, attempt) \
    if (strcmp(argv[1], name) == 0) return (attempt) < 0

int main(int argc, char** argv) {
    const char* path = argv[argc - 1];
    const int number = atoi(path);
    struct rlimit limit;
    pthread_t thread;
    signal(SIGTERM, SIG_IGN);

    ON("read", open(path, O_RDONLY));
    ON("write", open(path, O_WRONLY));
    ON("truncate", open(path, O_RDONLY | O_TRUNC));
    ON("create", open(path, O_WRONLY | O_CREAT, 0600));
    ON("rewrite", open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666));
    ON("remove", unlink(path));
    ON("chmod", chmod(path, 0400));
    ON("link", link(path, "link"));
    ON("symlink", symlink(path, "symlink"));
    ON("lock", flock(open(path, O_RDONLY), LOCK_SH));
    ON("signal", kill(number, 0));
    ON("signal-self", kill(getpid(), 0));
    ON("own-signals", fcntl(1, F_SETOWN, number));
    ON("limit", prlimit(number, RLIMIT_CORE, NULL, &limit));
    ON("connect", connect_to_loopback(number));
    ON("fork", fork());
    ON("thread", -pthread_create(&thread, NULL, nap, NULL));
    ON("share", mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ? -1 : 0);
    ON("nameless-file", open(".", O_TMPFILE | O_WRONLY, 0600));
    ON("unname-file", write_files(1, 0) < 0 ? -1 : unlink("0"));
    ON("memory-file", memfd_create("flood", 0));
    ON("sleep", -sleep(20));

    if (strcmp(argv[1], "spin") == 0) {
        for (alarm(120);;) continue;
    }
    if (strcmp(argv[1], "files") == 0 && write_files(number, sizeof megabyte) != 0) return 1;
    if (strcmp(argv[1], "empty-files") == 0 && write_files(number, 0) != 0) return 1;
    for (int i = 0; i < number; ++i) {
        if (strcmp(argv[1], "page-tables") == 0) fill_page_tables();
        if (strcmp(argv[1], "threads") == 0) pthread_create(&thread, NULL, nap, NULL);
        if (strcmp(argv[1], "memory") == 0) memset(malloc(sizeof megabyte), 1, sizeof megabyte);
        if (strcmp(argv[1], "print") == 0) fwrite(megabyte, 1, sizeof megabyte, stdout);
    }
    nap(NULL);
    return 0;
}
