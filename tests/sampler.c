#include "sampler.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/image.h"
#include "core/names.h"

enum { TRIES = 4000 };

uint32_t random_below(Random *random, uint64_t limit) {
    random->state = random->state * 6364136223846793005 + 1442695040888963407;
    uint64_t mixed = (random->state ^ random->state >> 31) * 0x9e3779b97f4a7c15;
    return (uint32_t)((mixed >> 32) * limit >> 32);
}

gfxmc_target target_named(const char *config) {
    char text[128];
    snprintf(text, sizeof text, "%s", config);
    gfxmc_target target;
    bool ok = gfxmc_target_init(&target, strtok(text, ","), NULL);
    for (const char *feature; ok && (feature = strtok(NULL, ","));)
        ok = gfxmc_target_set(&target, feature + 1, *feature == '+');
    if (!ok) {
        fprintf(stderr, "no such target: %s\n", config);
        exit(EXIT_FAILURE);
    }
    return target;
}

static void put_bit(uint32_t *words, unsigned at, unsigned value) {
    words[at / 32] = (words[at / 32] & ~(1U << at % 32)) | value << at % 32;
}

static void put_field(uint32_t *words, const Operand *operand, uint32_t value) {
    for (unsigned i = 0; i < 32 && operand->mask >> i; i++) {
        unsigned at = operand->flags & OPTION_SCATTERED ? operand->bits[i] : operand->word * 32U + operand->at + i;
        if (at < BIT_MUST_BE_ZERO)
            put_bit(words, at, value >> i & 1);
    }
}

/* An image has forms for lists of several lengths, of which its address may never need the longer. */
static bool is_reachable(const gfxmc_target *target, const Form *form) {
    gfxmc_instruction blank = {0};
    View view = view_as(target, &blank, form);
    const Operand *address = find_operand(&view, ROLE_VADDR), *dim = find_modifier(&view, KEYWORD_DIM);
    bool reachable = !address || address->kind != OPERAND_ADDRESS;
    for (unsigned choice = 0; choice < 16 && !reachable; choice++) {
        const Operand *a16 = find_modifier(&view, KEYWORD_A16);
        if (dim && (has_trait(form, TRAIT_MSAA) ? is_multisample(choice / 2) : choice / 2 < 7))
            put_field(blank.words, dim, choice / 2);
        if (a16)
            put_field(blank.words, a16, choice % 2);
        reachable = address_shape(&view, address).length;
    }
    return reachable;
}

static bool has_form(const gfxmc_target *target, const Mnemonic *mnemonic, unsigned form) {
    return is_reachable(target, &isa_forms[form]) && meets_condition(target, isa_forms[form].condition) &&
           mnemonic->name == isa_instructions[isa_forms[form].instruction].name;
}

void each_form(const gfxmc_target *target, void (*visit)(void *context, unsigned form), void *context) {
    for (const Mnemonic *mnemonic = isa_mnemonics; mnemonic < isa_mnemonics + MNEMONIC_SLOTS; mnemonic++)
        for (const uint16_t *form = candidates_of(mnemonic, generation_of(target)); *form; form++)
            if (has_form(target, mnemonic, *form) && !(isa_layouts[isa_forms[*form].layout].flags & LAYOUT_SECOND))
                visit(context, *form);
}

/* Small numbers and the limits are likelier than the rest. */
static uint32_t some_value(Random *random, uint32_t mask) {
    switch (random_below(random, 5)) {
    case 0:
        return random_below(random, 9) & mask;
    case 1:
        return (mask - random_below(random, 3)) & mask;
    default:
        return random_below(random, mask + 1ULL);
    }
}

/* Picks a class first, so that the few codes of rare classes come up as often as the many VGPRs. */
static uint32_t some_code(const View *view, const Operand *operand, Random *random) {
    unsigned classes = operand->classes & CLASS_AGPR ? operand->classes | CLASS_VGPR : operand->classes,
             class = CLASS_VGPR;
    for (int i = 0; i < 64 && (!(classes & class) || (i == 0 && random_below(random, 2))); i++)
        class = 1U << random_below(random, 15);
    bool is_pair = operand->count > 1 || (operand->count_rule == COUNT_MASK && view->target->wave_size == 64);
    unsigned code = class == CLASS_VGPR ? CODE_VGPR + some_value(random, 255) : random_below(random, CODE_VGPR);
    for (int i = 0; i < CODE_VGPR && class != CLASS_VGPR && code_in(view->codes, code, is_pair)->class != class; i++)
        code = (code + 1) % CODE_VGPR;
    if (class == CLASS_SGPR && is_pair)
        code &= operand->count > 2 ? ~3U : ~1U;
    if (class == CLASS_VGPR && random_below(random, 3))
        code &= operand->count > 4 ? ~0x81U : ~1U;
    return code;
}

static void fill_register(const View *view, uint32_t *words, const Operand *operand, Random *random) {
    unsigned code = some_code(view, operand, random);
    if (operand->bits[MARK_SCALAR] && code < CODE_VGPR)
        put_bit(words, operand->bits[MARK_SCALAR], 1);
    put_field(words, operand, code >> operand->shift);
    for (unsigned mark = MARK_NEG; mark <= MARK_ACC; mark++)
        if (operand->bits[mark] && !random_below(random, 4))
            put_bit(words, operand->bits[mark], 1);
}

static uint32_t some_named_value(const gfxmc_target *target, NameTable table, Random *random) {
    const Name *name =
        isa_names + isa_name_starts[table] + random_below(random, isa_name_starts[table + 1] - isa_name_starts[table]);
    return name_holds(target, name) ? name->value + random_below(random, name->count) : 0;
}

static void fill_form(const gfxmc_target *target, const Form *form, Random *random, gfxmc_instruction *draft) {
    View view = view_as(target, draft, form);
    Bits bits = bits_or(bits_in(draft->words), blank_bits(form));
    if (has_feature(target, FEATURE_FILL_UNUSED_SOURCES))
        bits = bits_or(bits, isa_patterns[view.layout->filler]);
    memcpy(draft->words, &bits, sizeof bits);
    for (unsigned i = 0; i < view.layout->operand_count; i++) {
        const Operand *operand = operand_at(&view, i);
        if (operand->kind == OPERAND_REGISTER) {
            fill_register(&view, draft->words, operand, random);
        } else if (operand->kind == OPERAND_EXPORT && random_below(random, 4)) {
            put_bit(draft->words, operand->bits[MARK_PLUS], 1);
            put_field(draft->words, operand, some_value(random, operand->mask));
        } else if (operand->kind != OPERAND_EXPORT &&
                   (!operand->keyword || operand->flags & OPTION_REQUIRED || !random_below(random, 3))) {
            uint32_t value = some_value(random, operand->most ? operand->most : operand->mask);
            put_field(draft->words, operand, operand->names ? some_named_value(target, operand->names, random) : value);
        }
    }
    /* What tells the form from others comes back, in case a field above shares those bits. */
    Bits fixed = isa_patterns[view.layout->fixed];
    bits = bits_or(bits_without(bits_in(draft->words), fixed), bits_and(blank_bits(form), fixed));
    memcpy(draft->words, &bits, sizeof bits);
    const Operand *address = find_operand(&view, ROLE_VADDR);
    for (unsigned i = 1; address && address->kind == OPERAND_ADDRESS && i < address_shape(&view, address).length; i++)
        draft->words[address_position(address, i) / 32] |= random_below(random, 200)
                                                           << address_position(address, i) % 32;
}

static const Form *some_second_half(const gfxmc_target *target, unsigned size, Random *random) {
    uint32_t root = isa_decode_roots[generation_of(target)][second_half_root(size)];
    for (;;) {
        unsigned form =
            isa_candidates[isa_buckets[(root >> 16) + random_below(random, (root & ((1U << KEY_BITS) - 1)) + 1)]];
        const Layout *layout = &isa_layouts[isa_forms[form].layout];
        if (layout->flags & LAYOUT_SECOND && layout->size == size)
            return &isa_forms[form];
    }
}

static uint32_t some_literal(Random *random) {
    static const uint32_t notable[] = {0x41, 0xffef, 0x3c00, 0x3f800000, 0x3ff00000, 0xffffffef, 0x80000000, 1};
    unsigned choice = random_below(random, 24);
    return choice < 8 ? notable[choice] : random_below(random, choice < 16 ? 0x10000 : 1ULL << 32);
}

bool sample_form(const gfxmc_target *target, unsigned form, Random *random, gfxmc_instruction *out) {
    const Layout *layout = &isa_layouts[isa_forms[form].layout];
    for (int try = 0; try < TRIES; try++) {
        gfxmc_instruction draft = {0};
        fill_form(target, &isa_forms[form], random, &draft);
        if (layout->flags & LAYOUT_FIRST)
            fill_form(target, some_second_half(target, layout->size, random), random, &draft);
        for (unsigned word = layout->size / 4U; word < GFXMC_MAX_SIZE / 4; word++)
            draft.words[word] = some_literal(random);
        if (gfxmc_decode(target, draft.words, sizeof draft.words, out) < 0)
            continue;
        /* Of two names for one opcode only one decodes, and of two forms with the same bits only one. */
        if (isa_forms[out->form].layout == isa_forms[form].layout &&
            isa_forms[out->form].operands == isa_forms[form].operands &&
            isa_forms[out->form].opcode == isa_forms[form].opcode)
            out->form = (uint16_t)form;
        else if (try < TRIES / 20)
            continue;
        char plain[GFXMC_MAX_TEXT], exact[GFXMC_MAX_TEXT];
        gfxmc_print(target, out, NULL, plain);
        gfxmc_print(target, out, &(gfxmc_print_options){.exact = true}, exact);
        if (strcmp(plain, exact) == 0)
            return true;
    }
    return false;
}
