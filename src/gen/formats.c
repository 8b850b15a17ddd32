#include "gen/formats.h"

#include <string.h>

#include "core/bits.h"

static LIST(Format *) known;

static void add_bits(const Line *line, BitList *list, int first, int last) {
    if (first > last || list->count + last - first >= MAX_FIELD_BITS)
        fail(line, "a range of bits is backwards or too long");
    for (int bit = first; bit <= last; bit++)
        list->at[list->count++] = (uint8_t)bit;
}

/* name high:low[,high:low...] [= value] [loose] [overlay] [generations] */
static void read_field(Format *format, const Line *line, int size) {
    Field field = {.name = line->words[0]};
    field.use = same(field.name, "spare") ? BIT_SPARE : same(field.name, "partner") ? BIT_FOREIGN : BIT_CHECKED;
    for (int i = 2; i < line->count; i++) {
        if (same(line->words[i], "=")) {
            field.use = BIT_FIXED;
            field.value = (uint64_t)to_number(line, word_at(line, ++i));
        } else if (same(line->words[i], "loose")) {
            field.use = BIT_SPARE;
        } else if (same(line->words[i], "overlay")) {
            field.overlay = true;
        } else if (!(to_generations(line, line->words[i]) >> format->generation & 1)) {
            return;
        }
    }
    const char *ranges[MAX_WORDS], *ends[MAX_WORDS];
    for (int i = 0, count = split(word_at(line, 1), ',', ranges); i < count; i++) {
        int last = split(ranges[i], ':', ends) - 1, base = format->size * 8;
        if (to_number(line, ends[0]) >= size * 8LL)
            fail(line, "bit %s is outside the format", ends[0]);
        add_bits(line, &field.bits, base + (int)to_number(line, ends[last]), base + (int)to_number(line, ends[0]));
    }
    *LIST_ADD(format->fields) = field;
}

static void check_every_bit_once(const Format *format, const Line *head) {
    int uses[MAX_BITS] = {0};
    EACH_ITEM (const Field, field, format->fields)
        for (int i = 0; i < field->bits.count; i++)
            uses[field->bits.at[i]] += !field->overlay;
    for (int bit = 0; bit < format->size * 8; bit++)
        if (uses[bit] != 1)
            fail(head, "bit %d of %s is in %d fields on %s", bit, format->name, uses[bit],
                 generation_name(format->generation));
}

static void append_format(Format *format, const Line *lines, const Line *user, const char *choices) {
    const char *names[MAX_WORDS];
    for (int i = 0, count = split(choices, ',', names); i < count; i++) {
        EACH_STATEMENT (head, lines, "format") {
            if (!same(word_at(head, 1), names[i]) ||
                (head->count > 3 && !(to_generations(head, head->words[3]) >> format->generation & 1)))
                continue;
            int size = (int)to_number(head, word_at(head, 2));
            if (size % 4 || (format->size + size) * 8 > MAX_BITS)
                fail(head, "a format is whole words, and at most %d bits", MAX_BITS);
            EACH_INDENTED (line, head)
                read_field(format, line, size);
            format->size += size;
            format->title = format->title ? joined(format->title, "+", names[i]) : names[i];
            check_every_bit_once(format, head);
            return;
        }
    }
    fail(user, "there is no format %s on %s", choices, generation_name(format->generation));
}

const Format *find_format(const Line *lines, const Line *user, const char *name, int generation) {
    for (int i = 0; i < known.count; i++)
        if (known.items[i]->generation == generation && same(known.items[i]->name, name))
            return known.items[i];
    Format *format = allocate(sizeof *format);
    *format = (Format){.name = name, .generation = generation};
    const char *parts[MAX_WORDS];
    for (int i = 0, count = split(name, '+', parts); i < count; i++)
        append_format(format, lines, user, parts[i]);
    *LIST_ADD(known) = format;
    return format;
}

const Format *format_at(int index) {
    return index < known.count ? known.items[index] : NULL;
}

static const Field *find_field(const Format *format, const Line *user, const char *name) {
    EACH_ITEM (const Field, field, format->fields)
        if (same(field->name, name))
            return field;
    fail(user, "%s has no field '%s' on %s", format->name, name, generation_name(format->generation));
}

BitList field_bits(const Format *format, const Line *user, const char *text) {
    BitList list = {0};
    const char *parts[MAX_WORDS], *pieces[MAX_WORDS], *ends[MAX_WORDS];
    for (int i = 0, count = same(text, "-") ? 0 : split(text, ',', parts); i < count; i++) {
        if (same(parts[i], "0") || same(parts[i], "-")) {
            int stand_in = *parts[i] == '0' ? BIT_MUST_BE_ZERO : BIT_DROPPED;
            add_bits(user, &list, stand_in, stand_in);
            continue;
        }
        bool whole = split(parts[i], '.', pieces) == 1;
        const BitList *bits = &find_field(format, user, pieces[0])->bits;
        int last_end = whole ? 0 : split(pieces[1], '-', ends) - 1;
        int64_t first = whole ? 0 : to_number(user, ends[0]);
        int64_t last = whole ? bits->count - 1 : to_number(user, ends[last_end]);
        if (last >= bits->count)
            fail(user, "'%s' is outside its field on %s", parts[i], generation_name(format->generation));
        for (int64_t bit = first; bit <= last; bit++)
            add_bits(user, &list, bits->at[bit], bits->at[bit]);
    }
    return list;
}
