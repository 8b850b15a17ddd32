/* The dependency file that make and ninja read. */
#ifndef GFXMC_CLI_MAKE_RULE_H
#define GFXMC_CLI_MAKE_RULE_H

#include "cli/command.h"

typedef struct MakeRule {
    Words targets;      /* written as they are */
    const char *output; /* the target, if there are none of those */
    Words sources, includes;
    bool phony_includes; /* each gets an empty rule, so that make goes on once it is deleted */
} MakeRule;

Buffer print_make_rule(Job *job, const MakeRule *rule);

#endif
