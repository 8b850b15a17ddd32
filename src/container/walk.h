/* Running a task on each code object of a binary, whatever it is wrapped in. */
#ifndef GFXMC_CONTAINER_WALK_H
#define GFXMC_CONTAINER_WALK_H

#include "gfxmc/binary.h"
#include "support/parallel.h"

/* A task reads the ELF file itself, so `target_id` and `is_linked` are not set for it. */
typedef void CodeObjectTask(Job *job, void *context, const gfxmc_code_object *object, Output *out);

/* Whether the bytes begin as an ELF file, an archive or a bundle. Anything else may be raw code or text. */
bool is_binary(const gfxmc_input *input);

/* Runs the task on each chosen code object, in a job of its own, with output in order. Small ones run side by side;
 * a large one runs alone and gets all the threads, for run_in_order over its functions. If there is no code object,
 * the job ends with an error. `options` may be NULL, and so may `writer` if the task writes nothing. */
void walk_binary(Job *job, const gfxmc_input *input, const gfxmc_walk_options *options, const gfxmc_writer *writer,
                 CodeObjectTask *task, void *context);

#endif
