/* What the compiler cannot know about the hot paths. */
#ifndef GFXMC_CORE_HINTS_H
#define GFXMC_CORE_HINTS_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Keeps a function out of its caller, whose other paths then need fewer registers saved. */
#define APART __attribute__((noinline))

#endif
