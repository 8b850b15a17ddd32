"""Building C programs against the library under test."""

import re

from harness import BUILD, ROOT, Case

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/include")


def cached(name: str) -> str:
    return re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


class ProgramCase(Case):
    def build(self, source: object, library: str = "gfxmc") -> str:
        """Returns the program's path. It has the library's sanitizers."""
        sanitizers = [f"-fsanitize={cached('GFXMC_SANITIZE')}"] if cached("GFXMC_SANITIZE") else []
        linking = (f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", f"-l{library}")
        self.tool(cached("CMAKE_C_COMPILER"), "-std=c11", *STRICT, *sanitizers, source, *linking, "-o", "program")
        return "./program"
