/* Control that goes where it cannot have been meant to: off the end, into an instruction, or into data. */
#include <inttypes.h>

#include "check/checker.h"

static bool is_padding(const Checker *checker, uint32_t index) {
    const Step *step = &checker->routine.steps.items[index];
    return in_group(step, GROUP_NOP) || in_group(step, GROUP_CODE_END) ||
           (checker->extent->size && checker->routine.sites.items[index].offset >= checker->extent->size);
}

/* A compiler writes nothing after a call or a trap that does not come back, and nothing for a path that is never
 * taken: so only falling off the last instruction counts, not a branch to the end. */
static void report_run_off(Checker *checker, uint32_t last) {
    const Routine *routine = &checker->routine;
    while (last && is_padding(checker, last))
        last--;
    const Site *site = &routine->sites.items[last];
    if (!checker->extent->is_named || site->flow == GFXMC_FLOW_CALL ||
        in_group(&routine->steps.items[last], GROUP_TRAP) ||
        (!checker->extent->kernel && (site->flow == GFXMC_FLOW_JUMP || site->flow == GFXMC_FLOW_END)))
        return;
    add_fault(checker,
              (Fault){last, NOWHERE, CHECK_RUNS_OFF_END,
                      .message = add_text(checker, "control can run off the end of the %s after this instruction",
                                          checker->extent->kernel ? "kernel" : "function"),
                      .note = add_text(checker, "end it with %s", checker->extent->kernel ? "s_endpgm" : "a return")});
}

static void check_target(Checker *checker, uint32_t index) {
    const Routine *routine = &checker->routine;
    const Site *site = &routine->sites.items[index];
    const Extent *extent = checker->extent;
    uint32_t inside = step_at(routine, site->target);
    uint64_t section_size = checker->object->elf.sections[extent->section].size;
    Fault fault = {.step = index, inside, CHECK_BRANCH_TARGET};
    if (inside != NOWHERE) {
        fault.message = add_text(checker, "this branch goes into the middle of an instruction");
        fault.note = add_text(checker, "it lands %" PRId64 " bytes into this one",
                              site->target - routine->sites.items[inside].offset);
    } else if (in_group(&routine->steps.items[index], GROUP_CONTROL) &&
               extent->start + (uint64_t)site->target > section_size) {
        fault.message = add_text(checker, "this branch goes out of its section");
    } else if (extent->kernel && (uint64_t)site->target == routine->code.size && !extent->may_run_on) {
        fault.rule = CHECK_RUNS_OFF_END;
        fault.message = add_text(checker, "this branch goes past the last instruction of the kernel");
    }
    if (fault.message)
        add_fault(checker, fault);
}

void check_flow(Checker *checker) {
    const Routine *routine = &checker->routine;
    EACH (block, routine->blocks) {
        const Site *site = last_site(routine, block);
        uint32_t last = block->end - 1;
        const Step *step = &routine->steps.items[last];
        if (!block->is_certain)
            continue;
        bool falls_off =
            block->end == routine->steps.count && site->flow != GFXMC_FLOW_JUMP && site->flow != GFXMC_FLOW_END;
        bool is_invalid = in_group(step, GROUP_INVALID);
        if (site->has_target && block->successors[TAKEN] == NOWHERE)
            check_target(checker, last);
        if ((falls_off && !checker->extent->may_run_on) || in_group(step, GROUP_CODE_END) ||
            (is_invalid && is_padding(checker, last)))
            report_run_off(checker, last);
        else if (is_invalid)
            add_fault(checker,
                      (Fault){last, NOWHERE, CHECK_INVALID_INSTRUCTION,
                              .message = add_text(checker, "control reaches a word that is no instruction of %s",
                                                  routine->code.target.processor->name)});
    }
}
