/* Instructions: the core reads them, and calls back for their expressions. */
#include "asm/instruction.h"

#include "asm/directives.h"
#include "asm/dwarf.h"
#include "asm/input.h"
#include "asm/listing.h"
#include "container/amdgpu_elf.h"
#include "core/target.h"

static bool read_operand(void *context, const char **at, bool primary_only, ExpressionValue *out) {
    Assembler *as = context;
    as->line_has_symbols = true;
    move_to(as, *at);
    Value value = primary_only ? parse_primary(as) : parse_expression(as);
    *at = as->at;
    *out = (ExpressionValue){value.number, 0};
    if (value.expr) {
        *ARRAY_ADD(as->job, &as->values) = value;
        out->symbolic = (uint32_t)as->values.count;
    }
    return true;
}

/* A symbol in a literal stands for its distance from the literal, unless it is subtracted from or asks otherwise. */
static bool is_relative(const Expr *expr) {
    switch (expr->op) {
    case OP_SYMBOL:
        return !expr->specifier || relocation_kind(expr->specifier)->is_relative;
    case OP_NUMBER:
    case OP_CALL:
    case OP_SUBTRACT:
        return false;
    default:
        return is_relative(expr->left) || (expr->right && is_relative(expr->right));
    }
}

static APART PatchKind patch_operand(Assembler *as, const Fixup *fixup) {
    Value value = as->values.items[fixup->symbolic - 1];
    PatchKind kind = fixup->kind == FIXUP_BRANCH ? PATCH_BRANCH : is_relative(value.expr) ? PATCH_RELATIVE : PATCH_DATA;
    list_symbols_in(as, value);
    add_patch(as, kind, fixup->offset, fixup_size(fixup), value.expr, place_of(as, fixup->text));
    return kind;
}

/* Leaves room for a nop, with which the layout moves the target off the distance that the processor gets wrong. */
static APART void guard_branch(Assembler *as, const gfxmc_instruction *branch) {
    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
    gfxmc_operands(&as->target, branch, operands);
    const Patch *patch = &as->section->patches.items[as->section->patches.count - 1];
    if (operands[0].kind == GFXMC_IMMEDIATE)
        add_gap(as, (Gap){.kind = GAP_AFTER_BRANCH, .nops = true, .value.expr = patch->expr});
}

static void note_highest_registers(Assembler *as, const uint16_t ends[3]) {
    RegisterUse *use = &as->region.use;
    Place place = place_of(as, as->statement);
    for (unsigned kind = 0; kind < 3; kind++) {
        if (as->register_ends[kind] < ends[kind])
            as->register_ends[kind] = ends[kind];
        if (use->ends[kind] < ends[kind]) {
            use->ends[kind] = ends[kind];
            use->places[kind] = place;
        }
    }
}

static APART void report_problem(Assembler *as, bool parsed) {
    char message[GFXMC_MAX_MESSAGE];
    describe_problem(&as->parser, message);
    if (parsed) {
        report_at(as, GFXMC_WARNING, as->parser.problem.at, "%s", message);
        as->line_is_unique = true;
        return;
    }
    spend_work(as, as->frame->parent ? 20 * WORK_PER_MESSAGE : 0);
    as->at = as->statement;
    fail_at(as, as->parser.problem.at, "%s", message);
}

void emit_with_records(Assembler *as, const gfxmc_instruction *instruction, const uint16_t ends[3],
                       const Fixup *fixup) {
    if (ends[0] > as->register_ends[0] || ends[1] > as->register_ends[1] || ends[2] > as->register_ends[2])
        note_highest_registers(as, ends);
    Section *section = as->section;
    Position start = position_in(section);
    if (!section->has_instructions) {
        require_contents(as);
        section->has_instructions = true;
    }
    if (as->describes_source)
        describe_instruction(as);
    if (as->row_pending)
        add_line_row(as);
    bool relative = fixup && patch_operand(as, fixup) == PATCH_RELATIVE;
    section_room(as, GFXMC_MAX_SIZE);
    append_instruction(&section->data, instruction);
    if (fixup && fixup->kind == FIXUP_BRANCH && has_feature(&as->target, FEATURE_OFFSET_3F_BUG))
        guard_branch(as, instruction);
    if (as->prints)
        print_instruction(as, instruction, fixup, relative);
    if (as->maps_source)
        map_statement(as, section, start);
}

/* Before each of the first instructions. */
static APART void warm_up(Assembler *as) {
    as->parser.target = require_target(as);
    as->parser.read_expression = read_operand;
    as->parser.context = as;
    if (++as->instruction_count == LINES_BEFORE_REMEMBERING)
        renew_lines(as->job, &as->recent_lines);
}

void assemble_instruction(Assembler *as, size_t mnemonic_size, LineKey key) {
    if (!as->recent_lines)
        warm_up(as);
    Parser *parser = &as->parser;
    parser->at = as->statement;
    gfxmc_instruction instruction;
    as->values.count = 0;
    as->line_has_symbols = as->line_is_unique = false;
    memset(parser->register_ends, 0, sizeof parser->register_ends);
    bool parsed = parse_after_mnemonic(parser, mnemonic_size, &instruction);
    if (UNLIKELY(!parsed || parser->problem.kind != PROBLEM_NONE))
        report_problem(as, parsed);
    as->at = parser->at;
    if (!as->values.count && !as->line_is_unique && covers_line(key, as->at)) {
        RecentLine *kept = remember_line(as->job, &as->recent_lines, key);
        kept->instruction = instruction;
        memcpy(kept->register_ends, parser->register_ends, sizeof kept->register_ends);
        kept->indentation = (uint8_t)(as->statement - key.line);
        kept->has_symbols = as->line_has_symbols;
    }
    if (LIKELY(!parser->fixup.kind && is_routine(as, parser->register_ends)))
        append_instruction(&as->section->data, &instruction);
    else
        emit_with_records(as, &instruction, parser->register_ends, parser->fixup.kind ? &parser->fixup : NULL);
}
