/* Turns the description under isa/ into constant tables: gfxmc-gen OUTPUT_FOLDER FILE... */
#include "gen/output.h"
#include "gen/processors.h"

int main(int argc, char **argv) {
    if (argc < 3)
        fail(NULL, "usage: gfxmc-gen OUTPUT_FOLDER FILE...");
    const Line *lines = read_description(argv + 2, argc - 2);
    read_processors(lines);
    open_output(argv[1]);
    emit_processors(lines);
    close_output();
    return 0;
}
