/* The parts of a listing that are not code: sections, symbols, relocations and raw contents. */
#include <inttypes.h>

#include "core/emit.h"
#include "dis/listing.h"

enum { MIN_NAME_WIDTH = 13, BYTES_PER_ROW = 16 };

static const char *section_kind(const ElfSection *section) {
    bool is_loaded = section->flags & SHF_ALLOC;
    if (section->type == SHT_NOBITS && (section->flags & (SHF_ALLOC | SHF_WRITE)))
        return section->flags & SHF_EXECINSTR ? "TEXT, BSS" : "BSS";
    if (section->flags & SHF_EXECINSTR)
        return "TEXT";
    return is_loaded ? "DATA" : strncmp(section->name, ".debug", 6) == 0 ? "DEBUG" : "";
}

static void list_section_headers(Job *job, const Listing *listing, Output *out) {
    const ElfFile *file = &listing->object.elf;
    size_t width = MIN_NAME_WIDTH;
    for (size_t i = 0; i < file->section_count; i++)
        if (is_chosen(listing->sections, file->sections[i].name) && strlen(file->sections[i].name) > width)
            width = strlen(file->sections[i].name);
    buffer_format(job, &out->text, "\nSections:\nIdx %-*s Size     VMA              Type\n", (int)width, "Name");
    for (size_t i = 0; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (is_chosen(listing->sections, section->name))
            buffer_format(job, &out->text, "%3zu %-*s %08" PRIx64 " %016" PRIx64 " %s\n", i, (int)width, section->name,
                          section->size, section->address, section_kind(section));
        output_drain(job, out);
    }
}

static void add_quad(Job *job, Buffer *out, uint64_t value) {
    emit_quad(ARRAY_ROOM(job, out, 16), value);
    out->count += 16;
}

static void add_symbol_flags(Job *job, Buffer *out, const ElfSymbol *symbol, bool has_place, bool is_dynamic) {
    char flags[] = "         ";
    if (symbol->binding == STB_WEAK)
        flags[2] = 'w';
    else if (has_place)
        flags[1] = "lgu"[symbol->binding == STB_GNU_UNIQUE ? 2 : symbol->binding != STB_LOCAL];
    if (symbol->type == SYMBOL_TYPE_HSA_KERNEL)
        flags[5] = 'i';
    if (is_dynamic || symbol->type == STT_SECTION || symbol->type == STT_FILE)
        flags[6] = is_dynamic ? 'D' : 'd';
    if (symbol->type <= STT_COMMON)
        flags[7] = " OF fO"[symbol->type];
    buffer_add_text(job, out, flags);
}

static void list_symbols(Job *job, const Listing *listing, uint32_t table_type, Output *out) {
    static const char visibilities[][16] = {" ", " .internal ", " .hidden ", " .protected "};
    const ElfFile *file = &listing->object.elf;
    ElfSymbols symbols = read_symbols(job, file, section_of_type(file, table_type));
    Buffer *text = &out->text;
    buffer_add_text(job, text, table_type == SHT_DYNSYM ? "\nDYNAMIC SYMBOL TABLE:\n" : "\nSYMBOL TABLE:\n");
    for (size_t i = 1; i < symbols.count; i++) {
        const ElfSymbol *symbol = &symbols.items[i];
        const ElfSection *section = section_of_symbol(file, symbol);
        bool is_absolute = symbol->section == RESERVED_SECTION(SHN_ABS);
        bool is_common = symbol->section == RESERVED_SECTION(SHN_COMMON);
        uint64_t address = is_common ? symbol->size : symbol->value;
        if (address < listing->options->start_address || address > listing->options->stop_address)
            continue;
        add_quad(job, text, address);
        add_symbol_flags(job, text, symbol, section || is_absolute, table_type == SHT_DYNSYM);
        buffer_add_text(job, text, section ? section->name : is_absolute ? "*ABS*" : is_common ? "*COM*" : "*UND*");
        buffer_add_text(job, text, "\t");
        add_quad(job, text, is_common ? symbol->value : symbol->size);
        if (symbol->other <= STV_PROTECTED)
            buffer_add_text(job, text, visibilities[symbol->other]);
        else
            buffer_format(job, text, " 0x%02x ", symbol->other);
        add_symbol_name(job, listing, text, symbol->name);
        buffer_add_text(job, text, "\n");
        output_drain(job, out);
    }
    job_free(job, symbols.items);
}

const char *relocation_name(const ElfRelocation *relocation) {
    const RelocationKind *kind = relocation_kind(relocation->type);
    return kind ? kind->name : "Unknown";
}

void add_relocation_value(Job *job, const Listing *listing, Buffer *out, const ElfSymbols *symbols,
                          const ElfRelocation *relocation) {
    bool has_symbol = relocation->symbol && relocation->symbol < symbols->count;
    add_symbol_name(job, listing, out, has_symbol ? symbols->items[relocation->symbol].name : "*ABS*");
    char *end = ARRAY_ROOM(job, out, EMIT_SLACK);
    if (relocation->addend) {
        *end++ = relocation->addend < 0 ? '-' : '+';
        end = emit_hex(end, relocation->addend < 0 ? -(uint64_t)relocation->addend : (uint64_t)relocation->addend);
    }
    *end++ = '\n';
    out->count = (size_t)(end - out->items);
}

/* The loader's relocations are those in loaded sections. */
static void list_relocations(Job *job, const Listing *listing, bool are_dynamic, Output *out) {
    static const char heading[] = "OFFSET           TYPE                     VALUE\n";
    const ElfFile *file = &listing->object.elf;
    ElfSymbols symbols = listing->object.symbols;
    if (are_dynamic) {
        if (!section_of_type(file, SHT_DYNAMIC))
            job_fail(job, file->input.name, "only a linked code object has dynamic relocations");
        symbols = read_symbols(job, file, section_of_type(file, SHT_DYNSYM));
    }
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (!holds_relocations(section) || !(section->flags & SHF_ALLOC) == are_dynamic ||
            (!are_dynamic && !is_chosen(listing->sections, section->name)))
            continue;
        ElfRelocations relocations = read_relocations(job, file, section);
        if (are_dynamic)
            buffer_format(job, &out->text, "\nDYNAMIC RELOCATION RECORDS\n%s", heading);
        else
            buffer_format(job, &out->text, "\nRELOCATION RECORDS FOR [%s]:\n%s", file->sections[section->info].name,
                          heading);
        EACH (relocation, relocations) {
            if (!are_dynamic && (relocation->offset < listing->options->start_address ||
                                 relocation->offset > listing->options->stop_address))
                continue;
            buffer_format(job, &out->text, "%016" PRIx64 " %-24s ", relocation->offset, relocation_name(relocation));
            add_relocation_value(job, listing, &out->text, &symbols, relocation);
            output_drain(job, out);
        }
        job_free(job, relocations.items);
    }
}

static char *emit_row(char *out, uint64_t address, const uint8_t *bytes, size_t count) {
    unsigned width = hex_digit_count(address | 0x1000);
    *out++ = ' ';
    out = emit_hex_digits(out, address, width, 'a');
    for (size_t i = 0; i < BYTES_PER_ROW; i++) {
        *out = ' ';
        out += i % 4 == 0;
        out = i < count ? emit_hex_digits(out, bytes[i], 2, 'a') : EMIT(out, "  ");
    }
    out = emit_printable(EMIT(out, "  "), bytes, count);
    return EMIT(out, "\n");
}

static void list_contents(Job *job, const Listing *listing, Output *out) {
    const ElfFile *file = &listing->object.elf;
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (!section->size || !is_chosen(listing->sections, section->name))
            continue;
        buffer_format(job, &out->text, "Contents of section %s:\n", section->name);
        if (!section->data)
            buffer_format(job, &out->text, "<skipping contents of bss section at [%04" PRIx64 ", %04" PRIx64 ")>\n",
                          section->address, section->address + section->size);
        for (uint64_t at = 0; section->data && at < section->size; at += BYTES_PER_ROW) {
            size_t count = section->size - at < BYTES_PER_ROW ? section->size - at : BYTES_PER_ROW;
            char *end = emit_row(ARRAY_ROOM(job, &out->text, 128), section->address + at, section->data + at, count);
            out->text.count = (size_t)(end - out->text.items);
            output_drain(job, out);
        }
    }
}

void list_tables(Job *job, const Listing *listing, Output *out) {
    const gfxmc_listing_options *options = listing->options;
    if (options->section_headers)
        list_section_headers(job, listing, out);
    if (options->symbols)
        list_symbols(job, listing, SHT_SYMTAB, out);
    if (options->dynamic_symbols)
        list_symbols(job, listing, SHT_DYNSYM, out);
    if (options->relocations && !options->code)
        list_relocations(job, listing, false, out);
    if (options->dynamic_relocations)
        list_relocations(job, listing, true, out);
    if (options->contents)
        list_contents(job, listing, out);
}
