/* Metadata from YAML to MessagePack. */
#ifndef GFXMC_CONTAINER_METADATA_PARSE_H
#define GFXMC_CONTAINER_METADATA_PARSE_H

#include "support/array.h"

enum { MAX_METADATA_DEPTH = 32 };

typedef enum MetadataKind { METADATA_HSA, METADATA_PAL } MetadataKind;

typedef struct MetadataProblem {
    size_t line, column; /* from 0 */
    char message[GFXMC_MAX_MESSAGE];
} MetadataProblem;

/* Checks the document against what its kind requires, and adds its MessagePack to `out`. */
bool compile_metadata(Job *job, MetadataKind kind, const char *yaml, size_t size, Buffer *out,
                      MetadataProblem *problem);

#endif
