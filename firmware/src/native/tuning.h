/* Hints for the compiler. They change only the speed of the portable kernels. */
#ifndef INKMOTE_TUNING_H
#define INKMOTE_TUNING_H

#include "kernels.h"

#if UINTPTR_MAX > UINT32_MAX && !defined(INKMOTE_PORTABLE)
#define INKMOTE_VECTORS 1
#else
#define INKMOTE_VECTORS 0
#endif

#define PRAGMA(words) _Pragma(#words)
#ifdef __GNUC__
#define UNROLL(times) PRAGMA(GCC unroll times)
#define ALIGNED(pointer, bytes) __builtin_assume_aligned(pointer, bytes)
#else
#define UNROLL(times)
#define ALIGNED(pointer, bytes) (pointer)
#endif

#if !INKMOTE_VECTORS && defined(__GNUC__) && !defined(__clang__)
/* These passes start every load at once, and then spill the sums. */
#pragma GCC optimize("no-schedule-insns", "no-tree-reassoc", "no-tree-ter")
#endif

#if INKMOTE_VECTORS && defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

#endif
