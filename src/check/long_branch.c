/* Working out where a jump through a register goes, from the scalar arithmetic that leads up to it. */
#include "check/routine.h"

enum { STEPS_FOLLOWED = 96 };

/* The low 32 bits of a register. An address counts from the start of the routine. */
typedef struct Known {
    bool is_known, is_address;
    uint32_t value;
} Known;

typedef struct Search {
    const Routine *routine;
    unsigned steps_left;
} Search;

/* The one step that can run before this one, or NOWHERE. */
static uint32_t step_before(const Routine *routine, uint32_t step) {
    const Site *site = &routine->sites.items[step];
    bool falls_in = step && site[-1].flow != GFXMC_FLOW_JUMP && site[-1].flow != GFXMC_FLOW_END;
    if (site->arrivals + falls_in != 1 || (falls_in && site[-1].flow == GFXMC_FLOW_CALL))
        return NOWHERE;
    return falls_in ? step - 1 : site->arrival;
}

static Known result_of(Search *search, uint32_t index);

static Known register_before(Search *search, uint32_t step, unsigned number) {
    const Access wanted = {.first = (uint16_t)number, .count = 1};
    while (search->steps_left && (step = step_before(search->routine, step)) != NOWHERE) {
        search->steps_left--;
        EACH_ACCESS (access, &search->routine->steps.items[step])
            if (access->flags & GFXMC_WRITE && accesses_overlap(access, &wanted))
                return access->first == number ? result_of(search, step) : (Known){0};
    }
    return (Known){0};
}

static Known source_of(Search *search, uint32_t step, OperandRole role) {
    gfxmc_instruction instruction;
    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
    decode_step(search->routine, step, &instruction);
    size_t count = gfxmc_operands(&search->routine->code.target, &instruction, operands);
    for (const gfxmc_operand *operand = operands; operand < operands + count; operand++) {
        if (operand->role == role && operand->kind == GFXMC_SGPR)
            return register_before(search, step, (unsigned)operand->value);
        if (operand->role == role && (operand->kind == GFXMC_CONSTANT || operand->kind == GFXMC_LITERAL))
            return (Known){.is_known = operand->kind == GFXMC_CONSTANT ||
                                       !is_relocated(search->routine, search->routine->sites.items[step].offset + 4),
                           .value = (uint32_t)operand->value};
    }
    return (Known){0};
}

static Known next_address(const Routine *routine, uint32_t step) {
    return (Known){true, true,
                   step + 1 < routine->sites.count ? routine->sites.items[step + 1].offset
                                                   : (uint32_t)routine->code.size};
}

static Known sum(Known a, Known b) {
    return (Known){a.is_known && b.is_known && !(a.is_address && b.is_address), a.is_address || b.is_address,
                   a.value + b.value};
}

static Known negated(Known a) {
    return (Known){.is_known = a.is_known && !a.is_address, .value = -a.value};
}

/* Code takes the absolute value of a distance only on the path where it is negative. */
static Known result_of(Search *search, uint32_t index) {
    const Step *step = &search->routine->steps.items[index];
    if (in_group(step, GROUP_GET_PC))
        return next_address(search->routine, index);
    if (in_group(step, GROUP_MOVE))
        return source_of(search, index, ROLE_SRC0);
    if (in_group(step, GROUP_ABSOLUTE))
        return negated(source_of(search, index, ROLE_SRC0));
    if (!in_group(step, GROUP_ADD) && !in_group(step, GROUP_SUBTRACT))
        return (Known){0};
    Known left = source_of(search, index, ROLE_SRC0), right = source_of(search, index, ROLE_SRC1);
    return sum(left, in_group(step, GROUP_ADD) ? right : negated(right));
}

bool follow_long_branch(const Routine *routine, uint32_t step, int64_t *target) {
    Known address = source_of(&(Search){routine, STEPS_FOLLOWED}, step, ROLE_SRC0);
    if (in_group(&routine->steps.items[step], GROUP_ADD_PC))
        address = sum(next_address(routine, step), address);
    *target = (int32_t)address.value;
    return address.is_known && address.is_address;
}
