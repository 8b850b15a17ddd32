/* What the fuzz targets share. An input is a byte that chooses the processor, a byte of options, and the data. */
#ifndef GFXMC_FUZZ_COMMON_H
#define GFXMC_FUZZ_COMMON_H

#include <stdlib.h>
#include <string.h>

#include "gfxmc/assemble.h"
#include "gfxmc/disassemble.h"

typedef struct Trial {
    gfxmc_target target;
    gfxmc_input input;
    unsigned options;
} Trial;

/* Each target defines this. */
void fuzz(Trial *trial);

/* Takes the next `bits` of the options. */
unsigned choose(Trial *trial, unsigned bits);

/* Takes three bits for the target's wave size and modes. */
void choose_modes(Trial *trial);

/* Ends the run with a finding, and shows the first error of the last call. */
#define REQUIRE(property) ((property) ? (void)0 : property_fails(__FILE__, __LINE__, #property))
_Noreturn void property_fails(const char *file, int line, const char *property);

/* Reads all of every diagnostic, so that the sanitizers see it. */
extern const gfxmc_reporter reporter;

/* Whether a call that used `reporter` succeeded. It must have failed exactly if it reported an error. */
bool succeeded(gfxmc_status status);

/* Whether the last call that went through `succeeded` warned, or met a limit. */
bool warned(void);
bool met_limit(void);

/* What a call writes. It starts zeroed, and stops the call once it holds more than is worth the time. */
typedef struct Capture {
    char *data;
    size_t size, capacity;
} Capture;

gfxmc_writer capture_in(Capture *capture);

/* The captured bytes, with a terminator after them. */
gfxmc_input captured(const Capture *capture);

static inline gfxmc_input input_of(gfxmc_bytes bytes) {
    return (gfxmc_input){"made", bytes.data, bytes.size};
}

static inline bool same_bytes(gfxmc_input a, gfxmc_input b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

/* Assembles with `reporter`. The caller frees `out`. */
bool assembles(gfxmc_input source, gfxmc_assemble_options options, gfxmc_bytes *out);

/* The exact text of an instruction must parse back to its bits. */
void require_exact_text(const gfxmc_target *target, const gfxmc_instruction *instruction);

/* Every reader must take a file that the assembler or the linker has made. */
void require_readable(gfxmc_input object);

#endif
