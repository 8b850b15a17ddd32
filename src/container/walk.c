#include "container/walk.h"

#include "container/bundle.h"
#include "container/elf_file.h"
#include "support/limits.h"

enum { LARGE_OBJECT = 512 << 10, BATCH_BYTES = 16 << 20 };

typedef struct Walk {
    Job *job;
    const gfxmc_input *input;
    gfxmc_walk_options options;
    CodeObjectTask *task;
    void *context;
    Output out;
    gfxmc_target wanted;
    Buffer passed_over;             /* the target IDs that did not suit */
    ARRAY(gfxmc_code_object) batch; /* small code objects that will run side by side */
    ARRAY(void *) decompressed;     /* whole bundles that the batch may point into */
    size_t batch_bytes, object_count, bundle_count, position;
    Expansion expansion;
    bool saw_bitcode;
} Walk;

bool is_binary(const gfxmc_input *input) {
    return is_elf(input) || is_archive(input) || is_bundle(input);
}

/* ---- Batches ---- */

static void run_one(Job *job, void *context, size_t index, Output *out) {
    const Walk *walk = context;
    walk->task(job, walk->context, &walk->batch.items[index], out);
}

static void show_progress(const Walk *walk) {
    if (walk->options.progress)
        walk->options.progress(walk->options.context, walk->position, walk->input->size);
}

static void run_batch(Walk *walk) {
    if (walk->batch.count) {
        run_in_order(walk->job, &walk->out, walk->batch.count, run_one, walk);
        show_progress(walk);
    }
    while (walk->decompressed.count)
        job_free(walk->job, walk->decompressed.items[--walk->decompressed.count]);
    walk->batch.count = walk->batch_bytes = 0;
}

/* Bytes that were decompressed have no place in the input, and leave the position as it is. */
static void move_to(Walk *walk, const void *data, size_t offset) {
    uintptr_t position = (uintptr_t)data + offset - (uintptr_t)walk->input->data;
    if (position <= walk->input->size && position > walk->position)
        walk->position = position;
}

/* ---- Choosing by processor ---- */

static bool settings_agree(unsigned ours, unsigned theirs) {
    return ours == theirs || ours == GFXMC_ANY || theirs == GFXMC_ANY;
}

static bool suits(Walk *walk, const gfxmc_input *input) {
    if (!walk->options.processor)
        return true;
    ElfFile file = read_elf(walk->job, input);
    gfxmc_target target;
    if (!find_target(walk->job, &file, &target))
        return false;
    if (target.processor == walk->wanted.processor && settings_agree(target.xnack, walk->wanted.xnack) &&
        settings_agree(target.sramecc, walk->wanted.sramecc))
        return true;
    char id[MAX_TARGET_ID];
    Buffer *list = &walk->passed_over;
    size_t before = list->count;
    buffer_format(walk->job, list, " %s,", format_target_id(&target, id));
    if (strstr(list->items, list->items + before) < list->items + before)
        list->items[list->count = before] = '\0';
    return false;
}

static void add_code_object(Walk *walk, gfxmc_code_object object) {
    if (!suits(walk, &object.file))
        return;
    bool runs_alone = object.file.size >= LARGE_OBJECT;
    if (runs_alone)
        run_batch(walk);
    object.index = walk->object_count++;
    *ARRAY_ADD(walk->job, &walk->batch) = object;
    walk->batch_bytes += object.file.size;
    move_to(walk, object.file.data, object.file.size);
    if (runs_alone || walk->batch_bytes >= BATCH_BYTES)
        run_batch(walk);
}

/* ---- Unwrapping. Each step passes on what it knows of the code objects below it. ---- */

static void unwrap(Walk *walk, gfxmc_code_object place, unsigned depth);

static void unwrap_entry(Walk *walk, gfxmc_code_object place, const BundleEntry *entry, unsigned depth) {
    const char *dashes = strstr(entry->id, "--");
    Buffer name = {0};
    buffer_format(walk->job, &name, "%s(%zu:%s)", place.file.name ? place.file.name : "", place.bundle,
                  dashes ? dashes + 2 : entry->id);
    place.file = (gfxmc_input){name.items, entry->data, entry->size};
    place.bundle_id = entry->id;
    if (strstr(entry->id, "amdhsa--gfx") && entry->size && !is_binary(&place.file) && !is_bitcode(&place.file))
        job_say(walk->job, GFXMC_WARNING, name.items, "this entry of the bundle is not an ELF file, and is left out");
    unwrap(walk, place, depth + 1);
}

static void unwrap_bundles(Walk *walk, gfxmc_code_object place, unsigned depth) {
    for (gfxmc_input rest = place.file; rest.size;) {
        Bundle bundle = read_bundle(walk->job, &walk->expansion, &rest);
        place.bundle = walk->bundle_count++;
        move_to(walk, rest.data, 0);
        for (size_t i = 0; i < bundle.entries.count; i++)
            unwrap_entry(walk, place, &bundle.entries.items[i], depth);
        if (bundle.decompressed) {
            *ARRAY_ADD(walk->job, &walk->decompressed) = bundle.decompressed;
            for (size_t i = 0; i < bundle.entries.count; i++)
                walk->batch_bytes += bundle.entries.items[i].size;
            if (walk->batch_bytes >= BATCH_BYTES || !walk->batch.count)
                run_batch(walk);
        }
        job_free(walk->job, bundle.entries.items);
        rest = (gfxmc_input){rest.name, (const char *)rest.data + bundle.size, rest.size - bundle.size};
    }
}

static void unwrap_host_file(Walk *walk, gfxmc_code_object place, unsigned depth) {
    ElfFile file = read_elf(walk->job, &place.file);
    size_t magic_size = strlen(BUNDLE_MAGIC), bundle = SIZE_MAX;
    for (const ElfSection *section = file.sections; section < file.sections + file.section_count; section++) {
        bool is_entry = strncmp(section->name, BUNDLE_MAGIC, magic_size) == 0;
        bool is_fat = strcmp(section->name, ".hip_fatbin") == 0 || strcmp(section->name, ".llvm.offloading") == 0;
        if (!section->data || !(is_entry || is_fat))
            continue;
        place.file = (gfxmc_input){file.input.name, section->data, section->size};
        if (is_fat) {
            unwrap_bundles(walk, place, depth);
        } else { /* a bundled host object keeps each entry in a section */
            place.bundle = bundle = bundle == SIZE_MAX ? walk->bundle_count++ : bundle;
            unwrap_entry(walk, place, &(BundleEntry){section->name + magic_size, section->data, section->size}, depth);
        }
    }
}

static void unwrap_archive(Walk *walk, gfxmc_code_object place, unsigned depth) {
    ArchiveMembers members = read_archive(walk->job, &place.file);
    for (size_t i = 0; i < members.count; i++) {
        place.file = members.items[i].file;
        place.member = members.items[i].name;
        unwrap(walk, place, depth + 1);
    }
}

static void unwrap(Walk *walk, gfxmc_code_object place, unsigned depth) {
    if (depth > MAX_WRAPPINGS)
        job_fail(walk->job, place.file.name, "archives and bundles are nested more than %d deep", MAX_WRAPPINGS);
    place.is_whole_file = depth == 0;
    if (is_gpu_elf(&place.file))
        add_code_object(walk, place);
    else if (is_elf(&place.file))
        unwrap_host_file(walk, place, depth);
    else if (is_archive(&place.file))
        unwrap_archive(walk, place, depth);
    else if (is_bundle(&place.file))
        unwrap_bundles(walk, place, depth);
    else
        walk->saw_bitcode |= is_bitcode(&place.file);
}

static _Noreturn void explain_no_code(const Walk *walk) {
    const gfxmc_input *input = walk->input;
    if (walk->passed_over.count)
        job_fail(walk->job, input->name, "no code object is for %s; the file has%.*s", walk->options.processor,
                 (int)walk->passed_over.count - 1, walk->passed_over.items);
    if (walk->saw_bitcode)
        job_fail(walk->job, input->name, "the file holds LLVM bitcode, and no machine code for an AMD GPU");
    if (is_binary(input))
        job_fail(walk->job, input->name, "the file holds no code for an AMD GPU");
    job_fail(walk->job, input->name,
             input->size ? "this is not an ELF file, an archive or an offload bundle" : "the file is empty");
}

void walk_binary(Job *job, const gfxmc_input *input, const gfxmc_walk_options *options, const gfxmc_writer *writer,
                 CodeObjectTask *task, void *context) {
    Walk walk = {.job = job, .input = input, .task = task, .context = context, .expansion.input_size = input->size};
    walk.options = options ? *options : walk.options;
    walk.out = (Output){.writer = writer ? *writer : walk.out.writer, .threads = walk.options.threads};
    gfxmc_error error;
    if (walk.options.processor && !gfxmc_target_init(&walk.wanted, walk.options.processor, &error))
        job_fail(job, NULL, "%s", error.message);
    unwrap(&walk, (gfxmc_code_object){.file = *input}, 0);
    walk.position = input->size;
    if (walk.batch.count)
        run_batch(&walk);
    else
        show_progress(&walk);
    if (!walk.object_count)
        explain_no_code(&walk);
}
