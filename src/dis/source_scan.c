/* The first pass over the code: its branch targets, and the addresses that it builds from the PC. */
#include <stdatomic.h>

#include "core/isa.h"
#include "dis/source.h"

/* How many instructions after the PC is read may use it. */
enum { REACH_OF_PC = 64, TRACKED_OFFSETS = 8, NO_REGISTER = -1 };

void prepare_scan(Source *source) {
    /* Parsing an example finds the instruction under whatever name the generation gives it. */
    static const char examples[IDIOM_COUNT][40] = {
        [IDIOM_GET_PC] = "s_getpc_b64 s[0:1]",
        [IDIOM_ADD_PC] = "s_add_pc_i64 s[0:1]",
        [IDIOM_ADD_WIDE] = "s_add_nc_u64 s[0:1], s[0:1], s[0:1]",
        [IDIOM_ADD] = "s_add_u32 s0, s0, s0",
        [IDIOM_ADD_SIGNED] = "s_add_i32 s0, s0, s0",
        [IDIOM_ADD_CARRY] = "s_addc_u32 s0, s0, s0",
        [IDIOM_SUBTRACT] = "s_sub_u32 s0, s0, s0",
        [IDIOM_ABSOLUTE] = "s_abs_i32 s0, s0",
        [IDIOM_MOVE] = "s_mov_b32 s0, s0",
        [IDIOM_EXTEND] = "s_sext_i32_i16 s0, s0",
        [IDIOM_NOP] = "s_nop 0",
        [IDIOM_CODE_END] = "s_code_end",
    };
    for (Idiom idiom = 0; idiom < IDIOM_COUNT; idiom++)
        if (!gfxmc_parse(&source->plain, examples[idiom], &source->idioms[idiom], NULL))
            source->idioms[idiom] = (gfxmc_instruction){.form = UINT16_MAX};
    for (size_t i = 0; i < source->object.elf.section_count; i++) {
        SourceSection *section = &source->sections[i];
        if (section->is_code) {
            section->branch_targets = NEW(source->job, _Atomic uint64_t, section->elf->size / 256 + 1);
            section->pc_readers = NEW(source->job, _Atomic uint64_t, section->elf->size / 256 + 1);
        }
    }
}

static void set_bit(_Atomic uint64_t *bits, uint64_t offset) {
    atomic_fetch_or_explicit(&bits[offset / 256], 1ULL << offset / 4 % 64, memory_order_relaxed);
}

/* The first offset from `offset` on whose bit is set, or else `end` or more. */
static uint64_t next_bit(const _Atomic uint64_t *bits, uint64_t offset, uint64_t end) {
    for (offset = (offset + 3) / 4 * 4; offset < end; offset = (offset / 256 + 1) * 256) {
        uint64_t rest = atomic_load_explicit(&bits[offset / 256], memory_order_relaxed) >> offset / 4 % 64;
        if (rest)
            return offset + 4ULL * (unsigned)__builtin_ctzll(rest);
    }
    return offset;
}

/* Returns the instruction's size. Only one that there is nothing to note about is remembered. */
static uint64_t scan_instruction(const Source *source, Chunk *chunk, Recent *recent, uint64_t at) {
    const SourceSection *section = chunk->section;
    gfxmc_instruction instruction;
    uint64_t destination;
    if (gfxmc_decode_lenient(&recent->target, section->elf->data + at, chunk->end - at, &instruction) < 0)
        return 4;
    chunk->needs_true16 |= !meets_condition(&recent->target, isa_forms[instruction.form].condition);
    if (has_destination(section, &instruction, at, &destination)) {
        set_bit(section->branch_targets, destination);
        chunk->reach_start = destination < chunk->reach_start ? destination : chunk->reach_start;
        chunk->reach_end = destination >= chunk->reach_end ? destination + 1 : chunk->reach_end;
    } else if (instruction.form == source->idioms[IDIOM_GET_PC].form ||
               instruction.form == source->idioms[IDIOM_ADD_PC].form) {
        if (at % 4 == 0)
            set_bit(section->pc_readers, at);
    } else if (!is_branch(&instruction)) {
        remember(recent, &instruction, NULL, 0);
    }
    return instruction.size;
}

void scan_code(const Source *source, Chunk *chunk, unsigned worker) {
    const uint8_t *data = chunk->section->elf->data, *data_end = data + chunk->section->elf->size;
    Recent *recent = recent_for(source->scanned, worker, target_of(source, chunk));
    for (uint64_t at = chunk->start, end = chunk->end; at < end;) {
        Known known = recall(recent, data + at, data_end);
        at +=
            LIKELY(known.pattern && at + known.size <= end) ? known.size : scan_instruction(source, chunk, recent, at);
    }
}

/* ---- Following the PC ---- */

/* A number that rests on a literal: (literal + constant), or its negative. */
typedef struct Offset {
    uint64_t field; /* where the literal lies; 0 if there is none */
    int64_t literal, constant;
    uint8_t size;
    bool is_negated;
    int holder; /* the SGPR */
} Offset;

typedef struct Walk {
    Source *source;
    SourceSection *section;
    uint64_t anchor;
    int low, high; /* the SGPRs that hold the PC */
    Offset offsets[TRACKED_OFFSETS];
    bool has_sum, was_useful;
    Reference sum; /* the low half whose carry has not been added yet */
    int64_t distance;

    gfxmc_instruction instruction;
    uint64_t at;
    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
} Walk;

static bool is_idiom(const Walk *walk, Idiom idiom) {
    return walk->instruction.form == walk->source->idioms[idiom].form;
}

static bool is_sgpr(const gfxmc_operand *operand, int number) {
    return operand->kind == GFXMC_SGPR && operand->value == number;
}

static Offset offset_in(const Walk *walk, const gfxmc_operand *operand) {
    if (operand->kind == GFXMC_LITERAL) {
        uint8_t size = (uint8_t)(walk->instruction.size - 4);
        uint64_t bits = load_little(walk->instruction.words + 1, size);
        bool is_zero_extended = size == 4 && is_idiom(walk, IDIOM_ADD_WIDE);
        return (Offset){walk->at + 4, size == 8 || is_zero_extended ? (int64_t)bits : (int32_t)bits, .size = size};
    }
    const Offset *held = &walk->offsets[(uint64_t)operand->value % TRACKED_OFFSETS];
    return is_sgpr(operand, held->holder) ? *held : (Offset){0};
}

/* Lets a relocation that is already there count from the anchor. False if there is none. */
static bool anchor_relocation(Walk *walk, uint64_t field, int64_t constant) {
    SourceSection *section = walk->section;
    size_t index = first_reference(section, field);
    if (index == section->sorted_references || section->references.items[index].offset != field)
        return false;
    Reference *reference = &section->references.items[index];
    if (relocation_kind(reference->type)->is_relative && !reference->has_anchor && !reference->is_settled) {
        reference->has_anchor = walk->was_useful = true;
        reference->anchor = walk->anchor;
        reference->addend = (int64_t)((uint64_t)reference->addend - (field - walk->anchor - 4) + (uint64_t)constant);
        move_target(reference);
        reference->addend = (int64_t)((uint64_t)reference->addend - (uint64_t)constant);
    }
    return true;
}

static bool aim_at_got(const Source *source, uint64_t address, Reference *reference) {
    size_t index;
    FIRST_WHERE(index, source->got.count, source->got.items[index].offset >= address);
    const Reference *slot = index < source->got.count ? &source->got.items[index] : NULL;
    if (!slot || !source->is_linked || slot->offset != address || slot->addend ||
        !(slot->symbol || slot->target.section))
        return false;
    reference->symbol = slot->symbol;
    reference->target = slot->target;
    reference->type = reference->size == 8 ? RELOCATION_GOTPCREL : RELOCATION_GOTPCREL32_LO;
    return true;
}

/* The code has added `offset` to the PC. */
static void refer(Walk *walk, Offset offset) {
    Source *source = walk->source;
    SourceSection *section = walk->section;
    walk->has_sum = false;
    if (!offset.field || anchor_relocation(walk, offset.field, offset.constant))
        return;
    uint64_t distance = (uint64_t)offset.literal + (uint64_t)offset.constant;
    uint64_t destination = walk->anchor + 4 + (offset.is_negated ? -distance : distance);
    uint64_t address = section->elf->address + destination;
    Reference reference = {.offset = offset.field,
                           .anchor = walk->anchor,
                           .target = {section, destination},
                           .addend = offset.is_negated ? offset.constant : -offset.constant,
                           .form = offset.is_negated ? FORM_NEGATED_DISTANCE : FORM_DISTANCE,
                           .size = offset.size,
                           .has_anchor = true};
    if (destination > section->elf->size) {
        reference.form = FORM_RELOCATION;
        reference.type = offset.size == 8 ? RELOCATION_REL64 : RELOCATION_REL32_LO;
        reference.target = point_at_address(source, address);
        if (offset.is_negated || (!aim_at_got(source, address, &reference) && !reference.target.section))
            return;
    }
    add_reference(source, section, reference);
    walk->was_useful = true;
    walk->has_sum = !offset.is_negated && !offset.constant && offset.size == 4;
    walk->sum = reference;
    walk->distance = offset.literal;
}

static void refer_by_carry(Walk *walk, Offset offset) {
    if (offset.field != walk->at + 4 || anchor_relocation(walk, offset.field, 0) || !walk->has_sum ||
        offset.literal != (walk->distance < 0 ? -1 : 0))
        return;
    Reference high = walk->sum;
    high.offset = offset.field;
    if (high.form == FORM_DISTANCE)
        high.form = FORM_HIGH_DISTANCE;
    else
        high.type = high.type == RELOCATION_REL32_LO ? RELOCATION_REL32_HI : RELOCATION_GOTPCREL32_HI;
    add_reference(walk->source, walk->section, high);
    walk->has_sum = false;
}

/* What the instruction leaves in its destination, if that is an offset. Code takes the magnitude of an offset only on
 * the path where it is negative. */
static Offset offset_made(const Walk *walk) {
    const gfxmc_operand *sources = walk->operands + 1;
    Offset offset = {0};
    if (is_idiom(walk, IDIOM_MOVE) || is_idiom(walk, IDIOM_ABSOLUTE)) {
        offset = offset_in(walk, sources);
        offset.is_negated ^= is_idiom(walk, IDIOM_ABSOLUTE);
    } else if (is_idiom(walk, IDIOM_ADD_SIGNED) || is_idiom(walk, IDIOM_ADD)) {
        bool constant_first = sources[0].kind == GFXMC_CONSTANT;
        if (sources[!constant_first].kind != GFXMC_CONSTANT)
            return offset;
        offset = offset_in(walk, &sources[constant_first]);
        int64_t constant = (int32_t)sources[!constant_first].value;
        offset.constant += offset.is_negated ? -constant : constant;
    }
    return offset;
}

static void use_pc(Walk *walk) {
    const gfxmc_operand *sources = walk->operands + 1;
    if (is_idiom(walk, IDIOM_SUBTRACT) && is_sgpr(sources, walk->low)) {
        Offset offset = offset_in(walk, &sources[1]);
        offset.is_negated ^= true;
        refer(walk, offset);
    }
    for (int side = 0; side < 2; side++) {
        if ((is_idiom(walk, IDIOM_ADD) || is_idiom(walk, IDIOM_ADD_WIDE)) && is_sgpr(&sources[side], walk->low))
            refer(walk, offset_in(walk, &sources[!side]));
        if (is_idiom(walk, IDIOM_ADD_CARRY) && is_sgpr(&sources[side], walk->high))
            refer_by_carry(walk, offset_in(walk, &sources[!side]));
    }
}

static void forget_if_written(int *holder, const gfxmc_operand *operand) {
    if (operand->kind == GFXMC_SGPR && operand->flags & GFXMC_WRITE &&
        (uint64_t)(*holder - operand->value) < operand->count)
        *holder = NO_REGISTER;
}

static void step(Walk *walk, size_t operand_count) {
    use_pc(walk);
    Offset made = offset_made(walk);
    bool only_extends = is_idiom(walk, IDIOM_EXTEND) && is_sgpr(&walk->operands[0], walk->high) &&
                        is_sgpr(&walk->operands[1], walk->high);
    for (size_t i = 0; i < operand_count && !only_extends; i++) {
        forget_if_written(&walk->low, &walk->operands[i]);
        forget_if_written(&walk->high, &walk->operands[i]);
        for (size_t j = 0; j < TRACKED_OFFSETS; j++)
            forget_if_written(&walk->offsets[j].holder, &walk->operands[i]);
    }
    if (made.field && walk->operands[0].kind == GFXMC_SGPR) {
        made.holder = (int)walk->operands[0].value;
        walk->offsets[made.holder % TRACKED_OFFSETS] = made;
    }
}

static void follow_pc(Source *source, const Chunk *chunk, uint64_t anchor) {
    const gfxmc_target *target = target_of(source, chunk);
    Walk walk = {.source = source, .section = chunk->section, .anchor = anchor, .at = anchor};
    for (unsigned count = 0; count < REACH_OF_PC; count++, walk.at += walk.instruction.size) {
        if (gfxmc_decode_lenient(target, walk.section->elf->data + walk.at, chunk->end - walk.at, &walk.instruction) <
            0)
            break;
        size_t operand_count = gfxmc_operands(target, &walk.instruction, walk.operands);
        if (count) {
            step(&walk, operand_count);
        } else if (is_idiom(&walk, IDIOM_ADD_PC)) {
            Offset offset = offset_in(&walk, walk.operands);
            offset.constant = walk.instruction.size - 4;
            refer(&walk, offset);
            break;
        } else {
            walk.low = (int)walk.operands[0].value;
            walk.high = walk.low + 1;
        }
        gfxmc_flow flow = gfxmc_control_flow(&walk.instruction);
        if ((walk.low == NO_REGISTER && walk.high == NO_REGISTER) || flow == GFXMC_FLOW_JUMP || flow == GFXMC_FLOW_END)
            break;
    }
    add_mark(source, (Point){walk.section, anchor}, walk.was_useful ? MARK_ANCHOR : MARK_LOOSE_PC, NULL);
}

void follow_addresses(Source *source, const Chunk *chunk) {
    const _Atomic uint64_t *readers = chunk->section->pc_readers;
    for (uint64_t at = chunk->start; (at = next_bit(readers, at, chunk->end)) < chunk->end; at += 4)
        follow_pc(source, chunk, at);
}

/* ---- Putting the marks in order ---- */

static bool comes_before_label(const Mark *mark, uint64_t offset) {
    return mark->offset < offset || (mark->offset == offset && mark->kind < MARK_LABEL);
}

bool has_label(Point point) {
    return next_bit(point.section->branch_targets, point.offset, point.offset + 1) == point.offset;
}

void finish_marks(Source *source, SourceSection *section) {
    sort_references(section);
    sort_marks(section);
    if (!section->is_code)
        return;
    __typeof__(section->marks) merged = {0};
    size_t taken = 0, count = section->marks.count;
    uint64_t end = section->elf->size + 1;
    for (uint64_t at = 0; (at = next_bit(section->branch_targets, at, end)) < end; at += 4) {
        while (taken < count && comes_before_label(&section->marks.items[taken], at))
            *ARRAY_ADD(source->job, &merged) = section->marks.items[taken++];
        bool has_symbol = taken && section->marks.items[taken - 1].offset == at;
        if (!has_symbol || !local_symbol_at(source, (Point){section, at}))
            *ARRAY_ADD(source->job, &merged) = (Mark){at, MARK_LABEL, NULL};
        else
            section->branch_targets[at / 256] &= ~(1ULL << at / 4 % 64);
    }
    while (taken < count)
        *ARRAY_ADD(source->job, &merged) = section->marks.items[taken++];
    job_free(source->job, section->marks.items);
    section->marks = merged;
    section->sorted_marks = merged.count;
}
