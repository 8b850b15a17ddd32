/* Turns the description under isa/ into constant tables: gfxmc-gen OUTPUT_FOLDER FILE... */
#include "gen/hazards.h"
#include "gen/indexes.h"
#include "gen/output.h"
#include "gen/reference.h"
#include "gen/words.h"

static void check_statements(const Line *lines) {
    static const char keywords[] = "generation,processor,feature,mode,property,registers,keyword,names,type,tag,trait,"
                                   "define,format,syntax,roles,imply,variant,form,family,table,"
                                   "group,place,counter,queues,hazard";
    for (const Line *line = lines; line; line = line->next)
        if (!line->indented && !lists(keywords, line->words[0]))
            fail(line, "unknown statement '%s'; the rows of a block are indented", line->words[0]);
}

int main(int argc, char **argv) {
    if (argc < 3)
        fail(NULL, "usage: gfxmc-gen OUTPUT_FOLDER FILE...");
    const Line *lines = read_description(argv + 2, argc - 2);
    check_statements(lines);
    read_processors(lines);
    read_vocabulary(lines);
    read_classes(lines);
    open_output(argv[1]);
    emit_words(lines);
    Forms forms = make_forms(lines);
    emit_forms();
    emit_indexes(&forms);
    emit_vocabulary();
    emit_processors(lines);
    leave_core();
    emit_hazards(lines);
    emit_reference(lines);
    close_output();
    return 0;
}
