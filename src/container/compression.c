#include "container/compression.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "support/bytes.h"
#include "support/large.h"
#include "support/limits.h"

typedef enum Outcome { WHOLE, BROKEN, WRONG_SIZE, NO_MEMORY } Outcome;

static Outcome decompress_zlib(gfxmc_input *stream, uint8_t *out, size_t size) {
    uLongf produced = size;
    uLong consumed = stream->size;
    int result = uncompress2(out, &produced, stream->data, &consumed);
    stream->size = consumed;
    if (result == Z_MEM_ERROR || result == Z_DATA_ERROR)
        return result == Z_MEM_ERROR ? NO_MEMORY : BROKEN;
    return result == Z_OK && produced == size ? WHOLE : WRONG_SIZE;
}

static Outcome decompress_zstd(gfxmc_input *stream, uint8_t *out, size_t size) {
    /* The library would also take the drafts of the format, whose decoders the command leaves out. */
    if (stream->size < 4 || load_little(stream->data, 4) != ZSTD_MAGICNUMBER)
        return BROKEN;
    size_t result = ZSTD_findFrameCompressedSize(stream->data, stream->size);
    if (!ZSTD_isError(result)) {
        stream->size = result;
        result = ZSTD_decompress(out, size, stream->data, stream->size);
    }
    if (ZSTD_isError(result) && ZSTD_getErrorCode(result) != ZSTD_error_dstSize_tooSmall)
        return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? NO_MEMORY : BROKEN;
    return result == size ? WHOLE : WRONG_SIZE;
}

uint8_t *decompress(Job *job, Expansion *expansion, gfxmc_input *stream, Compression method, uint64_t size,
                    const char *what) {
    if (size > MAX_DECOMPRESSED + expansion->input_size * DECOMPRESSED_PER_BYTE - expansion->decompressed)
        job_fail(job, stream->name,
                 "%s of %zu bytes claims to hold %" PRIu64
                 "; the limit is %d MiB in all, and %d bytes more for each byte of input",
                 what, stream->size, size, MAX_DECOMPRESSED >> 20, DECOMPRESSED_PER_BYTE);
    expansion->decompressed += size;
    uint8_t *out = job_large(job, size);
    Outcome outcome = (method == ZSTD ? decompress_zstd : decompress_zlib)(stream, out, size);
    if (outcome == NO_MEMORY)
        job_abandon(job, GFXMC_NO_MEMORY);
    if (outcome == BROKEN)
        job_fail(job, stream->name, "%s is damaged: its %s stream is broken or truncated", what,
                 method == ZSTD ? "zstd" : "zlib");
    if (outcome == WRONG_SIZE)
        job_fail(job, stream->name, "%s is damaged: it does not hold the %" PRIu64 " bytes that its header claims",
                 what, size);
    return out;
}
