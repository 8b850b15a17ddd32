/* Working out a kernel's resources from its descriptor and its metadata. */
#ifndef GFXMC_INFO_KERNEL_INFO_H
#define GFXMC_INFO_KERNEL_INFO_H

#include "container/kernels.h"
#include "gfxmc/info.h"
#include "support/table.h"

typedef struct Survey {
    CodeObject object;
    Table metadata; /* each kernel's map, by the name of its descriptor */
    Buffer name;
    ARRAY(gfxmc_argument) arguments;
} Survey;

Survey begin_survey(Job *job, const gfxmc_input *input);

/* The result points into the survey, and holds until the next call. */
gfxmc_kernel_info survey_kernel(Job *job, Survey *survey, const Kernel *kernel, bool with_arguments);

#endif
