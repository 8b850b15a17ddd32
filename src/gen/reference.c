#include "gen/reference.h"

#include <string.h>

#include "gen/formats.h"
#include "gen/output.h"
#include "gen/pool.h"

static Pool run_pool = {.declaration = "FieldRun isa_field_runs[]"};
static Pool name_pool = {.declaration = "char isa_field_names[]"};

static unsigned add_name(const char *name) {
    const char *letters = "";
    for (const char *at = name; *at; at++)
        letters = format("%s'%c',", letters, *at);
    return pool_add(&name_pool, joined(letters, "", "0"), (unsigned)strlen(name) + 1);
}

/* Each field's bits, as runs of neighbours. An empty run ends the format. */
static unsigned add_fields(const Format *encoding) {
    const char *text = "";
    unsigned count = 1;
    EACH_ITEM (const Field, field, encoding->fields) {
        const BitList *bits = &field->bits;
        for (int first = 0, end = 1; first < bits->count && field->use != BIT_FOREIGN; first = end++, count++) {
            while (end < bits->count && bits->at[end] == bits->at[end - 1] + 1)
                end++;
            text = format("%s{%u,%d,%d,%d},", text, first ? 0 : add_name(field->name), bits->at[first], end - first,
                          field->overlay);
        }
    }
    return pool_add(&run_pool, joined(text, "", "{0}"), count);
}

void emit_reference(const Line *lines) {
    add_name("");
    emit("#include \"reference/tables.h\"\nconst FormatFields isa_formats[] = {\n");
    for (int i = 0; format_at(i); i++)
        emit("{%u,%d,%u},\n", intern_text(format_at(i)->title), format_at(i)->generation, add_fields(format_at(i)));
    emit("{0}};\n");
    emit_pool(&run_pool);
    emit_pool(&name_pool);
    emit("const PropertyInfo isa_properties[] = {\n");
    EACH_STATEMENT (line, lines, "property")
        emit("{\"%s\",\"%s\"},\n", word_at(line, 1), quoted_at(line, line->count - 1));
    emit("};\n");
}
