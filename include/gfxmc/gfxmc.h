/* All of gfxmc. Any number of threads may call it at once, and it never prints, exits or touches a file. */
#ifndef GFXMC_GFXMC_H
#define GFXMC_GFXMC_H

#include "gfxmc/assemble.h"
#include "gfxmc/binary.h"
#include "gfxmc/check.h"
#include "gfxmc/common.h"
#include "gfxmc/core.h"
#include "gfxmc/disassemble.h"
#include "gfxmc/hex.h"
#include "gfxmc/info.h"
#include "gfxmc/isa.h"
#include "gfxmc/link.h"
#include "gfxmc/listing.h"
#include "gfxmc/lower.h"
#include "gfxmc/text.h"
#include "gfxmc/version.h"

#endif
