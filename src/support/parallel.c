#include "support/parallel.h"

#include <pthread.h>

/* A task that is ahead of its turn holds back this much text, then waits. */
enum { HELD_TEXT = 4 << 20, SLOTS_PER_THREAD = 3 };

typedef struct Run Run;

/* One task that has started and whose output has not all gone out. */
typedef struct Slot {
    Run *run;
    size_t index;
    unsigned worker;
    char *held;
    size_t held_size;
    bool is_done;
} Slot;

/* Only the task whose turn it is calls the writer and the reporter. The lock guards the fields after it. */
struct Run {
    Task *task;
    void *context;
    gfxmc_writer writer;
    gfxmc_reporter reporter;
    size_t count, slot_count, errors;
    Output inherited; /* what each task's own begins as */
    Slot *slots;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t next, turn;
    unsigned next_worker;
    bool has_failed;
    gfxmc_status ending;
};

static void end_run(Run *run, gfxmc_status status) {
    if (run->ending == GFXMC_OK)
        run->ending = status;
    pthread_cond_broadcast(&run->changed);
}

typedef enum Turn { TURN_OURS, TURN_LATER, TURN_NEVER } Turn;

static Turn ask_for_turn(Slot *slot, bool wait) {
    Run *run = slot->run;
    pthread_mutex_lock(&run->lock);
    while (wait && run->turn != slot->index && run->ending == GFXMC_OK)
        pthread_cond_wait(&run->changed, &run->lock);
    Turn turn = run->ending != GFXMC_OK ? TURN_NEVER : run->turn == slot->index ? TURN_OURS : TURN_LATER;
    pthread_mutex_unlock(&run->lock);
    return turn;
}

static bool pass_on(Run *run, const void *data, size_t size) {
    if (!size || run->writer.write(run->writer.context, data, size))
        return true;
    pthread_mutex_lock(&run->lock);
    end_run(run, GFXMC_STOPPED);
    pthread_mutex_unlock(&run->lock);
    return false;
}

static bool release_held(Slot *slot) {
    size_t size = slot->held_size;
    slot->held_size = 0;
    return pass_on(slot->run, slot->held, size);
}

static bool write_in_turn(void *context, const void *data, size_t size) {
    Slot *slot = context;
    Turn turn = ask_for_turn(slot, size > HELD_TEXT - slot->held_size);
    if (turn != TURN_LATER)
        return turn == TURN_OURS && release_held(slot) && pass_on(slot->run, data, size);
    memcpy(slot->held + slot->held_size, data, size);
    slot->held_size += size;
    return true;
}

static void report_in_turn(void *context, const gfxmc_diagnostic *diagnostic) {
    Slot *slot = context;
    Run *run = slot->run;
    if (ask_for_turn(slot, true) != TURN_OURS || !release_held(slot))
        return;
    run->errors += diagnostic->severity == GFXMC_ERROR;
    if (run->reporter.report)
        run->reporter.report(run->reporter.context, diagnostic);
}

static void run_task(Job *job, void *argument) {
    Slot *slot = argument;
    Output out = slot->run->inherited;
    out.writer = (gfxmc_writer){write_in_turn, slot};
    out.worker = slot->worker;
    slot->run->task(job, slot->run->context, slot->index, &out);
    buffer_flush(job, &out.text, &out.writer);
}

/* With the lock held: whoever ends the task whose turn it is also sends out the finished tasks behind it. */
static void finish_task(Run *run, Slot *slot, gfxmc_status status) {
    run->has_failed |= status == GFXMC_FAILED;
    if (status != GFXMC_OK && status != GFXMC_FAILED)
        end_run(run, status);
    slot->is_done = true;
    while (slot->is_done && slot->index == run->turn && run->ending == GFXMC_OK) {
        pthread_mutex_unlock(&run->lock);
        release_held(slot);
        pthread_mutex_lock(&run->lock);
        slot = &run->slots[++run->turn % run->slot_count];
        pthread_cond_broadcast(&run->changed);
    }
}

static void *take_tasks(void *argument) {
    Run *run = argument;
    pthread_mutex_lock(&run->lock);
    unsigned worker = run->next_worker++;
    while (run->next < run->count && run->ending == GFXMC_OK) {
        if (run->next - run->turn == run->slot_count) {
            pthread_cond_wait(&run->changed, &run->lock);
            continue;
        }
        Slot *slot = &run->slots[run->next % run->slot_count];
        *slot = (Slot){.run = run, .index = run->next++, .worker = worker, .held = slot->held};
        pthread_mutex_unlock(&run->lock);
        gfxmc_status status = job_run(&(gfxmc_reporter){report_in_turn, slot}, run_task, slot);
        pthread_mutex_lock(&run->lock);
        finish_task(run, slot, status);
    }
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

void run_in_order(Job *job, Output *out, size_t count, Task *task, void *context) {
    buffer_flush(job, &out->text, &out->writer);
    size_t threads = worker_count(out->threads);
    if (threads > 1 && out->writer.write && !out->held)
        out->held = job_resize(job, NULL, threads * SLOTS_PER_THREAD * HELD_TEXT);
    threads = threads < count ? threads : count;
    Run run = {.task = task,
               .context = context,
               .writer = out->writer,
               .reporter = job->reporter,
               .count = count,
               .slot_count = threads > 1 ? threads * SLOTS_PER_THREAD : 1,
               .inherited = count == 1 ? (Output){.threads = out->threads, .held = out->held} : (Output){.threads = 1},
               .next_worker = out->worker,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .changed = PTHREAD_COND_INITIALIZER};
    run.slots = job_resize(job, NULL, run.slot_count * sizeof(Slot));
    for (size_t i = 0; i < run.slot_count; i++)
        run.slots[i] = (Slot){.held = out->held ? out->held + i * HELD_TEXT : NULL};

    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < threads && pthread_create(&helpers[started], NULL, take_tasks, &run) == 0)
        started++;
    take_tasks(&run);
    while (started)
        pthread_join(helpers[--started], NULL);

    pthread_cond_destroy(&run.changed);
    pthread_mutex_destroy(&run.lock);
    job_free(job, run.slots);
    job->errors += run.errors ? run.errors : run.has_failed;
    if (run.ending != GFXMC_OK)
        job_abandon(job, run.ending);
}
