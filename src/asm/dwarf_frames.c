/* The .cfi_ directives, and the .eh_frame and .debug_frame sections. */

#include "asm/directives.h"
#include "asm/dwarf.h"
#include "asm/lex.h"
#include "support/order.h"

enum {
    CFA_ADVANCE_1 = 2,
    CFA_OFFSET_EXTENDED = 5,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF,
    CFA_WINDOW_SAVE = 0x2d,
    CFA_DEF_ASPACE_CFA = 0x30,
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0
};

enum { SLOT_SIZE = 4, PC_REGISTER = 16, SHORT_OPERAND = 64 };
enum { POINTER_SIGNED_4 = 0x0b, POINTER_RELATIVE = 0x10, POINTER_INDIRECT = 0x80, POINTER_OMITTED = 0xff };

/* The rules from `start` in Procedure.rules take effect at the label. */
typedef struct Step {
    const Symbol *label;
    size_t start;
    Symbol *mark; /* what .cfi_label puts before them, or NULL */
} Step;

typedef struct Pointer {
    Symbol *symbol;
    unsigned encoding;
} Pointer;

typedef struct Procedure {
    Symbol *begin, *end;
    Place place;
    ARRAY(Step) steps;
    Buffer rules;
    int64_t frame_offset;
    Pointer personality, handlers;
    bool is_signal_frame, is_simple;
    uint32_t return_register; /* INT32_MAX for the usual one */
} Procedure;

typedef struct CallFrames {
    ARRAY(Procedure) procedures;
    ARRAY(size_t) open; /* one section's procedure can wait while another's is written */
    bool no_eh_frame, debug_frame;
} CallFrames;

static CallFrames *call_frames(Assembler *as) {
    return as->call_frames ? as->call_frames : (as->call_frames = NEW(as->job, CallFrames, 1));
}

static Procedure *open_procedure(Assembler *as) {
    const CallFrames *frames = call_frames(as);
    if (!frames->open.count)
        fail_at(as, as->statement, "this belongs between .cfi_startproc and .cfi_endproc");
    return &frames->procedures.items[frames->open.items[frames->open.count - 1]];
}

static void choose_sections(Assembler *as, int unused) {
    (void)unused;
    CallFrames *frames = call_frames(as);
    frames->no_eh_frame = true;
    frames->debug_frame = false;
    if (!at_end(as))
        do {
            Span name = parse_name(as, ".eh_frame or .debug_frame");
            frames->no_eh_frame &= !span_is(name, ".eh_frame");
            frames->debug_frame |= span_is(name, ".debug_frame");
        } while (accept_char(as, ','));
}

static void start_procedure(Assembler *as, int unused) {
    (void)unused;
    CallFrames *frames = call_frames(as);
    if (frames->open.count && open_procedure(as)->begin->section->whole == as->section->whole)
        fail_at(as, as->statement, "the last .cfi_startproc has had no .cfi_endproc");
    Procedure procedure = {.begin = label_here(as),
                           .place = place_of(as, as->statement),
                           .is_simple = accept_word(as, "simple"),
                           .return_register = INT32_MAX};
    spend_memory(as, 4 * sizeof procedure);
    *ARRAY_ADD(as->job, &frames->open) = frames->procedures.count;
    *ARRAY_ADD(as->job, &frames->procedures) = procedure;
}

static void end_procedure(Assembler *as, int unused) {
    (void)unused;
    Procedure *procedure = open_procedure(as);
    procedure->end = label_here(as);
    as->call_frames->open.count--;
    if (procedure->begin->section->whole != as->section->whole)
        fail_at(as, as->statement, "this is not the section of its .cfi_startproc");
}

static uint32_t parse_register(Assembler *as) {
    const char *at = as->at;
    if (char_is(*at, CHAR_DIGIT))
        return (uint32_t)parse_absolute(as);
    if (accept_word(as, "pc"))
        return PC_REGISTER;
    if (accept_word(as, "exec"))
        return 17;
    if (accept_word(as, "exec_lo"))
        return 1;
    Number number = *at && char_is(at[1], CHAR_DIGIT) ? scan_number(at + 1) : (Number){.kind = NUMBER_MALFORMED};
    if (number.kind != NUMBER_INTEGER || !strchr("sva", *at) || number.bits >= (*at == 's' ? 106 : 256))
        fail_at(as, at, "expected a DWARF register number, a single register, pc, exec or exec_lo");
    move_to(as, number.end);
    return (uint32_t)number.bits + (*at == 'v' ? 2560 : *at == 'a' ? 3072 : number.bits < 64 ? 32 : 1024);
}

static int64_t parse_next_number(Assembler *as) {
    expect_char(as, ',');
    return parse_absolute(as);
}

static void add_byte(Assembler *as, unsigned byte) {
    buffer_fill(as->job, &open_procedure(as)->rules, (int)byte, 1);
}

static void add_operand(Assembler *as, int64_t number, bool is_signed) {
    char bytes[MAX_LEB];
    buffer_add(as->job, &open_procedure(as)->rules, bytes, encode_leb(bytes, (uint64_t)number, is_signed, 0));
}

static void add_step(Assembler *as, Symbol *mark) {
    Procedure *procedure = open_procedure(as);
    if (procedure->begin->section->whole != as->section->whole)
        fail_at(as, as->statement, "this is not the section of its .cfi_startproc");
    spend_memory(as, 4 * sizeof(Step));
    Step step = {label_here(as), procedure->rules.count, mark};
    *ARRAY_ADD(as->job, &procedure->steps) = step;
}

static void add_mark(Assembler *as, int unused) {
    (void)unused;
    add_step(as, parse_symbol(as));
}

static void add_rule(Assembler *as, int opcode) {
    add_step(as, NULL);
    add_byte(as, (unsigned)opcode);
}

static void register_rule(Assembler *as, int opcode) {
    uint32_t number = parse_register(as);
    if (opcode == CFA_RESTORE_EXTENDED && number < SHORT_OPERAND) {
        add_rule(as, CFA_RESTORE | (int)number);
        return;
    }
    add_rule(as, opcode);
    add_operand(as, number, false);
    if (opcode == CFA_REGISTER) {
        expect_char(as, ',');
        add_operand(as, parse_register(as), false);
    }
    if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_ASPACE_CFA)
        add_operand(as, open_procedure(as)->frame_offset = parse_next_number(as), false);
    if (opcode == CFA_DEF_ASPACE_CFA)
        add_operand(as, parse_next_number(as), false);
}

static void set_frame_offset(Assembler *as, int adjusts) {
    int64_t *offset = &open_procedure(as)->frame_offset;
    *offset = (int64_t)((uint64_t)parse_absolute(as) + (adjusts ? (uint64_t)*offset : 0));
    add_rule(as, CFA_DEF_CFA_OFFSET);
    add_operand(as, *offset, false);
}

enum { FROM_FRAME, FROM_REGISTER, AS_VALUE };

static void offset_rule(Assembler *as, int form) {
    uint32_t number = parse_register(as);
    uint64_t base = form == FROM_REGISTER ? (uint64_t)open_procedure(as)->frame_offset : 0;
    int64_t slots = (int64_t)((uint64_t)parse_next_number(as) - base) / SLOT_SIZE;
    if (form != AS_VALUE && slots >= 0 && number < SHORT_OPERAND) {
        add_rule(as, CFA_OFFSET | (int)number);
    } else {
        add_rule(as, form == AS_VALUE ? CFA_VAL_OFFSET + (slots < 0)
                     : slots < 0      ? CFA_OFFSET_EXTENDED_SF
                                      : CFA_OFFSET_EXTENDED);
        add_operand(as, number, false);
    }
    add_operand(as, slots, slots < 0);
}

static void escape(Assembler *as, int unused) {
    (void)unused;
    add_rule(as, (uint8_t)parse_absolute(as));
    while (accept_char(as, ','))
        add_byte(as, (uint8_t)parse_absolute(as));
}

static void set_return_register(Assembler *as, int unused) {
    (void)unused;
    open_procedure(as)->return_register = parse_register(as);
}

static void mark_signal_frame(Assembler *as, int unused) {
    (void)unused;
    open_procedure(as)->is_signal_frame = true;
}

static unsigned pointer_size(unsigned encoding) {
    static const uint8_t sizes[8] = {ADDRESS_SIZE, 0, 2, 4, 8};
    return sizes[encoding & 7];
}

static void set_pointer(Assembler *as, int is_personality) {
    const char *at = as->at;
    int64_t encoding = parse_absolute(as);
    if (encoding == POINTER_OMITTED)
        return;
    if (encoding & ~(POINTER_INDIRECT | POINTER_RELATIVE | 15) || !pointer_size((unsigned)encoding))
        fail_at(as, at, "this is not a pointer encoding of a fixed size, absolute or relative to its place");
    expect_char(as, ',');
    Pointer pointer = {parse_symbol(as), (unsigned)encoding};
    *(is_personality ? &open_procedure(as)->personality : &open_procedure(as)->handlers) = pointer;
}

const Directive call_frame_directives[] = {
    {".cfi_sections", choose_sections, 0},
    {".cfi_startproc", start_procedure, 0},
    {".cfi_endproc", end_procedure, 0},
    {".cfi_def_cfa", register_rule, CFA_DEF_CFA},
    {".cfi_llvm_def_aspace_cfa", register_rule, CFA_DEF_ASPACE_CFA},
    {".cfi_def_cfa_register", register_rule, CFA_DEF_CFA_REGISTER},
    {".cfi_def_cfa_offset", set_frame_offset, false},
    {".cfi_adjust_cfa_offset", set_frame_offset, true},
    {".cfi_offset", offset_rule, FROM_FRAME},
    {".cfi_rel_offset", offset_rule, FROM_REGISTER},
    {".cfi_val_offset", offset_rule, AS_VALUE},
    {".cfi_register", register_rule, CFA_REGISTER},
    {".cfi_restore", register_rule, CFA_RESTORE_EXTENDED},
    {".cfi_undefined", register_rule, CFA_UNDEFINED},
    {".cfi_same_value", register_rule, CFA_SAME_VALUE},
    {".cfi_remember_state", add_rule, CFA_REMEMBER_STATE},
    {".cfi_restore_state", add_rule, CFA_RESTORE_STATE},
    {".cfi_window_save", add_rule, CFA_WINDOW_SAVE},
    {".cfi_label", add_mark, 0},
    {".cfi_escape", escape, 0},
    {".cfi_return_column", set_return_register, 0},
    {".cfi_signal_frame", mark_signal_frame, 0},
    {".cfi_personality", set_pointer, true},
    {".cfi_lsda", set_pointer, false},
    {0},
};

/* ---- The sections ---- */

/* Procedures that are equal in this share one common entry. In .debug_frame, LLVM gives them all the same. */
static int compare_common_parts(const Procedure *a, const Procedure *b) {
    const Symbol *x = a->personality.symbol, *y = b->personality.symbol;
    return strcmp(x ? x->name->text : "", y ? y->name->text : "") ?: COMPARE(a->personality.encoding, b->personality.encoding) ?: COMPARE(a->handlers.encoding, b->handlers.encoding) ?: COMPARE(a->is_signal_frame, b->is_signal_frame) ?: COMPARE(a->is_simple, b->is_simple) ?: COMPARE(a->return_register, b->return_register);
}

static int compare_procedures(const void *left, const void *right) {
    const Procedure *a = left, *b = right;
    return compare_common_parts(a, b) ?: COMPARE(a->begin->order, b->begin->order);
}

static void emit_pointer(Assembler *as, Pointer pointer) {
    Value value = symbol_value(as, pointer.symbol, 0);
    if (pointer.encoding & POINTER_RELATIVE)
        value = binary_value(as, OP_SUBTRACT, value, symbol_value(as, label_here(as), 0));
    emit_value(as, value, pointer_size(pointer.encoding), NULL);
}

static void end_entry(Assembler *as, size_t start, unsigned alignment) {
    emit_zeros(as, -final_offset(as->section, position_in(as->section)) & (alignment - 1));
    if (as->section->alignment < alignment)
        as->section->alignment = alignment;
    end_length(as, start);
}

static void emit_augmentation(Assembler *as, const Procedure *procedure) {
    Pointer personality = procedure->personality, handlers = procedure->handlers;
    emit_unsigned_leb(as, (personality.symbol ? 1 + pointer_size(personality.encoding) : 0) + !!handlers.symbol + 1);
    if (personality.symbol) {
        emit_number(as, personality.encoding, 1);
        emit_pointer(as, personality);
    }
    if (handlers.symbol)
        emit_number(as, handlers.encoding, 1);
    emit_number(as, POINTER_RELATIVE | POINTER_SIGNED_4, 1);
}

static void emit_common_entry(Assembler *as, const Procedure *procedure, bool eh) {
    unsigned version = eh || as->dwarf_version == 2 ? 1 : as->dwarf_version == 3 ? 3 : 4;
    size_t start = begin_length(as);
    emit_number(as, eh ? 0 : UINT32_MAX, 4);
    emit_number(as, version, 1);
    if (eh) {
        emit_bytes(as, "zP", 1 + !!procedure->personality.symbol);
        emit_bytes(as, "L", !!procedure->handlers.symbol);
        emit_bytes(as, "RS", 1 + procedure->is_signal_frame);
    }
    emit_zeros(as, 1);
    if (version == 4)
        emit_number(as, ADDRESS_SIZE, 2);
    emit_bytes(as, (uint8_t[]){CODE_UNIT, SLOT_SIZE}, 2);
    uint32_t return_register = procedure->return_register == INT32_MAX ? PC_REGISTER : procedure->return_register;
    if (version == 1)
        emit_number(as, return_register, 1);
    else
        emit_unsigned_leb(as, return_register);
    if (eh)
        emit_augmentation(as, procedure);
    end_entry(as, start, eh ? 4 : ADDRESS_SIZE);
}

static void emit_rules(Assembler *as, const Procedure *procedure) {
    uint64_t address = label_offset(procedure->begin);
    for (size_t i = 0; i < procedure->steps.count; i++) {
        const Step *step = &procedure->steps.items[i];
        uint64_t words = (label_offset(step->label) - address) / CODE_UNIT;
        address = label_offset(step->label);
        if (words >= SHORT_OPERAND) {
            unsigned width = words > UINT16_MAX ? 2 : words > UINT8_MAX;
            emit_number(as, CFA_ADVANCE_1 + width, 1);
            emit_number(as, words, 1U << width);
        } else if (words) {
            emit_number(as, CFA_ADVANCE | words, 1);
        }
        if (step->mark)
            define_label(as, step->mark, NULL);
        size_t end = i + 1 < procedure->steps.count ? step[1].start : procedure->rules.count;
        emit_bytes(as, procedure->rules.items + step->start, end - step->start);
    }
}

static void emit_procedure(Assembler *as, const Procedure *procedure, Symbol *common, bool eh, bool last) {
    size_t start = begin_length(as);
    if (eh)
        emit_number(as, start - common->position.offset, 4);
    else
        emit_address(as, common, 0, 4);
    Pointer begin = {procedure->begin, eh ? POINTER_RELATIVE | POINTER_SIGNED_4 : 0};
    emit_pointer(as, begin);
    emit_number(as, label_offset(procedure->end) - label_offset(procedure->begin), pointer_size(begin.encoding));
    if (eh)
        emit_unsigned_leb(as, procedure->handlers.symbol ? pointer_size(procedure->handlers.encoding) : 0);
    if (eh && procedure->handlers.symbol)
        emit_pointer(as, procedure->handlers);
    emit_rules(as, procedure);
    end_entry(as, start, last ? ADDRESS_SIZE : pointer_size(begin.encoding));
}

static void emit_section(Assembler *as, const CallFrames *frames, bool eh) {
    switch_section(as, standard_section(as, eh ? ".eh_frame" : ".debug_frame"));
    Symbol *common = NULL;
    for (size_t i = 0; i < frames->procedures.count; i++) {
        const Procedure *procedure = &frames->procedures.items[i];
        if (!common || (eh && compare_common_parts(procedure - 1, procedure))) {
            common = label_here(as);
            emit_common_entry(as, procedure, eh);
        }
        emit_procedure(as, procedure, common, eh, i + 1 == frames->procedures.count);
    }
}

void emit_call_frames(Assembler *as) {
    const CallFrames *frames = as->call_frames;
    if (!frames || !frames->procedures.count)
        return;
    if (frames->open.count) {
        report(as, GFXMC_ERROR, open_procedure(as)->place, "this has no .cfi_endproc");
        return;
    }
    SORT(frames->procedures, compare_procedures);
    if (!frames->no_eh_frame)
        emit_section(as, frames, true);
    if (frames->debug_frame)
        emit_section(as, frames, false);
}
