/* Writing JSON into a buffer. Each value takes the key that it has in its object, or NULL in an array or at the top. */
#ifndef GFXMC_SUPPORT_JSON_H
#define GFXMC_SUPPORT_JSON_H

#include "support/array.h"

/* Set `job` and `out`, and zero the rest. To go on with a document in another buffer, also set the last two. */
typedef struct Json {
    Job *job;
    Buffer *out;
    unsigned depth;
    bool follows_value;
} Json;

/* The bracket is '{' or '[', and then '}' or ']'. */
void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);

/* Any bytes are safe: those that are not UTF-8 become U+FFFD. NULL text is written as null. */
void json_string(Json *json, const char *key, const char *text, size_t size);
void json_text(Json *json, const char *key, const char *text);

void json_unsigned(Json *json, const char *key, uint64_t value);
void json_bool(Json *json, const char *key, bool value);

#endif
