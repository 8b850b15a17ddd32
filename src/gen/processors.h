/* Generations, processors, features and properties, and the conditions that are made of them. */
#ifndef GFXMC_GEN_PROCESSORS_H
#define GFXMC_GEN_PROCESSORS_H

#include "core/feature_set.h"
#include "gen/source.h"

typedef uint64_t ProcessorSet;
typedef uint16_t GenerationSet;

void read_processors(const Line *lines);
void emit_processors(const Line *lines);

int generation_count(void);
const char *generation_name(int generation);
ProcessorSet processors_of(int generation);

/* A comma-separated list of names and ranges, or `-` for none. */
ProcessorSet to_processors(const Line *line, const char *text);

/* Whether a word that is no feature or tag looks like such a list. */
bool names_processors(const char *text);

/* The same, where it must name whole generations. */
GenerationSet to_generations(const Line *line, const char *text);

/* The feature's number, or -1. */
int find_feature(const char *name);

/* Adds `feature` or `!feature` to a condition. False if there is no such feature. */
bool add_to_condition(Condition *condition, const char *term);

/* The processors that meet the condition in some mode. */
ProcessorSet processors_meeting(const Condition *condition);

/* The condition's index in isa_conditions; 0 is the one that always holds. */
unsigned intern_condition(const Condition *condition);

#endif
