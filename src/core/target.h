/* Processors, and the questions that code may ask about a target: its features and properties, never its name. */
#ifndef GFXMC_CORE_TARGET_H
#define GFXMC_CORE_TARGET_H

#include "core/feature_set.h"
#include "gfxmc/core.h"
#include "isa_ids.h"

/* An offset into isa_text. The byte before it holds the length, and a NUL ends it. */
typedef uint32_t Text;

typedef struct ProcessorInfo {
    gfxmc_processor identity;
    uint8_t generation;
    uint64_t features[FEATURE_WORDS];
    uint32_t properties[PROPERTY_COUNT];
} ProcessorInfo;

typedef struct ProcessorName {
    Text name;
    uint8_t processor;
} ProcessorName;

typedef struct FeatureInfo {
    Text name, meaning;
    bool is_mode;
} FeatureInfo;

extern const char isa_text[];
extern const Text isa_generation_names[GENERATION_COUNT];
extern const ProcessorInfo isa_processors[PROCESSOR_COUNT];
extern const ProcessorName isa_processor_names[PROCESSOR_NAME_COUNT];
extern const FeatureInfo isa_features[FEATURE_COUNT];
extern const Condition isa_conditions[CONDITION_COUNT];

static inline bool has_feature(const gfxmc_target *target, Feature feature) {
    return set_has(target->internal.features, feature);
}

static inline bool meets_condition(const gfxmc_target *target, unsigned condition) {
    return set_has(target->internal.conditions, condition);
}

static inline uint32_t target_property(const gfxmc_target *target, Property property) {
    return isa_processors[target->internal.index].properties[property];
}

static inline Generation generation_of(const gfxmc_target *target) {
    return (Generation)target->internal.generation;
}

/* The processor isa_processors[index], in its default modes. */
void target_for_processor(gfxmc_target *target, unsigned index);
void target_set_feature(gfxmc_target *target, Feature feature, bool on);

#endif
