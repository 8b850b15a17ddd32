/* The output, from its first byte to its last. Fresh memory is dear, so a large one is never held whole if it need not
 * be. */
#include <xxhash.h>

#include "link/linker.h"
#include "support/large.h"

enum { PIECE = 256 << 10, USUAL_ROOM = 2 * PIECE };

typedef struct Image {
    Linker *linker;
    const gfxmc_writer *writer; /* takes whole pieces as they fill; or NULL */
    Buffer held;
    uint64_t position;
} Image;

static void pass_on_pieces(Image *image) {
    Buffer *held = &image->held;
    size_t rest = held->count % PIECE, whole = held->count - rest;
    if (!image->writer || !whole)
        return;
    stop_after_errors(image->linker->job);
    held->count = whole;
    buffer_flush(image->linker->job, held, image->writer);
    memmove(held->items, held->items + whole, held->count = rest);
}

static void pad_to(Image *image, uint64_t offset) {
    for (size_t size; pass_on_pieces(image), image->position < offset; image->position += size) {
        size = offset - image->position < PIECE ? offset - image->position : PIECE;
        buffer_fill(image->linker->job, &image->held, 0, size);
    }
}

/* Returns the copy, which may be changed until the next call. */
static uint8_t *put_at(Image *image, uint64_t offset, const void *data, size_t size) {
    pad_to(image, offset);
    buffer_add(image->linker->job, &image->held, data, size);
    image->position += size;
    return (uint8_t *)image->held.items + image->held.count - size;
}

static void put_section(Image *image, const OutputSection *output) {
    if (output->contents)
        put_at(image, output->offset, output->contents, output->header.size);
    EACH (item, output->inputs) {
        const InputSection *input = *item;
        if (input->header.data && input->header.size)
            apply_relocations(image->linker, input,
                              put_at(image, output->offset + input->offset, input->header.data, input->header.size));
    }
}

/* The sections that the linker makes or merges. */
static void fill_own_sections(Linker *linker) {
    EACH (item, linker->outputs) {
        OutputSection *output = *item;
        if (!output->inputs.count && output->header.type != SHT_NOBITS)
            output->contents = NEW(linker->job, uint8_t, output->header.size);
    }
    EACH (section, linker->inputs) {
        if ((*section)->is_live && (*section)->pool)
            apply_relocations(linker, *section, (uint8_t *)(*section)->pool->header.data);
    }
    write_dynamic_sections(linker);
    write_symbol_table(linker);
}

/* ---- The build ID ---- */

typedef struct BuildIdHeader {
    Elf64_Nhdr note;
    char owner[4];
} BuildIdHeader;

static size_t build_id_size(const gfxmc_link_options *options) {
    static const uint8_t sizes[] = {[GFXMC_BUILD_ID_FAST] = 8, [GFXMC_BUILD_ID_MD5] = 16, [GFXMC_BUILD_ID_SHA1] = 20};
    return options->build_id < GFXMC_BUILD_ID_GIVEN ? sizes[options->build_id] : options->build_id_size;
}

void plan_build_id(Linker *linker) {
    size_t size = build_id_size(&linker->options);
    if (size)
        linker->build_id =
            add_table(linker, ".note.gnu.build-id", SHT_NOTE, SHF_ALLOC, 4, 0, sizeof(BuildIdHeader) + size);
}

/* The hash covers the whole file, with zeros in its own place. */
static void write_build_id(const Linker *linker, char *file) {
    size_t size = build_id_size(&linker->options);
    BuildIdHeader *header = (BuildIdHeader *)(file + linker->build_id->offset);
    *header = (BuildIdHeader){{sizeof header->owner, (uint32_t)size, NT_GNU_BUILD_ID}, "GNU"};
    XXH128_hash_t hashes[2] = {XXH3_128bits(file, linker->file_size)};
    hashes[1] = XXH3_128bits(hashes, sizeof *hashes);
    memcpy(header + 1, linker->options.build_id == GFXMC_BUILD_ID_GIVEN ? linker->options.build_id_bytes : hashes,
           size);
}

Buffer write_image(Linker *linker, const gfxmc_writer *writer) {
    Image image = {linker, .writer = linker->build_id ? NULL : writer};
    image.held.capacity = image.writer && linker->file_size > USUAL_ROOM ? USUAL_ROOM : linker->file_size + 1;
    image.held.items = job_large(linker->job, image.held.capacity);
    fill_own_sections(linker);
    const Elf64_Shdr *section_headers = make_section_headers(linker);
    put_at(&image, 0, make_file_headers(linker), end_of_headers(linker));
    EACH (output, linker->outputs) {
        put_section(&image, *output);
    }
    put_at(&image, linker->section_table_offset, section_headers, linker->file_size - linker->section_table_offset);
    if (linker->build_id)
        write_build_id(linker, image.held.items);
    return image.held;
}
