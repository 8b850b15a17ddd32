/* Reading bytes that are written as text. */
#ifndef GFXMC_CONTAINER_HEX_H
#define GFXMC_CONTAINER_HEX_H

#include "gfxmc/hex.h"
#include "support/array.h"

typedef struct HexReader {
    Job *job;
    const gfxmc_input *input;
    gfxmc_hex_style style;
    const char *start, *at, *end;
    bool bracketed; /* the last run stood between brackets */
    Buffer bytes;   /* of the last run */

    /* Where the last message pointed, so that the next need not search from the start. */
    const char *reported_word, *marked_word; /* `marked_bytes` of the run come before the second */
    const char *marked_line, *marked_line_end;
    size_t marked_bytes, line;
    Buffer scratch;
} HexReader;

HexReader open_hex(Job *job, const gfxmc_input *input, gfxmc_hex_style style);

/* Reads the bytes up to the next bracket. False at the end. A bad word is reported and passed over. */
bool read_hex_run(HexReader *reader);

/* Points at a byte of the last run. Call it for later and later bytes. */
void report_hex_byte(HexReader *reader, size_t byte, gfxmc_severity severity, const char *message);

#endif
