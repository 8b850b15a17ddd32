/* Decompressing zlib and zstd streams, within limits. */
#ifndef GFXMC_CONTAINER_COMPRESSION_H
#define GFXMC_CONTAINER_COMPRESSION_H

#include "support/job.h"

typedef enum Compression { ZLIB, ZSTD } Compression;

/* How much one call has been given, and how much it has decompressed. The first limits the second. */
typedef struct Expansion {
    uint64_t input_size, decompressed;
} Expansion;

/* Gives exactly `size` bytes, which job_free takes back, and cuts stream->size to what the stream took up.
 * Otherwise the job ends with a message about `what`. */
uint8_t *decompress(Job *job, Expansion *expansion, gfxmc_input *stream, Compression method, uint64_t size,
                    const char *what);

#endif
