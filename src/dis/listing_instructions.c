/* The instructions of one block of a listing, with their relocations. */
#include <inttypes.h>

#include "dis/listing.h"

enum { TEXT_WIDTH = 60, ADDRESS_DIGITS = 12, LINE_ROOM = GFXMC_MAX_TEXT + 256, MIN_ZERO_RUN = 8 };

/* ---- Comments ---- */

/* What follows an instruction's text, which begins at `line`, up to its address. */
static inline char *begin_comment(const char *line, char *out) {
    memset(out, ' ', EMIT_SLACK);
    return EMIT(out - line < TEXT_WIDTH ? (char *)line + TEXT_WIDTH : out, "// ");
}

static inline char *emit_address(char *out, uint64_t address) {
    out = UNLIKELY(address >> 4 * ADDRESS_DIGITS) ? emit_hex_digits(out, address, hex_digit_count(address), 'A')
                                                  : emit_hex_digits(out, address, ADDRESS_DIGITS, 'A');
    return EMIT(out, ":");
}

static inline char *emit_word(char *out, uint32_t word) {
    return emit_hex_digits(EMIT(out, " "), word, 8, 'A');
}

/* Ends a line whose text reaches to `out`. Whether there is a second word cannot be predicted, so it is read and
 * written in any case. */
ALWAYS_INLINE char *emit_comment(const char *line, char *out, uint64_t address, const void *bytes, size_t size) {
    enum { WORD = sizeof " 01234567" - 1 };
    out = emit_address(begin_comment(line, out), address);
    Vector digits = hex_digits(load_little(bytes, 8), 'A');
    out[0] = out[WORD] = ' ';
    memcpy(out + 1, (char *)&digits + 8, 8);
    memcpy(out + WORD + 1, &digits, 8);
    for (size_t word = 2; UNLIKELY(word < size / 4); word++)
        emit_word(out + word * WORD, (uint32_t)load_little((const char *)bytes + 4 * word, 4));
    return EMIT(out + size / 4 * WORD, "\n");
}

/* ---- Branches ---- */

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

/* No plain label is inside a block. */
static const Label *label_of_destination(const Lister *lister, uint64_t destination) {
    const CodeBlock *block = lister->block;
    if (destination > block->start && destination < block->end)
        return NULL;
    return plain_label_at(lister->listing->labels[block->labels.first->section], destination);
}

/* ---- Lines ---- */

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
    const char *full = output_limit(lister->job, lister->out, LINE_ROOM);
    char *out = text->items + text->count;
    for (Known known = recall(recent, bytes, end), next; known.pattern && address < stop && out < full; known = next) {
        if (UNLIKELY(!load_little(bytes, 4))) /* zeros may be skipped */
            break;
        next = recall(recent, bytes + known.size, end);
        char *text_end = emit_pattern(EMIT(out, "\t"), recent, known.pattern, bytes);
        out = emit_comment(out, text_end, address, bytes, known.size);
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
void list_instructions(Lister *lister, uint64_t address) {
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
