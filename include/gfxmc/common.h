/* What every call above the instruction core shares: results, diagnostics and output. */
#ifndef GFXMC_COMMON_H
#define GFXMC_COMMON_H

#include "gfxmc/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a call ended. */
typedef enum gfxmc_status {
    GFXMC_OK,
    GFXMC_FAILED,    /* the diagnostics say why */
    GFXMC_NO_MEMORY, /* nothing has leaked */
    GFXMC_STOPPED    /* a callback asked to stop */
} gfxmc_status;

/* How serious a diagnostic is. A note belongs to the error or warning before it. */
typedef enum gfxmc_severity { GFXMC_ERROR, GFXMC_WARNING, GFXMC_NOTE } gfxmc_severity;

/* One message. Its strings last until the callback returns. */
typedef struct gfxmc_diagnostic {
    gfxmc_severity severity;
    const char *message;
    const char *file;        /* or NULL */
    size_t line, column;     /* from 1, or 0 where the input has no lines */
    const char *source_line; /* not terminated; or NULL */
    size_t source_line_size;
} gfxmc_diagnostic;

/* Where diagnostics go. With no `report` they are dropped. */
typedef struct gfxmc_reporter {
    void (*report)(void *context, const gfxmc_diagnostic *diagnostic);
    void *context;
} gfxmc_reporter;

/* Where output goes, piece by piece and in order. `write` returns false to stop the call. */
typedef struct gfxmc_writer {
    bool (*write)(void *context, const void *data, size_t size);
    void *context;
} gfxmc_writer;

/* A file's contents, owned by the caller, with the name that messages use for it. */
typedef struct gfxmc_input {
    const char *name; /* or NULL */
    const void *data;
    size_t size;
} gfxmc_input;

/* Bytes that a call made. Release them with gfxmc_bytes_free. */
typedef struct gfxmc_bytes {
    uint8_t *data;
    size_t size;
} gfxmc_bytes;

/* Releases the bytes and empties `bytes`. */
GFXMC_API void gfxmc_bytes_free(gfxmc_bytes *bytes);

#ifdef __cplusplus
}
#endif

#endif
