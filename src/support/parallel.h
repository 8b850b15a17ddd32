/* Tasks that run side by side, while their output and diagnostics come out in order and in bounded memory. */
#ifndef GFXMC_SUPPORT_PARALLEL_H
#define GFXMC_SUPPORT_PARALLEL_H

#include "support/array.h"

typedef struct Output {
    Buffer text; /* add to this, and call output_drain now and then */
    gfxmc_writer writer;
    unsigned threads; /* that run_in_order may use; 0 means one */
    unsigned worker;  /* below worker_count of the outermost threads; tasks that run at once never share one */
    char *held;       /* its room for text that is ahead of its turn, kept from one run to the next */
} Output;

enum { OUTPUT_PIECE = 60 << 10, MAX_THREADS = 64 };

static inline unsigned worker_count(unsigned threads) {
    return !threads ? 1 : threads < MAX_THREADS ? threads : MAX_THREADS;
}

/* For a loop that writes lines of up to `line` bytes at the text's end. It may begin one anywhere below the result. */
static inline const char *output_limit(Job *job, Output *out, size_t line) {
    if (out->text.capacity < OUTPUT_PIECE + line)
        (void)ARRAY_ROOM(job, &out->text, OUTPUT_PIECE + line);
    return out->text.items + OUTPUT_PIECE;
}

static inline void output_drain(Job *job, Output *out) {
    if (out->text.count >= OUTPUT_PIECE)
        buffer_flush(job, &out->text, &out->writer);
}

/* A task has its own job and Output, which is flushed when it returns. It must not use any other job. */
typedef void Task(Job *job, void *context, size_t index, Output *out);

/* Runs tasks 0 to count - 1, whose text follows what `out` holds. The writer and the job's reporter are called from
 * any of the threads, but one at a time and in the tasks' order. A task that fails adds to job->errors and the others
 * go on; one that is stopped or runs out of memory ends them all, and the job. A lone task inherits the threads. */
void run_in_order(Job *job, Output *out, size_t count, Task *task, void *context);

#endif
