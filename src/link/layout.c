/* Segments, addresses and file offsets, and the headers that record them. */
#include "link/linker.h"

enum { PAGE = 4096 };

static Segment *add_segment(Linker *linker, uint32_t type, uint32_t flags, OutputSection *section) {
    Segment *segment = *ARRAY_ADD(linker->job, &linker->segments) = NEW(linker->job, Segment, 1);
    *segment = (Segment){type, flags, section, section, type == PT_LOAD ? PAGE : 0};
    return segment;
}

static void extend_segment(Segment *segment, OutputSection *section) {
    segment->last = section;
    if (section->header.alignment > segment->alignment)
        segment->alignment = section->header.alignment;
}

static uint32_t permissions(const OutputSection *section) {
    return PF_R | (section->header.flags & SHF_WRITE ? PF_W : 0) | (section->header.flags & SHF_EXECINSTR ? PF_X : 0);
}

static bool is_loaded(const OutputSection *section) {
    return section->header.flags & SHF_ALLOC;
}

static void plan_segments(Linker *linker) {
    add_segment(linker, PT_PHDR, PF_R, NULL)->alignment = 8;
    Segment *load = add_segment(linker, PT_LOAD, PF_R, &linker->file_header);
    OutputSection *first_relro = NULL;
    EACH (item, linker->outputs) {
        OutputSection *section = *item;
        if (!is_loaded(section))
            break;
        bool follows_bss = load->last->header.type == SHT_NOBITS && section->header.type != SHT_NOBITS;
        if (permissions(section) != load->flags || load->last == linker->relro_padding || follows_bss)
            load = add_segment(linker, PT_LOAD, permissions(section), section);
        extend_segment(section->load = load, section);
        first_relro = !first_relro && is_relro(section) ? section : first_relro;
    }
    extend_segment(add_segment(linker, PT_DYNAMIC, PF_R | PF_W, linker->dynamic), linker->dynamic);
    extend_segment(add_segment(linker, PT_GNU_RELRO, PF_R, first_relro), linker->relro_padding);
    add_segment(linker, PT_GNU_STACK, PF_R | PF_W, NULL);
    Segment *notes = NULL;
    EACH (item, linker->outputs) {
        OutputSection *section = *item;
        if (section->header.type != SHT_NOTE || !is_loaded(section)) {
            notes = NULL;
            continue;
        }
        if (!notes || notes->alignment != section->header.alignment)
            notes = add_segment(linker, PT_NOTE, PF_R, section);
        extend_segment(notes, section);
    }
}

uint64_t end_of_headers(const Linker *linker) {
    return sizeof(Elf64_Ehdr) + linker->segments.count * sizeof(Elf64_Phdr);
}

/* A segment begins on a page of its own, but at the same offset in it, so that the file needs no padding. */
static void assign_addresses(Linker *linker) {
    uint64_t address = end_of_headers(linker);
    EACH (item, linker->outputs) {
        ElfSection *header = &(*item)->header;
        if (!is_loaded(*item))
            break;
        if ((*item)->load->first == *item)
            address = round_up(address, PAGE) + address % PAGE;
        header->address = round_up(address, header->alignment);
        address = header->address + header->size;
        if (*item == linker->relro_padding) /* it fills a page that the next segment skips in any case */
            header->size = round_up(address, PAGE) - address;
        if (address >> 48)
            job_fail(linker->job, NULL, "the sections do not fit in the GPU's address space");
    }
}

static uint64_t memory_size(const Segment *segment) {
    return segment->last->header.address + segment->last->header.size - segment->first->header.address;
}

static bool is_empty_load(const Segment *segment) {
    return segment->type == PT_LOAD && !memory_size(segment);
}

static void assign_offsets(Linker *linker) {
    uint64_t end = end_of_headers(linker);
    EACH (item, linker->outputs) {
        OutputSection *section = *item;
        const Segment *load = section->load && !is_empty_load(section->load) ? section->load : NULL;
        bool has_bytes = section->header.type != SHT_NOBITS;
        if (load && load->first == section) /* the offset and the address must agree in their low bits */
            section->offset = end + ((section->header.address - end) & (load->alignment - 1));
        else if (load && has_bytes)
            section->offset = load->first->offset + (section->header.address - load->first->header.address);
        else
            section->offset = has_bytes || !is_loaded(section) ? round_up(end, section->header.alignment) : end;
        end = section->offset + (has_bytes ? section->header.size : 0);
        linker->content_size += section->inputs.count ? 0 : section->header.size;
        if (end > linker->content_size + MAX_PADDING)
            job_fail(linker->job, NULL, "up to section '%s' the output would hold more than %d MiB of padding",
                     section->header.name, MAX_PADDING >> 20);
    }
    linker->section_table_offset = round_up(end, 8);
    linker->file_size = linker->section_table_offset + (linker->outputs.count + 1) * sizeof(Elf64_Shdr);
}

void lay_out(Linker *linker) {
    plan_segments(linker);
    if (linker->segments.count >= PN_XNUM)
        job_fail(linker->job, NULL, "the output would have more than 65,534 segments");
    assign_addresses(linker);
    assign_offsets(linker);
}

/* ---- Headers ---- */

/* An empty segment gets no header, but its room in the table stays. Returns how many there are. */
static uint16_t write_program_headers(const Linker *linker, Elf64_Phdr *headers) {
    Elf64_Phdr *header = headers;
    EACH (item, linker->segments) {
        const Segment *segment = *item;
        if (is_empty_load(segment))
            continue;
        *header = (Elf64_Phdr){.p_type = segment->type, .p_flags = segment->flags, .p_align = segment->alignment};
        if (segment->first) {
            const OutputSection *last = segment->last;
            header->p_offset = segment->first->offset;
            header->p_vaddr = header->p_paddr = segment->first->header.address;
            header->p_filesz =
                last->offset - header->p_offset + (last->header.type == SHT_NOBITS ? 0 : last->header.size);
            header->p_memsz = memory_size(segment);
        }
        header++;
    }
    headers->p_offset = headers->p_vaddr = headers->p_paddr = sizeof(Elf64_Ehdr);
    headers->p_filesz = headers->p_memsz = end_of_headers(linker) - sizeof(Elf64_Ehdr);
    return (uint16_t)(header - headers);
}

/* Also fills the table of their names. */
const Elf64_Shdr *make_section_headers(const Linker *linker) {
    Elf64_Shdr *headers = NEW(linker->job, Elf64_Shdr, linker->outputs.count + 1);
    char *names = linker->shstrtab->contents, *name = names + 1;
    EACH (item, linker->outputs) {
        const OutputSection *section = *item;
        const ElfSection *own = &section->header;
        headers[section->index] = (Elf64_Shdr){.sh_name = (uint32_t)(name - names),
                                               .sh_type = own->type,
                                               .sh_flags = own->flags,
                                               .sh_addr = own->address,
                                               .sh_offset = section->offset,
                                               .sh_size = own->size,
                                               .sh_link = section->linked ? section->linked->index : 0,
                                               .sh_info = own->info,
                                               .sh_addralign = own->alignment,
                                               .sh_entsize = own->entry_size};
        size_t size = strlen(own->name) + 1;
        name = (char *)memcpy(name, own->name, size) + size;
    }
    /* Numbers too large for the ELF header stand in the null section. */
    headers->sh_size = linker->outputs.count + 1 >= SHN_LORESERVE ? linker->outputs.count + 1 : 0;
    headers->sh_link = linker->shstrtab->index >= SHN_LORESERVE ? linker->shstrtab->index : 0;
    return headers;
}

const Elf64_Ehdr *make_file_headers(const Linker *linker) {
    Elf64_Ehdr *header = job_new(linker->job, end_of_headers(linker), 1);
    size_t section_count = linker->outputs.count + 1, names_index = linker->shstrtab->index;
    *header = (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                                       linker->identity.os_abi, linker->identity.abi_version},
                           .e_type = ET_DYN,
                           .e_machine = EM_AMDGPU,
                           .e_version = EV_CURRENT,
                           .e_phoff = sizeof(Elf64_Ehdr),
                           .e_shoff = linker->section_table_offset,
                           .e_flags = linker->identity.flags,
                           .e_ehsize = sizeof(Elf64_Ehdr),
                           .e_phentsize = sizeof(Elf64_Phdr),
                           .e_phnum = write_program_headers(linker, (Elf64_Phdr *)(header + 1)),
                           .e_shentsize = sizeof(Elf64_Shdr),
                           .e_shnum = section_count < SHN_LORESERVE ? (uint16_t)section_count : 0,
                           .e_shstrndx = names_index < SHN_LORESERVE ? (uint16_t)names_index : SHN_XINDEX};
    return header;
}
