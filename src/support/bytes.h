/* The result of a library call that one job makes of another. */
#ifndef GFXMC_SUPPORT_BYTES_H
#define GFXMC_SUPPORT_BYTES_H

#include "support/array.h"

static inline void release_job_bytes(void *bytes) {
    gfxmc_bytes_free(bytes);
}

/* Empty bytes for a call to fill. They are released when the job ends. */
static inline gfxmc_bytes *job_bytes(Job *job) {
    gfxmc_bytes *bytes = NEW(job, gfxmc_bytes, 1);
    job_defer(job, release_job_bytes, bytes);
    return bytes;
}

/* The job ends if the writer refuses. */
static inline void write_bytes(Job *job, const gfxmc_writer *writer, const void *data, size_t size) {
    buffer_flush(job, &(Buffer){(char *)data, size, size}, writer);
}

#endif
