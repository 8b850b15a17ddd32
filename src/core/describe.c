/* The words for what the parser found wrong: what was expected, why, and what to write instead. */
#include <inttypes.h>

#include "core/names.h"
#include "core/rules.h"
#include "core/telling.h"

static void tell_form_problem(Telling *telling) {
    const Problem *problem = telling->problem;
    const Operand *operand = problem->operand;
    switch (problem->kind) {
    case PROBLEM_OPERAND_COUNT:
        tell_operand_count(telling);
        break;
    case PROBLEM_MISSING_MODIFIER:
        tell_missing_modifier(telling);
        break;
    case PROBLEM_UNWANTED_MODIFIER:
        tell_unwanted_modifier(telling);
        break;
    case PROBLEM_OPERAND:
        tell_operand(telling);
        break;
    case PROBLEM_MARK:
        tell_mark(telling);
        break;
    case PROBLEM_REGISTER_COUNT:
        tell_register_count(telling);
        break;
    case PROBLEM_HALF:
        TELL(telling,
             operand->flags & OPTION_HALVES
                 ? "%s is 16 bits wide: in true16, write it with .l or .h, like the other 16-bit operands"
                 : "%s takes no .l or .h: either it is not a 16-bit VGPR, or the other 16-bit operands need one too",
             operand_name(operand));
        break;
    case PROBLEM_NO_LITERAL:
        TELL(telling,
             "this needs a literal, which %s of %s%s cannot be; use a register, or an inline constant: -16 to 64, or "
             "0.5, 1.0, 2.0, 4.0 or their negatives",
             operand_name(operand), mnemonic_name(telling),
             suffix_text(isa_layouts[problem->form->layout].suffix)->text);
        tell_near_registers(telling);
        break;
    case PROBLEM_CONSTANT:
        tell_constant(telling);
        break;
    case PROBLEM_MODIFIER_ORDER:
        TELL(telling, "%.*s must come before %s", WORD(telling), isa_text + isa_keywords[problem->least].name);
        break;
    case PROBLEM_CHOICE:
        tell_choice(telling);
        break;
    case PROBLEM_CONSTANT_BUS:
        TELL(telling,
             "this is one scalar value too many for the constant bus: %s can read %u in all, of SGPRs, vcc, m0 and "
             "literals; move one to a VGPR",
             mnemonic_name(telling), constant_bus_limit(telling->target, problem->form));
        break;
    default:
        tell_feature(telling);
        break;
    }
}

void describe_problem(const Parser *parser, char text[GFXMC_MAX_MESSAGE]) {
    const Problem *problem = &parser->problem;
    Telling telling = {begin_message(text), parser->target, problem,
                       .word = {problem->at, (size_t)(skip_name(problem->at) - problem->at)}};
    Suffix suffix;
    if (problem->mnemonic)
        telling.mnemonic =
            look_up_mnemonic(problem->mnemonic, (size_t)(skip_name(problem->mnemonic) - problem->mnemonic), &suffix);
    telling.forms = telling.mnemonic ? candidates_of(telling.mnemonic, generation_of(parser->target)) : isa_candidates;
    switch (problem->kind) {
    case PROBLEM_NONE:
    case PROBLEM_REPORTED:
        break;
    case PROBLEM_PLAIN:
        TELL(&telling, "%s", problem->detail);
        if (problem->form)
            tell_near_registers(&telling);
        break;
    case PROBLEM_UNKNOWN_MNEMONIC:
        tell_unknown_mnemonic(&telling);
        break;
    case PROBLEM_WRONG_PROCESSOR:
        tell_wrong_processor(&telling);
        break;
    case PROBLEM_SUFFIX:
        tell_suffix(&telling);
        break;
    case PROBLEM_UNKNOWN_MODIFIER:
        tell_unknown_modifier(&telling);
        break;
    case PROBLEM_UNKNOWN_NAME:
        tell_unknown_name(&telling, (NameTable)problem->least);
        break;
    case PROBLEM_NO_SUCH_REGISTER:
        tell_no_such_register(&telling);
        break;
    case PROBLEM_RANGE:
        TELL(&telling,
             problem->least == problem->most ? "%s must be %" PRId64 " here"
                                             : "%s must be from %" PRId64 " to %" PRId64,
             problem->detail                      ? problem->detail
             : problem->operand->role == ROLE_IMM ? "the number"
                                                  : operand_name(problem->operand),
             problem->least, problem->most);
        break;
    case PROBLEM_ALIGNMENT:
        TELL(&telling,
             problem->operand ? "on this processor, these registers must be aligned: start at an even number"
                              : "an SGPR tuple of this size must be aligned: start at a multiple of %" PRId64,
             problem->least);
        break;
    case PROBLEM_UNHEEDED_BITS:
        TELL(&telling, "the hardware reads only the bits %#" PRIx64 " of this count, so it acts as %" PRId64,
             (uint64_t)problem->most, problem->least);
        break;
    default:
        tell_form_problem(&telling);
    }
}
