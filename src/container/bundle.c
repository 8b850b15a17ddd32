#include "container/bundle.h"

#include <inttypes.h>
#include <md5.h>

#include "container/elf_file.h"

#define COMPRESSED_MAGIC "CCOB"
#define OFFLOAD_BINARY_MAGIC "\x10\xff\x10\xad"
#define HAS_MAGIC(input, magic) \
    ((input)->size >= sizeof(magic) - 1 && memcmp((input)->data, magic, sizeof(magic) - 1) == 0)

enum { MAX_ID_SIZE = 4096 };

bool is_bundle(const gfxmc_input *input) {
    return HAS_MAGIC(input, BUNDLE_MAGIC) || HAS_MAGIC(input, COMPRESSED_MAGIC) ||
           HAS_MAGIC(input, OFFLOAD_BINARY_MAGIC);
}

typedef struct Reader {
    Job *job;
    const gfxmc_input *input;
    uint64_t at;
} Reader;

static const uint8_t *take_bytes(Reader *reader, uint64_t size, const char *what) {
    const gfxmc_input *input = reader->input;
    if (reader->at > input->size || size > input->size - reader->at)
        job_fail(reader->job, input->name,
                 "a bundle is truncated or damaged: %s has %" PRIu64 " bytes at offset %" PRIu64
                 ", but the bundle ends at %zu",
                 what, size, reader->at, input->size);
    reader->at += size;
    return (const uint8_t *)input->data + reader->at - size;
}

static uint64_t take_number(Reader *reader, size_t size) {
    return load_little(take_bytes(reader, size, "a field of its header"), size);
}

static Reader reader_at(const Reader *reader, uint64_t at) {
    return (Reader){reader->job, reader->input, at};
}

/* ---- Plain bundles: a count, then an offset, a size and a name for each entry ---- */

static Bundle read_plain(Job *job, const gfxmc_input *input) {
    Reader header = {job, input, sizeof BUNDLE_MAGIC - 1};
    Bundle bundle = {0};
    uint64_t total = 0;
    for (uint64_t left = take_number(&header, 8); left; left--) {
        Reader contents = reader_at(&header, take_number(&header, 8));
        uint64_t size = take_number(&header, 8), id_size = take_number(&header, 8);
        if (!id_size || id_size > MAX_ID_SIZE)
            job_fail(job, input->name, "a bundle is damaged: the name of entry %zu has %" PRIu64 " bytes",
                     bundle.entries.count, id_size);
        const char *id = job_string(job, (const char *)take_bytes(&header, id_size, "an entry's name"), id_size);
        BundleEntry entry = {id, take_bytes(&contents, size, id), size};
        *ARRAY_ADD(job, &bundle.entries) = entry;
        bundle.size = contents.at > bundle.size ? contents.at : bundle.size;
        if ((total += size) > bundle.size)
            job_fail(job, input->name, "a bundle is damaged: its entries overlap");
    }
    bundle.size = header.at > bundle.size ? header.at : bundle.size;
    return bundle;
}

/* ---- Compressed bundles ---- */

static uint64_t short_md5(const uint8_t *data, size_t size) {
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, data, size);
    MD5Final(digest, &state);
    return load_little(digest, 8);
}

/* Version 1 does not give its own size, version 2 does, and version 3 widens both sizes to 64 bits. */
static Bundle read_compressed(Job *job, Expansion *expansion, const gfxmc_input *input) {
    Reader header = {job, input, sizeof COMPRESSED_MAGIC - 1};
    unsigned version = (unsigned)take_number(&header, 2), method = (unsigned)take_number(&header, 2);
    if (version < 1 || version > 3)
        job_fail(job, input->name, "a compressed bundle has header version %u; 1, 2 and 3 are known", version);
    if (method > 1)
        job_fail(job, input->name, "a compressed bundle uses method %u; 0 (zlib) and 1 (zstd) are known", method);
    size_t width = version == 3 ? 8 : 4;
    uint64_t total = version == 1 ? input->size : take_number(&header, width);
    uint64_t size = take_number(&header, width), checksum = take_number(&header, 8), header_size = header.at;
    if (total < header_size)
        job_fail(job, input->name, "a compressed bundle is damaged: it claims to be smaller than its header");
    gfxmc_input stream = {input->name, take_bytes(&header, total - header_size, "its compressed data"),
                          total - header_size};
    uint8_t *bytes = decompress(job, expansion, &stream, method ? ZSTD : ZLIB, size, "a compressed bundle");
    gfxmc_input plain = {input->name, bytes, size};
    if (checksum && checksum != short_md5(bytes, size))
        job_fail(job, input->name, "a compressed bundle is damaged: its checksum does not match");
    if (!HAS_MAGIC(&plain, BUNDLE_MAGIC))
        job_fail(job, input->name, "a compressed bundle is damaged: what it holds is not a bundle");
    Bundle bundle = read_plain(job, &plain);
    bundle.size = version == 1 ? header_size + stream.size : total;
    bundle.decompressed = bytes;
    return bundle;
}

/* ---- Offload binaries: one image, with pairs of strings that describe it ---- */

static const char *take_string(Reader *reader) {
    Reader text = reader_at(reader, take_number(reader, 8));
    const char *start = (const char *)take_bytes(&text, 1, "a string");
    size_t left = text.input->size - text.at + 1;
    if (!memchr(start, 0, left < MAX_ID_SIZE ? left : MAX_ID_SIZE))
        job_fail(reader->job, reader->input->name, "a bundle is damaged: a string has no end");
    return start;
}

static Bundle read_offload_binary(Job *job, const gfxmc_input *input) {
    Reader header = {job, input, sizeof OFFLOAD_BINARY_MAGIC - 1};
    uint64_t version = take_number(&header, 4), size = take_number(&header, 8);
    if (version != 1)
        job_fail(job, input->name, "an offload binary has version %" PRIu64 "; only 1 is known", version);
    Reader whole = reader_at(&header, 0);
    header.input = &(gfxmc_input){input->name, take_bytes(&whole, size, "an offload binary"), size};
    Reader entry = reader_at(&header, take_number(&header, 8));
    take_number(&entry, 8); /* kinds and flags */
    Reader strings = reader_at(&entry, take_number(&entry, 8));
    const char *triple = "", *processor = "";
    for (uint64_t left = take_number(&entry, 8); left; left--) {
        const char *key = take_string(&strings), *value = take_string(&strings);
        triple = strcmp(key, "triple") == 0 ? value : triple;
        processor = strcmp(key, "arch") == 0 ? value : processor;
    }
    Reader image = reader_at(&entry, take_number(&entry, 8));
    uint64_t image_size = take_number(&entry, 8);
    Buffer id = {0};
    buffer_format(job, &id, "%s--%s", triple, processor);
    BundleEntry found = {id.items, take_bytes(&image, image_size, id.items), image_size};
    Bundle bundle = {.size = size};
    *ARRAY_ADD(job, &bundle.entries) = found;
    return bundle;
}

Bundle read_bundle(Job *job, Expansion *expansion, const gfxmc_input *input) {
    if (!is_bundle(input))
        job_fail(job, input->name, "the offload data is damaged: no bundle begins where one should");
    Bundle bundle = HAS_MAGIC(input, BUNDLE_MAGIC)       ? read_plain(job, input)
                    : HAS_MAGIC(input, COMPRESSED_MAGIC) ? read_compressed(job, expansion, input)
                                                         : read_offload_binary(job, input);
    while (bundle.size < input->size && !((const uint8_t *)input->data)[bundle.size])
        bundle.size++;
    return bundle;
}
