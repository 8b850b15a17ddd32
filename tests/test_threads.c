/* Eight threads with small stacks make every call at once, and get what one thread gets.
 * With the argument "race" they also race on purpose, which ThreadSanitizer must report. */
#include <pthread.h>
#include <string.h>

#include "calls.h"
#include "expect.h"

enum { THREADS = 8, MAX_CALLS = 64, SMALL_STACK = 256 << 10 };

static const Transcript *right[MAX_CALLS];
static size_t call_count;
static pthread_barrier_t side_by_side;
static bool races;
static gfxmc_target shared_target;

/* First all threads make the same call together, and then each a different one. */
static void *make_every_call(void *number) {
    Transcript *transcript = malloc(sizeof *transcript);
    EXPECT(transcript);
    for (size_t step = 0; step < 2 * call_count; step++) {
        size_t index = (step < call_count ? step : step + *(size_t *)number * call_count / THREADS) % call_count;
        if (step <= call_count)
            pthread_barrier_wait(&side_by_side);
        if (races)
            gfxmc_target_init(&shared_target, "gfx942", NULL);
        make_call(&calls[index], transcript);
        if (!same_transcripts(transcript, right[index])) {
            fprintf(stderr, "%s: the result differs among threads\n", calls[index].name);
            exit(1);
        }
    }
    free(transcript);
    return NULL;
}

int main(int count, char **words) {
    races = count > 1 && strcmp(words[1], "race") == 0;
    prepare_calls();
    for (; calls[call_count].name; call_count++) {
        EXPECT(call_count < MAX_CALLS);
        right[call_count] = right_transcript(&calls[call_count]);
    }

    pthread_t threads[THREADS];
    size_t numbers[THREADS];
    pthread_attr_t attributes;
    EXPECT(!pthread_barrier_init(&side_by_side, NULL, THREADS));
    EXPECT(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, SMALL_STACK));
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        EXPECT(!pthread_create(&threads[i], &attributes, make_every_call, &numbers[i]));
    }
    for (size_t i = 0; i < THREADS; i++)
        EXPECT(!pthread_join(threads[i], NULL));
    return 0;
}
