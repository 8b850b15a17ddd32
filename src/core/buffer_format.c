/* The format of a typed buffer: a data format and a number format, which GFX10 joined into one number. */
#include "core/emit.h"
#include "core/names.h"
#include "core/notation.h"

enum { NUMBER_SHIFT = 4, DATA_MASK = 15, NUMBER_MASK = 7, LAST_FORMAT = 127 };

static const char data_prefix[] = "BUF_DATA_FORMAT_";

static bool is_unified(const gfxmc_target *target) {
    return generation_of(target) >= GFX10;
}

/* Writes the name of a unified format, or nothing if there is none, and gives its two parts as one split format. */
static char *spell_unified(const gfxmc_target *target, char *out, unsigned value, int64_t *split) {
    int64_t data = 0;
    EACH_NAME (name, NAMES_UNIFIED_FORMAT) {
        if (!name_holds(target, name))
            continue;
        for (unsigned number = 0; number <= NUMBER_MASK; number++) {
            if (!(name->value >> number & 1) || value--)
                continue;
            *split = data | number << NUMBER_SHIFT;
            out = emit_text(out, name->text);
            if (!data)
                return out;
            Text suffix = name_for(target, NAMES_NUMBER_FORMAT, number)->text;
            size_t skipped = sizeof "BUF_NUM_FORMAT_" - 2;
            return (char *)memcpy(out, isa_text + suffix + skipped, 16) + text_size(suffix) - skipped;
        }
        data++;
    }
    return out;
}

/* The unified format with this name, or else with these parts; -1 if there is none. */
static int64_t find_unified(const gfxmc_target *target, Span word, int64_t wanted_split) {
    for (unsigned value = 0;; value++) {
        char name[48 + EMIT_SLACK];
        int64_t split;
        size_t size = (size_t)(spell_unified(target, name, value, &split) - name);
        if (!size)
            return -1;
        if (word.size ? size == word.size && memcmp(name, word.at, size) == 0 : split == wanted_split)
            return value;
    }
}

static bool read_split_names(Parser *parser, int64_t *value) {
    const char *start = skip_blanks(parser->at);
    bool given[2] = {false, false};
    do {
        Span word = peek_name(parser);
        bool is_number = strncmp(word.at, data_prefix, sizeof "BUF_D" - 1) != 0;
        int64_t part;
        if (!read_name(parser, is_number ? NAMES_NUMBER_FORMAT : NAMES_DATA_FORMAT, &part))
            return false;
        if (given[is_number])
            return fail_at(parser, word.at, "give one data format and one number format");
        given[is_number] = true;
        *value = is_number ? (*value & DATA_MASK) | part << NUMBER_SHIFT : (*value & ~DATA_MASK) | part;
    } while (take(parser, ','));
    if (is_unified(parser->target))
        *value = find_unified(parser->target, (Span){0}, *value);
    return *value >= 0 || fail_at(parser, start, "this processor has no format that joins these two");
}

bool read_buffer_format(Parser *parser, Keyword keyword, int64_t *value) {
    const gfxmc_target *target = parser->target;
    if (keyword != KEYWORD_FORMAT) {
        bool is_data = keyword == KEYWORD_DFMT;
        int64_t part, mask = is_data ? DATA_MASK : NUMBER_MASK, shift = is_data ? 0 : NUMBER_SHIFT;
        if (is_unified(target))
            return fail_at(parser, parser->at, "from GFX10 on, write format:[BUF_FMT_...] in place of dfmt and nfmt");
        if (!read_bounded(parser, is_data ? "dfmt" : "nfmt", 0, mask, &part))
            return false;
        *value = (*value & ~(mask << shift)) | part << shift;
        return true;
    }
    if (!take(parser, '['))
        return read_bounded(parser, "the format", 0, LAST_FORMAT, value);
    Span word = peek_name(parser);
    if (strncmp(word.at, "BUF_FMT_", sizeof "BUF_FMT_" - 1) != 0)
        return read_split_names(parser, value) && expect(parser, ']');
    if (!is_unified(target))
        return fail_at(parser, word.at, "before GFX10, write format:[BUF_DATA_FORMAT_...,BUF_NUM_FORMAT_...]");
    *value = find_unified(target, word, 0);
    parser->at += word.size;
    return *value >= 0 ? expect(parser, ']') : fail_at(parser, word.at, "this processor has no such format");
}

char *print_buffer_format(Printer *printer, char *out, unsigned value) {
    const gfxmc_target *target = printer->target;
    char *start = EMIT(out, "["), *end = start;
    if (is_unified(target)) {
        int64_t split;
        end = spell_unified(target, start, value, &split);
        return end == start ? emit_unsigned(out, value) : EMIT(end, "]");
    }
    unsigned data = value & DATA_MASK, number = value >> NUMBER_SHIFT;
    if (data != DEFAULT_BUFFER_FORMAT)
        end = emit_text(end, name_for(target, NAMES_DATA_FORMAT, data)->text);
    if (number)
        end = emit_text(end == start ? end : EMIT(end, ","), name_for(target, NAMES_NUMBER_FORMAT, number)->text);
    return EMIT(end, "]");
}
