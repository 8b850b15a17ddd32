/* MessagePack to YAML. The text also has to pass through the assembler, which takes `;` and `//` for comments. */
#include "container/metadata_tree.h"
#include "core/emit.h"
#include "core/scan.h"
#include "support/utf8.h"

/* YAML finds the colon after a key only within 1024 characters, and an escape takes up to ten. */
enum { LONGEST_KEY = 100, LONGEST_ROW = 8 };

typedef struct Printer {
    Job *job;
    Buffer *out;
    const char *prefix;
    size_t prefix_size;
} Printer;

static inline void put(const Printer *printer, const char *text) {
    buffer_add_text(printer->job, printer->out, text);
}

static bool is_letter(char c) {
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_';
}

static bool needs_quotes(msgpack_object_str string) {
    const char *text = string.ptr;
    size_t start = string.size > 1 && *text == '.';
    if (!string.size || !is_letter(text[start]) || text[string.size - 1] == ' ' ||
        (string.size > 4 && memcmp(text, ".end_", 5) == 0))
        return true;
    for (size_t i = start; i < string.size; i++)
        if (!char_is(text[i], CHAR_NAME_START | CHAR_DIGIT) && text[i] != '-' && text[i] != ' ')
            return true;
    return false;
}

static void put_quoted(const Printer *printer, const char *text, size_t size) {
    char *out = EMIT(ARRAY_ROOM(printer->job, printer->out, 4 * size + EMIT_SLACK), "\"");
    for (size_t i = 0; i < size;) {
        Character character = read_character(text + i, size - i);
        uint32_t code = character.code;
        i += character.size;
        if (code == '"' || code == '\\')
            *out++ = '\\';
        if (code >= ' ' && code < 127)
            *out++ = (char)code;
        else if (code < 0x100)
            out = emit_hex_digits(EMIT(out, "\\x"), code, 2, 'a');
        else if (code < 0x10000)
            out = emit_hex_digits(EMIT(out, "\\u"), code, 4, 'a');
        else
            out = emit_hex_digits(EMIT(out, "\\U"), code, 8, 'a');
    }
    printer->out->count = (size_t)(EMIT(out, "\"") - printer->out->items);
}

static bool reads_as_string(msgpack_object_str string) {
    if (string.size > 1 && *string.ptr == '.' && is_letter(string.ptr[1]))
        return true; /* nearly every key */
    return scalar_from_text(string.ptr, string.size).type == MSGPACK_OBJECT_STR && !memchr(string.ptr, 0, string.size);
}

static void put_string(const Printer *printer, msgpack_object_str string) {
    if (!reads_as_string(string))
        put(printer, "!str ");
    if (needs_quotes(string))
        put_quoted(printer, string.ptr, string.size);
    else
        buffer_add(printer->job, printer->out, string.ptr, string.size);
}

static bool is_integer(const msgpack_object *node) {
    return node->type == MSGPACK_OBJECT_POSITIVE_INTEGER || node->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
}

static bool is_real(const msgpack_object *node) {
    return node->type == MSGPACK_OBJECT_FLOAT32 || node->type == MSGPACK_OBJECT_FLOAT64;
}

static void put_number(const Printer *printer, const msgpack_object *node, bool is_key) {
    char *out = ARRAY_ROOM(printer->job, printer->out, EMIT_SLACK);
    if (is_real(node))
        out += real_to_text(node, out);
    else if (node->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        out = emit_signed(out, node->via.i64);
    else /* register numbers and hashes read better in hexadecimal */
        out = is_key || node->via.u64 >> 24 ? emit_hex(out, node->via.u64) : emit_unsigned(out, node->via.u64);
    printer->out->count = (size_t)(out - printer->out->items);
}

/* On one line. */
static void put_inline(const Printer *printer, const msgpack_object *node, bool is_key) {
    if (node->type == MSGPACK_OBJECT_STR) {
        put_string(printer, node->via.str);
    } else if (is_integer(node) || is_real(node)) {
        put_number(printer, node, is_key);
    } else if (node->type == MSGPACK_OBJECT_BOOLEAN) {
        put(printer, node->via.boolean ? "true" : "false");
    } else if (node->type == MSGPACK_OBJECT_ARRAY) {
        put(printer, "[");
        for (uint32_t i = 0; i < node->via.array.size; i++) {
            put(printer, i ? ", " : "");
            put_inline(printer, &node->via.array.ptr[i], false);
        }
        put(printer, "]");
    } else if (node->type == MSGPACK_OBJECT_BIN) {
        put(printer, "!binary ");
        put_quoted(printer, node->via.bin.ptr, node->via.bin.size);
    } else {
        put(printer, node->type == MSGPACK_OBJECT_MAP ? "{}" : "!nil \"\"");
    }
}

static bool takes_lines(const msgpack_object *node) {
    msgpack_object_array items = metadata_items(node);
    for (uint32_t i = 0; i < items.size; i++)
        if (i == LONGEST_ROW || !is_integer(&items.ptr[i]))
            return true;
    return node->type == MSGPACK_OBJECT_MAP && node->via.map.size;
}

static void new_line(const Printer *printer, unsigned indent) {
    char *out = EMIT(ARRAY_ROOM(printer->job, printer->out, 1 + printer->prefix_size + indent), "\n");
    if (printer->prefix_size)
        memcpy(out, printer->prefix, printer->prefix_size);
    memset(out + printer->prefix_size, ' ', indent);
    printer->out->count += 1 + printer->prefix_size + indent;
}

/* The cursor is where the node starts, in column `indent`. */
static void put_node(const Printer *printer, const msgpack_object *node, unsigned indent) {
    if (!takes_lines(node)) {
        put_inline(printer, node, false);
        return;
    }
    bool is_map = node->type == MSGPACK_OBJECT_MAP;
    for (uint32_t i = 0; i < (is_map ? node->via.map.size : node->via.array.size); i++) {
        const msgpack_object *value = is_map ? &node->via.map.ptr[i].val : &node->via.array.ptr[i];
        if (i)
            new_line(printer, indent);
        if (is_map)
            put_inline(printer, &node->via.map.ptr[i].key, true);
        *ARRAY_ADD(printer->job, printer->out) = is_map ? ':' : '-';
        if (is_map && takes_lines(value))
            new_line(printer, indent + 2);
        else
            put(printer, " ");
        put_node(printer, value, indent + 2);
    }
}

void print_metadata(Job *job, Buffer *out, const msgpack_object *root, const char *prefix) {
    Printer printer = {job, out, prefix, strlen(prefix)};
    buffer_format(job, out, "%s---\n%s", prefix, prefix);
    put_node(&printer, root, 0);
    buffer_format(job, out, "\n%s...\n", prefix);
}

/* ---- What YAML can say ---- */

static bool is_utf8(msgpack_object_str string) {
    size_t ascii = 0;
    while (ascii + 8 <= string.size && !(load_little(string.ptr + ascii, 8) & 0x8080808080808080))
        ascii += 8;
    Character character = {0};
    for (size_t i = ascii; i < string.size && !character.is_malformed; i += character.size)
        character = read_character(string.ptr + i, string.size - i);
    return !character.is_malformed;
}

static bool real_survives(const msgpack_object *node) {
    char text[MAX_REAL_TEXT];
    msgpack_object again = scalar_from_text(text, real_to_text(node, text));
    return again.type == node->type && again.via.u64 == node->via.u64;
}

static bool node_survives(const msgpack_object *node);

static bool key_survives(const msgpack_object *key) {
    if (key->type == MSGPACK_OBJECT_STR)
        return key->via.str.size <= LONGEST_KEY && reads_as_string(key->via.str) && is_utf8(key->via.str);
    return is_integer(key) || key->type == MSGPACK_OBJECT_BOOLEAN;
}

static bool map_survives(msgpack_object_map map) {
    for (uint32_t i = 0; i < map.size; i++)
        if (!key_survives(&map.ptr[i].key) || (i && compare_keys(&map.ptr[i - 1].key, &map.ptr[i].key) >= 0) ||
            !node_survives(&map.ptr[i].val))
            return false;
    return true;
}

static bool node_survives(const msgpack_object *node) {
    if (node->type == MSGPACK_OBJECT_STR)
        return is_utf8(node->via.str);
    if (node->type == MSGPACK_OBJECT_MAP)
        return map_survives(node->via.map);
    msgpack_object_array items = metadata_items(node);
    for (uint32_t i = 0; i < items.size; i++)
        if (!node_survives(&items.ptr[i]))
            return false;
    return is_real(node) ? real_survives(node) : node->type != MSGPACK_OBJECT_BIN && node->type != MSGPACK_OBJECT_EXT;
}

bool metadata_survives_yaml(Job *job, MetadataKind kind, msgpack_object *root, const void *data, size_t size) {
    char message[GFXMC_MAX_MESSAGE];
    if (!node_survives(root) || check_metadata(job, kind, root, false, message))
        return false;
    Buffer again = {0};
    (void)ARRAY_ROOM(job, &again, size);
    pack_metadata(job, &again, root);
    bool same = again.count == size && memcmp(again.items, data, size) == 0;
    job_free(job, again.items);
    return same;
}
