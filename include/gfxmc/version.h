/* The release of gfxmc. */
#ifndef GFXMC_VERSION_H
#define GFXMC_VERSION_H

#include "gfxmc/core.h"

/* The release that these headers belong to, in parts and as text. */
#define GFXMC_VERSION_MAJOR 0
#define GFXMC_VERSION_MINOR 2
#define GFXMC_VERSION_PATCH 0
#define GFXMC_VERSION "0.2.0"

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library that is running, as in GFXMC_VERSION. */
GFXMC_API const char *gfxmc_version(void);

#ifdef __cplusplus
}
#endif

#endif
