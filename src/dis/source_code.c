/* Printing instructions, and the padding between functions. */
#include <inttypes.h>
#include <stdio.h>

#include "check/views.h"
#include "core/parse.h"
#include "dis/source_print.h"

enum { COMMENT_COLUMN = 64, SHORTEST_FILL = 4, LINE_ROOM = GFXMC_MAX_TEXT + 256 };

/* An instruction on its way to a line. */
typedef struct Line {
    uint64_t at;
    gfxmc_instruction instruction;
    gfxmc_print_options options;
    MarkKind mark;
    bool is_ordinary; /* any like it would be printed alike */
} Line;

/* ---- Comments ---- */

static char *emit_live(char *out, LiveCount live) {
    out += sprintf(out, " v:%-3u", live.of[GFXMC_VGPR]);
    out += live.of[GFXMC_AGPR] ? sprintf(out, " a:%-3u", live.of[GFXMC_AGPR]) : 0;
    return out + sprintf(out, " s:%u", live.of[GFXMC_SGPR]);
}

/* Everything that follows an instruction's text goes through here. */
static char *emit_comment(const Printer *printer, const char *start, char *out, uint64_t at, size_t size) {
    const gfxmc_disassemble_options *options = printer->source->options;
    size_t width = (size_t)(out - start), blanks = width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 1;
    out = EMIT((char *)memset(out, ' ', COMMENT_COLUMN) + blanks, ";");
    out = printer->live ? emit_live(out, printer->live[(at - printer->chunk->start) / 4]) : out;
    uint64_t address = printer->chunk->section->elf->address + at;
    if (options->addresses) {
        out = EMIT(out, " ");
        out = address >> 32 ? emit_hex_digits(out, (uint32_t)(address >> 32), 8, 'a') : out;
        out = EMIT(emit_hex_digits(out, (uint32_t)address, 8, 'a'), ":") - !options->bytes;
    }
    for (size_t i = 0; options->bytes && i + 4 <= size; i += 4)
        out = emit_hex_digits(EMIT(out, " "), (uint32_t)load_little(printer->data + at + i, 4), 8, 'A');
    return out;
}

static inline char *end_line(const Printer *printer, const char *start, char *out, uint64_t at, size_t size) {
    if (printer->source->options->addresses | printer->source->options->bytes | printer->source->options->live)
        out = emit_comment(printer, start, out, at, size);
    return EMIT(out, "\n");
}

/* ---- Symbolic operands ---- */

static bool skip_expression(void *context, const char **at, bool primary_only, ExpressionValue *out) {
    (void)primary_only;
    const Buffer *expression = context;
    if (strncmp(*at, expression->items, expression->count) != 0)
        return false;
    *at += expression->count;
    *out = (ExpressionValue){.symbolic = 1};
    return true;
}

/* Whether the assembler gives the expression the very field that the reference is for. */
static bool assembles_back(Printer *printer, const Line *line, const Reference *reference) {
    const Source *source = printer->source;
    const gfxmc_target *target = source->options->portable ? &source->plain : target_of(source, printer->chunk);
    char *text = room_for(printer, GFXMC_MAX_TEXT + line->options.symbol_size + SCAN_PADDING);
    memset(text + gfxmc_print(target, &line->instruction, &line->options, text), 0, SCAN_PADDING + 1);
    Parser parser = {.target = target, .read_expression = skip_expression, .context = &printer->expression, .at = text};
    gfxmc_instruction again;
    size_t field = reference->offset - line->at;
    if (!parse_instruction(&parser, &again) || !parser.fixup.kind || again.size != line->instruction.size)
        return false;
    if (parser.fixup.kind == FIXUP_BRANCH)
        return reference->type == RELOCATION_REL16 && field == 0;
    uint8_t bytes[GFXMC_MAX_SIZE];
    gfxmc_encode(&again, bytes);
    const uint8_t *data = printer->data + line->at;
    size_t after = field + reference->size; /* a relocation may fill only the low half of a literal */
    return parser.fixup.offset == field && reference->type != RELOCATION_REL16 && memcmp(bytes, data, field) == 0 &&
           (!reference->is_relocation || after >= again.size ||
            memcmp(bytes + after, data + after, again.size - after) == 0);
}

static void use_expression(const Printer *printer, Line *line) {
    line->options.symbol = printer->expression.items;
    line->options.symbol_size = printer->expression.count;
}

/* False if the instruction's references cannot be its operand. */
static bool take_reference(Printer *printer, Line *line) {
    const Reference *reference = printer->reference, *next = reference + 1;
    uint64_t end = line->at + line->instruction.size;
    while (next < printer->references_end && next->offset < end && !next->is_relocation)
        next++;
    if ((next < printer->references_end && next->offset < end) || !make_expression(printer, reference, line->at, true))
        return false;
    use_expression(printer, line);
    if (!assembles_back(printer, line, reference))
        return false;
    printer->reference = next;
    return true;
}

static void name_branch_target(Printer *printer, Line *line, uint64_t destination) {
    Point point = {printer->chunk->section, destination};
    const SourceSymbol *symbol = has_label(point) ? NULL : local_symbol_at(printer->source, point);
    printer->expression.count = 0;
    if (symbol)
        buffer_add_text(printer->job, &printer->expression, symbol->spelling);
    else
        add_label_name(printer, &printer->expression, point, false);
    use_expression(printer, line);
}

/* ---- Instructions ---- */

/* Whether LLVM, in its default modes, reads the text that is right for this wave size as these bytes. */
static bool is_portable(const Printer *printer, const Line *line) {
    const gfxmc_target *plain = &printer->source->plain, *own = target_of(printer->source, printer->chunk);
    if (!reads_plainly(plain, printer->data + line->at, line->instruction.size))
        return false;
    char text[GFXMC_MAX_TEXT], own_text[GFXMC_MAX_TEXT];
    gfxmc_instruction instruction;
    gfxmc_decode(plain, printer->data + line->at, line->instruction.size, &instruction);
    size_t size = gfxmc_print(plain, &instruction, NULL, text);
    return gfxmc_print(own, &line->instruction, NULL, own_text) == size && memcmp(text, own_text, size) == 0;
}

static void print_instruction(const Printer *printer, const Line *line) {
    char *start = EMIT(room_for(printer, LINE_ROOM + line->options.symbol_size), "\t");
    size_t length = gfxmc_print(target_of(printer->source, printer->chunk), &line->instruction, &line->options, start);
    if (line->is_ordinary)
        remember(printer->recent, &line->instruction, start, length);
    wrote_up_to(printer, end_line(printer, start, start + length, line->at, line->instruction.size));
}

/* An anchor shares the line of its instruction, so that nothing can be put between them. */
static void print_own_mark(const Printer *printer, const Line *line) {
    if (line->mark == MARK_LOOSE_PC) {
        print_text(printer, "\t; Any offset that is added to this address stays a plain number through an edit.\n");
    } else if (line->mark == MARK_ANCHOR) {
        add_label_name(printer, &printer->out->text, (Point){printer->chunk->section, line->at}, true);
        print_text(printer, ":");
    }
}

static void print_as_data(Printer *printer, Line *line) {
    line->options = (gfxmc_print_options){0};
    print_text(printer, "\t;");
    print_instruction(printer, line);
    print_own_mark(printer, line);
    print_data(printer, line->at, line->at + line->instruction.size);
}

/* An instruction with a mark or a reference, or one that must be portable. */
static void print_with_care(Printer *printer, Line *line) {
    uint64_t end = line->at + line->instruction.size;
    line->mark = print_marks(printer, line->at, end);
    bool has_reference = printer->reference < printer->references_end && printer->reference->offset < end;
    if ((printer->source->options->portable && !is_portable(printer, line)) ||
        (has_reference && !take_reference(printer, line))) {
        print_as_data(printer, line);
        return;
    }
    print_own_mark(printer, line);
    print_instruction(printer, line);
}

static uint64_t print_undecoded(Printer *printer, uint64_t at, int why) {
    uint64_t end = printer->chunk->end - at < 4 ? printer->chunk->end : at + 4;
    if (next_event(printer) < end || end - at < 4) {
        print_marks(printer, at, at + 1);
        print_text(printer, why == GFXMC_TRUNCATED ? "\t; truncated instruction\n" : "\t; unknown instruction\n");
        print_data(printer, at, end);
        return end;
    }
    char *start = EMIT(room_for(printer, LINE_ROOM), "\t");
    char *out = emit_hex_digits(EMIT(start, ".long 0x"), (uint32_t)load_little(printer->data + at, 4), 8, 'a');
    out = why == GFXMC_TRUNCATED ? EMIT(out, " ; truncated instruction") : EMIT(out, " ; unknown instruction");
    wrote_up_to(printer, end_line(printer, start, out, at, 4));
    return end;
}

/* ---- Padding ---- */

/* Where the run of one padding word starts that ends the chunk, after its last mark and reference. */
static uint64_t start_of_padding(const Printer *printer) {
    const Chunk *chunk = printer->chunk;
    const SourceSection *section = chunk->section;
    const gfxmc_instruction *idioms = printer->source->idioms;
    if (chunk->end - chunk->start < 4 || printer->source->is_raw)
        return chunk->end;
    uint32_t word = (uint32_t)load_little(printer->data + chunk->end - 4, 4);
    if (word && word != idioms[IDIOM_NOP].words[0] && word != idioms[IDIOM_CODE_END].words[0])
        return chunk->end;
    size_t marks = first_mark(section, chunk->end), references = first_reference(section, chunk->end);
    uint64_t floor = chunk->start, start = chunk->end;
    if (marks && section->marks.items[marks - 1].offset > floor)
        floor = section->marks.items[marks - 1].offset;
    if (references && section->references.items[references - 1].offset >= floor)
        floor = section->references.items[references - 1].offset + 1;
    while (start >= floor + 4 && load_little(printer->data + start - 4, 4) == word)
        start -= 4;
    return start;
}

static const char *padding_comment(const Printer *printer, uint32_t word) {
    return !word ? "" : word == printer->source->idioms[IDIOM_NOP].words[0] ? " ; s_nop 0" : " ; s_code_end";
}

static void print_fill(const Printer *printer, uint64_t size, uint32_t word) {
    PRINT(printer, "\t.fill %" PRIu64 ", 4, %#" PRIx32 "%s\n", size / 4, word, padding_comment(printer, word));
}

/* A long run of the word at `at` becomes one line. Returns how far it has come. */
static uint64_t print_run(const Printer *printer, uint64_t at, uint64_t limit) {
    uint32_t word = (uint32_t)load_little(printer->data + at, 4);
    uint64_t end = at;
    while (end + 4 <= limit && load_little(printer->data + end, 4) == word)
        end += 4;
    if ((end - at) / 4 < SHORTEST_FILL)
        return at;
    print_fill(printer, end - at, word);
    return end;
}

/* What only aligns the next kernel is left to an alignment, so that it shrinks and grows with an edit.
 * Returns how far it has come. */
static uint64_t print_padding(Printer *printer, uint64_t at) {
    const Chunk *chunk = printer->chunk;
    uint64_t size = chunk->end - at, alignment = chunk->end < chunk->section->elf->size ? chunk[1].alignment : 0;
    size_t after = first_mark(chunk->section, chunk->end);
    bool ends_symbol = after < chunk->section->marks.count && chunk->section->marks.items[after].offset == chunk->end &&
                       chunk->section->marks.items[after].kind == MARK_END;
    uint64_t aligning = alignment && !ends_symbol ? size % alignment : 0;
    uint32_t word = (uint32_t)load_little(printer->data + at, 4);
    if (size % 4 || (!aligning && word && size / 4 < SHORTEST_FILL))
        return at;
    print_marks(printer, at, at + 1);
    const gfxmc_instruction *idioms = printer->source->idioms;
    if (size > aligning)
        print_fill(printer, size - aligning, word);
    if (aligning && word != idioms[IDIOM_NOP].words[0] && chunk[1].is_kept)
        PRINT(printer, "\t.p2alignl %d, %#" PRIx32 "%s\n", __builtin_ctzll(alignment), word,
              padding_comment(printer, word));
    return chunk->end;
}

/* ---- A chunk ---- */

/* Whether a lone label stands before an instruction that has a pattern. */
static bool is_known_after_label(const Printer *printer, uint64_t at) {
    const Mark *mark = printer->mark;
    return printer->marks_end - mark > 1 && mark->offset == at && mark->kind == MARK_LABEL && mark[1].offset > at &&
           recall(printer->recent, printer->data + at, printer->data + printer->chunk->end).pattern;
}

/* Prints the instructions that end by `limit`, for as long as they have patterns. Returns how far it has come. */
static APART uint64_t print_known_instructions(const Printer *printer, uint64_t at, uint64_t limit) {
    const Recent *recent = printer->recent;
    const uint8_t *bytes = printer->data + at, *end = printer->data + printer->chunk->section->elf->size;
    const char *full = output_limit(printer->job, printer->out, LINE_ROOM);
    char *out = printer->out->text.items + printer->out->text.count;
    for (Known known = recall(recent, bytes, end), next; known.pattern && out < full; known = next) {
        if (at + known.size > limit || (UNLIKELY(known.pattern->rules) && !keeps_rules(recent, known.pattern, bytes)))
            break;
        next = recall(recent, bytes + known.size, end);
        char *start = EMIT(out, "\t");
        out = end_line(printer, start, emit_pattern(start, recent, known.pattern, bytes), at, known.size);
        bytes += known.size;
        at += known.size;
    }
    wrote_up_to(printer, out);
    return at;
}

/* Prints an instruction, a word that is none, or a run of s_code_end that stops at `limit`. Returns its end. */
static uint64_t print_item(Printer *printer, uint64_t at, uint64_t limit) {
    const Source *source = printer->source;
    const Chunk *chunk = printer->chunk;
    Line line = {.at = at, .options.exact = true};
    int size = gfxmc_decode_lenient(target_of(source, chunk), printer->data + at, chunk->end - at, &line.instruction);
    if (size < 0)
        return print_undecoded(printer, at, size);
    const gfxmc_instruction *code_end = &source->idioms[IDIOM_CODE_END];
    bool may_begin_run = code_end->size && !source->is_raw && line.instruction.words[0] == code_end->words[0];
    uint64_t end = may_begin_run ? print_run(printer, at, limit) : at, destination;
    if (end > at)
        return end;
    if (has_destination(chunk->section, &line.instruction, at, &destination))
        name_branch_target(printer, &line, destination);
    if (at + line.instruction.size > next_event(printer) || source->options->portable) {
        print_with_care(printer, &line);
    } else {
        line.is_ordinary = !may_begin_run && !is_branch(&line.instruction);
        print_instruction(printer, &line);
    }
    return at + line.instruction.size;
}

void print_code(Printer *printer) {
    const Chunk *chunk = printer->chunk;
    printer->recent = recent_for(printer->source->printed, printer->out->worker, target_of(printer->source, chunk));
    if (printer->source->options->live)
        printer->live = count_live(printer->job, &printer->liveness,
                                   &(gfxmc_code){*target_of(printer->source, chunk), printer->data + chunk->start,
                                                 chunk->end - chunk->start, 0});
    uint64_t padding = start_of_padding(printer);
    for (uint64_t at = chunk->start; at < chunk->end; output_drain(printer->job, printer->out)) {
        if (at >= padding && (at = print_padding(printer, at)) == chunk->end)
            break;
        if (is_known_after_label(printer, at))
            print_marks(printer, at, at + 1);
        uint64_t limit = next_event(printer) < padding ? next_event(printer) : padding;
        uint64_t end = print_known_instructions(printer, at, limit);
        at = end > at && end >= limit ? end : print_item(printer, end, limit);
    }
}
