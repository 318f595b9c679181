#pragma once

// The functions with which one thread can safely tell another something. The runner has the linker
// send the program's calls of them to the simulated runtime's hooks, and both take this list.

#define WARPSCHOOL_EACH_SIZE(X, name) X(name##_1) X(name##_2) X(name##_4) X(name##_8) X(name##_16)

// clang-format off
#define WARPSCHOOL_SYNCHRONISING_CALLS(X)                                                          \
    WARPSCHOOL_EACH_SIZE(X, __atomic_store) WARPSCHOOL_EACH_SIZE(X, __atomic_exchange)             \
    WARPSCHOOL_EACH_SIZE(X, __atomic_compare_exchange) WARPSCHOOL_EACH_SIZE(X, __atomic_fetch_add) \
    WARPSCHOOL_EACH_SIZE(X, __atomic_fetch_sub) WARPSCHOOL_EACH_SIZE(X, __atomic_fetch_and)        \
    WARPSCHOOL_EACH_SIZE(X, __atomic_fetch_or) WARPSCHOOL_EACH_SIZE(X, __atomic_fetch_xor)         \
    X(__atomic_store) X(__atomic_exchange) X(__atomic_compare_exchange)                            \
    X(pthread_mutex_unlock) X(pthread_rwlock_unlock) X(pthread_spin_unlock)                        \
    X(pthread_barrier_wait) X(mtx_unlock) X(sem_post) X(sem_wait) X(semop)                         \
    X(write) X(writev) X(send) X(sendto) X(sendmsg) X(eventfd_write) X(msgsnd) X(mq_send)          \
    X(fflush) X(kill) X(pthread_kill) X(sigqueue)
// clang-format on

// std::thread starts and joins inside the C++ library, so these stand for pthread's there.
#define WARPSCHOOL_START_THREAD \
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"
#define WARPSCHOOL_JOIN_THREAD "_ZNSt6thread4joinEv"
