/* What the target adds to the assembly language. */
#ifndef GFXMC_ASM_AMDGPU_H
#define GFXMC_ASM_AMDGPU_H

#include "asm/assembler.h"

extern const Directive amdgpu_directives[];

/* The function that expressions call by this name, or NULL. */
const Function *amdgpu_function(Span name);

/* Before the first statement. The processor may not be known yet. */
void amdgpu_begin(Assembler *as);

/* After the last statement: emits what is still due, and fills in as->header. */
void amdgpu_end(Assembler *as);

/* After layout, when every symbol has its value: the last checks. */
void amdgpu_check(Assembler *as);

#endif
