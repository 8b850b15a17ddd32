"""gfxmc isa: it agrees with the assembler, and its fields add up to the instruction."""

import json
import re

from harness import GFXMC, Case


class Reference(Case):
    def answer(self, *arguments: str) -> dict:
        return json.loads(self.gfxmc("isa", "--json", *arguments))

    def names(self, *arguments: str) -> set[str]:
        return {entry["name"] for entry in self.answer(*arguments)["instructions"]}

    def test_one_instruction(self):
        (entry,) = self.answer("scratch_load_dwordx2")["instructions"]
        opcodes = {form["generation"]: form["opcode"] for form in entry["forms"]}
        self.assertEqual((opcodes["gfx9"], opcodes["gfx10"], opcodes["gfx11"]), (21, 13, 21))
        self.assertEqual([other["name"] for other in entry["other_names"]], ["scratch_load_b64"])
        self.assertIn("gfx900", entry["processors"])
        self.assertNotIn("gfx803", entry["processors"])
        self.assertIn("modifiers: offset:-4096..4095; glc; slc", self.gfxmc("isa", "-mcpu=gfx900", "SCRATCH_LOAD_DWORDX2"))

    def test_patterns_and_differences(self):
        matrix = self.answer("v_mfma*")["instructions"]
        self.assertGreater(len(matrix), 50)
        self.assertIn("mai-insts", next(entry for entry in matrix if entry["name"] == "v_mfma_f32_4x4x1f32")["needs"])
        newer = self.answer("-mcpu=gfx950", "--not", "gfx942")
        self.assertIn("gfx950-insts", [feature["name"] for feature in newer["features"]])
        self.assertEqual({entry["name"] for entry in newer["instructions"]}, self.names("-mcpu=gfx950") - self.names("-mcpu=gfx942"))

    def test_processors(self):
        (fiji,) = self.answer("fiji")["processors"]
        self.assertEqual((fiji["name"], fiji["elf_machine"], fiji["wave_size"]), ("gfx803", 0x2A, 64))
        self.assertIn("scalar-stores", fiji["features"])

    def test_wrong_names(self):
        self.assertIn("did you mean 'v_sqrt_f32'", self.refused("isa", "v_sqr_f32"))
        self.assertIn("matches 'q_*'", self.refused("isa", "q_*"))
        self.assertIn("write global_load_dword", self.refused("isa", "-mcpu=gfx900", "global_load_b32"))
        self.assertIn("truncated", self.refused("isa", "-mcpu=gfx900", "ff 02 00 7e"))
        self.assertIn(":1:11: error: ", self.refused("isa", "-mcpu=gfx900", "v_mov_b32 s0, v1"))

    def test_text_and_bytes_are_explained_alike(self):
        explained = self.answer("-mcpu=gfx900", "v_add_f32 v1, -v2, v3 clamp")
        self.assertEqual(explained, self.answer("-mcpu=gfx900", "D1018001", "20020702"))
        fields = {field["name"]: (field["bits"], field["value"], field["meaning"]) for field in explained["instructions"][0]["fields"]}
        self.assertEqual(fields["op"], ("25:16", 0x101, "v_add_f32"))
        self.assertEqual(fields["src1"], ("49:41", 0x103, "src1: v3"))
        self.assertEqual(fields["neg"], ("63:61", 1, "src0 is negated"))

    def test_the_fields_hold_every_bit_once(self):
        for processor in "gfx700", "gfx950", "gfx1030", "gfx1250":
            samples = self.tool(GFXMC.parent / "walk", processor, 1, 1).decode().splitlines()[::5]
            code = " ".join(bytes.fromhex(line.split("\t")[1]).hex(" ") for line in samples)
            entries = json.loads(self.gfxmc("isa", "--json", "--explain", f"-mcpu={processor}", stdin=code))["instructions"]
            self.assertEqual(len(entries), len(samples))
            for entry in entries:
                bits = []
                for field in entry["fields"]:
                    places = [at for high, low in re.findall(r"(\d+)(?::(\d+))?", field["bits"]) for at in range(int(high), int(low or high) - 1, -1)]
                    bits += [(at, field["value"] >> i & 1) for i, at in enumerate(reversed(places))]
                encoded = bytes.fromhex(entry["bytes"])
                self.assertEqual(sorted(bits), [(at, encoded[at // 8] >> at % 8 & 1) for at in range(8 * len(encoded))], entry["text"])
