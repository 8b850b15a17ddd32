#include "gfxmc/version.h"

const char *gfxmc_version(void) {
    return GFXMC_VERSION;
}
