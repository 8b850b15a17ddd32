"""What the tests of the command share: running it, a scratch folder, and LLVM 22 as the oracle."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GFXMC = Path(os.environ.get("GFXMC", ROOT / "build/gfxmc")).resolve()
BUILD = GFXMC.parent
HSA = "-triple=amdgcn-amd-amdhsa"


def needs(*tools: str):
    """Decorates a test or a class, to skip it visibly unless these programs (llvm-mc-22, ...) are installed."""
    missing = [tool for tool in tools if not shutil.which(tool)]
    return unittest.skipIf(missing, f"not installed: {', '.join(missing)}")


class Case(unittest.TestCase):
    """Each test has an empty folder, in which its programs run."""

    maxDiff = None
    timeout = 120

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def run_program(self, *command: object, stdin: str | bytes = b"") -> subprocess.CompletedProcess[bytes]:
        given = stdin.encode() if isinstance(stdin, str) else stdin
        words = [str(word) for word in command]
        return subprocess.run(
            words, input=given, cwd=self.folder, capture_output=True, timeout=self.timeout, check=False
        )

    def tool(self, *command: object, stdin: str | bytes = b"") -> bytes:
        """Runs any program, which must succeed, and returns its output."""
        done = self.run_program(*command, stdin=stdin)
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace"))
        return done.stdout

    def gfxmc(self, *arguments: object, stdin: str | bytes = b"") -> str:
        """Runs the command, which must succeed without a diagnostic, and returns its output."""
        done = self.run_program(GFXMC, *arguments, stdin=stdin)
        self.assertEqual((done.returncode, done.stderr.decode(errors="replace")), (0, ""))
        return done.stdout.decode(errors="replace")

    def warned(self, *arguments: object, stdin: str | bytes = b"") -> str:
        """Runs the command, which must succeed with a warning, and returns its diagnostics."""
        done = self.run_program(GFXMC, *arguments, stdin=stdin)
        messages = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, 0, messages)
        self.assertIn("warning: ", messages)
        return messages

    def refused(self, *arguments: object, stdin: str | bytes = b"") -> str:
        """Runs the command, which must exit 1 with an error and leave no new file, and returns its diagnostics."""
        before = set(self.folder.iterdir())
        done = self.run_program(GFXMC, *arguments, stdin=stdin)
        messages = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, 1, messages)
        self.assertIn("error: ", messages)
        self.assertEqual(set(self.folder.iterdir()), before)
        return messages
