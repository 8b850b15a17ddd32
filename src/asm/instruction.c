/* Instructions: the core reads them, and calls back for their expressions. */
#include "asm/directives.h"
#include "asm/dwarf.h"
#include "asm/input.h"
#include "asm/listing.h"
#include "asm/recent_lines.h"
#include "container/amdgpu_elf.h"
#include "core/target.h"

static bool read_operand(void *context, const char **at, bool primary_only, ExpressionValue *out) {
    Assembler *as = context;
    as->line_has_expression = true;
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

static APART void note_highest_registers(Assembler *as, const uint16_t ends[3]) {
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
        return;
    }
    spend_work(as, as->frame->parent ? 20 * WORK_PER_MESSAGE : 0);
    as->at = as->statement;
    fail_at(as, as->parser.problem.at, "%s", message);
}

static inline void count_registers(Assembler *as, const uint16_t ends[3]) {
    if ((ends[0] > as->register_ends[0]) | (ends[1] > as->register_ends[1]) | (ends[2] > as->register_ends[2]))
        note_highest_registers(as, ends);
}

/* Returns whether the text alone decided the instruction, with nothing to report. */
static bool parse_statement(Assembler *as, gfxmc_instruction *instruction) {
    Parser *parser = &as->parser;
    if (!parser->target) {
        parser->target = require_target(as);
        parser->read_expression = read_operand;
        parser->context = as;
    }
    as->line_has_expression = false;
    memset(parser->register_ends, 0, sizeof parser->register_ends);
    parser->at = as->statement;
    bool parsed = parse_instruction(parser, instruction);
    if (!parsed || parser->problem.kind != PROBLEM_NONE)
        report_problem(as, parsed);
    as->at = parser->at;
    count_registers(as, parser->register_ends);
    return !as->line_has_expression && parser->problem.kind == PROBLEM_NONE;
}

static inline const gfxmc_instruction *read_instruction(Assembler *as, gfxmc_instruction *room) {
    const char *line = as->statement;
    if (!as->recent_lines && ++as->instruction_count == LINES_BEFORE_REMEMBERING)
        forget_lines(as->recent_lines = job_resize(as->job, NULL, sizeof(RecentLines)));
    LineKey key = as->recent_lines ? key_of_line(line) : (LineKey){0};
    const RecentLine *known = key.size ? recall_line(as->recent_lines, key, line) : NULL;
    if (known) {
        as->at = line + known->statement_size;
        as->parser.fixup.kind = FIXUP_NONE;
        count_registers(as, known->register_ends);
        return &known->instruction;
    }
    if (parse_statement(as, room) && as->at < line + key.size) {
        RecentLine *kept = remember_line(as->recent_lines, key, line);
        kept->instruction = *room;
        kept->statement_size = (uint8_t)(as->at - line);
        memcpy(kept->register_ends, as->parser.register_ends, sizeof kept->register_ends);
    }
    return room;
}

void assemble_instruction(Assembler *as) {
    const Parser *parser = &as->parser;
    gfxmc_instruction room;
    const gfxmc_instruction *instruction = read_instruction(as, &room);
    if (!as->section->has_instructions) {
        require_contents(as);
        as->section->has_instructions = true;
    }
    if (as->describes_source)
        describe_instruction(as);
    if (as->row_pending)
        add_line_row(as);
    bool relative = parser->fixup.kind != FIXUP_NONE && patch_operand(as, &parser->fixup) == PATCH_RELATIVE;
    as->values.count = 0;

    Buffer *data = &as->section->data;
    char *out =
        data->capacity - data->count > GFXMC_MAX_SIZE ? data->items + data->count : section_room(as, GFXMC_MAX_SIZE);
    data->count += gfxmc_encode(instruction, out);
    if (parser->fixup.kind == FIXUP_BRANCH && has_feature(&as->target, FEATURE_OFFSET_3F_BUG))
        guard_branch(as, instruction);
    if (as->prints)
        print_instruction(as, instruction, relative);
}
