/* The tables that the generator makes from isa/. They hold offsets, not pointers, so loading them costs nothing. */
#ifndef GFXMC_CORE_ISA_H
#define GFXMC_CORE_ISA_H

#include "core/target.h"

#endif
