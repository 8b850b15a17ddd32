/* The tables that only the reference reads: the formats' fields, and the properties' names. */
#ifndef GFXMC_GEN_REFERENCE_H
#define GFXMC_GEN_REFERENCE_H

#include "gen/source.h"

void emit_reference(const Line *lines);

#endif
