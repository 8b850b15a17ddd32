/* Memory for a large buffer that is about to be filled from end to end. */
#ifndef GFXMC_SUPPORT_LARGE_H
#define GFXMC_SUPPORT_LARGE_H

#include "support/job.h"

enum { HUGE_PAGE = 2 << 20 };

/* As job_resize(job, NULL, size), but in huge pages if the system has them: faults cost more than the filling. */
void *job_large(Job *job, size_t size);

#endif
