#include "round_trip.h"

#include "container/elf_file.h"
#include "support/each.h"

typedef struct Pair {
    gfxmc_input before, after;
} Pair;

static bool is_contents(const ElfSection *section) {
    return section->type == SHT_PROGBITS && section->flags & SHF_ALLOC && section->size;
}

/* The bytes of an address depend on where its section lies. */
static bool has_same_layout(const ElfFile *before, const ElfFile *after) {
    for (const ElfSection *section = before->sections; section < before->sections + before->section_count; section++) {
        const ElfSection *twin = section_named(after, section->name);
        if (section->flags & SHF_ALLOC && (!twin || twin->address != section->address))
            return false;
    }
    return true;
}

/* An addend may or may not stand in a relocated field, and the assembler may fill one in by itself. */
static void mark_relocated(Job *job, const ElfFile *file, const ElfSection *section, bool *is_relocated) {
    for (const ElfSection *table = file->sections; table < file->sections + file->section_count; table++) {
        if (!holds_relocations(table) || (file->type == ET_REL && table->info != section - file->sections))
            continue;
        ElfRelocations relocations = read_relocations(job, file, table);
        EACH (relocation, relocations) {
            const RelocationKind *kind = relocation_kind(relocation->type);
            uint64_t start = relocation->offset - section->address;
            for (uint64_t at = start; kind && at - start < kind->size && at < section->size; at++)
                is_relocated[at] = true;
        }
    }
}

static void compare_contents(Job *job, void *argument) {
    static const char *const names[] = {".text", ".rodata", ".data"};
    const Pair *pair = argument;
    ElfFile before = read_elf(job, &pair->before), after = read_elf(job, &pair->after);
    for (size_t i = 0; i < sizeof names / sizeof *names && has_same_layout(&before, &after); i++) {
        const ElfSection *old = section_named(&before, names[i]), *new = section_named(&after, names[i]);
        if (!old || !is_contents(old))
            continue;
        REQUIRE(new->data &&new->size == old->size);
        bool *is_relocated = NEW(job, bool, old->size);
        mark_relocated(job, &before, old, is_relocated);
        for (size_t at = 0; at < old->size; at++)
            REQUIRE(is_relocated[at] || new->data[at] == old->data[at]);
    }
}

void require_no_silent_change(gfxmc_input binary, const gfxmc_disassemble_options *options) {
    Capture source = {0};
    gfxmc_writer writer = capture_in(&source);
    if (succeeded(gfxmc_disassemble(&binary, options, &writer, &reporter)) && !warned() && is_gpu_elf(&binary)) {
        bool is_linked = load_little((const char *)binary.data + offsetof(Elf64_Ehdr, e_type), 2) != ET_REL;
        gfxmc_assemble_options back = {.output = is_linked ? GFXMC_CODE_OBJECT : GFXMC_OBJECT};
        gfxmc_bytes again;
        if (assembles(captured(&source), back, &again) && !warned())
            job_run(NULL, compare_contents, &(Pair){binary, input_of(again)});
        gfxmc_bytes_free(&again);
    }
    free(source.data);
}
