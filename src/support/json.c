#include "support/json.h"

#include "core/emit.h"

/* The length of the well-formed UTF-8 character of two bytes or more at `text`, or 0. */
static size_t character_size(const uint8_t *text, size_t size) {
    size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    if (*text < 0xc2 || *text > 0xf4 || length > size)
        return 0;
    uint32_t code = *text & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
    return is_overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

static void add_quoted(Json *json, const char *text, size_t size) {
    char *out = EMIT(ARRAY_ROOM(json->job, json->out, 6 * size + EMIT_SLACK), "\"");
    for (const uint8_t *at = (const uint8_t *)text, *end = at + size; at < end;) {
        size_t length = *at < 0x80 ? 1 : character_size(at, (size_t)(end - at));
        if (!length || *at < ' ' || *at == 0x7f) {
            out = emit_hex_digits(EMIT(out, "\\u"), length ? *at : 0xfffd, 4, 'a');
            at++;
            continue;
        }
        if (*at == '"' || *at == '\\')
            *out++ = '\\';
        while (length--)
            *out++ = (char)*at++;
    }
    json->out->count = (size_t)(EMIT(out, "\"") - json->out->items);
}

static void new_line(Json *json) {
    buffer_add_text(json->job, json->out, "\n");
    buffer_fill(json->job, json->out, ' ', 2 * (size_t)json->depth);
}

static void begin_value(Json *json, const char *key) {
    if (json->depth) {
        buffer_add_text(json->job, json->out, json->follows_value ? "," : "");
        new_line(json);
    }
    if (key) {
        add_quoted(json, key, strlen(key));
        buffer_add_text(json->job, json->out, ": ");
    }
    json->follows_value = true;
}

static void add_value(Json *json, const char *key, const char *text, size_t size) {
    begin_value(json, key);
    buffer_add(json->job, json->out, text, size);
}

void json_open(Json *json, const char *key, char bracket) {
    add_value(json, key, &bracket, 1);
    json->depth++;
    json->follows_value = false;
}

void json_close(Json *json, char bracket) {
    json->depth--;
    if (json->follows_value)
        new_line(json);
    buffer_add(json->job, json->out, (char[]){bracket, '\n'}, json->depth ? 1 : 2);
    json->follows_value = true;
}

void json_string(Json *json, const char *key, const char *text, size_t size) {
    add_value(json, key, "null", text ? 0 : 4);
    if (text)
        add_quoted(json, text, size);
}

void json_text(Json *json, const char *key, const char *text) {
    json_string(json, key, text, text ? strlen(text) : 0);
}

void json_unsigned(Json *json, const char *key, uint64_t value) {
    char digits[EMIT_SLACK];
    add_value(json, key, digits, (size_t)(emit_unsigned(digits, value) - digits));
}

void json_bool(Json *json, const char *key, bool value) {
    add_value(json, key, value ? "true" : "false", value ? 4 : 5);
}
