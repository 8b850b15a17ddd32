/* C++ names as people write them. */
#ifndef GFXMC_SUPPORT_DEMANGLE_H
#define GFXMC_SUPPORT_DEMANGLE_H

#include "support/array.h"

/* Adds the demangled name, or the name itself if it is not mangled or is past the limits. */
void add_demangled(Job *job, Buffer *out, const char *name);

/* Whether a shell pattern matches the name as it is, demangled, or demangled and without its parameters. */
bool name_matches(Job *job, Buffer *scratch, const char *pattern, const char *name);

#endif
