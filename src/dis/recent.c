#include "dis/recent.h"

#include "core/names.h"
#include "core/rules.h"
#include "core/scan.h"

/* The rules that do not ask for the number of a VGPR. */
enum {
    RULES_WITHOUT_NUMBERS =
        RULE_CONSTANT_BUS | RULE_DPP_SOURCE | RULE_WHOLE_ACCUMULATOR | RULE_BF16_CONSTANT | RULE_PACKED_SCALARS
};

Recents *make_recents(Job *job, unsigned threads, RecentStyle style) {
    char *memory = job_resize(job, NULL, worker_count(threads) * sizeof(Recent) + _Alignof(Recent));
    Recents *recents = NEW(job, Recents, 1);
    *recents = (Recents){style, .by_worker = (Recent *)(memory + -(uintptr_t)memory % _Alignof(Recent))};
    return recents;
}

static void spell_numbers(Recent *recent) {
    for (unsigned number = 0; number < FIRST_PAIR; number++) {
        char digits[EMIT_SLACK];
        uint64_t length = (uint64_t)(emit_unsigned(digits, number) - digits);
        recent->numbers[number] = (load_little(digits, 4) & ~(UINT64_MAX << 8 * length)) | length << 56;
    }
    for (unsigned number = 0; number + 1 < FIRST_PAIR; number++) {
        uint64_t first = recent->numbers[number], second = recent->numbers[number + 1];
        uint64_t rest = (':' | (second & UINT32_MAX) << 8) << 8 * (first >> 56);
        recent->numbers[FIRST_PAIR + number] = first + rest + (((second >> 56) + 1) << 56);
    }
}

static bool are_alike(const gfxmc_target *a, const gfxmc_target *b) {
    return a->processor == b->processor &&
           memcmp(a->internal.features, b->internal.features, sizeof a->internal.features) == 0;
}

Recent *recent_for(Recents *recents, unsigned worker, const gfxmc_target *target) {
    Recent *recent = &recents->by_worker[worker];
    if (!recents->is_started[worker])
        spell_numbers(recent);
    else if (are_alike(target, &recent->target))
        return recent;
    recents->is_started[worker] = true;
    recent->style = recents->style;
    recent->made = 0;
    recent->target = *target;
    memset(recent->roots, 0, sizeof recent->roots);
    memset(recent->places, 0, sizeof recent->places);
    recent->patterns[0] = (Pattern){.value = {1}};
    return recent;
}

/* ---- Using a pattern ---- */

bool keeps_rules(const Recent *recent, const Pattern *pattern, const uint8_t *bytes) {
    gfxmc_instruction instruction = {.form = pattern->form, .size = pattern->size};
    memcpy(instruction.words, bytes, sizeof instruction.words);
    View halves[2];
    unsigned count = view_halves(&recent->target, &instruction, halves);
    return !check_rules(halves, count, pattern->rules).kind;
}

char *emit_offsets(char *out, const Pattern *pattern, const uint8_t *bytes) {
    uint32_t words[4];
    memcpy(words, bytes, sizeof words);
    for (const OffsetHole *hole = pattern->offsets; hole < pattern->offsets + pattern->offset_count; hole++) {
        int64_t number = read_number(&isa_operands[hole->operand], words);
        char *end = emit_signed(emit_piece(out, pattern, &hole->keyword, sizeof(Vector)), number);
        out = emit_piece(number ? end : out, pattern, &hole->after, USUAL_PIECE);
    }
    return out;
}

/* ---- Finding the holes ---- */

typedef struct Draft {
    Lanes free, reach, tops;
    Lanes always_free, vgpr_signs, sgpr_signs, sgpr_tops; /* for the root */
    unsigned hole_count, offset_count, sgprs_read, rules;
    Hole holes[MOST_HOLES + 1];
    OffsetHole offsets[MOST_OFFSETS];
} Draft;

static void clear_draft(Draft *draft) {
    draft->free = draft->reach = draft->tops = (Lanes){0};
    draft->always_free = draft->vgpr_signs = draft->sgpr_signs = draft->sgpr_tops = (Lanes){0};
    draft->hole_count = draft->offset_count = draft->sgprs_read = draft->rules = 0;
}

static Lanes in_field(const Operand *operand, uint32_t bits) {
    typedef uint32_t Words __attribute__((vector_size(16)));
    return (Lanes)((Words)((Words){0, 1, 2, 3} == operand->word) & bits << operand->at);
}

/* One hole for a register or a pair, and two for more. `mask` is the bits of the field that do nothing but give
 * `first`. */
static void add_holes(Draft *draft, const View *view, const Operand *operand, unsigned mask, unsigned first,
                      unsigned count) {
    unsigned at = operand->word * 32U + operand->at - (mask ? operand->shift : 0);
    unsigned field = view->instruction->words[operand->word] >> operand->at & mask;
    draft->free |= in_field(operand, mask);
    Hole *hole = &draft->holes[draft->hole_count];
    hole[0] = hole[1] = (Hole){(uint8_t)(at / 8), at % 8, (uint16_t)(mask << operand->shift),
                               .addend = (uint16_t)(first - (field << operand->shift) + (count == 2 ? FIRST_PAIR : 0))};
    hole[1].addend += count - 1;
    draft->hole_count += 1 + (count > 2);
}

/* `marks` is the field's bits that also say something about another operand. */
static void add_vector_register(Draft *draft, const View *view, const Operand *operand, Register reg, unsigned marks) {
    bool has_half_in_field = operand->flags & OPTION_HALVES && !operand->bits[MARK_HALF];
    unsigned mask = operand->mask & (operand->flags & OPTION_LOW128 || has_half_in_field ? 0x7f : 0xff) & ~marks;
    mask &= ~(unsigned)is_misaligned(view->target, operand, (Register){reg.code | 1, reg.count, 0});
    draft->always_free |= in_field(operand, operand->mask > 0xff ? 0 : mask);
    draft->vgpr_signs |= in_field(operand, operand->mask & 0x100);
    draft->reach |= in_field(operand, reg.count - 1U);
    draft->tops |= in_field(operand, reg.count > 1 ? 0x80 : 0);
    add_holes(draft, view, operand, mask, reg.code % 256, reg.count);
}

/* Any but a low SGPR gets holes that no bit varies. */
static void add_sgpr(Draft *draft, const View *view, const Operand *operand, Register reg) {
    const unsigned low = (1U << LOW_SGPR_BITS) - 1;
    bool varies = reg.code <= low && !operand->shift && operand->mask > low;
    unsigned mask = varies ? aligned_code((Register){low, reg.count, 0}, CLASS_SGPR) : 0;
    draft->sgpr_signs |= in_field(operand, varies ? low + 1 : 0);
    draft->sgpr_tops |= in_field(operand, varies ? operand->mask & ~low : 0);
    draft->sgprs_read += operand->flags & OPTION_READ ? 1 : 0;
    add_holes(draft, view, operand, mask, aligned_code(reg, CLASS_SGPR), reg.count);
}

/* False unless each register that is shown by its number has holes. */
static bool add_registers(Draft *draft, const View *view, const Bits *marks) {
    for (unsigned i = 0; i < view->layout->positional_count; i++) {
        const Operand *operand = operand_at(view, i);
        if (operand->kind == OPERAND_ADDRESS || operand->kind == OPERAND_EXPORT)
            return false;
        if (!(operand->classes & (VECTOR_REGISTERS | CLASS_SGPR)))
            continue;
        Register reg = read_register(view, operand);
        bool is_vector = reg.code >= CODE_VGPR;
        if (!reg.count || !(is_vector || (reg.code < CODE_VCC && class_of(view, reg) == CLASS_SGPR)))
            continue;
        if (draft->hole_count + (reg.count > 2) >= MOST_HOLES || operand->flags & OPTION_UNWRITTEN ||
            reg.code % 256 + reg.count > 256)
            return false;
        if (is_vector)
            add_vector_register(draft, view, operand, reg,
                                (unsigned)(marks->half[operand->word / 2] >> (operand->word % 2 * 32 + operand->at)));
        else
            add_sgpr(draft, view, operand, reg);
    }
    return true;
}

/* A wide field that is shown in decimal unless it is 0, and that means nothing to the other operands. */
static bool is_offset(const Operand *operand) {
    return operand->mask >= 0xff && operand->kind == OPERAND_NUMBER &&
           !(operand->flags & ~(unsigned)(OPTION_DECIMAL | OPTION_SIGNED | OPTION_POSITIVE)) &&
           !(operand->names | operand->most | operand->fallback);
}

/* Only the text of an offset that is not 0 shows where it goes. */
static void add_offsets(Draft *draft, const View *view) {
    for (unsigned i = view->layout->positional_count; i < view->layout->operand_count; i++) {
        const Operand *operand = operand_at(view, i);
        if (is_offset(operand) && read_field(operand, view->instruction->words) && draft->offset_count < MOST_OFFSETS) {
            Lanes bits = in_field(operand, operand->mask >> !!(operand->flags & OPTION_POSITIVE));
            draft->free |= bits;
            draft->always_free |= bits;
            draft->offsets[draft->offset_count++].operand = view->operands[i];
        }
    }
}

/* Exact text may have had to name its form, to waive a rule or to flip bits because of these very numbers. */
static bool is_exact_for_others(Draft *draft, const View *halves, unsigned count, const char *text) {
    if (halves->layout->flags & LAYOUT_SHADOWED || strstr(text, isa_text + isa_keywords[KEYWORD_FLIP_BITS].name))
        return false;
    draft->rules =
        halves->layout->rules & (~(unsigned)RULES_WITHOUT_NUMBERS | (draft->sgprs_read > 1 ? RULE_CONSTANT_BUS : 0));
    return !draft->rules || !check_rules(halves, count, draft->rules).kind;
}

/* `exact_text` is NULL in other styles. */
static void find_holes(Draft *draft, const View *halves, unsigned count, const char *exact_text) {
    const Layout *layout = halves->layout;
    Bits marks = bits_or(isa_patterns[layout->marks], isa_patterns[halves[count - 1].layout->marks]);
    bool has_holes = true;
    clear_draft(draft);
    for (unsigned i = 0; i < count && has_holes; i++)
        has_holes = add_registers(draft, &halves[i], &marks);
    if (!has_holes || (exact_text && !is_exact_for_others(draft, halves, count, exact_text)))
        clear_draft(draft);
    else if (changed_modifiers(layout, halves->instruction->words) && layout->suffix != SUFFIX_GAP)
        add_offsets(draft, halves);
}

/* ---- Cutting the text ---- */

typedef struct Cutter {
    const char *text, *at;
    Piece *piece; /* that reaches to the next hole */
} Cutter;

static const char *skip_digits(const char *at) {
    return at + first_match(~match_bits(in_range(vector_at(at), '0', '9')));
}

/* The hole begins at `start`, and its last number at `digits`. */
static void cut_hole(Cutter *cutter, const char *start, const char *digits, Piece *after) {
    cutter->piece->length = (uint8_t)(start - cutter->text - cutter->piece->start);
    cutter->at = skip_digits(digits);
    cutter->piece = after;
    after->start = (uint8_t)(cutter->at - cutter->text);
}

/* The next number in a register such as v5, a5 or s[4:5]; or NULL. */
static const char *next_register_number(const char *at) {
    if (*at == ':')
        return at + 1;
    for (;; at++) {
        ADVANCE_WHILE(at, 1, (c != 'v') & (c != 'a') & (c != 's') & (c != 0));
        if (!*at)
            return NULL;
        if (!char_is(at[-1], CHAR_NAME) && (at[1] == '[' || char_is(at[1], CHAR_DIGIT)))
            return at + 1 + (at[1] == '[');
    }
}

/* False if the text does not show what the holes are for. */
static bool cut_text(Pattern *pattern, const char *text, size_t length) {
    Cutter cutter = {text, text + text_size(isa_instructions[isa_forms[pattern->form].instruction].name),
                     &pattern->head};
    pattern->head.start = 0;
    for (Hole *hole = pattern->holes; hole < pattern->holes + pattern->hole_count; hole++) {
        const char *number = next_register_number(cutter.at);
        if (!number)
            return false;
        cut_hole(&cutter, number, hole->addend >= FIRST_PAIR ? skip_digits(number) + 1 : number, &hole->after);
    }
    for (OffsetHole *hole = pattern->offsets; hole < pattern->offsets + pattern->offset_count; hole++) {
        Text name = isa_keywords[isa_operands[hole->operand].keyword].name;
        const char *found = strstr(cutter.at, isa_text + name);
        if (!found || found[-1] != ' ' || found[text_size(name)] != ':')
            return false;
        const char *number = found + text_size(name) + 1;
        hole->keyword = (Piece){(uint8_t)(found - 1 - text), (uint8_t)(number - found + 1)};
        cut_hole(&cutter, found - 1, number + (*number == '-'), &hole->after);
    }
    cutter.piece->length = (uint8_t)(length - cutter.piece->start);
    memcpy(pattern->text, text, LONGEST_TEXT);
    return true;
}

/* ---- Keeping a pattern ---- */

/* The root first learns from the draft. */
static Pattern *take_place(Recent *recent, const View *view, const Draft *draft) {
    const uint8_t *bytes = (const uint8_t *)view->instruction->words;
    Root *root = &recent->roots[view->instruction->words[0] >> ROOT_SHIFT];
    if (!root->tail || view->layout->size < root->tail)
        root->tail = view->layout->size;
    root->vgpr_signs |= draft->vgpr_signs[0];
    root->sgpr_signs |= draft->sgpr_signs[0];
    root->sgpr_tops |= draft->sgpr_tops[0];
    root->ignored |= draft->always_free | ~lanes_at(mask_for_text(root->tail));
    uint64_t hash = hash_without_holes(root, bytes);
    hash = view->instruction->size > root->tail ? hash_with_tail(root, bytes, hash) : hash;
    uint16_t index = recent->places[hash >> (64 - PLACE_BITS)] = (uint16_t)(1 + recent->made++ % PATTERN_COUNT);
    return &recent->patterns[index];
}

void remember(Recent *recent, const gfxmc_instruction *instruction, const char *text, size_t length) {
    if (instruction->size > sizeof(Lanes) || length > LONGEST_TEXT || (length && *text == '.')) /* .long has no holes */
        return;
    View halves[2];
    Draft draft;
    find_holes(&draft, halves, view_halves(&recent->target, instruction, halves),
               recent->style == RECENT_EXACT ? text : NULL);
    Lanes fixed = lanes_at(mask_for_text(instruction->size)) & ~draft.free;
    if (!is_settled_by(&recent->target, instruction, (Bits){{fixed[0], fixed[1]}}))
        return;
    Pattern *pattern = take_place(recent, halves, &draft);
    pattern->fixed = fixed;
    pattern->value = lanes_at(instruction->words) & fixed;
    pattern->reach = draft.reach;
    pattern->tops = draft.tops;
    pattern->size = instruction->size;
    if (recent->style == RECENT_TEXTLESS)
        return;
    pattern->form = instruction->form;
    pattern->hole_count = (uint8_t)draft.hole_count;
    pattern->offset_count = (uint8_t)draft.offset_count;
    pattern->rules = (uint8_t)draft.rules;
    memcpy(pattern->holes, draft.holes, sizeof pattern->holes);
    memcpy(pattern->offsets, draft.offsets, sizeof pattern->offsets);
    if (!cut_text(pattern, text, length))
        *pattern = recent->patterns[0];
}
