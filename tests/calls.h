/* Every job of the library as a list of calls on fixed inputs, for the tests of threads and of memory. */
#ifndef GFXMC_TESTS_CALLS_H
#define GFXMC_TESTS_CALLS_H

#include "gfxmc/gfxmc.h"

enum { TRANSCRIPT_ROOM = 4 << 20 };

/* All that a call gave: output, diagnostics and what its visitors saw. Filling it allocates nothing. */
typedef struct Transcript {
    gfxmc_status status;
    size_t size;
    char text[TRANSCRIPT_ROOM];
} Transcript;

typedef struct Call {
    const char *name;
    gfxmc_status (*run)(Transcript *transcript);
    gfxmc_status status; /* the right one */
    const char *phrase;  /* that the right transcript holds */
} Call;

/* The last has no name. */
extern const Call calls[];

/* Makes the binaries that the calls read. They last until the program ends. */
void prepare_calls(void);

void make_call(const Call *call, Transcript *out);

/* Makes the call, and ends the program unless it has the right status and phrase. Free the result. */
Transcript *right_transcript(const Call *call);

bool same_transcripts(const Transcript *a, const Transcript *b);

#endif
