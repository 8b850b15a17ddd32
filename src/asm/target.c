#include "asm/target.h"

#include "asm/directives.h"

static System system_named(Span word) {
    return span_is(word, "amdhsa")   ? SYSTEM_AMDHSA
           : span_is(word, "amdpal") ? SYSTEM_AMDPAL
           : span_is(word, "mesa3d") ? SYSTEM_MESA3D
                                     : SYSTEM_NONE;
}

/* Parts that are missing or empty become "unknown", but only up to the last one given, as in LLVM. */
void set_triple(Assembler *as, Span triple) {
    Span parts[4] = {SPAN(""), SPAN(""), SPAN(""), SPAN("")};
    size_t count = 0;
    for (const char *at = triple.text, *end = at + triple.size, *dash = at; dash && count < 4; count++) {
        dash = count < 3 ? memchr(at, '-', (size_t)(end - at)) : NULL;
        parts[count] = (Span){at, (size_t)((dash ? dash : end) - at)};
        at = dash ? dash + 1 : end;
    }
    if (!span_is(parts[0], "amdgcn"))
        fail_at(as, as->statement, "the triple '%.*s' is not for amdgcn, the only architecture here", QUOTED(triple));
    if (count == 2 && system_named(parts[1])) {
        parts[count++] = parts[1];
        parts[1].size = 0;
    }
    as->system = system_named(parts[2]);
    Buffer text = {0};
    for (size_t i = 0; i < 4; i++) {
        Span part = parts[i].size || i >= count ? parts[i] : SPAN("unknown");
        buffer_add(as->job, &text, part.text, part.size);
        *ARRAY_ADD(as->job, &text) = i < 3 ? '-' : '\0';
    }
    as->triple = text.items;
}

void set_target(Assembler *as, const gfxmc_target *target) {
    as->target = *target;
    gfxmc_error error;
    for (const char *const *feature = as->options->features; feature && *feature; feature++)
        if (!gfxmc_target_apply(&as->target, *feature, &error))
            report(as, GFXMC_WARNING, (Place){0}, "ignoring %s", error.message);
    define_target_symbols(as);
}

void adopt_target(Assembler *as, const gfxmc_target *target, Span triple) {
    if (!as->options->triple)
        set_triple(as, triple);
    set_target(as, target);
}

const gfxmc_target *require_target(Assembler *as) {
    if (!as->target.processor)
        give_up(as, "no processor is named: give -mcpu, or begin the source with .amdgcn_target");
    return &as->target;
}
