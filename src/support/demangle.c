#include "support/demangle.h"

#include <fnmatch.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* The demangler's stack grows with the name, and its output can grow exponentially. */
enum { MAX_MANGLED = 16 << 10, MAX_DEMANGLED = 1 << 20 };

typedef struct Sink {
    Job *job;
    Buffer *out;
    size_t start;
    jmp_buf too_long;
} Sink;

/* It is safe to jump out of here: this form of the demangler allocates nothing. */
static void take_piece(const char *text, size_t size, void *context) {
    Sink *sink = context;
    Buffer *out = sink->out;
    if (out->count - sink->start > MAX_DEMANGLED)
        longjmp(sink->too_long, 1);
    char *start = ARRAY_ROOM(sink->job, out, size), *end = start;
    for (size_t i = 0; i < size; i++) {
        /* Nested templates end in ">>", as in LLVM's tools. */
        if (text[i] == '>' && end - out->items >= (ptrdiff_t)sink->start + 2 && end[-1] == ' ' && end[-2] == '>')
            end--;
        *end++ = text[i];
    }
    out->count = (size_t)(end - out->items);
}

static bool demangle_into(Sink *sink, const char *name) {
    if (setjmp(sink->too_long))
        return false;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, take_piece, sink);
}

void add_demangled(Job *job, Buffer *out, const char *name) {
    size_t size = strcspn(name, ".");
    Sink sink = {.job = job, .out = out, .start = out->count};
    if (strncmp(name, "_Z", 2) == 0 && size < MAX_MANGLED) {
        char stem[MAX_MANGLED];
        memcpy(stem, name, size);
        stem[size] = '\0';
        if (demangle_into(&sink, stem)) {
            if (name[size])
                buffer_format(job, out, " (%s)", name + size);
            return;
        }
    }
    out->count = sink.start;
    buffer_add_text(job, out, name);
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
