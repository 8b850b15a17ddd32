/* .amdhsa_kernel: a block of directives that makes a kernel descriptor. */
#include "asm/amdgpu_directives.h"
#include "container/descriptor.h"
#include "core/message.h"

/* A directive whose value waits for a symbol. */
typedef struct LateField {
    DescriptorField field;
    Value value;
    Place place;
} LateField;

/* What .gfxmc_bits has set. */
typedef struct Overrides {
    uint8_t mask[DESCRIPTOR_SIZE], bits[DESCRIPTOR_SIZE];
} Overrides;

/* Everything that decides the bytes. */
typedef struct Recipe {
    gfxmc_target target;
    Descriptor descriptor;
    Overrides overrides;
    bool overridden;
    size_t late_count;
    LateField late[KD_FIELD_COUNT];
} Recipe;

typedef struct DescribedKernel {
    const Symbol *entry;
    Allocation allocation;
    Place place;
    Recipe *pending; /* or NULL, if the bytes are complete. It holds only `late_count` late fields */
    Section *section;
    size_t offset;
} DescribedKernel;

typedef struct Block {
    Recipe recipe;
    Value sizes[2]; /* of the two segments, which may even be left to the linker */
    const char *value_at[KD_FIELD_COUNT];
    DescriptorField last;
    bool ended;
} Block;

/* ---- Reading the block ---- */

static _Noreturn void refuse_unknown(Assembler *as, Span name, const char *at) {
    Suggestions suggestions = {.word = name.text, .size = name.size};
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++)
        consider_name(&suggestions, descriptor_fields[field].name);
    consider_name(&suggestions, ".end_amdhsa_kernel");
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say_suggestions(&message, &suggestions);
    fail_at(as, at, "'%.*s' cannot stand between .amdhsa_kernel and .end_amdhsa_kernel%s", QUOTED(name), text);
}

static _Noreturn void refuse_absent(Assembler *as, DescriptorField field, const char *at) {
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say(&message, "%s has no %s", as->target.processor->name, descriptor_fields[field].name);
    if (field == KD_SGPR_WAVEFRONT_OFFSET || field == KD_ENABLE_PRIVATE_SEGMENT)
        say(&message, "; write %s",
            descriptor_fields[KD_SGPR_WAVEFRONT_OFFSET + KD_ENABLE_PRIVATE_SEGMENT - field].name);
    else if (descriptor_fields[field].feature < 0 && generation_of(&as->target) >= descriptor_fields[field].since)
        say(&message, ", since its hardware sets up flat scratch");
    fail_at(as, at, "%s", text);
}

/* Directives mostly come in the table's order, so the search starts after the last one. */
static DescriptorField find_field(const Block *block, Span name) {
    for (unsigned step = 1; step <= KD_FIELD_COUNT && name.size < sizeof descriptor_fields->name; step++) {
        DescriptorField field = (block->last + step) % KD_FIELD_COUNT;
        const char *known = descriptor_fields[field].name;
        if (!known[name.size] && memcmp(known, name.text, name.size) == 0)
            return field;
    }
    return KD_FIELD_COUNT;
}

/* Where every wave gets the same number of SGPRs, what a kernel says of them changes no bit. */
static bool changes_nothing(const gfxmc_target *target, DescriptorField field) {
    return (generation_of(target) >= GFX10 || has_feature(target, FEATURE_SGPR_INIT_BUG)) &&
           (field == KD_NEXT_FREE_SGPR || field == KD_RESERVE_VCC || field == KD_RESERVE_FLAT_SCRATCH);
}

static void read_value(Assembler *as, Block *block, DescriptorField field) {
    Recipe *recipe = &block->recipe;
    const char *at = block->value_at[field] = as->at;
    Value value = parse_expression(as);
    if (evaluate_number(as, value, &recipe->descriptor.values[field]))
        return;
    recipe->descriptor.values[field] = 0;
    if (!descriptor_fields[field].may_be_late)
        fail_at(as, at, "%s must be known here, but %s", descriptor_fields[field].name, why_unknown(as, value));
    if (field <= KD_PRIVATE_SEGMENT_SIZE)
        block->sizes[field] = value;
    else if (!changes_nothing(&as->target, field))
        recipe->late[recipe->late_count++] = (LateField){field, value, place_of(as, at)};
}

/* .gfxmc_bits HIGH:LOW, VALUE */
static void read_bits(Assembler *as, Recipe *recipe) {
    const char *at = as->at;
    int64_t high = parse_bounded(as, 0, 8 * DESCRIPTOR_SIZE - 1, "the highest bit");
    expect_char(as, ':');
    int64_t low = parse_bounded(as, high < 32 ? 0 : high - 31, high, "the lowest bit");
    if (high / 8 >= DESCRIPTOR_ENTRY_OFFSET && low / 8 < DESCRIPTOR_ENTRY_OFFSET + 8)
        fail_at(as, at, "bits 191:128 are the offset of the kernel's code, and cannot be set");
    expect_char(as, ',');
    unsigned width = (unsigned)(high - low + 1);
    store_bits(recipe->overrides.bits, (unsigned)low, width,
               (uint64_t)parse_bounded(as, 0, (1LL << width) - 1, "the value"));
    store_bits(recipe->overrides.mask, (unsigned)low, width, UINT64_MAX);
    recipe->overridden = true;
}

/* As in LLVM, several directives may share a line. */
static void read_line(Assembler *as, void *argument) {
    Block *block = argument;
    while (!block->ended && !at_end(as)) {
        const char *at = as->at;
        Span name = parse_name(as, "an .amdhsa_ directive or .end_amdhsa_kernel");
        DescriptorField field = find_field(block, name);
        if (field != KD_FIELD_COUNT) {
            if (!descriptor_has(&as->target, field))
                refuse_absent(as, field, at);
            if (block->recipe.descriptor.given[field])
                fail_at(as, at, "this kernel has %s already", descriptor_fields[field].name);
            block->recipe.descriptor.given[block->last = field] = true;
            read_value(as, block, field);
        } else if (span_is(name, ".gfxmc_bits")) {
            read_bits(as, &block->recipe);
        } else if (!(block->ended = span_is(name, ".end_amdhsa_kernel"))) {
            refuse_unknown(as, name, at);
        }
    }
}

/* ---- Making the bytes ---- */

static bool follow_recipe(const Recipe *recipe, uint8_t bytes[DESCRIPTOR_SIZE], Allocation *allocation,
                          DescriptorProblem *problem) {
    if (!encode_descriptor(&recipe->target, &recipe->descriptor, bytes, problem))
        return false;
    *allocation = descriptor_allocation(&recipe->target, &recipe->descriptor);
    if (recipe->overridden) {
        for (size_t i = 0; i < DESCRIPTOR_SIZE; i++)
            bytes[i] = (bytes[i] & ~recipe->overrides.mask[i]) | recipe->overrides.bits[i];
        Descriptor actual = decode_descriptor(&recipe->target, bytes);
        *allocation = descriptor_allocation(&recipe->target, &actual);
    }
    return true;
}

/* Symbols take their turns in the symbol table as LLVM meets them: word by word, with the register counts last. */
static void list_late_symbols(Assembler *as, const Recipe *recipe) {
    unsigned turns[KD_FIELD_COUNT];
    for (size_t i = 0; i < recipe->late_count; i++) {
        DescriptorField field = recipe->late[i].field;
        const DescriptorFieldInfo *info = &descriptor_fields[descriptor_fields[field].bit ? field : KD_NEXT_FREE_SGPR];
        turns[i] = (info->bit / 32U * 2 + info->is_count) * KD_FIELD_COUNT + (info->is_count ? field : (unsigned)i);
    }
    for (size_t done = 0; done < recipe->late_count; done++) {
        size_t first = 0;
        for (size_t i = 0; i < recipe->late_count; i++)
            first = turns[i] < turns[first] ? i : first;
        list_symbols_in(as, recipe->late[first].value);
        turns[first] = UINT32_MAX;
    }
}

static Symbol *define_descriptor_symbol(Assembler *as, Symbol *entry) {
    as->scratch.count = 0;
    buffer_add(as->job, &as->scratch, entry->name->text, entry->name->size);
    buffer_add_text(as->job, &as->scratch, ".kd");
    Symbol *symbol = symbol_named(as, (Span){as->scratch.items, as->scratch.count});
    define_label(as, symbol, as->statement);
    set_binding(symbol, binding_of(entry));
    symbol->visibility = entry->visibility;
    symbol->type = STT_OBJECT;
    set_symbol_size(as, symbol, constant(DESCRIPTOR_SIZE));
    /* The offset of the entry point is fixed by the linker, so the loader must not bind the name elsewhere. */
    if (entry->visibility == STV_DEFAULT)
        entry->visibility = STV_PROTECTED;
    return symbol;
}

static void emit_descriptor(Assembler *as, const Block *block, Symbol *entry) {
    const Recipe *recipe = &block->recipe;
    DescribedKernel kernel = {.entry = entry, .place = place_of(as, as->statement), .section = as->section};
    uint8_t bytes[DESCRIPTOR_SIZE] = {0};
    DescriptorProblem problem;
    if (recipe->late_count) {
        size_t size = offsetof(Recipe, late) + recipe->late_count * sizeof(LateField);
        kernel.pending = memcpy(keep(as, size), recipe, size);
    } else if (!follow_recipe(recipe, bytes, &kernel.allocation, &problem)) {
        fail_at(as, block->value_at[problem.field] ? block->value_at[problem.field] : as->statement, "%s",
                problem.message);
    }
    Symbol *symbol = define_descriptor_symbol(as, entry);
    kernel.offset = as->section->data.count;
    for (size_t i = 0; i < 2; i++)
        if (block->sizes[i].expr)
            emit_value(as, block->sizes[i], 4, block->value_at[i]);
        else
            emit_bytes(as, bytes + 4 * i, 4);
    emit_bytes(as, bytes + 8, DESCRIPTOR_ENTRY_OFFSET - 8);
    emit_value(as,
               binary_value(as, OP_SUBTRACT, symbol_value(as, entry, RELOCATION_REL64), symbol_value(as, symbol, 0)), 8,
               as->statement);
    emit_bytes(as, bytes + DESCRIPTOR_ENTRY_OFFSET + 8, DESCRIPTOR_SIZE - DESCRIPTOR_ENTRY_OFFSET - 8);
    list_late_symbols(as, recipe);
    spend_memory(as, 2 * sizeof kernel);
    *ARRAY_ADD(as->job, &as->amdgpu->kernels) = kernel;
}

void read_kernel(Assembler *as, int unused) {
    (void)unused;
    require_hsa(as, true, ".end_amdhsa_kernel");
    if (!as->target.processor)
        skip_block(as, ".end_amdhsa_kernel");
    const gfxmc_target *target = require_target(as);
    Symbol *entry = symbol_named(as, parse_name(as, "the kernel's name"));
    entry->is_kernel = true;
    Block block = {.recipe = {.target = *target, .descriptor = default_descriptor(target)}, .last = KD_FIELD_COUNT - 1};
    bool sound = true;
    do
        sound &= read_block_line(as, read_line, &block);
    while (!block.ended && next_statement(as));
    if (!block.ended)
        fail_at(as, as->statement, "this .amdhsa_kernel has no .end_amdhsa_kernel");
    for (DescriptorField field = 0; field < KD_FIELD_COUNT && sound; field++)
        if (descriptor_fields[field].is_count && descriptor_has(target, field) && !block.recipe.descriptor.given[field])
            fail_at(as, as->statement, "this kernel needs %s", descriptor_fields[field].name);
    if (sound)
        emit_descriptor(as, &block, entry);
}

/* ---- After the layout ---- */

static bool settle_descriptor(Assembler *as, DescribedKernel *kernel) {
    Recipe *recipe = kernel->pending;
    const LateField *late, *end = recipe->late + recipe->late_count;
    for (late = recipe->late; late < end; late++)
        if (!evaluate_number(as, late->value, &recipe->descriptor.values[late->field])) {
            report(as, GFXMC_ERROR, late->place, "%s has no value: %s", descriptor_fields[late->field].name,
                   why_unknown(as, late->value));
            return false;
        }
    uint8_t bytes[DESCRIPTOR_SIZE];
    DescriptorProblem problem;
    if (!follow_recipe(recipe, bytes, &kernel->allocation, &problem)) {
        for (late = recipe->late; late < end && late->field != problem.field;)
            late++;
        report(as, GFXMC_ERROR, late < end ? late->place : kernel->place, "%s", problem.message);
        return false;
    }
    for (size_t i = 0; i < DESCRIPTOR_SIZE; i++)
        ((uint8_t *)kernel->section->data.items)[kernel->offset + i] |= bytes[i];
    return true;
}

static void check_registers(Assembler *as, const DescribedKernel *kernel) {
    static const char letters[] = "sva", names[][6] = {"SGPRs", "VGPRs", "AGPRs"};
    RegisterUse use = registers_used(as, kernel->entry);
    for (unsigned kind = 0; kind < 3; kind++)
        if (use.ends[kind] > kernel->allocation.ends[kind]) {
            report(as, GFXMC_WARNING, use.places[kind], "%c%u lies outside the %u %s that kernel '%.*s' is given",
                   letters[kind], use.ends[kind] - 1U, kernel->allocation.ends[kind], names[kind],
                   QUOTED(name_span(kernel->entry->name)));
            report(as, GFXMC_NOTE, kernel->place, "raise %s in its descriptor",
                   kind == GFXMC_SGPR ? ".amdhsa_next_free_sgpr"
                   : kind == GFXMC_VGPR && descriptor_has(&as->target, KD_ACCUM_OFFSET)
                       ? ".amdhsa_accum_offset and .amdhsa_next_free_vgpr"
                       : ".amdhsa_next_free_vgpr");
        }
}

void finish_kernels(Assembler *as) {
    for (size_t i = 0; i < as->amdgpu->kernels.count; i++) {
        DescribedKernel *kernel = &as->amdgpu->kernels.items[i];
        if ((!kernel->pending || settle_descriptor(as, kernel)) && kernel->entry->kind == SYMBOL_LABEL &&
            !as->maps_source)
            check_registers(as, kernel);
    }
}
