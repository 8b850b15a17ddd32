#include "check/checker.h"

#include <stdarg.h>
#include <stdio.h>

#include "support/limits.h"
#include "support/order.h"

bool gfxmc_rule_at(size_t index, gfxmc_rule *out) {
    static const struct {
        char name[24], meaning[88];
    } own[] = {
        [CHECK_MISSING_WAIT] = {"missing-wait", "a register is used while a memory instruction may still hold it"},
        [CHECK_REGISTER_RANGE] = {"register-range", "a register lies outside what the descriptor allocates"},
        [CHECK_SPARE_REGISTER] = {"spare-register",
                                  "a register exists, but the descriptor does not set it aside for this use"},
        [CHECK_COMPILER_HABIT] = {"compiler-habit",
                                  "code often leaves out waits that compilers add but the manual does not ask for"},
        [CHECK_METADATA] = {"metadata", "the metadata disagrees with the descriptor"},
        [CHECK_RUNS_OFF_END] = {"runs-off-end", "control can pass the end of the code"},
        [CHECK_BRANCH_TARGET] = {"branch-target", "a branch goes into an instruction, or out of its section"},
        [CHECK_INVALID_INSTRUCTION] = {"invalid-instruction", "control reaches a word that is no instruction"},
    };
    if (index < CHECK_FIRST_HAZARD) {
        *out =
            (gfxmc_rule){own[index].name, own[index].meaning,
                         index == CHECK_SPARE_REGISTER || index == CHECK_COMPILER_HABIT ? GFXMC_WARNING : GFXMC_ERROR};
    } else if (index < CHECK_COUNT) {
        const Vocable *hazard = &isa_hazards[index - CHECK_FIRST_HAZARD];
        *out = (gfxmc_rule){isa_text + hazard->name, isa_text + hazard->meaning, GFXMC_ERROR};
    }
    return index < CHECK_COUNT;
}

size_t add_text(Checker *checker, const char *format, ...) {
    size_t start = checker->text.count;
    char *room = ARRAY_ROOM(checker->job, &checker->text, GFXMC_MAX_MESSAGE);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(room, GFXMC_MAX_MESSAGE, format, arguments);
    va_end(arguments);
    checker->text.count += strlen(room) + 1;
    return start;
}

void add_fault(Checker *checker, Fault fault) {
    if (checker->faults.count == MAX_FINDINGS)
        job_fail(checker->job, checker->object->elf.input.name, "'%.200s' has too many findings: the limit is %d",
                 checker->extent->name, MAX_FINDINGS);
    *ARRAY_ADD(checker->job, &checker->faults) = fault;
}

RegisterName name_registers(unsigned first, unsigned count) {
    RegisterName name;
    unsigned places = isa_places[first], number = first - (places & PLACE_AGPR   ? REGISTER_AGPR
                                                           : places & PLACE_VGPR ? REGISTER_VGPR
                                                                                 : 0);
    const char *file = places & PLACE_AGPR ? "a" : places & PLACE_VGPR ? "v" : "s";
    if (places & (PLACE_VCC | PLACE_EXEC))
        snprintf(name.text, sizeof name.text, "%s%s", places & PLACE_VCC ? "vcc" : "exec",
                 count > 1   ? ""
                 : first % 2 ? "_hi"
                             : "_lo");
    else if (places & PLACE_HWREG)
        snprintf(name.text, sizeof name.text, "hwreg(%u)", first - REGISTER_HWREG);
    else if (places & (PLACE_M0 | PLACE_LDS_DIRECT | PLACE_ZERO_FLAG))
        snprintf(name.text, sizeof name.text, "%s",
                 places & PLACE_M0             ? "m0"
                 : places & PLACE_LDS_DIRECT   ? "lds_direct"
                 : first == REGISTER_ZERO_FLAG ? "vccz"
                                               : "execz");
    else if (count > 1)
        snprintf(name.text, sizeof name.text, "%s[%u:%u]", file, number, number + count - 1);
    else
        snprintf(name.text, sizeof name.text, "%s%u", file, number);
    return name;
}

/* The texts tell apart faults at one step, and keep them in the order in which they were found. */
static int compare_faults(const void *left, const void *right) {
    const Fault *a = left, *b = right;
    return COMPARE(a->step, b->step) ?: COMPARE(a->message, b->message);
}

/* In code that keeps the compilers' habits, a lapse is a slip. Code with many was written to the manual instead. */
static void sum_up_habits(Checker *checker) {
    enum { MOST_SLIPS = 2 };
    size_t count = 0, kept = 0;
    EACH (fault, checker->faults)
        count += fault->is_habit;
    if (count <= MOST_SLIPS)
        return;
    EACH (fault, checker->faults) {
        if (fault->is_habit && count) {
            char first[GFXMC_MAX_MESSAGE];
            snprintf(first, sizeof first, "%s", checker->text.items + fault->message);
            fault->message = add_text(
                checker,
                "%zu places lack a wait that a compiler would add, but the hardware may not need; the first: %s", count,
                first);
            fault->rule = CHECK_COMPILER_HABIT;
            fault->is_habit = false;
            count = 0;
        }
        if (!fault->is_habit)
            checker->faults.items[kept++] = *fault;
    }
    checker->faults.count = kept;
}

void check_extent(Checker *checker, const Extent *extent, const struct msgpack_object *metadata) {
    gfxmc_code code = code_of_extent(checker->object, extent);
    checker->extent = extent;
    checker->faults.count = checker->text.count = 0;
    buffer_fill(checker->job, &checker->text, 0, 1);
    read_routine(checker->job, &checker->routine, &code, extent);
    classify_steps(checker);
    check_waits(checker);
    check_spacing(checker);
    check_flow(checker);
    if (extent->kernel)
        check_allocation(checker, metadata);
    SORT(checker->faults, compare_faults);
    sum_up_habits(checker);
}
