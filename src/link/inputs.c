/* Taking in one object: its sections, their groups and relocations, and its target. */
#include "link/linker.h"

enum { COMPRESSED_WITH_ZSTD = 2 };
static const uint64_t MAX_ALIGNMENT = 1ULL << 32;

void read_link_object(Linker *linker, LinkObject *object, const gfxmc_input *input) {
    Job *job = linker->job;
    object->file = read_elf(job, input);
    if (object->file.machine != EM_AMDGPU)
        job_fail(job, input->name, "this object is not for an AMD GPU: its machine is %u", object->file.machine);
    if (object->file.type != ET_REL)
        job_fail(job, input->name, "this file is already linked; only relocatable objects can be linked");
    object->entries = read_symbols(job, &object->file, section_of_type(&object->file, SHT_SYMTAB));
    object->has_imports = section_named(&object->file, IMPORTS_SECTION);
}

static bool has_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Whether a section's bytes belong in the output, and are not just there to instruct the linker. */
static bool is_content(const Linker *linker, const ElfSection *header) {
    bool strips_debug = linker->options.strip_debug || linker->options.strip_all;
    switch (header->type) {
    case SHT_NULL:
    case SHT_SYMTAB:
    case SHT_SYMTAB_SHNDX:
    case SHT_STRTAB:
    case SHT_GROUP:
    case SHT_REL:
    case SHT_RELA:
        return false;
    default:
        return !(header->flags & SHF_EXCLUDE) && strcmp(header->name, ".note.GNU-stack") != 0 &&
               !(strips_debug && !(header->flags & SHF_ALLOC) && has_prefix(header->name, ".debug"));
    }
}

static void decompress_section(Linker *linker, InputSection *section) {
    Job *job = linker->job;
    const char *file = section->object->file.input.name;
    Elf64_Chdr prefix = {0};
    if (section->header.data && section->header.size >= sizeof prefix)
        memcpy(&prefix, section->header.data, sizeof prefix);
    if ((prefix.ch_type != ELFCOMPRESS_ZLIB && prefix.ch_type != COMPRESSED_WITH_ZSTD) ||
        prefix.ch_addralign & (prefix.ch_addralign - 1))
        job_fail(job, file, "section '%s' is damaged, or compressed in an unknown way", section->header.name);
    gfxmc_input stream = {file, section->header.data + sizeof prefix, section->header.size - sizeof prefix};
    Compression method = prefix.ch_type == ELFCOMPRESS_ZLIB ? ZLIB : ZSTD;
    section->header.data = decompress(job, &linker->expansion, &stream, method, prefix.ch_size, "a compressed section");
    section->header.size = prefix.ch_size;
    section->header.alignment = prefix.ch_addralign;
}

/* Of the COMDAT groups that share a name, only the first is kept. */
static void read_group(Linker *linker, LinkObject *object, const ElfSection *group) {
    const char *file = object->file.input.name;
    if (!group->data || group->size < 4 || group->info >= object->entries.count)
        job_fail(linker->job, file, "a section group is damaged: it has no flags or no name");
    bool is_repeated = false;
    if (load_little(group->data, 4) & GRP_COMDAT) {
        const char *name = object->entries.items[group->info].name;
        is_repeated = table_enter(linker->job, &linker->groups, name, strlen(name))->number++;
    }
    InputSection *first = NULL;
    for (uint64_t at = 4; at + 4 <= group->size; at += 4) {
        uint64_t index = load_little(group->data + at, 4);
        if (index >= object->file.section_count || object->sections[index].next_in_group)
            job_fail(linker->job, file, "a section group is damaged: a member is missing, or is in two groups");
        InputSection *member = &object->sections[index];
        member->is_discarded |= is_repeated;
        first = first ? first : member;
        member->next_in_group = member == first ? member : first->next_in_group;
        first->next_in_group = member;
    }
}

static void attach_relocations(Linker *linker, LinkObject *object, const ElfSection *header) {
    const ElfFile *file = &object->file;
    if (header->info < file->section_count && object->sections[header->info].is_discarded)
        return;
    ElfRelocations relocations = read_relocations(linker->job, file, header);
    InputSection *section = &object->sections[header->info];
    if (section->relocations.items || !section->header.data ||
        file->sections[header->link].size != object->entries.count * sizeof(Elf64_Sym) || !object->entries.count)
        job_fail(linker->job, file->input.name, "section '%s' is damaged: it names the wrong sections", header->name);
    EACH (relocation, relocations) {
        const RelocationKind *kind = relocation_kind(relocation->type);
        if (!kind || relocation->type == RELOCATION_RELATIVE64)
            job_fail(linker->job, file->input.name, "section '%s' has a relocation of unknown type %u",
                     section->header.name, relocation->type);
        if (relocation->offset > section->header.size || kind->size > section->header.size - relocation->offset)
            job_fail(linker->job, file->input.name, "section '%s' has a relocation past its end", section->header.name);
        if (header->type == SHT_REL) {
            uint64_t field = load_little(section->header.data + relocation->offset, kind->size);
            relocation->addend = kind->size == 8 ? (int64_t)field : kind->size == 4 ? (int32_t)field : (int16_t)field;
        }
    }
    section->relocations = relocations;
}

void include_sections(Linker *linker, LinkObject *object) {
    Job *job = linker->job;
    const ElfFile *file = &object->file;
    object->sections = NEW(job, InputSection, file->section_count);
    linker->expansion.input_size += file->input.size;
    for (size_t i = 0; i < file->section_count; i++) {
        const ElfSection *header = &file->sections[i];
        InputSection *section = &object->sections[i];
        *section = (InputSection){.header = *header, .object = object, .is_discarded = !is_content(linker, header)};
        if (header->flags & SHF_COMPRESSED && !section->is_discarded)
            decompress_section(linker, section);
        if (section->header.size > MAX_SECTION_SIZE || section->header.alignment > MAX_ALIGNMENT)
            job_fail(job, file->input.name, "section '%s' is past the limits: 1 TiB in size, 4 GiB in alignment",
                     header->name);
        section->header.flags &= ~(uint64_t)(SHF_COMPRESSED | SHF_GROUP | SHF_LINK_ORDER | SHF_INFO_LINK);
        linker->content_size += header->data ? section->header.size : 0;
    }
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].type == SHT_GROUP)
            read_group(linker, object, &file->sections[i]);
    for (size_t i = 0; i < file->section_count; i++)
        if (holds_relocations(&file->sections[i]))
            attach_relocations(linker, object, &file->sections[i]);
}

/* ---- Targets ---- */

static _Noreturn void refuse_target(Linker *linker, const LinkObject *object, const LinkObject *other) {
    gfxmc_target ours = read_target(linker->job, &object->file), theirs = read_target(linker->job, &other->file);
    char our_id[MAX_TARGET_ID], their_id[MAX_TARGET_ID];
    job_fail(linker->job, object->file.input.name, "this object is for %s (flags 0x%x), but %s is for %s (flags 0x%x)",
             format_target_id(&ours, our_id), object->file.identity.flags, other->file.input.name,
             format_target_id(&theirs, their_id), other->file.identity.flags);
}

/* An object that runs with any xnack or sramecc setting takes on the setting of the others. */
static uint32_t merge_setting(Linker *linker, unsigned shift) {
    const LinkObject *decider = linker->objects.items[0];
    EACH (object, linker->objects) {
        unsigned decided = decider->file.identity.flags >> shift & 3, own = (*object)->file.identity.flags >> shift & 3;
        if (own == decided || (own == GFXMC_ANY && decided != GFXMC_UNSUPPORTED))
            continue;
        if (decided != GFXMC_ANY || own == GFXMC_UNSUPPORTED)
            refuse_target(linker, *object, decider);
        decider = *object;
    }
    return decider->file.identity.flags & 3U << shift;
}

void merge_targets(Linker *linker) {
    const LinkObject *first = linker->objects.items[0];
    linker->identity = first->file.identity;
    uint32_t settings = code_object_version(linker->identity) >= 4 ? 3U << XNACK_SHIFT | 3U << SRAMECC_SHIFT : 0;
    EACH (object, linker->objects) {
        const char *name = (*object)->file.input.name, *first_name = first->file.input.name;
        ElfIdentity own = (*object)->file.identity;
        if (own.os_abi != linker->identity.os_abi)
            job_fail(linker->job, name, "this object is for another system than %s: its OS ABI is %u, not %u",
                     first_name, own.os_abi, linker->identity.os_abi);
        if (own.abi_version != linker->identity.abi_version)
            job_fail(linker->job, name, "this object has code object version %u, but %s has version %u",
                     own.abi_version + 2, first_name, linker->identity.abi_version + 2);
        if ((own.flags ^ linker->identity.flags) & ~settings)
            refuse_target(linker, *object, first);
    }
    if (settings)
        linker->identity.flags = (linker->identity.flags & ~settings) | merge_setting(linker, XNACK_SHIFT) |
                                 merge_setting(linker, SRAMECC_SHIFT);
}
