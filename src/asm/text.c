/* Text output. Instructions are printed afresh; labels and directives are repeated as the source wrote them, which
 * is what makes the text assemble to the same object. */
#include "asm/directives.h"
#include "asm/listing.h"
#include "core/emit.h"
#include "support/parallel.h"

enum { COMMENT_COLUMN = 40, BYTES_IN_A_LINE = 32 };

static void drain(Assembler *as) {
    if (as->text.count >= OUTPUT_PIECE) {
        spend_work(as, as->text.count / 4);
        buffer_flush(as->job, &as->text, &as->writer);
    }
}

void print_label(Assembler *as, Span label) {
    buffer_add(as->job, &as->text, label.text, label.size);
    buffer_add(as->job, &as->text, ":\n", 2);
    drain(as);
}

void print_statement(Assembler *as, Span directive, const char *operands) {
    const char *end = as->at;
    while (end > operands && char_is(end[-1], CHAR_BLANK))
        end--;
    char *out = ARRAY_ROOM(as->job, &as->text, directive.size + (size_t)(end - operands) + 4);
    if (directive.size) {
        *out++ = '\t';
        out = (char *)memcpy(out, directive.text, directive.size) + directive.size;
    }
    if (directive.size && end > operands && *operands != '\n')
        *out++ = '\t';
    out = (char *)memcpy(out, operands, (size_t)(end - operands)) + (end - operands);
    *out++ = '\n';
    as->text.count = (size_t)(out - as->text.items);
    drain(as);
}

void print_string(Assembler *as, Span text) {
    buffer_add_text(as->job, &as->text, " \"");
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = (uint8_t)text.text[i];
        buffer_format(as->job, &as->text, c < ' ' || c == '"' || c == '\\' ? "\\%03o" : "%c", c);
    }
    buffer_add_text(as->job, &as->text, "\"");
}

static char *emit_byte(char *out, uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    out = EMIT(out, "0x..,");
    out[-3] = digits[byte >> 4];
    out[-2] = digits[byte & 15];
    return out;
}

void print_bytes(Assembler *as, const char *data, size_t size) {
    for (size_t done = 0; done < size; drain(as)) {
        char *out = EMIT(ARRAY_ROOM(as->job, &as->text, 16 + 5 * BYTES_IN_A_LINE), "\t.byte\t");
        for (unsigned i = 0; i < BYTES_IN_A_LINE && done < size; i++)
            out = emit_byte(out, (uint8_t)data[done++]);
        out[-1] = '\n';
        as->text.count = (size_t)(out - as->text.items);
    }
}

static Span fixup_text(const Fixup *fixup) {
    Span text = {fixup->text, (size_t)(fixup->text_end - fixup->text)};
    while (text.size && char_is(text.text[text.size - 1], CHAR_BLANK))
        text.size--;
    return text;
}

void list_instruction(Job *job, Buffer *text, const gfxmc_target *target, const gfxmc_instruction *instruction,
                      const Fixup *fixup, ListingStyle style) {
    Span symbol = fixup ? fixup_text(fixup) : (Span){0};
    char *start = ARRAY_ROOM(job, text, GFXMC_MAX_TEXT + symbol.size + 256), *out = start;
    *out++ = '\t';
    out += gfxmc_print(
        target, instruction,
        &(gfxmc_print_options){.symbol = symbol.text, .symbol_size = symbol.size, .exact = style == LIST_EXACT}, out);
    if (style == LIST_ENCODED) {
        ptrdiff_t padding = COMMENT_COLUMN + 1 - (out - start);
        memset(out, ' ', COMMENT_COLUMN);
        out = EMIT(out + (padding > 0 ? padding : 1), "; encoding: [");
        uint8_t bytes[GFXMC_MAX_SIZE];
        size_t size = gfxmc_encode(instruction, bytes);
        size_t first = fixup ? fixup->offset : size, last = fixup ? first + fixup_size(fixup) : size;
        for (size_t i = 0; i < size; i++)
            out = i >= first && i < last ? EMIT(out, "A,") : emit_byte(out, bytes[i]);
        out[-1] = ']';
    }
    *out++ = '\n';
    text->count += (size_t)(out - start);
}

void print_instruction(Assembler *as, const gfxmc_instruction *instruction, const Fixup *fixup, bool relative) {
    list_instruction(as->job, &as->text, &as->target, instruction, fixup,
                     as->options->show_encoding ? LIST_ENCODED : LIST_EXACT);
    if (fixup && as->options->show_encoding) {
        bool wide = fixup_size(fixup) == 8;
        const char *kind = fixup->kind == FIXUP_BRANCH ? "fixup_si_sopp_br"
                           : relative                  ? (wide ? "FK_PCRel_8" : "FK_PCRel_4")
                                                       : (wide ? "FK_Data_8" : "FK_Data_4");
        buffer_format(as->job, &as->text, "%*s;   fixup A - offset: %u, value: %.*s, kind: %s\n", COMMENT_COLUMN, "",
                      fixup->offset, (int)fixup_text(fixup).size, fixup->text, kind);
    }
    drain(as);
}
