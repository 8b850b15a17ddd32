#include "support/demangle.h"

#include <fnmatch.h>
#include <pthread.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum {
    MAX_MANGLED = 16 << 10,
    MAX_DEMANGLED = 1 << 20, /* the output can grow exponentially */
    CALLERS_STACK = 896 << 10,
    MAX_STACK = 32 << 20
};

typedef struct Attempt {
    const char *name;
    char *out;
    size_t size, room;
    bool succeeded, is_full;
    jmp_buf escape;
} Attempt;

/* It is safe to jump out of here: this form of the demangler allocates nothing. */
static void take_piece(const char *text, size_t size, void *context) {
    Attempt *attempt = context;
    if ((attempt->is_full = size > attempt->room - attempt->size))
        longjmp(attempt->escape, 1);
    char *end = attempt->out + attempt->size;
    for (size_t i = 0; i < size; i++) {
        /* Nested templates end in ">>", as in LLVM's tools. */
        if (text[i] == '>' && end - attempt->out >= 2 && end[-1] == ' ' && end[-2] == '>')
            end--;
        *end++ = text[i];
    }
    attempt->size = (size_t)(end - attempt->out);
}

static void *demangle(void *argument) {
    Attempt *attempt = argument;
    if (!setjmp(attempt->escape))
        attempt->succeeded = cplus_demangle_v3_callback(attempt->name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                                        take_piece, attempt);
    return NULL;
}

/* The demangler keeps everything on the stack: nodes and a frame for each character, 1,024 frames to print, and a
 * copy of each template (I) for each reference (R or O) to a parameter, both of which it may count twice. */
static size_t stack_needed(const char *name, size_t size) {
    enum { PER_CHARACTER = 256, FOR_PRINTING = 480 << 10, PER_COPY = 16 };
    size_t templates = 0, references = 0;
    for (const char *at = name; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    }
    return size * PER_CHARACTER + FOR_PRINTING + 2 * templates * 2 * references * PER_COPY;
}

static void demangle_on_own_stack(Job *job, Attempt *attempt, size_t stack) {
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes))
        job_abandon(job, GFXMC_NO_MEMORY);
    bool failed =
        pthread_attr_setstacksize(&attributes, 2 * stack) || pthread_create(&thread, &attributes, demangle, attempt);
    pthread_attr_destroy(&attributes);
    if (failed)
        job_abandon(job, GFXMC_NO_MEMORY);
    pthread_join(thread, NULL);
}

static bool add_stem(Job *job, Buffer *out, const char *name, size_t size) {
    char stem[MAX_MANGLED];
    memcpy(stem, name, size);
    stem[size] = '\0';
    size_t stack = stack_needed(stem, size);
    for (size_t room = 16 * size; stack <= MAX_STACK; room = MAX_DEMANGLED) {
        Attempt attempt = {.name = stem, .out = ARRAY_ROOM(job, out, room), .room = room};
        if (stack <= CALLERS_STACK)
            demangle(&attempt);
        else
            demangle_on_own_stack(job, &attempt, stack);
        if (attempt.succeeded)
            out->count += attempt.size;
        if (!attempt.is_full || room == MAX_DEMANGLED)
            return attempt.succeeded;
    }
    return false;
}

void add_demangled(Job *job, Buffer *out, const char *name) {
    size_t size = strcspn(name, ".");
    if (strncmp(name, "_Z", 2) != 0 || size >= MAX_MANGLED || !add_stem(job, out, name, size))
        buffer_add_text(job, out, name);
    else if (name[size])
        buffer_format(job, out, " (%s)", name + size);
}

bool name_matches(Job *job, Buffer *scratch, const char *pattern, const char *name) {
    if (fnmatch(pattern, name, 0) == 0)
        return true;
    scratch->count = 0;
    add_demangled(job, scratch, name);
    *ARRAY_ADD(job, scratch) = 0;
    if (strcmp(pattern, scratch->items) == 0 || fnmatch(pattern, scratch->items, 0) == 0)
        return true;
    scratch->items[strcspn(scratch->items, "(")] = 0;
    return fnmatch(pattern, scratch->items, 0) == 0;
}
