#include "gen/forms.h"

#include <inttypes.h>
#include <string.h>

#include "gen/hazards.h"
#include "gen/output.h"
#include "gen/pool.h"
#include "gen/runs.h"
#include "gen/syntax.h"

/* A `form` line, or a `variant` line, which has no format or syntax. */
typedef struct Recipe {
    const Line *line;
    Syntax syntax;
    Clause clause;
} Recipe;

static const Line *description;
static LIST(Recipe) variants, recipes;
static Forms forms;
static Names table_names;

static Pool pattern_pool = {.declaration = "Bits isa_patterns[]"};
static Pool layout_pool = {.declaration = "Layout isa_layouts[]"};
static Pool effects_pool = {.declaration = "Effects isa_effects[]"};
static Pool instruction_pool = {.declaration = "Instruction isa_instructions[]"};
static Pool form_pool = {.declaration = "Form isa_forms[]"};
static Pool operation_pool; /* only numbers the operations */

typedef struct OperandList {
    uint16_t operands[MAX_LAYOUT_OPERANDS];
    unsigned count;
} OperandList;
static LIST(OperandList) operand_lists;
static Pool operand_list_pool; /* only numbers them */

static bool has_tag(const Scope *scope, const char *tag) {
    return set_has(scope->tags, (unsigned)find_tag(tag));
}

static unsigned pattern(Bits bits) {
    return pool_add(&pattern_pool, format("{{%#" PRIx64 ",%#" PRIx64 "}}", bits.half[0], bits.half[1]), 1);
}

static const char *implicit_registers(const Names *names) {
    const char *text = "0";
    for (int i = 0; i < names->count; i++)
        text = format("%s|IMPLICIT_%s", text, constant_name(names->items[i]));
    return text;
}

static unsigned add_instruction(const Instruction *instruction, const Scope *scope) {
    const char *effects =
        format("{%#" PRIx64 ",%u,TABLE_%s,%s,%s}", traits_of(scope), profile_of(instruction), scope->table,
               implicit_registers(&instruction->reads), implicit_registers(&instruction->writes));
    return pool_add(
        &instruction_pool,
        format("{%u,%u,%u}", intern_text(instruction->name), pool_add(&effects_pool, effects, 1),
               pool_add(&operation_pool, instruction->formerly ? instruction->formerly : instruction->row_name, 1)),
        1);
}

/* The name of a constant with the list's offset, which is not known until all the lists are. */
static const char *add_operand_list(const Layout *layout) {
    const char *text = "";
    for (unsigned i = 0; i < layout->operand_count; i++)
        text = format("%s%u,", text, layout->operands[i]);
    unsigned number = pool_add(&operand_list_pool, text, 1);
    if (number == (unsigned)operand_lists.count) {
        OperandList *list = LIST_ADD(operand_lists);
        memcpy(list->operands, layout->operands, sizeof list->operands);
        list->count = layout->operand_count;
    }
    return format("LIST_%u", number);
}

/* The longest come first, since they hold many of the shorter ones. */
static void emit_operand_lists(void) {
    static Runs runs;
    emit("enum {\n");
    for (unsigned count = MAX_LAYOUT_OPERANDS + 1; count--;)
        EACH_ITEM (const OperandList, list, operand_lists)
            if (list->count == count)
                emit("LIST_%td = %u,\n", list - operand_lists.items, add_run(&runs, list->operands, count));
    emit("};\n");
    emit_runs(&runs, "isa_operand_lists");
}

/* The part of an opcode that a form holds: its lowest bits, as far as they are neighbours. */
typedef struct OpcodePart {
    unsigned at, value, rest;
} OpcodePart;

static OpcodePart split_opcode(const Format *encoding, unsigned opcode) {
    EACH_ITEM (const Field, field, encoding->fields) {
        if (!same(field->name, "op"))
            continue;
        int count = 0;
        while (count < field->bits.count && count < OPCODE_BITS && field->bits.at[count] < 32 &&
               field->bits.at[count] == field->bits.at[0] + count)
            count++;
        return (OpcodePart){field->bits.at[0] % 32, opcode % (1U << count), opcode >> count << count};
    }
    return (OpcodePart){.rest = opcode};
}

static unsigned add_layout(const Layout *layout, OpcodePart opcode, const Format *encoding, const Options *options,
                           const Scope *scope) {
    const char *suffix = option_value(options, "suffix", scope);
    const char *half = option_value(options, "half", scope), *also = option_value(options, "also", scope);
    suffix = constant_name(suffix ? suffix : "e32");
    Bits value = layout->value;
    value.half[0] &= ~((uint64_t)opcode.value << opcode.at);
    const char *bits =
        format(".value=%u,.fixed=%u,.checked=%u,.spare=%u,.marks=%u,.modifiers=%u,.named=%u,.filler=%u", pattern(value),
               pattern(layout->fixed), pattern(bits_or(layout->fixed, layout->checked)), pattern(layout->spare),
               pattern(layout->marks), pattern(layout->modifiers), pattern(layout->named), pattern(layout->filler));
    const char *operands = format(
        ".opcode_at=%u,.opcode_rest=%u,.operand_count=%u,.positional_count=%u,.written_count=%u,.optional_count=%u,"
        ".other_meanings=%d*CLASS_OFF|%d*CLASS_INLINE",
        opcode.at, opcode.rest, layout->operand_count, layout->positional_count, layout->written_count,
        layout->optional_count, !layout->takes_off, layout->has_notation);
    const char *flags = format("%d*LAYOUT_SPARES_BUS|%d*LAYOUT_INSISTS|%d*LAYOUT_BRANCHES|"
                               "%d*LAYOUT_BARE|%d*LAYOUT_SHADOWED|%s%s",
                               layout->spares_bus, layout->insists, layout->branches,
                               option_value(options, "echoed-bare", scope) != NULL,
                               option_value(options, "shadowed", scope) || has_tag(scope, "decode-only"),
                               half ? "LAYOUT_" : "0", half ? constant_name(half) : "");
    const char *shown = option_value(options, "shown", scope) ? suffix
                        : option_value(options, "gap", scope) ? "GAP"
                                                              : "NONE";
    const char *text = format("{%s,%s,.size=%d,.rules=%s,.flags=%s,.suffix=SUFFIX_%s,.suffixes=1<<SUFFIX_NONE|1<<"
                              "SUFFIX_%s|1<<SUFFIX_%s,.format=%u}",
                              bits, operands, encoding->size, layout->rules, flags, shown, suffix,
                              constant_name(also ? also : "none"), intern_text(encoding->title));
    unsigned index = pool_add(&layout_pool, text, 1);
    if (index >> LAYOUT_BITS)
        fail(NULL, "the layouts have outgrown their %d-bit numbers", LAYOUT_BITS);
    return index;
}

/* Adds the line's tags and features to the scope, if the line applies to it. */
static bool follow(const Recipe *recipe, Scope *scope) {
    if (!terms_hold(&recipe->clause.when, scope))
        return false;
    EACH_ITEM (const Option, option, recipe->clause.options)
        if (!lists("-,suffix,also,shown,gap,echoed-bare,shadowed,base,half", option->key) &&
            terms_hold(&option->when, scope) && !apply_attribute(scope, recipe->line, option->key))
            fail(recipe->line, "'%s' is no tag, trait or feature", option->key);
    return processors_meeting(&scope->condition) & processors_of(scope->generation);
}

static void add_form(const Instruction *instruction, const Recipe *recipe, Scope *scope) {
    const Options *options = &recipe->clause.options;
    const Format *encoding = find_format(description, recipe->line, recipe->line->words[2], scope->generation);
    const char *base = option_value(options, "base", scope), *half = option_value(options, "half", scope);
    int64_t opcode = instruction->opcode + (base ? to_number(recipe->line, base) : 0);
    Layout layout = run_syntax(&recipe->syntax, encoding, scope, instruction->line, opcode);
    layout.spares_bus = has_tag(scope, "one-bus");
    EACH_ITEM (const char *, name, instruction->reads)
        layout.spares_bus |= lists("vcc,m0", *name) && strstr(layout.rules, "CONSTANT_BUS");

    Names spellings = {0};
    EACH_ITEM (const char *, spelling, instruction->spellings)
        *LIST_ADD(spellings) = *spelling;
    if (instruction->long_alias && same(recipe->line->words[2], "VOP3"))
        *LIST_ADD(spellings) = instruction->long_alias;
    OpcodePart part = split_opcode(encoding, (unsigned)opcode);
    const char *text =
        format("{%s,%u,%u,%u,%u}", add_operand_list(&layout), add_instruction(instruction, scope),
               intern_condition(&scope->condition), part.value, add_layout(&layout, part, encoding, options, scope));
    *LIST_ADD(forms) = (Form){.index = (uint16_t)pool_add(&form_pool, text, 1),
                              .line = instruction->line,
                              .name = instruction->name,
                              .spellings = has_tag(scope, "decode-only") ? (Names){0} : spellings,
                              .generation = scope->generation,
                              .size = encoding->size,
                              .is_second_half = half && same(half, "second"),
                              .decodes = !has_tag(scope, "assemble-only"),
                              .value = layout.value,
                              .fixed = layout.fixed,
                              .spare = layout.spare,
                              .condition = scope->condition};
}

static void take_instruction(const Instruction *instruction) {
    int before = forms.count;
    EACH_ITEM (const Recipe, variant, variants) {
        Scope varied = instruction->scope;
        if (!follow(variant, &varied))
            continue;
        EACH_ITEM (const Recipe, recipe, recipes) {
            if (!lists(recipe->line->words[1], varied.table))
                continue;
            Scope scope = varied;
            if (follow(recipe, &scope))
                add_form(instruction, recipe, &scope);
        }
    }
    if (forms.count == before)
        fail(instruction->line, "no processor of %s has a form of %s", generation_name(instruction->scope.generation),
             instruction->name);
}

Forms make_forms(const Line *lines) {
    description = lines;
    EACH_STATEMENT (line, lines, "variant")
        *LIST_ADD(variants) = (Recipe){.line = line, .clause = read_clause(line, 1, (Arguments){0})};
    EACH_STATEMENT (line, lines, "form") {
        Recipe recipe = {line, read_syntax(lines, line, word_at(line, 3)), read_clause(line, 4, (Arguments){0})};
        *LIST_ADD(recipes) = recipe;
    }
    EACH_STATEMENT (line, lines, "roles") {
        const char *names[MAX_WORDS];
        for (int i = 0, count = split(word_at(line, 1), ',', names); i < count; i++)
            *LIST_ADD(table_names) = names[i];
    }
    pattern((Bits){{0}});
    pool_add(&form_pool, "{0}", 1); /* 0 ends a list of forms */
    expand_rows(lines, take_instruction);
    return forms;
}

void emit_forms(void) {
    emit_id("typedef enum InstructionTable {");
    for (int i = 0; i < table_names.count; i++)
        emit_id("TABLE_%s, ", table_names.items[i]);
    emit_id("TABLE_COUNT } InstructionTable;\nenum { FORM_COUNT = %u };\n", form_pool.size);
    emit_operand_lists();
    const Pool *pools[] = {&pattern_pool, &layout_pool, &effects_pool, &instruction_pool, &form_pool};
    for (size_t i = 0; i < sizeof pools / sizeof(const Pool *); i++)
        emit_pool(pools[i]);
    emit_operands();
}
