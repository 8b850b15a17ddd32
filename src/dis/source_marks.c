/* Printing labels, symbols and the expressions that refer to them. */
#include <inttypes.h>

#include "dis/source_print.h"

/* In a linked file a label is named after its address; in an object, after its offset and any section but the first. */
void add_label_name(const Printer *printer, Buffer *out, Point point, bool is_anchor) {
    const Source *source = printer->source;
    const ElfSection *elf = point.section->elf;
    buffer_add_text(printer->job, out, source->label_prefix);
    char *end = ARRAY_ROOM(printer->job, out, EMIT_SLACK), digits[EMIT_SLACK];
    if (is_anchor)
        end = EMIT(end, "pc_");
    /* The end of one section may be the start of the next. */
    bool is_unique = source->is_linked ? elf->flags & SHF_ALLOC && point.offset < elf->size
                                       : point.section == source->chunks.items->section;
    if (!is_unique)
        end = EMIT(emit_unsigned(end, point.section->index), "_");
    size_t size = (size_t)(emit_hex(digits, elf->address + point.offset) - digits) - 2;
    out->count = (size_t)((char *)memcpy(end, digits + 2, 16) + size - out->items);
}

void print_harmless(const Printer *printer, const char *text, size_t size) {
    char *out = room_for(printer, size);
    for (size_t i = 0; i < size; i++)
        *out++ = (char)((uint8_t)text[i] < ' ' || text[i] == 127 ? '?' : text[i]);
    wrote_up_to(printer, out);
}

static void print_about(const Printer *printer, const char *directive, const SourceSymbol *symbol, const char *rest) {
    print_text(printer, directive);
    print_text(printer, symbol->spelling);
    print_text(printer, rest);
}

void print_attributes(const Printer *printer, const SourceSymbol *symbol) {
    static const char visibilities[][16] = {
        [STV_INTERNAL] = "\t.internal ", [STV_HIDDEN] = "\t.hidden ", [STV_PROTECTED] = "\t.protected "};
    static const char types[][20] = {
        [STT_OBJECT] = ", @object\n", [STT_FUNC] = ", @function\n", [STT_TLS] = ", @tls_object\n"};
    unsigned binding = source_binding(printer->source, symbol), type = symbol->elf.type;
    if (binding != STB_LOCAL)
        print_about(printer, binding == STB_WEAK ? "\t.weak " : "\t.globl ", symbol, "\n");
    if (ELF64_ST_VISIBILITY(symbol->elf.other) && !symbol->implies_visibility)
        print_about(printer, visibilities[ELF64_ST_VISIBILITY(symbol->elf.other)], symbol, "\n");
    if (type <= STT_TLS && *types[type])
        print_about(printer, "\t.type ", symbol, types[type]);
    else if (type == SYMBOL_TYPE_HSA_KERNEL && printer->source->os_abi != OSABI_HSA)
        print_about(printer, "\t.amdgpu_hsa_kernel ", symbol, "\n");
}

/* Ends the line that defines a name for `offset`, where the source has come to `at`. */
static void print_definition(const Printer *printer, uint64_t offset, uint64_t at) {
    if (offset == at)
        print_text(printer, ":\n");
    else
        PRINT(printer, " = .%+" PRId64 "\n", (int64_t)(offset - at));
}

static void print_symbol(const Printer *printer, const SourceSymbol *symbol, uint64_t at) {
    if (symbol->is_implied)
        return;
    print_attributes(printer, symbol);
    if (symbol->elf.size && !has_end_mark(symbol))
        PRINT(printer, "\t.size %s, %" PRIu64 "\n", symbol->spelling, symbol->elf.size);
    print_text(printer, symbol->spelling);
    print_definition(printer, symbol->point.offset, at);
}

static void print_end(const Printer *printer, const Mark *mark, uint64_t at) {
    if (!chunk_at(printer->source, mark->symbol->point)->is_kept)
        return;
    print_about(printer, "\t.size ", mark->symbol, ", .");
    if (mark->offset != at)
        PRINT(printer, "+%" PRIu64, mark->offset - at);
    print_about(printer, "-", mark->symbol, "\n");
}

void print_ends(Printer *printer, uint64_t at) {
    for (; printer->mark < printer->marks_end && printer->mark->offset == at && printer->mark->kind == MARK_END;
         printer->mark++)
        print_end(printer, printer->mark, at);
}

MarkKind print_marks(Printer *printer, uint64_t at, uint64_t end) {
    SourceSection *section = printer->chunk->section;
    MarkKind own = MARK_LABEL;
    for (; printer->mark < printer->marks_end && printer->mark->offset < end; printer->mark++) {
        const Mark *mark = printer->mark;
        bool repeats = mark > section->marks.items && mark[-1].offset == mark->offset && mark[-1].kind == mark->kind;
        if (mark->kind == MARK_END) {
            print_end(printer, mark, at);
        } else if (mark->kind == MARK_SYMBOL) {
            print_symbol(printer, mark->symbol, at);
        } else if (mark->kind != MARK_LABEL && mark->offset == at) {
            own = mark->kind;
        } else if (!repeats && mark->kind != MARK_LOOSE_PC) {
            add_label_name(printer, &printer->out->text, (Point){section, mark->offset}, mark->kind == MARK_ANCHOR);
            print_definition(printer, mark->offset, at);
        }
    }
    return own;
}

/* ---- Expressions ---- */

static void add_text(Printer *printer, const char *text) {
    buffer_add_text(printer->job, &printer->expression, text);
}

static void add_target(Printer *printer, const Reference *reference) {
    if (reference->symbol)
        add_text(printer, reference->symbol->spelling);
    else
        add_label_name(printer, &printer->expression, reference->target, false);
}

static void add_anchor(Printer *printer, const Reference *reference) {
    add_label_name(printer, &printer->expression, (Point){printer->chunk->section, reference->anchor}, true);
}

static void add_constant(Printer *printer, uint64_t number) {
    char *out = ARRAY_ROOM(printer->job, &printer->expression, EMIT_SLACK);
    if (number)
        printer->expression.count = (size_t)(emit_signed((int64_t)number > 0 ? EMIT(out, "+") : out, (int64_t)number) -
                                             printer->expression.items);
}

/* A relocation counts from its own field, and `.` is `at`. */
static void add_addend(Printer *printer, const Reference *reference, uint64_t at) {
    uint64_t addend = (uint64_t)reference->addend;
    if (reference->has_anchor) {
        add_text(printer, "+(.-");
        add_anchor(printer, reference);
        add_text(printer, ")");
        addend += reference->offset - at - 4;
    }
    add_constant(printer, addend);
}

static void add_distance(Printer *printer, const Reference *reference) {
    bool is_negated = reference->form == FORM_NEGATED_DISTANCE, is_high = reference->form == FORM_HIGH_DISTANCE;
    uint64_t constant = (uint64_t)reference->addend - 4;
    add_text(printer, is_high ? "(" : "");
    (is_negated ? add_anchor : add_target)(printer, reference);
    add_text(printer, "-");
    (is_negated ? add_target : add_anchor)(printer, reference);
    add_constant(printer, is_negated ? -constant : constant);
    add_text(printer, is_high ? ")>>32" : "");
}

/* A bare symbol is relative in an operand, and absolute in data. */
static bool can_be_written(const Reference *reference, bool is_operand) {
    const RelocationKind *kind = relocation_kind(reference->type);
    if (!reference->symbol && !reference->target.section)
        return false;
    if (reference->type == RELOCATION_REL16)
        return is_operand && !reference->has_anchor;
    return *kind->specifier || reference->type == RELOCATION_REL32 ||
           (reference->type == RELOCATION_ABS32 && !is_operand);
}

bool make_expression(Printer *printer, const Reference *reference, uint64_t at, bool is_operand) {
    printer->expression.count = 0;
    if (reference->form != FORM_RELOCATION) {
        add_distance(printer, reference);
        return true;
    }
    if (!can_be_written(reference, is_operand))
        return false;
    const char *specifier = relocation_kind(reference->type)->specifier;
    add_target(printer, reference);
    if (*specifier && (is_operand || reference->type != RELOCATION_ABS64)) {
        add_text(printer, "@");
        add_text(printer, specifier);
    }
    add_addend(printer, reference, at);
    add_text(printer, reference->type == RELOCATION_REL32 && !is_operand ? "-." : "");
    return true;
}

void print_relocation(Printer *printer, const Reference *reference, uint64_t at) {
    if (!reference->is_relocation)
        return;
    printer->expression.count = 0;
    if (reference->symbol || reference->target.section)
        add_target(printer, reference);
    else
        add_text(printer, "0");
    add_addend(printer, reference, at);
    PRINT(printer, "\t.reloc .+%" PRIu64 ", %s, %.*s\n", reference->offset - at, relocation_kind(reference->type)->name,
          (int)printer->expression.count, printer->expression.items);
}
