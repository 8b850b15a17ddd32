/* What the files that handle metadata share. */
#ifndef GFXMC_CONTAINER_METADATA_TREE_H
#define GFXMC_CONTAINER_METADATA_TREE_H

#include "container/metadata.h"

static inline bool holds_text(const msgpack_object *node, const char *text, size_t size) {
    return node->type == MSGPACK_OBJECT_STR && node->via.str.size == size && memcmp(node->via.str.ptr, text, size) == 0;
}

static inline bool string_is(const msgpack_object *node, const char *text) {
    return holds_text(node, text, strlen(text));
}

static inline bool is_collection(const msgpack_object *node) {
    return node->type == MSGPACK_OBJECT_ARRAY || node->type == MSGPACK_OBJECT_MAP;
}

/* What a scalar without a tag means, quoted or not: an integer, true or false, a real number, or else a string. */
msgpack_object scalar_from_text(const char *text, size_t size);

/* These leave `out` alone if the text is no such number. */
bool integer_from_text(const char *text, size_t size, msgpack_object *out);
bool real_from_text(const char *text, size_t size, msgpack_object *out);

/* With enough digits to be read back. Returns the length. */
enum { MAX_REAL_TEXT = 32 };
size_t real_to_text(const msgpack_object *real, char out[MAX_REAL_TEXT]);

/* The order of a map's keys. */
int compare_keys(const msgpack_object *a, const msgpack_object *b);

void pack_metadata(Job *job, Buffer *out, const msgpack_object *root);

/* Returns NULL, or the node that breaks a rule. With `mend`, it changes what the rules let a writer leave loose. */
const msgpack_object *check_metadata(Job *job, MetadataKind kind, msgpack_object *root, bool mend,
                                     char message[GFXMC_MAX_MESSAGE]);

#endif
