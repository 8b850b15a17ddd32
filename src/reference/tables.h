/* The generated tables that the core has no use for. */
#ifndef GFXMC_REFERENCE_TABLES_H
#define GFXMC_REFERENCE_TABLES_H

#include "core/target.h"

/* Neighbouring bits of a field. A run with no name holds higher bits of the one before; one with no bits is the end. */
typedef struct FieldRun {
    uint16_t name; /* into isa_field_names, or 0 */
    uint8_t at, count;
    bool is_overlay; /* another name for bits of other fields */
} FieldRun;

typedef struct FormatFields {
    Text format; /* as in Layout; 0 ends the table */
    uint8_t generation;
    uint16_t runs; /* into isa_field_runs */
} FormatFields;

typedef struct PropertyInfo {
    char name[48], meaning[160];
} PropertyInfo;

extern const FormatFields isa_formats[];
extern const FieldRun isa_field_runs[];
extern const char isa_field_names[];
extern const PropertyInfo isa_properties[PROPERTY_COUNT];

#endif
