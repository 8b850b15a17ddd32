/* Text output. Instructions are printed afresh; labels and directives are repeated as the source wrote them, which
 * is what makes the text assemble to the same object. */
#include "asm/directives.h"
#include "asm/lex.h"
#include "asm/listing.h"
#include "core/emit.h"
#include "support/parallel.h"

enum { COMMENT_COLUMN = 40, BYTES_IN_A_LINE = 32, BYTE_TEXT = sizeof "0x1f," - 1 };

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

/* "0x1f," for each of four bytes. */
static char *emit_four_bytes(char *out, uint32_t word) {
    Vector vector = hex_digits((uint64_t)__builtin_bswap32(word) << 32, 'a');
    char *end = EMIT(out, "0x..,0x..,0x..,0x..,");
    for (size_t i = 0; i < sizeof word; i++)
        memcpy(out + i * BYTE_TEXT + 2, (const char *)&vector + 2 * i, 2);
    return end;
}

void print_bytes(Assembler *as, const char *data, size_t size) {
    for (size_t done = 0; done < size; drain(as)) {
        char *out = EMIT(ARRAY_ROOM(as->job, &as->text, EMIT_SLACK + BYTE_TEXT * BYTES_IN_A_LINE), "\t.byte\t");
        for (unsigned i = 0; i < BYTES_IN_A_LINE && done < size; i++)
            out = emit_four_bytes(out, (uint8_t)data[done++]) - (size_t)3 * BYTE_TEXT;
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

/* Puts "A," in the place of each byte that waits for a symbol, and gives the list's new end. */
static char *mark_fixup(char *bytes, const char *end, const Fixup *fixup) {
    char *out = bytes + (size_t)fixup->offset * BYTE_TEXT;
    const char *rest = out + (size_t)fixup_size(fixup) * BYTE_TEXT;
    for (unsigned i = 0; i < fixup_size(fixup); i++)
        out = EMIT(out, "A,");
    return (char *)memmove(out, rest, (size_t)(end - rest)) + (end - rest);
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
        char *bytes = out;
        for (size_t i = 0; i < instruction->size / 4U; i++)
            out = emit_four_bytes(out, instruction->words[i]);
        if (fixup)
            out = mark_fixup(bytes, out, fixup);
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
        Span value = fixup_text(fixup);
        char *out = ARRAY_ROOM(as->job, &as->text, GFXMC_MAX_TEXT + value.size);
        out = EMIT((char *)memset(out, ' ', COMMENT_COLUMN) + COMMENT_COLUMN, ";   fixup A - offset: ");
        out = copy_padded(EMIT(emit_unsigned(out, fixup->offset), ", value: "), value);
        out = EMIT(stpcpy(EMIT(out, ", kind: "), kind), "\n");
        as->text.count = (size_t)(out - as->text.items);
    }
    drain(as);
}
