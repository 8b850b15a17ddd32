/* A code object's metadata, from MessagePack to a tree and to YAML. A tree lives as long as the job that made it. */
#ifndef GFXMC_CONTAINER_METADATA_H
#define GFXMC_CONTAINER_METADATA_H

#include <msgpack.h>

#include "container/metadata_parse.h"

/* ---- Reading a tree. Each takes NULL for a missing node. ---- */

/* NULL if the bytes are no MessagePack. The tree points into them. */
msgpack_object *unpack_metadata(Job *job, const void *data, size_t size);

/* The value of a key, or NULL. */
msgpack_object *metadata_at(const msgpack_object *map, const char *key);

/* The items of an array; none for anything else. */
msgpack_object_array metadata_items(const msgpack_object *array);

/* A key's number or truth value, or else `otherwise`. */
uint64_t metadata_number(const msgpack_object *map, const char *key, uint64_t otherwise);

/* A key's string, which is not terminated. `ptr` is NULL if there is none. */
msgpack_object_str metadata_string(const msgpack_object *map, const char *key);

/* ---- MessagePack to YAML ---- */

/* Adds the tree as a YAML document, with `prefix` before each line. */
void print_metadata(Job *job, Buffer *out, const msgpack_object *root, const char *prefix);

/* Whether compile_metadata turns what print_metadata writes back into exactly `data`, which the tree came from. */
bool metadata_survives_yaml(Job *job, MetadataKind kind, msgpack_object *root, const void *data, size_t size);

#endif
