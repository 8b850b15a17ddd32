"""The assembler's messages, held in messages.txt: each case is a target, then what the command writes for one line."""

import os
import pty
import subprocess

from harness import GFXMC, ROOT, Case


class Messages(Case):
    def test_golden_messages(self):
        for case in (ROOT / "tests/messages.txt").read_text().rstrip("\n").split("\n\n"):
            config, message, line, caret = case.split("\n")
            processor, _, features = config.partition(",")
            with self.subTest(line):
                done = self.run_program(GFXMC, "mc", f"-mcpu={processor}", f"-mattr={features}", stdin=line + "\n")
                self.assertEqual(done.stderr.decode(), f"<stdin>:1:{len(caret)}: {message}\n{line}\n{caret}\n")
                self.assertEqual(done.returncode, message.startswith("error"))

    def test_a_misspelt_processor(self):
        self.assertIn("unknown processor 'gfx1021'; did you mean 'gfx1011'", self.refused("mc", "-mcpu=gfx1021"))

    def test_every_error_of_a_long_file_is_reported(self):
        lines = "v_add_f32 v1, s1, s2\nglobal_load_b32 v1, v[2:3], off\n" * 50000
        self.assertEqual(self.refused("mc", "-mcpu=gfx900", stdin=lines).count(": error: "), 100000)

    def on_terminal(self, **variables: str) -> bytes:
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        subprocess.run([GFXMC, "mc", "-mcpu=gfx900"], input=b"nonsense\n", stdout=subprocess.DEVNULL, stderr=terminal, env=environment, check=False)
        return os.read(reader, 4096)

    def test_colour(self):
        self.assertIn(b"\x1b[31merror: ", self.on_terminal())
        for plain in self.on_terminal(NO_COLOR="1"), self.on_terminal(TERM="dumb"):
            self.assertIn(b": error: ", plain)
            self.assertNotIn(b"\x1b", plain)
