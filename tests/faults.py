"""The kinds in which gfxmc differs from LLVM 22 on purpose. Each is a heading of docs/llvm-differences.md."""

import re
from typing import TYPE_CHECKING

from batch import CRASHED, PADDING, Answer

if TYPE_CHECKING:
    from campaign import Case

# LLVM contradicts itself in these, so its answer is no evidence.
CRASH = "LLVM crashes"
NO_WAY_BACK = "Text that does not assemble back"
OTHER_MEANING = "Bytes that mean something else"
CONTRADICTIONS = (CRASH, NO_WAY_BACK, OTHER_MEANING)

_INTEGER_FIELD = r"expected (an integer|a label or|m0 or an inline|an SGPR as s?offset)|must be (from|0 here)|(expected|takes) fi:"
_LEGAL = "A legal instruction refused"

# kind, what was given, and what LLVM and gfxmc say to it
_KNOWN = [
    ("A number that does not fit its field", "", "", _INTEGER_FIELD),
    ("A number that does not fit its field", r"s_setreg_imm32_b32 .*\d[.e]\d", "", "^s_"),
    ("A literal with no room", "", r"^v_.*lit(64)?\(", "refused|needs a literal"),
    ("A broken rule let through", "v_dual_dot2acc_f32_bf16", "::", "bank"),
    ("A modifier that is dropped", r"sext\((?!v)|\|lit", "", ""),
    ("A modifier that is dropped", "", "", "op_sel disagrees|this modifier is given twice"),
    ("An operand that the hardware does not have", "", "^v_dual.*lds_direct", "refused"),
    ("A constant that the hardware reads differently", "bf16", "", "the short form reads an inline real"),
    ("A constant that the hardware reads differently", r"f64.*lit\(\d\.\d", "", ""),
    ("A constant that the hardware reads differently", r"^s_\w*f16 .*\d[.e]\d", "", ""),
    ("An operand that the hardware does not have", "lds_direct", "", "this processor has no register"),
    ("An operand that the hardware does not have", "", r"/\*Invalid register", "expected "),
    ("The high half of a register", "", "refused", r"\.h"),
    (_LEGAL, r"v_dual", "bank", "::"),
    (_LEGAL, r"", "only one unique literal", "^v_"),
    (_LEGAL, "", "scope and th combination", "TH_ATOMIC_NT_RETURN scope:SCOPE_SYS"),
    (_LEGAL, "", "operands are not valid|refused", r"_atomic_\w*_f\d\d a.* sc0"),
    (_LEGAL, r"_[iub]16.*0\.159", "invalid operand|literal operands", "^v_"),
    (_LEGAL, "v_cvt_f32_f16", "literal operands", "^v_"),
    (_LEGAL, r"^v_cmp\w+ (-|\||neg|abs)", "invalid operand|not a valid", r"^v_cmp\w+ vcc"),
]


KINDS = {*CONTRADICTIONS, *(kind for kind, *_ in _KNOWN)}


def kind_of_fault(case: "Case", reassembled: Answer, read_back: Answer) -> str | None:
    """`reassembled` is what LLVM makes of its own text, and `read_back` of its own bytes."""
    ours, theirs = case.ours, case.theirs
    if ours == CRASHED:
        return None
    if theirs == CRASHED:
        return CRASH
    if theirs.code and reassembled.code != theirs.code:
        return NO_WAY_BACK
    if theirs.code and isinstance(case.given, bytes) and not (case.given + PADDING).startswith(theirs.code):
        return NO_WAY_BACK
    if theirs.code and isinstance(case.given, str) and read_back.text != theirs.text and ours.code != theirs.code:
        return OTHER_MEANING
    given = case.given if isinstance(case.given, str) else ""
    for kind, *patterns in _KNOWN:
        if all(re.search(pattern, text) for pattern, text in zip(patterns, (given, theirs.text, ours.text), strict=True)):
            return kind
    return None
