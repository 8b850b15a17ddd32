/* From text to an instruction: the mnemonic gives candidate forms, and the first that fits the operands is taken. */
#include "core/match.h"
#include "core/names.h"
#include "core/rules.h"

enum { LONGEST_TEXT = 2048 };

static uint32_t four(const char *at) {
    uint32_t letters;
    memcpy(&letters, at, 4);
    return letters;
}

ALWAYS_INLINE Suffix take_suffix(const char *word, size_t *size) {
    const char *end = word + *size;
    uint32_t tail = *size > 5 ? four(end - 4) : 0;
    Suffix suffix = (tail == four("_e32")) * SUFFIX_E32 + (tail == four("_e64")) * SUFFIX_E64;
    if (UNLIKELY(tail == four("_dpp")))
        suffix = *size > 8 && four(end - 8) == four("_e64") ? SUFFIX_E64_DPP : SUFFIX_DPP;
    else if (UNLIKELY(tail == four("sdwa") && end[-5] == '_'))
        suffix = SUFFIX_SDWA;
    *size -= suffix_text(suffix)->size;
    return suffix;
}

ALWAYS_INLINE const Mnemonic *find_suffixed(const char *word, size_t size, Suffix *suffix) {
    *suffix = take_suffix(word, &size);
    return find_mnemonic(word, size);
}

const Mnemonic *look_up_mnemonic(const char *word, size_t size, Suffix *suffix) {
    char lower[LONGEST_WORD + NAME_BLOCK] = {0};
    if (size - 1 >= LONGEST_WORD)
        return NULL;
    for (size_t i = 0; i < size; i++)
        lower[i] = lower_case(word[i]);
    return find_suffixed(lower, size, suffix);
}

ALWAYS_INLINE bool read_half(Parser *parser, size_t mnemonic_size, Operands *operands) {
    const char *at = operands->mnemonic_at = parser->at;
    parser->at += mnemonic_size;
    const Mnemonic *mnemonic = LIKELY(mnemonic_size) ? find_suffixed(at, mnemonic_size, &operands->suffix) : NULL;
    if (UNLIKELY(!mnemonic) && !(mnemonic = look_up_mnemonic(at, mnemonic_size, &operands->suffix)))
        return fail_with(parser, (Problem){.kind = PROBLEM_UNKNOWN_MNEMONIC, .at = at, .mnemonic = at});
    operands->candidates = candidates_of(mnemonic, generation_of(parser->target));
    if (UNLIKELY(!*operands->candidates))
        return fail_with(parser, (Problem){.kind = PROBLEM_WRONG_PROCESSOR, .at = at, .mnemonic = at});
    bool ok = read_operands(parser, operands);
    parser->problem.mnemonic = at;
    return ok;
}

/* One or two halves, with the form that each is being tried in. */
typedef struct Attempt {
    const Operands *halves;
    const Form *forms[2];
    unsigned count;
} Attempt;

ALWAYS_INLINE bool obeys_rules(Draft *draft, const Attempt *attempt, unsigned rules) {
    const Form *form = attempt->forms[0];
    View views[2];
    for (unsigned i = 0; i < attempt->count; i++)
        views[i] = view_as(draft->target, draft->instruction, attempt->forms[i]);
    Breach breach = check_rules(views, attempt->count, rules);
    if (!breach.kind)
        return true;
    const Operands *half = &attempt->halves[breach.half];
    const Token *token = token_for(attempt->forms[breach.half], half, breach.operand);
    draft->problem =
        (Problem){breach.kind, token ? token->at : half->end, half->mnemonic_at, breach.detail, .form = form};
    return false;
}

ALWAYS_INLINE void finish_draft(Draft *draft, const Attempt *attempt) {
    gfxmc_instruction *instruction = draft->instruction;
    const Layout *layout = &isa_layouts[attempt->forms[0]->layout];
    if (UNLIKELY(has_feature(draft->target, FEATURE_FILL_UNUSED_SOURCES))) {
        Bits filled = bits_or(bits_in(instruction->words), isa_patterns[layout->filler]);
        memcpy(instruction->words, &filled, sizeof filled);
    }
    if (draft->literal_size) {
        instruction->words[layout->size / 4] = (uint32_t)draft->literal;
        if (draft->literal_size == 8)
            instruction->words[layout->size / 4 + 1] = (uint32_t)(draft->literal >> 32);
        draft->fixup.offset = layout->size;
    }
    instruction->form = (uint16_t)(attempt->forms[0] - isa_forms);
    instruction->size = (uint8_t)(layout->size + draft->literal_size);
}

/* The result of an attempt, from worst to best. */
typedef enum Outcome { OUTCOME_MISFIT, OUTCOME_BREAKS_RULE, OUTCOME_FITS } Outcome;

ALWAYS_INLINE Outcome try_forms(Draft *draft, const Attempt *attempt) {
    begin_draft(draft);
    for (unsigned i = 0; i < attempt->count; i++) {
        if (!fit_form(draft, attempt->forms[i], &attempt->halves[i])) {
            draft->problem.form = attempt->forms[i];
            draft->problem.mnemonic = attempt->halves[i].mnemonic_at;
            return OUTCOME_MISFIT;
        }
    }
    finish_draft(draft, attempt);
    unsigned rules = rules_to_check(draft->target, &isa_layouts[attempt->forms[0]->layout], draft->scalar_count);
    return LIKELY(!rules) || draft->unchecked || obeys_rules(draft, attempt, rules) ? OUTCOME_FITS
                                                                                    : OUTCOME_BREAKS_RULE;
}

static bool is_candidate(const Operands *operands, const Form *form, unsigned half_flags) {
    const Layout *layout = &isa_layouts[form->layout];
    return layout->suffixes >> operands->suffix & 1 && (layout->flags & (LAYOUT_FIRST | LAYOUT_SECOND)) == half_flags;
}

/* Moves to the next form, or pair of forms, that has the suffix and the number of halves that were written. */
ALWAYS_INLINE bool next_attempt(Attempt *attempt, const uint16_t **candidate) {
    for (; **candidate; ++*candidate) {
        const Form *form = attempt->forms[0] = &isa_forms[**candidate];
        if (!is_candidate(&attempt->halves[0], form, attempt->count == 2 ? LAYOUT_FIRST : 0))
            continue;
        bool found = attempt->count == 1;
        for (const uint16_t *other = attempt->halves[attempt->count - 1].candidates; !found && *other; other++) {
            attempt->forms[1] = &isa_forms[*other];
            found = is_candidate(&attempt->halves[1], attempt->forms[1], LAYOUT_SECOND) &&
                    isa_layouts[attempt->forms[1]->layout].size == isa_layouts[form->layout].size;
        }
        if (found) {
            ++*candidate;
            return true;
        }
    }
    return false;
}

/* How well a failure explains what the writer meant: by how far the form got, then by the kind of problem. */
static uint64_t weigh(const Problem *problem, Outcome outcome, bool is_available, const char *start) {
    bool has_shape = problem->kind != PROBLEM_OPERAND_COUNT,
         lacks_only_modifier = problem->kind == PROBLEM_MISSING_MODIFIER;
    uint64_t depth = problem->kind == PROBLEM_FEATURE ? 0 : (uint64_t)(problem->at - start) & UINT32_MAX;
    uint64_t kind = problem->kind < PROBLEM_OPERAND_COUNT ? PROBLEM_CHOICE : problem->kind;
    uint64_t breadth = problem->operand ? (uint64_t)__builtin_popcount(problem->operand->classes) : 0;
    uint64_t stage = outcome == OUTCOME_BREAKS_RULE && is_available ? 4
                     : problem->kind == PROBLEM_FEATURE             ? 3
                                                                    : (uint64_t)has_shape * (1 + is_available);
    return 1 + (stage << 56 | (depth - lacks_only_modifier) << 16 | kind << 8 | breadth);
}

static bool has_available_form(const gfxmc_target *target, const Operands *operands) {
    const uint16_t *candidate = operands->candidates;
    while (*candidate && !meets_condition(target, isa_forms[*candidate].condition))
        candidate++;
    return *candidate;
}

/* No form fits. Tries them all again, those that the target lacks too, to find the most telling reason. */
static APART bool explain_failure(Parser *parser, Draft *draft, const Operands *halves, unsigned count) {
    Attempt *attempt = &(Attempt){.halves = halves, .count = count};
    const Operands *first = attempt->halves;
    uint64_t best = 0;
    for (unsigned i = 0; i < attempt->count; i++) {
        const char *at = attempt->halves[i].mnemonic_at;
        if (!has_available_form(parser->target, &attempt->halves[i]))
            return fail_with(parser, (Problem){.kind = PROBLEM_WRONG_PROCESSOR, .at = at, .mnemonic = at});
    }
    parser->problem = (Problem){PROBLEM_SUFFIX, first->mnemonic_at, first->mnemonic_at, .least = attempt->count};
    for (const uint16_t *candidate = first->candidates; next_attempt(attempt, &candidate);) {
        bool is_available = meets_condition(parser->target, attempt->forms[0]->condition);
        Outcome outcome = try_forms(draft, attempt);
        if (outcome == OUTCOME_FITS)
            draft->problem =
                (Problem){PROBLEM_FEATURE, first->mnemonic_at, first->mnemonic_at, .form = attempt->forms[0]};
        uint64_t weight = weigh(&draft->problem, outcome, is_available, first->mnemonic_at);
        if (weight > best)
            parser->problem = draft->problem;
        best = weight > best ? weight : best;
    }
    return false;
}

/* `unchecked` also lets the text use true16 where the target does not. */
static bool is_allowed(const Draft *draft, const Form *form) {
    return LIKELY(meets_condition(draft->target, form->condition)) ||
           (draft->unchecked && allowed_with_true16(draft->target, form));
}

static bool flip_bits(Parser *parser, const Operands *operands, gfxmc_instruction *instruction) {
    for (unsigned i = 0; i < GFXMC_MAX_SIZE / 4; i++) {
        if (operands->flipped[i] && i >= instruction->size / 4U)
            return fail_at(parser, operands->mnemonic_at, "flip_bits has more words than the instruction");
        instruction->words[i] ^= operands->flipped[i];
    }
    /* The result must still be this instruction, or its form would lie about its bits. */
    gfxmc_instruction decoded;
    if (gfxmc_decode_lenient(parser->target, instruction->words, instruction->size, &decoded) != instruction->size ||
        isa_instructions[isa_forms[decoded.form].instruction].name !=
            isa_instructions[isa_forms[instruction->form].instruction].name)
        return fail_at(parser, operands->mnemonic_at, "flip_bits makes this another instruction, or none");
    *instruction = decoded;
    return true;
}

ALWAYS_INLINE bool choose_among_forms(Parser *parser, const Operands *halves, unsigned count, gfxmc_instruction *out) {
    Attempt attempt = {.halves = halves, .count = count};
    const Operands *last = &halves[attempt.count - 1];
    Draft draft;
    draft.target = parser->target;
    draft.instruction = out;
    draft.unchecked = last->unchecked;
    for (const uint16_t *candidate = halves[0].candidates; next_attempt(&attempt, &candidate);) {
        if (!is_allowed(&draft, attempt.forms[0]))
            continue;
        Outcome outcome = try_forms(&draft, &attempt);
        if (LIKELY(outcome == OUTCOME_FITS)) {
            parser->fixup.kind = FIXUP_NONE;
            parser->problem.kind = PROBLEM_NONE;
            if (UNLIKELY(draft.fixup.kind))
                parser->fixup = draft.fixup;
            if (UNLIKELY(draft.problem.kind))
                parser->problem = draft.problem;
            return LIKELY(!last->flips) || flip_bits(parser, last, out);
        }
        /* Only the longer dual form has other rules; elsewhere a later form would hide the mistake. */
        if (outcome == OUTCOME_BREAKS_RULE && attempt.count == 1)
            return fail_with(parser, draft.problem);
    }
    return explain_failure(parser, &draft, halves, count);
}

static bool has_marked_number(const Operands *half) {
    for (unsigned i = 0; i < half->positional_count; i++)
        if (half->positional[i].kind <= TOKEN_REAL && half->positional[i].marks)
            return true;
    return false;
}

static APART bool choose_pair(Parser *parser, const Operands *halves, gfxmc_instruction *out) {
    return choose_among_forms(parser, halves, 2, out);
}

/* The short dual form would work neg() into a constant. The long one has a bit for it, and is taken if it fits. */
static APART bool choose_long_pair(Parser *parser, const Operands *halves, gfxmc_instruction *out) {
    Operands suffixed[2] = {halves[0], halves[1]};
    suffixed[0].suffix = SUFFIX_E64;
    return choose_pair(parser, suffixed, out);
}

bool choose_form(Parser *parser, const Operands *halves, unsigned count, gfxmc_instruction *out) {
    if (count == 1)
        return choose_among_forms(parser, halves, 1, out);
    bool prefers_long =
        UNLIKELY(has_marked_number(&halves[0]) || has_marked_number(&halves[1])) && halves->suffix <= SUFFIX_E64;
    return (prefers_long && choose_long_pair(parser, halves, out)) || choose_pair(parser, halves, out);
}

static size_t size_of_name(const char *at) {
    return (size_t)(skip_name(at) - at);
}

static APART bool parse_second_half(Parser *parser, Operands halves[2], gfxmc_instruction *out) {
    parser->at = skip_blanks(parser->at + 2);
    if (!read_half(parser, size_of_name(parser->at), &halves[1]))
        return false;
    if (*parser->at == ':')
        return fail_at(parser, parser->at, "a dual instruction has only two halves");
    return choose_form(parser, halves, 2, out);
}

bool parse_after_mnemonic(Parser *parser, size_t mnemonic_size, gfxmc_instruction *out) {
    Operands halves[2];
    if (!read_half(parser, mnemonic_size, halves))
        return false;
    return UNLIKELY(*parser->at == ':') ? parse_second_half(parser, halves, out)
                                        : choose_among_forms(parser, halves, 1, out);
}

bool parse_instruction(Parser *parser, gfxmc_instruction *out) {
    return parse_after_mnemonic(parser, size_of_name(parser->at), out);
}

bool gfxmc_parse(const gfxmc_target *target, const char *text, gfxmc_instruction *out, gfxmc_error *error) {
    char padded[LONGEST_TEXT + SCAN_PADDING];
    const char *end = memchr(text, 0, LONGEST_TEXT);
    size_t size = end ? (size_t)(end - text) : 0;
    memset((char *)memcpy(padded, text, size) + size, 0, SCAN_PADDING);
    Parser parser = {.target = target, .at = skip_blanks(padded)};
    bool ok =
        end ? parse_instruction(&parser, out) : fail_at(&parser, padded, "this is too long to be one instruction");
    if (ok) {
        const char *rest = parser.at + strcspn(parser.at, "\n");
        rest += strspn(rest, " \t\r\n");
        ok = !*rest || fail_at(&parser, rest, "expected only one instruction");
    }
    if (error && parser.problem.kind) {
        error->offset = (size_t)(parser.problem.at - padded);
        describe_problem(&parser, error->message);
    } else if (error) {
        error->offset = 0;
        error->message[0] = 0;
    }
    return ok;
}
