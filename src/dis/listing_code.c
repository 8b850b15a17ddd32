/* The code of a listing. It is cut at each label into blocks, and runs of blocks are listed side by side. */
#include <inttypes.h>

#include "container/descriptor.h"
#include "core/emit.h"
#include "core/view.h"
#include "dis/listing.h"
#include "support/order.h"

enum { TASK_BYTES = 64 << 10, TEXT_WIDTH = 60, LINE_ROOM = GFXMC_MAX_TEXT + 256, ADDRESS_DIGITS = 12 };
enum { MIN_ZERO_RUN = 8, DATA_PER_ROW = 8 };

/* The code from one address that has labels to the next. */
typedef struct CodeBlock {
    Labels labels;
    uint64_t start, end;
    bool opens_section;
} CodeBlock;

typedef struct Plan {
    const Listing *listing;
    ARRAY(CodeBlock) blocks;
    ARRAY(size_t) task_ends;     /* into `blocks` */
    ElfRelocations *relocations; /* for each section, by offset */
} Plan;

/* One task's place in the code. */
typedef struct Lister {
    Job *job;
    const Listing *listing;
    Output *out;
    const CodeBlock *block;
    const ElfSection *section;
    const ElfRelocation *relocation, *relocations_end;
    gfxmc_target target;
    Labels absolute; /* made when first needed */
    Buffer name;
    const Label *named; /* the last destination's label, */
    Buffer destination; /* and its name as it is shown */
    Recent *recent;
    uint8_t vgpr_msb;
} Lister;

/* ---- Instructions ---- */

/* What follows an instruction's text, which begins at `line`, up to its address. */
static inline char *begin_comment(const char *line, char *out) {
    memset(out, ' ', EMIT_SLACK);
    return EMIT(out - line < TEXT_WIDTH ? (char *)line + TEXT_WIDTH : out, "// ");
}

static inline char *emit_address(char *out, uint64_t address) {
    unsigned count = UNLIKELY(address >> 4 * ADDRESS_DIGITS) ? hex_digit_count(address) : ADDRESS_DIGITS;
    return EMIT(emit_hex_digits(out, address, count, 'A'), ":");
}

static inline char *emit_word(char *out, uint32_t word) {
    return emit_hex_digits(EMIT(out, " "), word, 8, 'A');
}

/* Whether there is a second word cannot be predicted, so it is written in any case. */
static inline char *emit_first_words(char *out, uint64_t bits, size_t size) {
    Vector digits = hex_digits(bits, 'A');
    out[0] = out[9] = ' ';
    memcpy(out + 1, (char *)&digits + 8, 8);
    memcpy(out + 10, &digits, 8);
    return out + 9 + 9 * (size_t)(size > 4);
}

/* A word that is no instruction, or the last bytes of a section. Returns their number. */
static size_t list_unknown(Lister *lister, uint64_t address, const uint8_t *bytes, size_t available) {
    Buffer *text = &lister->out->text;
    char *line = ARRAY_ROOM(lister->job, text, LINE_ROOM), *out = line;
    if (available >= 4) {
        uint32_t word = (uint32_t)load_little(bytes, 4);
        out = emit_hex_digits(EMIT(out, "\t.long 0x"), word, 8, 'a');
        out = emit_word(emit_address(begin_comment(line, out), address), word);
    } else {
        for (size_t i = 0; i < available; i++)
            out = emit_hex_digits(i ? EMIT(out, ", 0x") : EMIT(out, "\t.byte 0x"), bytes[i], 2, 'a');
        out = emit_address(begin_comment(line, out), address);
        for (size_t i = 0; i < available; i++)
            out = emit_hex_digits(EMIT(out, " "), bytes[i], 2, 'A');
    }
    text->count = (size_t)(EMIT(out, "\n") - text->items);
    return available < 4 ? available : 4;
}

/* A label as an operand, in quotes if an assembler would need them. */
static gfxmc_print_options name_as_operand(Lister *lister, const char *name) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.";
    size_t size = strspn(name, plain);
    if (!name[size])
        return (gfxmc_print_options){.symbol = name, .symbol_size = size};
    lister->name.count = 0;
    buffer_add_text(lister->job, &lister->name, "\"");
    for (; *name; name++) {
        if (strchr("\"\\\n", *name))
            buffer_add_text(lister->job, &lister->name, "\\");
        buffer_add(lister->job, &lister->name, *name == '\n' ? "n" : name, 1);
    }
    buffer_add_text(lister->job, &lister->name, "\"");
    return (gfxmc_print_options){.symbol = lister->name.items, .symbol_size = lister->name.count};
}

static const Label *label_before(Lister *lister, uint64_t address) {
    const CodeBlock *block = lister->block;
    if (address >= block->start && address < block->end)
        return block->labels.end - 1;
    Labels labels = labels_around(lister->listing, block->labels.first->section, address);
    const Label *after = label_after(labels, address);
    if (after > labels.first)
        return after - 1;
    if (!lister->absolute.first)
        lister->absolute = absolute_labels(lister->job, lister->listing);
    after = label_after(lister->absolute, address);
    return after > lister->absolute.first ? after - 1 : NULL;
}

/* Adds to the last line. */
static void add_destination(Lister *lister, uint64_t address) {
    const Label *label = label_before(lister, address);
    if (!label)
        return;
    Buffer *text = &lister->out->text, *name = &lister->destination;
    if (label != lister->named) {
        name->count = 0;
        add_symbol_name(lister->job, lister->listing, name, (lister->named = label)->name);
    }
    char *out = EMIT(ARRAY_ROOM(lister->job, text, name->count + EMIT_SLACK) - 1, " <");
    out = (char *)memcpy(out, name->count ? name->items : "", name->count) + name->count;
    if (address != label->address)
        out = emit_hex(EMIT(out, "+"), address - label->address);
    text->count = (size_t)(EMIT(out, ">\n") - text->items);
}

/* Ends a line whose text reaches to `out`. At least 8 bytes can be read. */
ALWAYS_INLINE char *emit_comment(const char *line, char *out, uint64_t address, const void *bytes, size_t size) {
    out = emit_first_words(emit_address(begin_comment(line, out), address), load_little(bytes, 8), size);
    for (size_t at = 8; at < size; at += 4)
        out = emit_word(out, (uint32_t)load_little((const char *)bytes + at, 4));
    return EMIT(out, "\n");
}

/* No plain label is inside a block. */
static const Label *label_of_destination(const Lister *lister, uint64_t destination) {
    const CodeBlock *block = lister->block;
    if (destination > block->start && destination < block->end)
        return NULL;
    return plain_label_at(lister->listing->labels[block->labels.first->section], destination);
}

/* Returns the instruction's size. */
static size_t list_new_instruction(Lister *lister, uint64_t address, const uint8_t *bytes, size_t available) {
    gfxmc_instruction instruction;
    if (gfxmc_decode(&lister->target, bytes, available, &instruction) < 0)
        return list_unknown(lister, address, bytes, available);
    const Form *form = &isa_forms[instruction.form];
    uint64_t destination;
    bool branches = gfxmc_branch_target(&instruction, address, &destination);
    const Label *label = branches ? label_of_destination(lister, destination) : NULL;
    gfxmc_print_options options = label ? name_as_operand(lister, label->name) : (gfxmc_print_options){0};
    options.vgpr_msb = lister->vgpr_msb;
    Buffer *text = &lister->out->text;
    char *line = ARRAY_ROOM(lister->job, text, LINE_ROOM + options.symbol_size), *start = EMIT(line, "\t");
    size_t length = gfxmc_print(&lister->target, &instruction, &options, start);
    if (options.vgpr_msb || has_trait(form, TRAIT_EXTENDS_VGPRS))
        lister->vgpr_msb = gfxmc_vgpr_msb_after(&instruction, lister->vgpr_msb);
    else if (!branches)
        remember(lister->recent, &instruction, start, length);
    text->count =
        (size_t)(emit_comment(line, start + length, address, instruction.words, instruction.size) - text->items);
    /* LLVM explains a branch only where the offset is the first operand. */
    if (branches && !label && isa_layouts[form->layout].written_count == 1)
        add_destination(lister, destination);
    return instruction.size;
}

/* Lists instructions that begin before `stop` for as long as they have patterns, and returns how far it has come. */
static APART uint64_t list_known_instructions(const Lister *lister, uint64_t address, uint64_t stop) {
    const Recent *recent = lister->recent;
    const ElfSection *section = lister->section;
    const uint8_t *bytes = section->data + (address - section->address), *end = section->data + section->size;
    Buffer *text = &lister->out->text;
    char *out = ARRAY_ROOM(lister->job, text, LINE_ROOM), *full = text->items + text->capacity - LINE_ROOM;
    for (Known known = recall(recent, bytes, end), next; known.pattern && address < stop && out < full; known = next) {
        if (UNLIKELY(!load_little(bytes, 4))) /* zeros may be skipped */
            break;
        next = recall(recent, bytes + known.size, end);
        out =
            emit_comment(out, emit_pattern(EMIT(out, "\t"), recent, known.pattern, bytes), address, bytes, known.size);
        bytes += known.size;
        address += known.size;
    }
    text->count = (size_t)(out - text->items);
    return address;
}

/* Relocations count from the section's start only in a relocatable object. */
static uint64_t next_relocated_address(const Lister *lister) {
    if (lister->relocation == lister->relocations_end)
        return UINT64_MAX;
    return lister->relocation->offset + (lister->listing->object.elf.type == ET_REL ? lister->section->address : 0);
}

static void list_relocation(Lister *lister, uint64_t address) {
    Buffer *text = &lister->out->text;
    buffer_add_text(lister->job, text, "\t\t");
    if (!lister->listing->options->no_leading_address)
        buffer_format(lister->job, text, "%016" PRIx64 ":  ", address);
    buffer_format(lister->job, text, "%s\t", relocation_name(lister->relocation));
    add_relocation_value(lister->job, lister->listing, text, &lister->listing->object.symbols, lister->relocation++);
}

static uint64_t zeros_to_skip(const uint8_t *bytes, uint64_t most) {
    uint64_t count = 0;
    while (count < most && !bytes[count])
        count++;
    return count < MIN_ZERO_RUN ? 0 : count & ~3ULL;
}

/* Lists one item or more, and returns their end. Only the last can reach past `stop`. */
static uint64_t list_items(Lister *lister, uint64_t start, uint64_t stop) {
    uint64_t address = lister->vgpr_msb ? start : list_known_instructions(lister, start, stop);
    if (address > start && address >= stop)
        return address;
    uint64_t offset = address - lister->section->address;
    const uint8_t *bytes = lister->section->data + offset;
    uint64_t zeros = lister->listing->options->show_zeros ? 0 : zeros_to_skip(bytes, stop - address);
    if (zeros)
        buffer_add_text(lister->job, &lister->out->text, "\t\t...\n");
    return address + (zeros ? zeros : list_new_instruction(lister, address, bytes, lister->section->size - offset));
}

/* The last instruction may run on past the block's end, though not past the section's. */
static void list_instructions(Lister *lister, uint64_t address) {
    const uint64_t end = lister->block->end;
    uint64_t relocated = next_relocated_address(lister);
    for (; relocated < address; relocated = next_relocated_address(lister))
        lister->relocation++;
    while (address < end) {
        output_drain(lister->job, lister->out);
        address = list_items(lister, address, relocated < end ? relocated : end);
        for (; relocated < address; relocated = next_relocated_address(lister))
            list_relocation(lister, relocated);
    }
}

/* ---- Blocks ---- */

static void list_data(Lister *lister, uint64_t address) {
    Buffer *text = &lister->out->text;
    for (uint64_t end = lister->block->end, count; address < end; address += count) {
        const uint8_t *bytes = lister->section->data + (address - lister->section->address);
        count = end - address < DATA_PER_ROW ? end - address : DATA_PER_ROW;
        buffer_format(lister->job, text, "%8" PRIx64 ":", address);
        char *out = ARRAY_ROOM(lister->job, text, LINE_ROOM);
        for (size_t i = 0; i < DATA_PER_ROW; i++)
            out = i < count ? emit_hex_digits(EMIT(out, " "), bytes[i], 2, 'a') : EMIT(out, "   ");
        out = emit_printable(EMIT(out, "         "), bytes, count);
        text->count = (size_t)(EMIT(out, "\n") - text->items);
        output_drain(lister->job, lister->out);
    }
}

/* Lists the descriptor that a label names, if it does. Returns its size. */
static uint64_t list_descriptor(Lister *lister, const Label *label) {
    Buffer *text = &lister->out->text;
    uint64_t offset = label->address - lister->section->address, left = lister->section->size - offset;
    const uint8_t *bytes = lister->section->data + offset;
    if (label->type == SYMBOL_TYPE_HSA_KERNEL && left >= OLD_DESCRIPTOR_SIZE) {
        buffer_add_text(lister->job, text, "; amd_kernel_code_t, as bytes\n");
        for (size_t i = 0; i < OLD_DESCRIPTOR_SIZE; i++)
            buffer_format(lister->job, text, "\t.byte\t 0x%X\n", bytes[i]);
        return OLD_DESCRIPTOR_SIZE;
    }
    size_t length = label->type == STT_OBJECT && left >= DESCRIPTOR_SIZE ? descriptor_stem(label->name) : 0;
    if (!length)
        return 0;
    buffer_format(lister->job, text, ".amdhsa_kernel %.*s\n", (int)length, label->name);
    print_descriptor(lister->job, text, &lister->target, bytes, "\t");
    buffer_add_text(lister->job, text, ".end_amdhsa_kernel\n");
    return DESCRIPTOR_SIZE;
}

static bool is_asked_for(Job *job, const Listing *listing, const Label *label, Buffer *scratch) {
    scratch->count = 0;
    add_symbol_name(job, listing, scratch, label->name);
    *ARRAY_ADD(job, scratch) = '\0';
    return is_chosen(listing->symbols, scratch->items);
}

static void list_heading(Lister *lister, const Label *label) {
    Buffer *text = &lister->out->text;
    char *out = ARRAY_ROOM(lister->job, text, EMIT_SLACK);
    if (!lister->listing->options->no_leading_address)
        out = EMIT(emit_quad(out, label->address), " ");
    text->count = (size_t)(EMIT(out, "<") - text->items);
    add_symbol_name(lister->job, lister->listing, text, label->name);
    buffer_add(lister->job, text, ">:\n", 3);
}

/* Of several labels, the heading shows the last that is not data. Returns whether all of them are data. */
static bool list_headings(Lister *lister) {
    const gfxmc_listing_options *options = lister->listing->options;
    Labels labels = lister->block->labels;
    const Label *shown = NULL;
    bool may_be_data = !options->all_sections && lister->section->flags & SHF_EXECINSTR;
    for (const Label *label = labels.first; label < labels.end; label++)
        if (!may_be_data || (label->type != STT_OBJECT && label->type != STT_COMMON))
            shown = label;
    if (lister->block->opens_section)
        buffer_format(lister->job, &lister->out->text, "\nDisassembly of section %s:\n", lister->section->name);
    buffer_add(lister->job, &lister->out->text, "\n", 1);
    for (const Label *label = labels.first; label < labels.end; label++)
        if (options->only_symbols.count ? is_asked_for(lister->job, lister->listing, label, &lister->name)
                                        : options->show_all_symbols || label == (shown ? shown : labels.end - 1))
            list_heading(lister, label);
    return !shown;
}

static void list_block(Lister *lister) {
    const CodeBlock *block = lister->block;
    const CodeObject *object = &lister->listing->object;
    bool is_data = list_headings(lister);
    if (!lister->section->data) {
        buffer_add_text(lister->job, &lister->out->text, "...\n");
        return;
    }
    unsigned wave_size = wave_size_at(object, block->labels.first->section, block->start);
    if (wave_size != lister->target.wave_size && !object->target.internal.requested_waves)
        lister->target = target_in_wave_size(&object->target, wave_size);
    lister->recent = recent_for(lister->listing->recents, lister->out->worker, &lister->target);
    lister->vgpr_msb = 0;
    uint64_t address = block->start;
    for (const Label *label = block->labels.first; label < block->labels.end && address == block->start; label++)
        address += list_descriptor(lister, label);
    address = address > lister->listing->options->start_address ? address : lister->listing->options->start_address;
    (is_data ? list_data : list_instructions)(lister, address);
}

static const ElfRelocation *first_relocation_from(const ElfRelocations *relocations, uint64_t offset) {
    size_t first;
    FIRST_WHERE(first, relocations->count, relocations->items[first].offset >= offset);
    return relocations->items + first;
}

static void list_blocks(Job *job, void *context, size_t task, Output *out) {
    const Plan *plan = context;
    const ElfFile *file = &plan->listing->object.elf;
    Lister lister = {.job = job, .listing = plan->listing, .out = out, .target = plan->listing->object.target};
    (void)ARRAY_ROOM(job, &out->text, OUTPUT_PIECE + 2 * LINE_ROOM);
    for (size_t i = task ? plan->task_ends.items[task - 1] : 0; i < plan->task_ends.items[task]; i++) {
        lister.block = &plan->blocks.items[i];
        lister.section = &file->sections[lister.block->labels.first->section];
        const ElfRelocations *relocations = &plan->relocations[lister.block->labels.first->section];
        lister.relocation = lister.relocations_end = NULL;
        if (relocations->count) {
            uint64_t base = file->type == ET_REL ? lister.section->address : 0;
            lister.relocation = first_relocation_from(relocations, lister.block->start - base);
            lister.relocations_end = relocations->items + relocations->count;
        }
        list_block(&lister);
        output_drain(job, out);
    }
}

/* ---- Planning ---- */

bool is_listed_as_code(const Listing *listing, const ElfSection *section) {
    if (listing->sections->names.count)
        return section->size && is_chosen(listing->sections, section->name);
    return section->size && (listing->options->all_sections || (section->flags & SHF_EXECINSTR && section->data));
}

static void plan_section(Job *job, Plan *plan, uint32_t index, Buffer *scratch) {
    const Listing *listing = plan->listing;
    const ElfSection *section = &listing->object.elf.sections[index];
    uint64_t stop = section->address + section->size;
    stop = stop < listing->options->stop_address ? stop : listing->options->stop_address;
    size_t first = plan->blocks.count;
    for (Labels rest = listing->labels[index]; rest.first < rest.end;) {
        CodeBlock block = {{rest.first, rest.first}, rest.first->address, stop, plan->blocks.count == first};
        bool is_wanted = !listing->symbols->names.count;
        for (; rest.first < rest.end && rest.first->address == block.start; block.labels.end = ++rest.first)
            if (listing->symbols->names.count)
                is_wanted |= is_asked_for(job, listing, rest.first, scratch);
        if (rest.first < rest.end && rest.first->address < stop)
            block.end = rest.first->address;
        if (is_wanted && block.start >= section->address && block.start < block.end &&
            block.end > listing->options->start_address)
            *ARRAY_ADD(job, &plan->blocks) = block;
    }
}

static int compare_offsets(const void *left, const void *right) {
    uint64_t a = ((const ElfRelocation *)left)->offset, b = ((const ElfRelocation *)right)->offset;
    return COMPARE(a, b);
}

static void plan_relocations(Job *job, Plan *plan) {
    const ElfFile *file = &plan->listing->object.elf;
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (!holds_relocations(section) || section->flags & SHF_ALLOC)
            continue;
        ElfRelocations relocations = read_relocations(job, file, section);
        SORT(relocations, compare_offsets);
        job_free(job, plan->relocations[section->info].items);
        plan->relocations[section->info] = relocations;
    }
}

void list_code(Job *job, Listing *listing, Output *out) {
    const ElfFile *file = &listing->object.elf;
    index_labels(job, listing);
    Plan plan = {.listing = listing, .relocations = NEW(job, ElfRelocations, file->section_count)};
    if (listing->options->relocations)
        plan_relocations(job, &plan);
    Buffer scratch = {0};
    for (uint32_t i = 0; i < file->section_count; i++)
        if (is_listed_as_code(listing, &file->sections[i]))
            plan_section(job, &plan, i, &scratch);
    uint64_t bytes = 0;
    for (size_t i = 0; i < plan.blocks.count; i++) {
        bytes += plan.blocks.items[i].end - plan.blocks.items[i].start;
        if (bytes >= TASK_BYTES || i + 1 == plan.blocks.count) {
            *ARRAY_ADD(job, &plan.task_ends) = i + 1;
            bytes = 0;
        }
    }
    run_in_order(job, out, plan.task_ends.count, list_blocks, &plan);
}
