/* Printing data: addresses as expressions, and the rest as zeros, strings, words and bytes. */
#include <inttypes.h>

#include "dis/source_print.h"

enum { WORDS_IN_A_LINE = 8, SHORTEST_ZEROS = 16, SHORTEST_STRING = 6, STRING_IN_A_LINE = 96, NOT_TEXT };

static uint64_t count_zeros(const uint8_t *bytes, uint64_t size) {
    uint64_t count = 0;
    while (count + 8 <= size && !load_little(bytes + count, 8))
        count += 8;
    while (count < size && !bytes[count])
        count++;
    return count;
}

static bool is_readable(uint8_t c) {
    return (c >= ' ' && c < 127) || c == '\n' || c == '\t';
}

/* The length of the terminated text at `bytes`, or of a line's worth of longer text; or NOT_TEXT. */
static size_t measure_string(const uint8_t *bytes, uint64_t size, size_t shortest) {
    size_t length = 0;
    while (length < size && length < STRING_IN_A_LINE && is_readable(bytes[length]))
        length++;
    return length == STRING_IN_A_LINE || (length >= shortest && length < size && !bytes[length]) ? length : NOT_TEXT;
}

static size_t print_string(const Printer *printer, const uint8_t *bytes, size_t length) {
    char *out = room_for(printer, 2 * length);
    out = length == STRING_IN_A_LINE ? EMIT(out, "\t.ascii \"") : EMIT(out, "\t.asciz \"");
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] < ' ' || bytes[i] == '"' || bytes[i] == '\\')
            *out++ = '\\';
        *out++ = (char)(bytes[i] == '\n' ? 'n' : bytes[i] == '\t' ? 't' : bytes[i]);
    }
    wrote_up_to(printer, EMIT(out, "\"\n"));
    return length + (length != STRING_IN_A_LINE);
}

static size_t print_numbers(const Printer *printer, const uint8_t *bytes, size_t count, unsigned size) {
    char *out = room_for(printer, 12 * count);
    out = size == 4 ? EMIT(out, "\t.long ") : EMIT(out, "\t.byte ");
    for (size_t i = 0; i < count; i++) {
        uint32_t number = size == 4 ? (uint32_t)load_little(bytes + 4 * i, 4) : bytes[i];
        out = EMIT(emit_hex_digits(EMIT(out, "0x"), number, 2 * size, 'a'), ", ");
    }
    wrote_up_to(printer, EMIT(out - 2, "\n"));
    return count * size;
}

/* One line, of at most `size` bytes. Returns how many it took. */
static uint64_t print_line(const Printer *printer, uint64_t at, uint64_t size) {
    const uint8_t *bytes = printer->data ? printer->data + at : NULL;
    uint64_t zeros = bytes ? count_zeros(bytes, size) : size;
    if (!bytes || zeros >= SHORTEST_ZEROS) {
        zeros -= zeros < size ? (at + zeros) % 4 : 0;
        PRINT(printer, "\t.zero %" PRIu64 "\n", zeros);
        return zeros;
    }
    const ElfSection *section = printer->chunk->section->elf;
    size_t length = measure_string(bytes, size,
                                   section->flags & SHF_STRINGS && !(section->flags & SHF_ALLOC) ? 0 : SHORTEST_STRING);
    if (length != NOT_TEXT)
        return print_string(printer, bytes, length);
    if (at % 4 || size < 4)
        return print_numbers(printer, bytes, size < 4 - at % 4 ? size : 4 - at % 4, 1);
    return print_numbers(printer, bytes, size / 4 < WORDS_IN_A_LINE ? size / 4 : WORDS_IN_A_LINE, 4);
}

/* The field at `at` as an expression. Returns its size, or 0 if its bytes are still to be printed. */
static uint64_t print_field(Printer *printer, uint64_t at, uint64_t end) {
    const Reference *reference = printer->reference++;
    bool fits = (reference->size == 4 || reference->size == 8) && reference->size <= end - at;
    if (!fits || !make_expression(printer, reference, at, false)) {
        print_relocation(printer, reference, at);
        return 0;
    }
    Buffer expression = printer->expression;
    printer->expression = (Buffer){0};
    print_marks(printer, at, at + reference->size);
    while (printer->reference < printer->references_end && printer->reference->offset < at + reference->size)
        print_relocation(printer, printer->reference++, at);
    PRINT(printer, "\t.%s %.*s\n", reference->size == 4 ? "long" : "quad", (int)expression.count, expression.items);
    job_free(printer->job, printer->expression.items);
    printer->expression = expression;
    return reference->size;
}

void print_data(Printer *printer, uint64_t start, uint64_t end) {
    for (uint64_t at = start; at < end; output_drain(printer->job, printer->out)) {
        print_marks(printer, at, at + 1);
        uint64_t next = next_event(printer);
        at += next == at ? print_field(printer, at, end) : print_line(printer, at, (next < end ? next : end) - at);
    }
}
