/* Fails each allocation of each call in turn, and each start of a thread. The call must give GFXMC_NO_MEMORY or its
 * usual result, and under ASan leak nothing. This program's malloc takes the place of the C library's, so it also sees
 * what that library and the other dependencies ask for. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "calls.h"
#include "expect.h"

/* ---- The allocator ---- */

/* The linker, glibc and ASan give these names.
 * NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_realloc(void *memory, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *memory, size_t size);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

static atomic_long requests;
static long first_failure, last_failure;

/* Only within a call, and on the threads that it starts: ASan cannot bear a failure of its own requests. */
static _Thread_local bool may_fail;

/* The loader calls the allocator before ASan is ready. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

UNCHECKED static bool fails(void) {
    long number = may_fail ? ++requests : 0;
    return number && number >= first_failure && number <= last_failure;
}

UNCHECKED void *realloc(void *memory, size_t size) {
    if (!fails())
        return (__interceptor_realloc ? __interceptor_realloc : __libc_realloc)(memory, size);
    errno = ENOMEM;
    return NULL;
}

/* Through a volatile, or the compiler would turn these two into calls of themselves. */
static void *(*volatile resize)(void *, size_t) = realloc;

UNCHECKED void *malloc(size_t size) {
    return resize(NULL, size);
}

UNCHECKED void *calloc(size_t count, size_t size) {
    void *memory = !size || count <= SIZE_MAX / size ? resize(NULL, count * size) : NULL;
    return memory ? memset(memory, 0, count * size) : NULL;
}

/* ASan's own does not call malloc. */
char *strdup(const char *text) {
    char *copy = resize(NULL, strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

typedef struct Start {
    void *(*run)(void *), *argument;
} Start;

static void *run_failing(void *argument) {
    Start start = *(Start *)argument;
    free(argument);
    may_fail = true;
    void *result = start.run(start.argument);
    may_fail = false;
    return result;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    Start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (Start){run, argument};
    bool might_fail = may_fail;
    may_fail = false;
    EXPECT(!__real_pthread_create(thread, attributes, run_failing, start));
    may_fail = might_fail;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

/* ---- The test ---- */

/* What came out before memory ran short must be true as well. */
static bool is_acceptable(const Transcript *got, const Transcript *right) {
    if (got->status != GFXMC_NO_MEMORY)
        return same_transcripts(got, right);
    return got->size <= right->size && memcmp(got->text, right->text, got->size) == 0;
}

/* A shortage of `length` requests begins at every `step`th. Returns how many runs gave a wrong result. */
static int starve(const Call *call, const Transcript *right, long length, long step, long *refusals) {
    static Transcript got;
    int wrong = 0;
    for (first_failure = 1;; first_failure += step) {
        last_failure = first_failure + length - 1;
        requests = 0;
        may_fail = true;
        make_call(call, &got);
        may_fail = false;
        *refusals += got.status == GFXMC_NO_MEMORY;
        if (!is_acceptable(&got, right) && wrong++ < 3) {
            size_t same = 0;
            while (same < got.size && same < right->size && got.text[same] == right->text[same])
                same++;
            fprintf(stderr, "%s: after request %ld fails, the status is %d, and from byte %zu it gives: %.*s\n",
                    call->name, first_failure, got.status, same, (int)(got.size - same < 200 ? got.size - same : 200),
                    got.text + same);
        }
        if (requests < first_failure)
            break;
    }
    last_failure = 0;
    return wrong;
}

/* An argument chooses the calls whose names hold it. */
int main(int count, char **words) {
    int wrong = 0;
    prepare_calls();
    for (const Call *call = calls; call->name; call++) {
        if (count > 1 && !strstr(call->name, words[1]))
            continue;
        Transcript *right = right_transcript(call);
        long refusals = 0;
        wrong += starve(call, right, 1, 1, &refusals);
        printf("%s: %ld requests\n", call->name, first_failure - 1);
        wrong += starve(call, right, INT32_MAX, 7, &refusals);
        EXPECT(refusals);
        free(right);
    }
    return wrong != 0;
}
