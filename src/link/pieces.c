/* Sections that are taken apart: equal strings and constants are stored once, and so are the common entries of
 * .eh_frame. What is left of them is put together in a pool, which takes their place in the output. */
#include <xxhash.h>

#include "link/linker.h"

enum { SHARD_BITS = 5, SHARD_COUNT = 1 << SHARD_BITS };

bool is_frame_section(const InputSection *section) {
    return section->header.data && section->header.flags & SHF_ALLOC && strcmp(section->header.name, ".eh_frame") == 0;
}

static _Noreturn void refuse_section(Linker *linker, const InputSection *section, const char *why) {
    job_fail(linker->job, section->object->file.input.name, "section '%s' is damaged: %s", section->header.name, why);
}

static uint64_t string_size(Linker *linker, const InputSection *section, uint64_t start) {
    const ElfSection *header = &section->header;
    for (uint64_t at = start; at < header->size; at += header->entry_size) {
        uint64_t zeros = 0;
        while (zeros < header->entry_size && !header->data[at + zeros])
            zeros++;
        if (zeros == header->entry_size)
            return at + zeros - start;
    }
    refuse_section(linker, section, "its last string has no end");
}

static uint64_t record_size(Linker *linker, const InputSection *section, uint64_t start) {
    uint64_t left = section->header.size - start;
    uint64_t length = left >= 4 ? load_little(section->header.data + start, 4) : UINT32_MAX;
    if (length + 4 > left || (length && length < 4))
        refuse_section(linker, section, "a record runs past its end");
    return length + 4;
}

void split_into_pieces(Linker *linker, InputSection *section) {
    const ElfSection *header = &section->header;
    bool is_frames = is_frame_section(section);
    if (!is_frames && ((header->flags & (SHF_MERGE | SHF_WRITE)) != SHF_MERGE || !header->entry_size || !header->data ||
                       section->relocations.count))
        return;
    if (!is_frames && header->size % header->entry_size)
        refuse_section(linker, section, "its size is no multiple of the size of its entries");
    bool is_live = !linker->options.gc_sections || !(header->flags & SHF_ALLOC) || is_frames;
    for (uint64_t at = 0; at < header->size;) {
        *ARRAY_ADD(linker->job, &section->pieces) = (Piece){.offset = at, .is_live = is_live};
        at += is_frames                     ? record_size(linker, section, at)
              : header->flags & SHF_STRINGS ? string_size(linker, section, at)
                                            : header->entry_size;
    }
}

Piece *piece_at(const InputSection *section, uint64_t offset) {
    Piece *piece = section->pieces.items;
    for (size_t count = section->pieces.count; count > 1; count -= count / 2)
        piece += piece[count / 2].offset <= offset ? count / 2 : 0;
    return piece;
}

typedef struct Bytes {
    const char *data;
    size_t size;
} Bytes;

static Bytes bytes_of_piece(const InputSection *section, const Piece *piece) {
    bool is_last = piece + 1 == section->pieces.items + section->pieces.count;
    return (Bytes){(const char *)section->header.data + piece->offset,
                   (is_last ? section->header.size : piece[1].offset) - piece->offset};
}

static uint64_t add_to_pool(Linker *linker, Buffer *pool, Bytes bytes, uint64_t alignment) {
    uint64_t offset = round_up(pool->count, alignment);
    if (offset > linker->content_size + MAX_PADDING)
        job_fail(linker->job, NULL, "aligning the merged sections takes more than %d MiB", MAX_PADDING >> 20);
    buffer_fill(linker->job, pool, 0, offset - pool->count);
    buffer_add(linker->job, pool, bytes.data, bytes.size);
    return offset;
}

typedef struct Member {
    InputSection *section;
    Piece *piece;
} Member;

typedef ARRAY(Member) Members;

/* ld.lld spreads the pieces over its threads by their hash, and that decides their order. */
static Buffer pool_constants(Linker *linker, InputSections sections, uint64_t alignment) {
    Members shards[SHARD_COUNT] = {0};
    EACH (section, sections) {
        const ElfSection *header = &(*section)->header;
        size_t terminator = header->flags & SHF_STRINGS ? header->entry_size : 0;
        EACH (piece, (*section)->pieces) {
            Bytes bytes = bytes_of_piece(*section, piece);
            Members *shard = &shards[(uint32_t)XXH3_64bits(bytes.data, bytes.size - terminator) >> (32 - SHARD_BITS)];
            if (piece->is_live)
                *ARRAY_ADD(linker->job, shard) = (Member){*section, piece};
        }
    }
    Buffer pool = {0};
    Table placed = {0};
    for (int i = 0; i < SHARD_COUNT; i++) {
        EACH (member, shards[i]) {
            Bytes bytes = bytes_of_piece(member->section, member->piece);
            TableEntry *entry = table_enter(linker->job, &placed, bytes.data, bytes.size);
            if (!entry->number)
                entry->number = add_to_pool(linker, &pool, bytes, alignment) + 1;
            member->piece->pool_offset = entry->number - 1;
        }
        job_free(linker->job, shards[i].items);
    }
    return pool;
}

/* A frame description lives as long as the function that its first relocation names. */
static void drop_dead_frames(Linker *linker, InputSection *section) {
    EACH (piece, section->pieces) {
        piece->is_live = false;
    }
    EACH (relocation, section->relocations) {
        Piece *piece = piece_at(section, relocation->offset);
        LinkSymbol written = symbol_as_written(section->object, relocation->symbol);
        if (relocation->offset == piece->offset + 8)
            piece->is_live = written.section && !is_dropped(&written) &&
                             symbol_at(linker, section->object, relocation->symbol)->object == section->object;
    }
}

/* Each common entry is followed by the frame descriptions that use it, and a zero length ends the whole. */
static Buffer pool_frames(Linker *linker, InputSections sections) {
    Table users = {0}; /* for each distinct common entry, its Members; the entry itself is the first */
    EACH (section, sections) {
        drop_dead_frames(linker, *section);
        EACH (piece, (*section)->pieces) {
            Bytes bytes = bytes_of_piece(*section, piece);
            uint64_t distance = bytes.size > 4 ? load_little(bytes.data + 4, 4) : 0;
            if (bytes.size == 4 || (distance && !piece->is_live))
                continue;
            Piece *common = distance ? piece_at(*section, piece->offset + 4 - distance) : piece;
            bytes = bytes_of_piece(*section, common);
            TableEntry *entry = table_enter(linker->job, &users, bytes.data, bytes.size);
            if (distance && (!entry->value || common->offset != piece->offset + 4 - distance))
                refuse_section(linker, *section, "a frame description has no common entry");
            if (distance || !entry->value) {
                Members *members = entry->value = entry->value ? entry->value : NEW(linker->job, Members, 1);
                *ARRAY_ADD(linker->job, members) = (Member){*section, piece};
            }
        }
    }
    Buffer pool = {0};
    EACH (entry, users.entries) {
        const Members *members = entry->value;
        for (size_t i = 0; i < members->count; i++) {
            Piece *piece = members->items[i].piece;
            piece->is_live = true;
            piece->pool_offset = add_to_pool(linker, &pool, bytes_of_piece(members->items[i].section, piece), 1);
            uint32_t distance = i ? (uint32_t)(piece->pool_offset + 4 - members->items[0].piece->pool_offset) : 0;
            memcpy(pool.items + piece->pool_offset + 4, &distance, 4);
        }
    }
    buffer_fill(linker->job, &pool, 0, 4);
    return pool;
}

typedef struct Pool {
    InputSection section;
    InputSections members;
    uint64_t key[3];
} Pool;

void pool_pieces(Linker *linker, OutputSection *output) {
    Table pools = {0};
    size_t kept = 0;
    EACH (input, output->inputs) {
        InputSection *section = *input;
        const ElfSection *header = &section->header;
        if (!section->pieces.count) {
            output->inputs.items[kept++] = section;
            continue;
        }
        /* Strings keep apart by alignment, since each of them is padded to it. */
        uint64_t key[3] = {header->flags, header->entry_size, header->flags & SHF_STRINGS ? header->alignment : 0};
        TableEntry *entry = table_enter(linker->job, &pools, (const char *)key, sizeof key);
        Pool *pool = entry->value;
        if (!pool) {
            entry->value = pool = NEW(linker->job, Pool, 1);
            entry->key = memcpy(pool->key, key, sizeof key);
            pool->section = (InputSection){.header = *header, .output = output, .is_live = true};
            output->inputs.items[kept++] = &pool->section;
        }
        if (header->alignment > pool->section.header.alignment)
            pool->section.header.alignment = header->alignment;
        section->pool = &pool->section;
        *ARRAY_ADD(linker->job, &pool->members) = section;
    }
    output->inputs.count = kept;
    EACH (entry, pools.entries) {
        Pool *pool = entry->value;
        ElfSection *header = &pool->section.header;
        Buffer bytes = is_frame_section(&pool->section) ? pool_frames(linker, pool->members)
                                                        : pool_constants(linker, pool->members, header->alignment);
        header->data = (const uint8_t *)bytes.items;
        header->size = bytes.count;
    }
}
