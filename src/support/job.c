#include "support/job.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/limits.h"

struct Block {
    alignas(max_align_t) Block *next;
    Block *previous;
};

/* For a fuzzer each allocation is a block of its own, whose bounds the sanitizer knows. */
enum { FIRST_ARENA_STEP = IS_FUZZED ? 0 : 16 << 10, LAST_ARENA_STEP = 1 << 20 };

/* glibc keeps this much free memory from the start, and raises that for a block of up to the second size. */
enum { KEPT_BY_MALLOC = 128 << 10, MAX_EXPECTED = 30 << 20 };

static void link_block(Job *job, Block *block) {
    *block = (Block){.next = job->blocks};
    if (block->next)
        block->next->previous = block;
    job->blocks = block;
}

static Block *unlink_block(Job *job, void *memory) {
    Block *block = (Block *)memory - 1;
    *(block->previous ? &block->previous->next : &job->blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    return block;
}

/* Apart from job_run, so that no variable changes between setjmp and longjmp in the function that calls setjmp. */
static void attempt(Job *job, void (*work)(Job *, void *), void *argument) {
    if (!setjmp(job->escape))
        work(job, argument);
}

gfxmc_status job_run(const gfxmc_reporter *reporter, void (*work)(Job *, void *), void *argument) {
    Job job = {.reporter = reporter ? *reporter : (gfxmc_reporter){0}, .arena_step = FIRST_ARENA_STEP};
    attempt(&job, work, argument);
    for (const Cleanup *cleanup = job.cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->resource);
    for (Block *block = job.blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    return job.status == GFXMC_OK && job.errors ? GFXMC_FAILED : job.status;
}

void job_abandon(Job *job, gfxmc_status status) {
    job->status = status;
    longjmp(job->escape, 1);
}

void job_defer(Job *job, void (*release)(void *), void *resource) {
    /* It is listed before its lasting record is made, which may fail. */
    job->newest = (Cleanup){job->cleanups, release, resource};
    job->cleanups = &job->newest;
    job->cleanups = memcpy(NEW(job, Cleanup, 1), &job->newest, sizeof(Cleanup));
}

void *job_resize(Job *job, void *memory, size_t size) {
    Block *old = memory ? unlink_block(job, memory) : NULL;
    Block *block = size < PTRDIFF_MAX - sizeof(Block) ? realloc(old, sizeof(Block) + size) : NULL;
    if (!block) {
        free(old);
        job_abandon(job, GFXMC_NO_MEMORY);
    }
    link_block(job, block);
    return block + 1;
}

void job_free(Job *job, void *memory) {
    if (memory)
        free(unlink_block(job, memory));
}

static void start_arena(Job *job, size_t size) {
    job->arena = job_resize(job, NULL, size);
    job->arena_left = size;
}

void job_expect(Job *job, size_t size) {
    if (size > KEPT_BY_MALLOC && !IS_FUZZED)
        start_arena(job, size < MAX_EXPECTED ? size : MAX_EXPECTED);
}

void *job_new(Job *job, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
        job_abandon(job, GFXMC_NO_MEMORY);
    if (total > job->arena_step / 4)
        return memset(job_resize(job, NULL, total), 0, total);
    total = (total + 7) & ~(size_t)7;
    if (total >= job->arena_left) {
        start_arena(job, job->arena_step);
        if (job->arena_step < LAST_ARENA_STEP)
            job->arena_step *= 2;
    }
    job->arena += total;
    job->arena_left -= total;
    return memset(job->arena - total, 0, total);
}

char *job_string(Job *job, const char *text, size_t size) {
    return memcpy(job_new(job, size + 1, 1), text, size);
}

gfxmc_bytes job_hand_over(Job *job, void *memory, size_t size) {
    if (memory)
        unlink_block(job, memory);
    return (gfxmc_bytes){memory, size};
}

void gfxmc_bytes_free(gfxmc_bytes *bytes) {
    if (bytes->data)
        free((Block *)(void *)bytes->data - 1);
    *bytes = (gfxmc_bytes){0};
}

void job_report(Job *job, const gfxmc_diagnostic *diagnostic) {
    job->errors += diagnostic->severity == GFXMC_ERROR;
    if (job->reporter.report)
        job->reporter.report(job->reporter.context, diagnostic);
}

void job_say(Job *job, gfxmc_severity severity, const char *file, const char *format, ...) {
    char message[2 * GFXMC_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    job_report(job, &(gfxmc_diagnostic){.severity = severity, .message = message, .file = file});
}
