#include "support/json.h"

#include "core/emit.h"
#include "support/utf8.h"

static void add_quoted(Json *json, const char *text, size_t size) {
    char *out = EMIT(ARRAY_ROOM(json->job, json->out, 6 * size + EMIT_SLACK), "\"");
    for (const char *at = text, *end = at + size; at < end;) {
        Character character = read_character(at, (size_t)(end - at));
        if (character.is_malformed || character.code < ' ' || character.code == 0x7f) {
            out = emit_hex_digits(EMIT(out, "\\u"), character.is_malformed ? 0xfffd : character.code, 4, 'a');
            at++;
            continue;
        }
        if (*at == '"' || *at == '\\')
            *out++ = '\\';
        while (character.size--)
            *out++ = *at++;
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
