/* Files for the linker, parted by "NEXT". Each is assembled if it is source, so that changes can leave it valid.
 * The result must be readable, and the same each time. */
#define _GNU_SOURCE
#include "common.h"

enum { MOST_FILES = 8 };

static gfxmc_link_options choose_options(Trial *trial) {
    static const bool every_archive[MOST_FILES] = {true, true, true, true, true, true, true, true};
    gfxmc_link_options options = {.gc_sections = choose(trial, 1)};
    options.symbolic = choose(trial, 1);
    options.no_undefined = choose(trial, 1);
    options.strip_debug = choose(trial, 1);
    options.strip_all = choose(trial, 1);
    options.whole_archive = choose(trial, 1) ? every_archive : NULL;
    options.soname = choose(trial, 1) ? "a.so" : NULL;
    options.build_id = choose(trial, 1) ? GFXMC_BUILD_ID_FAST : GFXMC_BUILD_ID_NONE;
    return options;
}

void fuzz(Trial *trial) {
    gfxmc_input files[MOST_FILES];
    gfxmc_bytes objects[MOST_FILES] = {0}, first, second = {0};
    size_t count = 0;
    const char *at = trial->input.data, *end = at + trial->input.size;
    for (const char *mark = at; mark && count < MOST_FILES; count++) {
        mark = memmem(at, (size_t)(end - at), "NEXT", 4);
        gfxmc_input file = {"part", at, (size_t)((mark ? mark : end) - at)};
        gfxmc_assemble_options options = {.output = GFXMC_OBJECT, .target = &trial->target};
        bool is_source = file.size && *at == '.' && assembles(file, options, &objects[count]);
        files[count] = is_source ? input_of(objects[count]) : file;
        at = mark ? mark + 4 : end;
    }
    gfxmc_link_options options = choose_options(trial);
    if (succeeded(gfxmc_link(files, count, &options, &reporter, &first))) {
        require_readable(input_of(first));
        REQUIRE(succeeded(gfxmc_link(files, count, &options, &reporter, &second)));
        REQUIRE(same_bytes(input_of(first), input_of(second)));
    }
    gfxmc_bytes_free(&first);
    gfxmc_bytes_free(&second);
    while (count)
        gfxmc_bytes_free(&objects[--count]);
}
