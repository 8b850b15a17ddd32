/* Faults on their way from the threads that find them to the caller of gfxmc_check. */
#ifndef GFXMC_CHECK_FINDINGS_H
#define GFXMC_CHECK_FINDINGS_H

#include "asm/source_map.h"
#include "check/checker.h"
#include "support/parallel.h"

/* Adds the checker's faults to `out`, as records that hold no pointers. */
void write_records(const Checker *checker, const bool allowed[CHECK_COUNT], Output *out);

/* Turns records into findings and hands them over. `source` is NULL for a binary. */
void deliver_records(Job *job, const gfxmc_input *records, Assembler *source, const gfxmc_check_options *options);

#endif
