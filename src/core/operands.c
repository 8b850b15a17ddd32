/* Questions about an instruction: its name, where it goes, and what it reads and writes. */
#include "core/constants.h"
#include "core/image.h"

const char *gfxmc_mnemonic(const gfxmc_instruction *instruction) {
    return name_of_form(&isa_forms[instruction->form]);
}

gfxmc_flow gfxmc_control_flow(const gfxmc_instruction *instruction) {
    const Form *form = &isa_forms[instruction->form];
    return has_trait(form, TRAIT_BRANCH) ? GFXMC_FLOW_BRANCH
           : has_trait(form, TRAIT_JUMP) ? GFXMC_FLOW_JUMP
           : has_trait(form, TRAIT_CALL) ? GFXMC_FLOW_CALL
           : has_trait(form, TRAIT_END)  ? GFXMC_FLOW_END
                                         : GFXMC_FLOW_NEXT;
}

bool gfxmc_branch_target(const gfxmc_instruction *instruction, uint64_t address, uint64_t *target) {
    const Form *form = &isa_forms[instruction->form];
    const Layout *layout = &isa_layouts[form->layout];
    if (!(layout->flags & LAYOUT_BRANCHES))
        return false;
    const Operand *offset = operand_of(form, layout->positional_count - 1U);
    *target = address + instruction->size + (uint64_t)((int64_t)(int16_t)read_field(offset, instruction->words) * 4);
    return true;
}

typedef struct Listing {
    gfxmc_operand *operands;
    size_t count;
    uint8_t role; /* of the operand in hand: its Keyword, its OperandRole, or ROLE_COUNT for an implicit one */
} Listing;

static void list(Listing *listing, const char *name, gfxmc_operand_kind kind, int64_t value, unsigned count,
                 unsigned flags) {
    if (listing->count < GFXMC_MAX_OPERANDS)
        listing->operands[listing->count++] =
            (gfxmc_operand){name, value, (uint8_t)kind, (uint8_t)count, (uint8_t)flags, listing->role};
}

/* An atomic that has one operand for its data and its result writes it only if asked to return. */
static bool atomic_returns(const View *view) {
    return modifier_value(view, KEYWORD_GLC) || modifier_value(view, KEYWORD_SC0) ||
           modifier_value(view, KEYWORD_TH) % 2;
}

static unsigned access_of(const View *view, const Operand *operand) {
    unsigned access =
        (operand->flags & OPTION_READ ? GFXMC_READ : 0) | (operand->flags & OPTION_WRITE ? GFXMC_WRITE : 0);
    if (operand->role == ROLE_DATA && has_trait(view->form, TRAIT_ATOMIC) && !atomic_returns(view))
        access &= ~(unsigned)GFXMC_WRITE;
    return access | (operand->flags & OPTION_UNWRITTEN ? GFXMC_IMPLICIT : 0);
}

static void list_register(Listing *listing, const View *view, const Operand *operand, Register reg, unsigned access) {
    const char *name = isa_text + isa_role_names[operand->role];
    unsigned class = class_of(view, reg), flags = access | reg.marks;
    if (class == CLASS_LITERAL)
        list(listing, name, GFXMC_LITERAL, (int64_t)literal_value(view, operand), reg.count, flags);
    else if (class == CLASS_INLINE)
        list(listing, name, GFXMC_CONSTANT, (int64_t)inline_value(operand->constants, reg.code), reg.count, flags);
    else if (class & (SCALAR_REGISTERS | VECTOR_REGISTERS))
        list(listing, name, (gfxmc_operand_kind)(reg.code / 256), aligned_code(reg, class) % 256, reg.count, flags);
    else if (class != CLASS_OFF)
        list(listing, name, GFXMC_SPECIAL, reg.code, reg.count, flags);
    else
        list(listing, name, GFXMC_ABSENT, 0, 0, flags & GFXMC_IMPLICIT);
}

static void list_operand(Listing *listing, const View *view, unsigned index) {
    const Operand *operand = operand_at(view, index);
    const uint32_t *words = view->instruction->words;
    const char *name =
        isa_text + (operand->keyword ? isa_keywords[operand->keyword].name : isa_role_names[operand->role]);
    listing->role = operand->keyword ? operand->keyword : operand->role;
    if (operand->kind == OPERAND_REGISTER) {
        list_register(listing, view, operand, read_register(view, operand), access_of(view, operand));
    } else if (operand->kind == OPERAND_ADDRESS) {
        AddressShape shape = address_shape(view, operand);
        for (unsigned i = 0; i < shape.length; i++)
            list_register(listing, view, operand, read_address(view, operand, i, shape.counts[i]), GFXMC_READ);
    } else if (operand->kind == OPERAND_EXPORT) {
        list_register(listing, view, operand, read_export(view, index), GFXMC_READ);
    } else if (operand->kind == OPERAND_LITERAL) {
        list(listing, name, GFXMC_LITERAL, (int64_t)read_literal(view), literal_size(view) / 4, GFXMC_READ);
    } else if (!operand->keyword || read_field(operand, words) != operand->fallback ||
               operand->flags & (OPTION_REQUIRED | OPTION_ALWAYS)) {
        list(listing, name, operand->keyword ? GFXMC_MODIFIER : GFXMC_IMMEDIATE, read_number(operand, words), 0, 0);
    }
}

static void list_implicit(Listing *listing, const gfxmc_target *target, unsigned reads, unsigned writes) {
    unsigned mask_size = target->wave_size / 32U;
    const struct {
        unsigned bit, code, count;
    } registers[] = {{IMPLICIT_VCC, CODE_VCC, mask_size},
                     {IMPLICIT_EXEC, CODE_EXEC, mask_size},
                     {IMPLICIT_M0, target_property(target, PROPERTY_M0_CODE), 1},
                     {IMPLICIT_SCC, CODE_SCC, 1}};
    static const char names[][5] = {"vcc", "exec", "m0", "scc"};
    listing->role = ROLE_COUNT;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        unsigned access = (reads & registers[i].bit ? GFXMC_READ : 0) | (writes & registers[i].bit ? GFXMC_WRITE : 0);
        if (access)
            list(listing, names[i], registers[i].code == CODE_SCC ? GFXMC_SPECIAL : GFXMC_SGPR, registers[i].code,
                 registers[i].count, access | GFXMC_IMPLICIT);
    }
}

size_t gfxmc_operands(const gfxmc_target *target, const gfxmc_instruction *instruction,
                      gfxmc_operand out[GFXMC_MAX_OPERANDS]) {
    Listing listing = {.operands = out};
    View halves[2];
    unsigned count = view_halves(target, instruction, halves), reads = 0, writes = 0;
    for (const View *view = halves; view < halves + count; view++) {
        for (unsigned i = 0; i < view->layout->operand_count; i++)
            list_operand(&listing, view, i);
        reads |= effects_of(view->form)->reads;
        writes |= effects_of(view->form)->writes;
    }
    list_implicit(&listing, target, reads, writes);
    return listing.count;
}

uint8_t gfxmc_vgpr_msb_after(const gfxmc_instruction *instruction, uint8_t before) {
    if (has_trait(&isa_forms[instruction->form], TRAIT_EXTENDS_VGPRS))
        return (uint8_t)instruction->words[0];
    gfxmc_flow flow = before ? gfxmc_control_flow(instruction) : GFXMC_FLOW_NEXT;
    return flow == GFXMC_FLOW_NEXT || flow == GFXMC_FLOW_CALL ? before : 0;
}
