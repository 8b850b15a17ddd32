/* Tasks on threads: their text and diagnostics keep their order, and a failure ends them as promised. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/parallel.h"

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

enum { TASKS = 200, NEVER = -1 };

typedef struct Trial {
    unsigned threads;
    int failing, starving, refused; /* the task that reports an error, runs out of memory, or is not written */
    size_t task, bytes;             /* how far the output has come */
    atomic_size_t started;
} Trial;

/* Some write more than a task may hold back. */
static size_t text_size(size_t task) {
    return task % 50 == 7 ? 5 << 20 : 1 + task * 997 % 5000;
}

static void write_own_number(Job *job, void *context, size_t index, Output *out) {
    Trial *trial = context;
    trial->started++;
    if ((int)index == trial->starving)
        job_abandon(job, GFXMC_NO_MEMORY);
    if (index % 9 == 0 || (int)index == trial->failing)
        job_say(job, (int)index == trial->failing ? GFXMC_ERROR : GFXMC_WARNING, NULL, "%zu", index);
    for (size_t left = text_size(index), size; left; left -= size) {
        size = left < 4096 ? left : 4096;
        buffer_fill(job, &out->text, (int)index, size);
        output_drain(job, out);
    }
}

static bool take_text(void *context, const void *data, size_t size) {
    Trial *trial = context;
    if ((int)trial->task == trial->refused)
        return false;
    for (const uint8_t *byte = data; size--; byte++) {
        CHECK(*byte == trial->task);
        if (++trial->bytes == text_size(trial->task))
            trial->task++, trial->bytes = 0;
    }
    return true;
}

static void take_diagnostic(void *context, const gfxmc_diagnostic *diagnostic) {
    const Trial *trial = context;
    CHECK(strtoul(diagnostic->message, NULL, 10) == trial->task && !trial->bytes);
}

static void run_tasks(Job *job, void *context) {
    Trial *trial = context;
    run_in_order(job, &(Output){.writer = {take_text, trial}, .threads = trial->threads}, TASKS, write_own_number,
                 trial);
}

static gfxmc_status run_trial(Trial *trial) {
    return job_run(&(gfxmc_reporter){take_diagnostic, trial}, run_tasks, trial);
}

int main(void) {
    for (unsigned threads = 0; threads < 8; threads += 1 + threads) {
        Trial plain = {threads, NEVER, NEVER, .refused = NEVER}, failing = {threads, 20, NEVER, .refused = NEVER};
        Trial starving = {threads, NEVER, 20, .refused = NEVER}, refused = {threads, NEVER, NEVER, .refused = 20};
        CHECK(run_trial(&plain) == GFXMC_OK && plain.task == TASKS);
        CHECK(run_trial(&failing) == GFXMC_FAILED && failing.task == TASKS);
        CHECK(run_trial(&starving) == GFXMC_NO_MEMORY && starving.task <= 20 && starving.started < TASKS / 2);
        CHECK(run_trial(&refused) == GFXMC_STOPPED && refused.task == 20 && refused.started < TASKS / 2);
    }
    return 0;
}
