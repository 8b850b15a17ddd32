"""The generator's checks of the ISA description."""

import shutil

from harness import GFXMC, ROOT, Case

# The file, a text in it, what replaces that, and the message.
MISTAKES = [
    ("encodings/scalar.isa", "    simm16    15:0\n    op ", "    simm16    14:0\n    op ", "bit 15 of SOPP is in 0 fields"),
    ("encodings/scalar.isa", "    simm16    15:0\n    op ", "    simm16    16:0\n    op ", "bit 16 of SOPP is in 2 fields"),
    ("instructions/graphics.isa", "2  slot", "9  slot", "9 does not fit in 2 bits"),
    ("instructions/graphics.isa", "2  slot", "2  slit", "'slit' is no tag, trait or feature"),
    ("instructions/graphics.isa", "    v_interp_p1_f32", "v_interp_p1_f32", "the rows of a block are indented"),
]


class Mistakes(Case):
    def generate(self, name: str, old: str, new: str):
        shutil.copytree(ROOT / "isa", self.folder / "isa", dirs_exist_ok=True)
        text = (ROOT / "isa" / name).read_text()
        self.assertIn(old, text)
        self.write(f"isa/{name}", text.replace(old, new, 1))
        return self.run_program(GFXMC.with_name("gfxmc-gen"), ".", *sorted(map(str, self.folder.glob("isa/**/*.isa"))))

    def test_each_is_located(self):
        for name, old, new, message in MISTAKES:
            with self.subTest(message):
                done = self.generate(name, old, new)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr.decode(), rf"{name}:\d+: .*{message}")
