/* Writing the generated files: isa_ids.h for constants, isa_tables.c for the core's data, and isa_reference.c for
 * the data that only the rest of the library needs. */
#ifndef GFXMC_GEN_OUTPUT_H
#define GFXMC_GEN_OUTPUT_H

#include <stdint.h>

void open_output(const char *folder);

/* From here on, `emit` writes to isa_reference.c. */
void leave_core(void);
void close_output(void);

__attribute__((format(printf, 1, 2))) void emit_id(const char *format, ...);
__attribute__((format(printf, 1, 2))) void emit(const char *format, ...);

/* The offset of `text` in isa_text, where a byte with its length comes before it and a NUL after. */
unsigned intern_text(const char *text);

#endif
