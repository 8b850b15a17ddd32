/* One call into the library. A job owns all the memory that the call takes, so the code under it neither checks
 * allocations nor frees on the way out: running out of memory unwinds to job_run, which releases everything. */
#ifndef GFXMC_SUPPORT_JOB_H
#define GFXMC_SUPPORT_JOB_H

#include <setjmp.h>

#include "gfxmc/common.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct Block Block;

typedef struct Cleanup {
    struct Cleanup *next;
    void (*release)(void *);
    void *resource;
} Cleanup;

typedef struct Job {
    gfxmc_reporter reporter;
    size_t errors;
    gfxmc_status status;
    jmp_buf escape;
    Block *blocks;
    Cleanup *cleanups, newest;
    char *arena;
    size_t arena_left, arena_step;
} Job;

/* Runs `work` and releases its memory. The call has failed if it reported an error. A job belongs to one thread. */
gfxmc_status job_run(const gfxmc_reporter *reporter, void (*work)(Job *, void *), void *argument);
_Noreturn void job_abandon(Job *job, gfxmc_status status);

/* Calls `release` when the job ends, last first: for what other libraries allocate. */
void job_defer(Job *job, void (*release)(void *), void *resource);

/* Says how much memory the job may well take in all, so that the arena begins as one block of that size. glibc keeps
 * twice its largest freed block and returns the rest to the system, whose page faults would cost the next call more
 * than a third of its time. */
void job_expect(Job *job, size_t size);

/* Zeroed memory that lasts as long as the job. */
void *job_new(Job *job, size_t count, size_t size);
#define NEW(job, Type, count) ((Type *)job_new(job, count, sizeof(Type)))
char *job_string(Job *job, const char *text, size_t size);

/* Like realloc, for memory that grows or is given back early. It is not zeroed. */
void *job_resize(Job *job, void *memory, size_t size);
void job_free(Job *job, void *memory);

/* Hands memory from job_resize to the caller of the library. Nothing may fail after this. */
gfxmc_bytes job_hand_over(Job *job, void *memory, size_t size);

void job_report(Job *job, const gfxmc_diagnostic *diagnostic);

/* Messages about a whole file; `file` may be NULL. */
PRINTF_LIKE(4) void job_say(Job *job, gfxmc_severity severity, const char *file, const char *format, ...);
#define job_fail(job, file, ...) (job_say(job, GFXMC_ERROR, file, __VA_ARGS__), job_abandon(job, GFXMC_FAILED))

#endif
