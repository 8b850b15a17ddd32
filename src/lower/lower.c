/* Writing assembly for IR functions, or for requests. */
#include "gfxmc/lower.h"

#include "asm/listing.h"
#include "core/names.h"
#include "core/tokens.h"
#include "lower/ir.h"

/* A callable function may use the SGPRs below its return address. Unless scratch is architected, the first hold the
 * scratch descriptor and the kernel's own inputs. */
enum { AFTER_KERNEL_INPUTS = 16, REPLAY_MODE = GFXMC_HWREG(1, 25, 1) };

typedef struct Lowering {
    const gfxmc_input *input;
    const gfxmc_target *target;
    gfxmc_lower_options options;
    const gfxmc_writer *writer;
    Job *job;
    IrReader reader;
    Buffer text;
    ARRAY(gfxmc_instruction) code; /* of this function so far */
    size_t busy_until[CODE_VCC];   /* each SGPR's value's last_use */
    unsigned first_sgpr, sgpr_end;
} Lowering;

static void put_instruction(Lowering *lowering, const gfxmc_instruction *instruction) {
    *ARRAY_ADD(lowering->job, &lowering->code) = *instruction;
    list_instruction(lowering->job, &lowering->text, lowering->target, instruction, NULL,
                     lowering->options.show_encoding ? LIST_ENCODED : LIST_PLAIN);
}

/* False if the target has no such instruction. */
static bool put_built(Lowering *lowering, const char *mnemonic, const gfxmc_operand *operands, size_t count) {
    gfxmc_instruction instruction;
    bool exists = gfxmc_build(lowering->target, gfxmc_find_opcode(mnemonic), operands, count, &instruction, NULL);
    if (exists)
        put_instruction(lowering, &instruction);
    return exists;
}

static void put_access(Lowering *lowering, const char *at, gfxmc_access access) {
    gfxmc_instruction instructions[GFXMC_MAX_LOWERED];
    gfxmc_error error;
    size_t count =
        gfxmc_lower_access(lowering->target, access, lowering->code.items, lowering->code.count, instructions, &error);
    if (!count)
        refuse_ir(&lowering->reader, at, "%s", error.message);
    for (size_t i = 0; i < count; i++)
        put_instruction(lowering, &instructions[i]);
}

/* ---- Functions ---- */

static gfxmc_operand sgpr_operand(unsigned number, uint8_t count) {
    return (gfxmc_operand){.kind = GFXMC_SGPR, .value = number, .count = count};
}

static void assign_sgpr(Lowering *lowering, IrValue *value, unsigned number) {
    if (number >= lowering->sgpr_end)
        refuse_ir(&lowering->reader, value->at, "there is no SGPR left for this value");
    value->sgpr = number;
    lowering->busy_until[number] = value->last_use;
}

/* A callable function waits for whatever its caller has left in flight, with the counters that the target has. */
static void put_prologue(Lowering *lowering, const IrFunction *function) {
    static const char waits[][24] = {"s_wait_loadcnt_dscnt", "s_wait_expcnt", "s_wait_samplecnt", "s_wait_bvhcnt",
                                     "s_wait_kmcnt"};
    const gfxmc_operand zero = {.kind = GFXMC_IMMEDIATE};
    if (function->is_entry && has_feature(lowering->target, FEATURE_REPLAY_MODE))
        put_access(lowering, function->name.at, (gfxmc_access){GFXMC_SET_TO_CONSTANT, REPLAY_MODE, 1});
    bool has_waited = function->is_entry;
    for (size_t i = 0; i < sizeof waits / sizeof *waits && !function->is_entry; i++)
        has_waited |= put_built(lowering, waits[i], &zero, 1);
    if (!has_waited)
        put_built(lowering, "s_waitcnt", &zero, 1);
}

/* A shader leaves its result in s0, and runs on into the code that follows it. */
static void put_result(Lowering *lowering, const IrOperation *operation) {
    int32_t constant = (int32_t)operation->constant;
    gfxmc_operand operands[] = {sgpr_operand(0, 1), {.kind = GFXMC_CONSTANT, .value = constant, .count = 1}};
    bool is_short = !operation->value && constant == (int16_t)constant && (constant < -16 || constant > 64);
    if (operation->value)
        operands[1] = sgpr_operand(operation->value->sgpr, 1);
    operands[1].kind = is_short ? GFXMC_IMMEDIATE : operands[1].kind;
    if (!operation->value || operation->value->sgpr)
        put_built(lowering, is_short ? "s_movk_i32" : "s_mov_b32", operands, 2);
}

static void put_asm(Lowering *lowering, const IrOperation *operation, size_t index) {
    for (unsigned i = 0; i < lowering->sgpr_end && operation->clobbers_sgprs; i++)
        if (lowering->busy_until[i] > index)
            refuse_ir(&lowering->reader, operation->at, "cannot lower asm that clobbers SGPRs while s%u holds a value",
                      i);
    buffer_add_text(lowering->job, &lowering->text, operation->text.size ? "\t;;#ASMSTART\n\t" : "\t;;#ASMSTART");
    buffer_add(lowering->job, &lowering->text, operation->text.at, operation->text.size);
    buffer_add_text(lowering->job, &lowering->text, "\n\t;;#ASMEND\n");
}

static void put_operation(Lowering *lowering, const IrFunction *function, size_t index) {
    const IrOperation *operation = &function->operations.items[index];
    IrValue *value = operation->value;
    unsigned sgpr = lowering->first_sgpr;
    switch (operation->kind) {
    case IR_GETREG:
        while (sgpr < lowering->sgpr_end && lowering->busy_until[sgpr] > index)
            sgpr++;
        assign_sgpr(lowering, value, sgpr);
        put_access(lowering, operation->at, (gfxmc_access){GFXMC_GET_INTO_SGPR, operation->selector, sgpr});
        break;
    case IR_SETREG:
        put_access(lowering, operation->at,
                   (gfxmc_access){value ? GFXMC_SET_TO_SGPR : GFXMC_SET_TO_CONSTANT, operation->selector,
                                  value ? value->sgpr : operation->constant});
        break;
    case IR_ASM:
        put_asm(lowering, operation, index);
        break;
    case IR_RETURN_VALUE:
        put_result(lowering, operation);
        break;
    case IR_RETURN:
        put_built(lowering, function->is_entry ? "s_endpgm" : "s_setpc_b64",
                  (gfxmc_operand[]){sgpr_operand(target_property(lowering->target, PROPERTY_RETURN_ADDRESS), 2)},
                  !function->is_entry);
        break;
    }
}

static void lower_function(Lowering *lowering, const IrFunction *function, size_t number) {
    Job *job = lowering->job;
    const char *name = function->name.at;
    const char *quote = skip_name(name) == name + function->name.size && char_is(*name, CHAR_NAME_START) ? "" : "\"";
    if (!function->is_local)
        buffer_format(job, &lowering->text, "\t.globl\t%s%s%s\n", quote, name, quote);
    buffer_format(job, &lowering->text, "\t.p2align\t%d\n\t.type\t%s%s%s,@function\n%s%s%s:\n",
                  function->is_entry ? 8 : 2, quote, name, quote, quote, name, quote);
    bool has_inputs = !function->is_entry && !has_feature(lowering->target, FEATURE_ARCHITECTED_FLAT_SCRATCH);
    lowering->first_sgpr = has_inputs ? AFTER_KERNEL_INPUTS : 0;
    lowering->sgpr_end =
        target_property(lowering->target, function->is_entry ? PROPERTY_ADDRESSABLE_SGPRS : PROPERTY_RETURN_ADDRESS);
    lowering->code.count = 0;
    memset(lowering->busy_until, 0, sizeof lowering->busy_until);
    for (IrValue *argument = function->last_argument; argument; argument = argument->earlier_argument)
        if (argument->last_use)
            assign_sgpr(lowering, argument, lowering->first_sgpr + argument->sgpr);
    put_prologue(lowering, function);
    for (size_t i = 0; i < function->operations.count; i++)
        put_operation(lowering, function, i);
    buffer_format(job, &lowering->text, ".Lfunc_end%zu:\n\t.size\t%s%s%s, .Lfunc_end%zu-%s%s%s\n", number, quote, name,
                  quote, number, quote, name, quote);
    job_free(job, function->operations.items);
}

/* ---- Requests ---- */

/* `setreg SELECTOR, VALUE` and `getreg SGPR, SELECTOR` have the operands of the instructions that they stand for. */
static bool read_request(Parser *parser, gfxmc_access *access) {
    Span verb = peek_name(parser);
    bool is_get = SPAN_IS(verb, "getreg");
    if (!is_get && !SPAN_IS(verb, "setreg"))
        return fail_at(parser, verb.at, "expected 'setreg hwreg(...), VALUE' or 'getreg SGPR, hwreg(...)'");
    parser->at += verb.size;
    Operands operands;
    const Mnemonic *mnemonic = mnemonic_of(gfxmc_find_opcode(is_get ? "s_getreg_b32" : "s_setreg_b32"));
    operands.candidates = candidates_of(mnemonic, generation_of(parser->target));
    if (!read_operands(parser, &operands))
        return false;
    if (operands.positional_count != 2 || operands.modifier_count || !at_statement_end(parser->at))
        return fail_at(parser, verb.at, "a request has two operands: a selector, and a value or an SGPR");
    const Token *selector = &operands.positional[is_get], *value = &operands.positional[!is_get];
    bool is_sgpr = value->kind == TOKEN_REGISTER && value->class & SCALAR_REGISTERS && value->count == 1;
    bool is_number = value->kind == TOKEN_INTEGER && value->value >= INT32_MIN && value->value <= UINT32_MAX;
    if (value->marks || !(is_sgpr || (is_number && !is_get)))
        return fail_at(parser, value->at, is_get ? "expected one SGPR" : "expected one SGPR or a 32-bit integer");
    if (selector->value < 0 || selector->value > UINT16_MAX)
        return fail_at(parser, selector->at, "a selector is from 0 to 65535");
    *access = (gfxmc_access){is_get    ? GFXMC_GET_INTO_SGPR
                             : is_sgpr ? GFXMC_SET_TO_SGPR
                                       : GFXMC_SET_TO_CONSTANT,
                             (uint16_t)selector->value, is_sgpr ? value->code : (uint32_t)value->value};
    return true;
}

static void lower_requests(Lowering *lowering) {
    Parser parser = {.target = lowering->target, .at = lowering->reader.start};
    for (; *(parser.at += strspn(parser.at, " \t\r\n")); parser.at += strcspn(parser.at, "\n")) {
        const char *at = parser.at;
        gfxmc_access access = {0};
        if (at_statement_end(at))
            continue;
        if (!read_request(&parser, &access)) {
            char message[GFXMC_MAX_MESSAGE];
            describe_problem(&parser, message);
            refuse_ir(&lowering->reader, parser.problem.at, "%s", message);
        }
        put_access(lowering, at, access);
    }
}

static void lower_all(Job *job, void *argument) {
    Lowering *lowering = argument;
    lowering->job = job;
    lowering->reader = open_ir(job, lowering->input);
    if (lowering->options.requests) {
        lower_requests(lowering);
    } else {
        buffer_add_text(job, &lowering->text, "\t.text\n");
        IrFunction function;
        for (size_t number = 0; read_ir_function(&lowering->reader, &function); number++)
            lower_function(lowering, &function, number);
    }
    buffer_flush(job, &lowering->text, lowering->writer);
}

gfxmc_status gfxmc_lower(const gfxmc_input *input, const gfxmc_target *target, const gfxmc_lower_options *options,
                         const gfxmc_writer *writer, const gfxmc_reporter *reporter) {
    return job_run(reporter, lower_all,
                   &(Lowering){input, target, options ? *options : (gfxmc_lower_options){0}, .writer = writer});
}
