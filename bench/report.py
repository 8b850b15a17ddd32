"""The results as a Markdown table and as a chart."""

from html import escape

from measure import Result

HEADING = "| Work | gfxmc | Peer | Result | Goal | Peak memory |\n|---|---|---|---|---|---|"


def rounded(number: float) -> str:
    """To about three digits."""
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def duration(seconds: float) -> str:
    return f"{rounded(seconds * 1e9)} ns" if seconds < 1e-6 else f"{rounded(seconds * 1e3)} ms"


def figure(result: Result) -> float:
    """What the goal speaks of."""
    figures = {"speed-up": result.speed_up, "rate": 1 / result.seconds, "time": result.seconds}
    return 1 / result.speed_up if result.race.judged_by == "slow-down" else figures[result.race.judged_by]


def worded(result: Result, number: float) -> str:
    return {
        "speed-up": f"{number:.3g}x",
        "slow-down": f"{number:.3g}x the time",
        "rate": f"{number / 1e6:.0f} million/s",
        "time": f"{number * 1e3:.2g} ms",
    }[result.race.judged_by]


def meets_goal(result: Result) -> bool:
    goal = result.race.goal
    return goal is None or (
        figure(result) >= goal if result.race.judged_by in ("speed-up", "rate") else figure(result) <= goal
    )


def meets_memory_goal(result: Result) -> bool:
    share, ours, theirs = result.race.memory_goal, result.megabytes, result.peer_megabytes
    return not (share and ours and theirs) or ours <= share * theirs


def table_row(name: str, result: Result) -> str:
    race = result.race
    peer = f"{race.peer_name}, {duration(result.peer_seconds)}" if result.peer_seconds else ""
    goal = worded(result, race.goal) + ("" if meets_goal(result) else ", **missed**") if race.goal else ""
    memory = ""
    if result.megabytes and result.peer_megabytes:
        memory = f"{result.megabytes:.0f} MB, peer {result.peer_megabytes:.0f} MB"
        memory += "" if meets_memory_goal(result) else ", **missed**"
    return f"| {name} | {duration(result.seconds)} | {peer} | {worded(result, figure(result))} | {goal} | {memory} |"


def chart(results: dict[str, Result]) -> str:
    """A bar for each command's speed-up over LLVM, and a tick at its goal."""
    bars = {
        name.replace("`", ""): (result.speed_up, result.race.goal)
        for name, result in results.items()
        if result.race.peer_name.endswith("-22") and result.race.judged_by == "speed-up" and result.race.goal
    }
    left, width, step, top = 290, 380, 22, 36
    scale = width / max((max(bar) for bar in bars.values()), default=1)
    size = f"0 0 {left + width + 50} {top + step * len(bars) + 8}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{size}" font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{left}" y="20" font-weight="bold">Times as fast as LLVM 22, with a tick at the goal</text>',
    ]
    for index, (name, (speed_up, goal)) in enumerate(bars.items()):
        y = top + step * index
        lines += [
            f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{left}" y="{y + 1}" width="{speed_up * scale:.0f}" height="16" fill="#5b9bd5"/>',
            f'<rect x="{left + goal * scale - 1:.0f}" y="{y - 1}" width="2" height="20"/>',
            f'<text x="{left + max(speed_up, goal) * scale + 6:.0f}" y="{y + 13}">{speed_up:.3g}</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
