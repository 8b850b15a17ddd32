#define _POSIX_C_SOURCE 200809L
#include "container/metadata_tree.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>

#include "core/scan.h"
#include "support/order.h"

/* ---- Looking things up ---- */

msgpack_object *metadata_at(const msgpack_object *map, const char *key) {
    size_t size = strlen(key);
    for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (holds_text(&map->via.map.ptr[i].key, key, size))
            return &map->via.map.ptr[i].val;
    return NULL;
}

msgpack_object_array metadata_items(const msgpack_object *array) {
    return array && array->type == MSGPACK_OBJECT_ARRAY ? array->via.array : (msgpack_object_array){0};
}

uint64_t metadata_number(const msgpack_object *map, const char *key, uint64_t otherwise) {
    const msgpack_object *node = metadata_at(map, key);
    if (node && node->type == MSGPACK_OBJECT_BOOLEAN)
        return node->via.boolean;
    return node && node->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? node->via.u64 : otherwise;
}

msgpack_object_str metadata_string(const msgpack_object *map, const char *key) {
    const msgpack_object *node = metadata_at(map, key);
    return node && node->type == MSGPACK_OBJECT_STR ? node->via.str : (msgpack_object_str){0};
}

/* ---- Scalars ---- */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool integer_from_text(const char *text, size_t size, msgpack_object *out) {
    const char *end = text + size;
    bool negative = size && *text == '-';
    text += negative;
    unsigned base = 10;
    if (end - text > 1 && *text == '0') {
        base = (text[1] | 32) == 'x' ? 16 : (text[1] | 32) == 'b' ? 2 : 8;
        text += base != 8 || text[1] == 'o' ? 2 : 1;
    }
    uint64_t value = 0;
    if (text == end)
        return false;
    for (; text < end; text++) {
        unsigned digit = digit_value(*text);
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    if (negative && value > 1ULL << 63)
        return false;
    out->type = negative && value ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER;
    out->via.u64 = negative ? -value : value;
    return true;
}

/* The host program's locale may have another decimal point. */
static locale_t enter_plain_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_plain_locale(locale_t previous) {
    locale_t plain = uselocale(previous);
    if (plain != previous)
        freelocale(plain);
}

/* Spares nearly every name the call to strtod. */
static bool may_be_real(const char *text, size_t size) {
    if (!size || (uint8_t)*text <= ' ' || is_digit(*text) || *text == '+' || *text == '-')
        return true;
    return size > 1 && (*text == '.' ? is_digit(text[1])
                                     : ((*text | 32) == 'i' && (text[1] | 32) == 'n') ||
                                           ((*text | 32) == 'n' && (text[1] | 32) == 'a'));
}

/* As in LLVM, empty text is 0.0, and a number in the range of a float is narrowed to one. */
bool real_from_text(const char *text, size_t size, msgpack_object *out) {
    char copy[512], *end;
    if (size >= sizeof copy || !may_be_real(text, size))
        return false;
    *((char *)memcpy(copy, text, size) + size) = 0;
    locale_t previous = enter_plain_locale();
    double value = strtod(copy, &end), magnitude = value < 0 ? -value : value;
    leave_plain_locale(previous);
    if (end != copy + size)
        return false;
    bool narrow = magnitude >= FLT_MIN && magnitude <= FLT_MAX;
    out->type = narrow ? MSGPACK_OBJECT_FLOAT32 : MSGPACK_OBJECT_FLOAT64;
    out->via.f64 = narrow ? (double)(float)value : value;
    return true;
}

size_t real_to_text(const msgpack_object *real, char out[MAX_REAL_TEXT]) {
    locale_t previous = enter_plain_locale();
    int length = snprintf(out, MAX_REAL_TEXT, "%#.*g", real->type == MSGPACK_OBJECT_FLOAT32 ? 9 : 17, real->via.f64);
    leave_plain_locale(previous);
    return (size_t)length;
}

msgpack_object scalar_from_text(const char *text, size_t size) {
    msgpack_object node = {MSGPACK_OBJECT_STR, .via.str = {(uint32_t)size, text}};
    if (string_is(&node, "true") || string_is(&node, "false"))
        return (msgpack_object){MSGPACK_OBJECT_BOOLEAN, .via.boolean = *text == 't'};
    if (may_be_real(text, size) && !integer_from_text(text, size, &node))
        real_from_text(text, size, &node);
    return node;
}

static int rank_of(const msgpack_object *key) {
    switch (key->type) {
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return 0;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return 1;
    case MSGPACK_OBJECT_BOOLEAN:
        return 2;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return 3;
    default:
        return 4;
    }
}

int compare_keys(const msgpack_object *a, const msgpack_object *b) {
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    if (a->type == MSGPACK_OBJECT_STR) {
        uint32_t a_size = a->via.str.size, b_size = b->via.str.size;
        int order = memcmp(a->via.str.ptr, b->via.str.ptr, a_size < b_size ? a_size : b_size);
        return order ? order : COMPARE(a_size, b_size);
    }
    if (a->type == MSGPACK_OBJECT_BOOLEAN)
        return COMPARE(a->via.boolean, b->via.boolean);
    if (a->type == MSGPACK_OBJECT_FLOAT32 || a->type == MSGPACK_OBJECT_FLOAT64)
        return COMPARE(a->via.f64, b->via.f64);
    return COMPARE(a->via.u64, b->via.u64);
}

/* ---- MessagePack ---- */

typedef struct Sink {
    Job *job;
    Buffer *buffer;
} Sink;

static int add_packed(void *context, const char *data, size_t size) {
    const Sink *sink = context;
    buffer_add(sink->job, sink->buffer, data, size);
    return 0;
}

void pack_metadata(Job *job, Buffer *out, const msgpack_object *root) {
    msgpack_pack_object(&(msgpack_packer){&(Sink){job, out}, add_packed}, *root);
}

static void release_zone(void *zone) {
    msgpack_zone_free(zone);
}

static msgpack_unpack_return unpack_in_zone(Job *job, size_t room, const void *data, size_t size,
                                            msgpack_object *root) {
    msgpack_zone *zone = msgpack_zone_new(room);
    if (!zone)
        job_abandon(job, GFXMC_NO_MEMORY);
    job_defer(job, release_zone, zone);
    return msgpack_unpack(data, size, NULL, zone, root);
}

/* A shortage of memory is also the library's answer to deep nesting and to an absurd count. Every object takes a byte
 * or more, so a second try, with room for them all, tells which it was. */
msgpack_object *unpack_metadata(Job *job, const void *data, size_t size) {
    msgpack_object *root = NEW(job, msgpack_object, 1);
    msgpack_unpack_return result = unpack_in_zone(job, MSGPACK_ZONE_CHUNK_SIZE, data, size, root);
    if (result == MSGPACK_UNPACK_NOMEM_ERROR)
        result = unpack_in_zone(job, (size + 1) * sizeof *root, data, size, root);
    return result > 0 ? root : NULL;
}
