#include "core/target.h"

#include <string.h>

#include "core/message.h"

enum { WAVE32 = 1, WAVE64 = 2 };

const gfxmc_processor *gfxmc_processor_at(size_t index) {
    return index < PROCESSOR_COUNT ? &isa_processors[index].identity : NULL;
}

static void evaluate_conditions(gfxmc_target *target) {
    target->wave_size = has_feature(target, FEATURE_WAVEFRONTSIZE32) ? 32 : 64;
    for (unsigned i = 0; i < CONDITION_COUNT; i++)
        set_put(target->internal.conditions, i, features_meet(target->internal.features, &isa_conditions[i]));
}

void target_for_processor(gfxmc_target *target, unsigned index) {
    const ProcessorInfo *info = &isa_processors[index];
    *target = (gfxmc_target){.processor = &info->identity,
                             .internal = {.index = (uint8_t)index, .generation = info->generation}};
    memcpy(target->internal.features, info->features, sizeof info->features);
    target->xnack = has_feature(target, FEATURE_XNACK_SUPPORT) ? GFXMC_ANY : GFXMC_UNSUPPORTED;
    target->sramecc = has_feature(target, FEATURE_SRAMECC_SUPPORT) ? GFXMC_ANY : GFXMC_UNSUPPORTED;
    evaluate_conditions(target);
}

/* Asking for one wave size replaces the processor's default; asking for both lets the text use either. */
static void request_wave_size(gfxmc_target *target, unsigned wave, bool on) {
    unsigned requested = on ? target->internal.requested_waves | wave : target->internal.requested_waves & ~wave;
    target->internal.requested_waves = (uint8_t)requested;
    bool can_choose = set_has(isa_processors[target->internal.index].features, FEATURE_WAVEFRONTSIZE32);
    set_put(target->internal.features, FEATURE_WAVEFRONTSIZE32, can_choose && requested != WAVE64);
    set_put(target->internal.features, FEATURE_WAVEFRONTSIZE64, !can_choose || (requested & WAVE64));
}

void target_set_feature(gfxmc_target *target, Feature feature, bool on) {
    uint8_t *setting = feature == FEATURE_XNACK ? &target->xnack : feature == FEATURE_SRAMECC ? &target->sramecc : NULL;
    if (setting && *setting != GFXMC_UNSUPPORTED)
        *setting = on ? GFXMC_ON : GFXMC_OFF;
    if (feature == FEATURE_WAVEFRONTSIZE32 || feature == FEATURE_WAVEFRONTSIZE64)
        request_wave_size(target, feature == FEATURE_WAVEFRONTSIZE32 ? WAVE32 : WAVE64, on);
    else
        set_put(target->internal.features, feature, on);
    evaluate_conditions(target);
}

static bool text_is(Text text, const char *name, size_t size) {
    return (uint8_t)isa_text[text - 1] == size && memcmp(isa_text + text, name, size) == 0;
}

static Feature find_feature(const char *name, size_t size) {
    unsigned feature = 0;
    while (feature < FEATURE_COUNT && !text_is(isa_features[feature].name, name, size))
        feature++;
    return (Feature)feature;
}

bool gfxmc_target_set(gfxmc_target *target, const char *feature, bool on) {
    Feature found = find_feature(feature, strlen(feature));
    if (found != FEATURE_COUNT)
        target_set_feature(target, found, on);
    return found != FEATURE_COUNT;
}

bool gfxmc_target_apply(gfxmc_target *target, const char *change, gfxmc_error *error) {
    const char *given = change + (*change == '+' || *change == '-');
    char name[GFXMC_MAX_MESSAGE];
    size_t size = 0;
    for (; given[size] && size < sizeof name - 1; size++)
        name[size] = (char)(given[size] >= 'A' && given[size] <= 'Z' ? given[size] | ' ' : given[size]);
    name[size] = '\0';
    if (gfxmc_target_set(target, name, *change != '-'))
        return true;
    if (error) {
        Suggestions suggestions = {.word = name, .size = size};
        for (unsigned i = 0; i < FEATURE_COUNT; i++)
            consider_name(&suggestions, isa_text + isa_features[i].name);
        Message message = begin_message(error->message);
        say(&message, "unknown feature '%.*s'", quoted_size(size), name);
        say_suggestions(&message, &suggestions);
        error->offset = (size_t)(given - change);
    }
    return false;
}

bool gfxmc_target_has(const gfxmc_target *target, const char *feature) {
    Feature found = find_feature(feature, strlen(feature));
    return found != FEATURE_COUNT && has_feature(target, found);
}

static bool select_processor(gfxmc_target *target, const char *name, size_t size, Message *message) {
    Suggestions suggestions = {.word = name, .size = size};
    for (const ProcessorName *known = isa_processor_names; known < isa_processor_names + PROCESSOR_NAME_COUNT; known++)
        if (text_is(known->name, name, size)) {
            target_for_processor(target, known->processor);
            return true;
        }
    for (unsigned i = 0; i < PROCESSOR_NAME_COUNT; i++)
        consider_name(&suggestions, isa_text + isa_processor_names[i].name);
    say(message, "unknown processor '%.*s'", quoted_size(size), name);
    say_suggestions(message, &suggestions);
    return false;
}

/* One `xnack+` or `sramecc-` of a target ID. */
static bool apply_setting(gfxmc_target *target, const char *text, size_t size, Message *message) {
    Feature feature = size && strchr("+-", text[size - 1]) ? find_feature(text, size - 1) : FEATURE_COUNT;
    if (feature != FEATURE_XNACK && feature != FEATURE_SRAMECC) {
        say(message, "expected xnack+, xnack-, sramecc+ or sramecc-, not '%.*s'", quoted_size(size), text);
        return false;
    }
    if ((feature == FEATURE_XNACK ? target->xnack : target->sramecc) == GFXMC_UNSUPPORTED) {
        say(message, "%s has no %.*s setting", target->processor->name, (int)size - 1, text);
        return false;
    }
    target_set_feature(target, feature, text[size - 1] == '+');
    return true;
}

bool gfxmc_target_init(gfxmc_target *target, const char *name, gfxmc_error *error) {
    gfxmc_error ignored;
    error = error ? error : &ignored;
    Message message = begin_message(error->message);
    for (const char *part = name;;) {
        size_t size = strcspn(part, ":");
        error->offset = (size_t)(part - name);
        if (!(part == name ? select_processor : apply_setting)(target, part, size, &message))
            return false;
        if (!part[size])
            return true;
        part += size + 1;
    }
}
