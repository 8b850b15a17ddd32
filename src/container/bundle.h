/* The wrappers that clang puts round device code: offload bundles, plain or compressed, and offload binaries. */
#ifndef GFXMC_CONTAINER_BUNDLE_H
#define GFXMC_CONTAINER_BUNDLE_H

#include "container/compression.h"
#include "support/array.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

typedef struct BundleEntry {
    const char *id; /* such as "hipv4-amdgcn-amd-amdhsa--gfx942" */
    const uint8_t *data;
    size_t size;
} BundleEntry;

typedef struct Bundle {
    ARRAY(BundleEntry) entries;
    size_t size;        /* of the input that it takes up, with the padding after it */
    void *decompressed; /* what the entries point into, to give back with job_free; or NULL */
} Bundle;

bool is_bundle(const gfxmc_input *input);

/* Reads the bundle at the start of the input. Others may follow it. */
Bundle read_bundle(Job *job, Expansion *expansion, const gfxmc_input *input);

#endif
