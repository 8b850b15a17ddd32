"""The kinds in which gfxmc differs from LLVM 22 on purpose. Each is a heading of docs/llvm-differences.md."""

import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from batch import CRASHED, PADDING, Answer

if TYPE_CHECKING:
    from campaign import Case

# LLVM contradicts itself in these, so its answer is no evidence.
CRASH = "LLVM crashes"
NO_WAY_BACK = "Text that does not assemble back"
LOST_BITS = "Text that leaves out bits"
OTHER_MEANING = "Bytes that mean something else"
CONTRADICTIONS = (CRASH, NO_WAY_BACK, LOST_BITS, OTHER_MEANING)

_CUT = "A number that does not fit its field"
_DROPPED = "A modifier that is dropped"
_MISREAD = "A constant that the hardware reads differently"
_ABSENT = "An operand that the hardware does not have"
_LEGAL = "A legal instruction refused"
_FLAG = "A flag taken for a symbol"
_HIGH_HALF = "The high half of a register"

_INLINE_REAL = r"[ (|-](0\.5|[124]\.0|0\.15915494)"
_NUMBER = re.compile(r"(?<![\w.\[])-?(?:0x[0-9a-f]+|\d+(?:\.\d+)?(?:e\d+)?)\b")


class Rule(NamedTuple):
    """Patterns for what was given, and for LLVM's and gfxmc's answers. An answer that is a refusal begins with `!`."""

    kind: str
    given: str
    theirs: str
    ours: str


_RULES = [
    Rule(_FLAG, "", r", (clamp|glc|slc|dlc|scc|sc[01]|nt|nv|gds|lds|tfe|lwe|da|[ad]16|r128|unorm|offen|idxen|addr64|high|done|compr|vm|row_\w+|scale_offset|matrix_\w+)\b", "^!"),
    Rule(_FLAG, "[^,] scc", ", src_scc", "^!too few"),
    Rule(_HIGH_HALF, "^$", "^!|Lo128", r"(\.h\b|op_sel).* unchecked$|^v_cmp.*\.h\b"),
    Rule(_CUT, "", "^[^!]", r"^!.*(expected (an integer|a label or|an SGPR as s?offset)|must be (from|0 here)|(expected|takes) fi:|does not fit|needs a literal)"),
    Rule(_CUT, r"^s_setreg_imm32_b32 .*\d[.e]\d|^v_cmpx?_class_f16\w* .*0x[0-9a-f]{8}", "^[^!]", "^[^!]"),
    Rule("A literal with no room", "", r"^v_.*lit(64)?\(", "^!(refused|this needs a literal)"),
    Rule("A broken rule let through", "v_dual_dot2acc_f32_bf16", "::", "^!.*bank"),
    Rule(_DROPPED, r"sext\(", r"^[^!](?!.*sext)", ""),
    Rule(_DROPPED, r"\|lit|abs\(lit", r"^[^!](?!.*\|lit)", r"lit\(|^!"),
    Rule(_DROPPED, r"^v_cvt_f16_(fp|bf)8.*op_sel:\[1", "^[^!]", r"^v_(?!.*op_sel:\[1)"),
    Rule(_DROPPED, "^v_dot4_f32.*neg_", r"^v_(?!.*neg_\w+:\[(1|0,1))", "^!neg_.. sets a bit"),
    Rule(_DROPPED, "^image_.* clamp", "^image_(?!.*clamp)", "^!"),
    Rule(_DROPPED, "", "^[^!]", "^!(op_sel disagrees|this modifier is given twice)"),
    Rule(_MISREAD, "bf16", "^[^!]", "^!the short form reads an inline real"),
    Rule(_MISREAD, r"f64.*lit\(\d\.\d", "^[^!]", "^[^!]"),
    Rule(_MISREAD, r"^s_\w*f16 .*\d[.e]\d", "^[^!]", ""),
    Rule(_ABSENT, "", "^v_dual.*lds_direct", "^!"),
    Rule(_ABSENT, "lds_direct", "^[^!]", "^!this processor has no register"),
    Rule(_ABSENT, "", r"/\*Invalid ", "^!expected "),
    Rule(_ABSENT, "^s_(wakeup_|get_)?barrier", "^[^!]", "^!expected m0 or an inline"),
    Rule(_ABSENT, "^v_cvt_scalef32_sr_pk_fp4_f32", "^[^!]", "^!expected 2 VGPRs"),
    Rule(_LEGAL, "v_dual", "^!.*bank", "::"),
    Rule(_LEGAL, "v_dual_dot2acc_f32_bf16", "^!invalid VOPDY", "::"),
    Rule(_LEGAL, r"^v_dual\w+_e64", "^!e64 variant", "::"),
    Rule(_LEGAL, r"v_dual.*(neg\(|abs\(|\|)", "^!(not a valid operand|ABS not allowed)", "::"),
    Rule(_LEGAL, "v_dual_dot2acc", "^!", r"dot2acc\w+ v\d+," + _INLINE_REAL),
    Rule(_LEGAL, "", "^!only one unique literal", "^v_"),
    Rule(_LEGAL, "", "^!scope and th combination", "TH_ATOMIC_NT_RETURN scope:SCOPE_SYS"),
    Rule(_LEGAL, "", "^!(operands are not valid|refused)", r"_atomic_\w*_f\d\d a.* sc0"),
    Rule(_LEGAL, r"0\.159|0x3", "^!(invalid operand for|literal operands)", r"^v_(\w*_[iub]16|\w+_(sdwa|dpp)|dual_\w+_f64|\w*(mfma|wmma)).*" + _INLINE_REAL),
    Rule(_LEGAL, "^v_wmma.*0xffff", "^!invalid operand for", r", -\d"),
    Rule(_LEGAL, "^$", r"^v_wmma_i32.*0\.15915494309189532", r"0\.15915494"),
    Rule(_LEGAL, r"^v_ldexp_f16.*sext\([-\d]", "^!failed parsing operand", "_sdwa"),
    Rule(_LEGAL, "v_cvt_f32_f16", "^!literal operands", "^v_"),
    Rule(_LEGAL, "_bf16.*1e10", "^!invalid operand for", "0x5015"),
    Rule(_LEGAL, r"^v_(dot\d(c|acc)|pk_fmac)_.*lit(64)?\(", "^!(failed parsing operand|lit64 is not)", "^v_"),
    Rule(_LEGAL, r"^v_cmp\w+ (?!vcc)(-|\||neg|abs|lit|.* row_(half_)?mirror)", "^!(invalid operand|not a valid|failed parsing|lit64 is not)", r"^v_cmp\w+ vcc"),
]

KINDS = {*CONTRADICTIONS, *(rule.kind for rule in _RULES)}


class Evidence(NamedTuple):
    reassembled: Answer
    """What LLVM makes of its own text."""
    read_back: Answer
    """What LLVM makes of its own bytes."""
    our_reading: Answer
    """What gfxmc makes of LLVM's bytes."""


def _numbers(text: str) -> Counter[int | str]:
    return Counter(number if re.fullmatch(r"[-\d]+[.e].*", number) else int(number, 0) for number in _NUMBER.findall(text))


def _applies(rule: Rule, case: "Case", evidence: Evidence) -> bool:
    given = case.given if isinstance(case.given, str) else ""
    answers = [answer.text if answer.code else "!" + answer.text for answer in (case.theirs, case.ours)]
    if rule.kind == _CUT and _numbers(given) <= _numbers(evidence.read_back.text):
        return False
    return all(re.search(pattern, text) for pattern, text in zip(rule[1:], (given, *answers), strict=True))


def _contradiction(case: "Case", evidence: Evidence) -> str | None:
    ours, theirs = case.ours, case.theirs
    if not theirs.code:
        return CRASH if theirs == CRASHED else None
    if evidence.reassembled.code != theirs.code:
        return NO_WAY_BACK
    if isinstance(case.given, str):
        return OTHER_MEANING if evidence.read_back.text != theirs.text and ours.code != theirs.code else None
    # The bits that LLVM passed over must be the cause: without them, gfxmc gives another answer, or LLVM gives ours.
    is_cause = evidence.our_reading.text != ours.text or evidence.read_back.text == ours.text
    return LOST_BITS if is_cause and not (case.given + PADDING).startswith(theirs.code) else None


def kind_of_fault(case: "Case", evidence: Evidence) -> str | None:
    if case.ours == CRASHED:
        return None
    kind = next((rule.kind for rule in _RULES if _applies(rule, case, evidence)), None)
    # A symbol's bytes are never read back as its name, which is no contradiction.
    return kind if kind == _FLAG else _contradiction(case, evidence) or kind
