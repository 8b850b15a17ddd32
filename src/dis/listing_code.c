/* The code of a listing. It is cut at each label into blocks, and runs of blocks are listed side by side. */
#include <inttypes.h>

#include "container/descriptor.h"
#include "dis/listing.h"
#include "support/order.h"

enum { TASK_BYTES = 64 << 10, DATA_PER_ROW = 8 };

typedef struct Plan {
    const Listing *listing;
    ARRAY(CodeBlock) blocks;
    ARRAY(size_t) task_ends;     /* into `blocks` */
    ElfRelocations *relocations; /* for each section, by offset */
} Plan;

/* ---- Blocks ---- */

static void list_data(Lister *lister, uint64_t address) {
    Buffer *text = &lister->out->text;
    for (uint64_t end = lister->block->end, count; address < end; address += count) {
        const uint8_t *bytes = lister->section->data + (address - lister->section->address);
        count = end - address < DATA_PER_ROW ? end - address : DATA_PER_ROW;
        buffer_format(lister->job, text, "%8" PRIx64 ":", address);
        char *out = ARRAY_ROOM(lister->job, text, EMIT_SLACK + EMIT_SLACK);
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
