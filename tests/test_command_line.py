"""What every command shares: flags, link names, files and diagnostics."""

import os
import pty
import resource
import signal
import subprocess
import time

from harness import GFXMC, HSA, Case

MC = ("mc", HSA, "-mcpu=gfx900")
OBJECT = (*MC, "-filetype=obj")
LONG_SOURCE = "v_mov_b32 v1, 0x12345\n" * 20000


class Flags(Case):
    def test_every_spelling_means_the_same(self) -> None:
        want = self.gfxmc(*MC, "-show-encoding", stdin="s_endpgm")
        self.assertIn("0x81,0xbf", want)
        self.write("inner", "\ufeff--show-encoding\r\n")
        self.write("two words", "s_endpgm")
        self.write("outer", "'-mcpu' gfx\\900 @inner \"two words\"")
        for words in (
            ("--mcpu", "gfx900", "--show-encoding", "-"),
            ("", "-mcpu=gfx1100", "-mcpu", "gfx900", "-show-encoding=true", ""),
            ("-mcpu=gfx900", "-show-encoding", "--", "two words"),
            ("@outer",),
        ):
            self.assertEqual(self.gfxmc("mc", HSA, *words, stdin="s_endpgm"), want, words)
        self.assertNotIn("encoding", self.gfxmc(*MC, "-show-encoding=false", stdin="s_endpgm"))

    def test_joined_repeated_and_bundled_flags(self) -> None:
        self.write("a/one.s", ".byte 1\n")
        self.write("b/two.s", ".byte 2\n")
        text = self.gfxmc(*MC, "-Ia", "-I", "b", stdin='.include "one.s"\n.include "two.s"')
        self.assertRegex(text, r"\.byte\s1\s+\.byte\s2")
        self.assertIn("00000000: BF810000", self.gfxmc("dis", "-ab", "-mcpu=gfx900", stdin="BF810000"))

    def test_wrong_flags_are_explained(self) -> None:
        self.write("loop", "@loop")
        self.write("wide", "-g".encode("utf-16"))
        for words, message in (
            (("mc", "--show-encodings"), "did you mean '--show-encoding'?"),
            (("mc", "-zzzz"), "'gfxmc mc --help' lists the flags"),
            (("mc", "-mcpu"), "'-mcpu' needs a value"),
            (("mc", "-show-encoding=3"), "takes no value"),
            (("mc", "-dwarf-version=4x"), "needs a number"),
            (("mc", "-mcpu=gfx949"), "unknown processor 'gfx949'; did you mean"),
            ((*MC, "a.s", "b.s"), "expected one input file"),
            (("mc", "@loop"), "does this one name itself?"),
            (("mc", "@wide"), "UTF-16"),
            (("mc", "@absent"), "absent: error: cannot read"),
            (("lnik",), "did you mean 'link'?"),
            (("help", "lnik"), "did you mean 'link'?"),
            (("--verison",), "did you mean '--version'?"),
            ((), "expected a command"),
        ):
            self.assertIn(message, self.refused(*words))
        self.assertIn("did you mean 'xnack'?", self.warned(*MC, "-mattr=+xnak"))

    def test_every_command_has_help_with_examples(self) -> None:
        listed = self.gfxmc("--help").split("Commands:\n")[1].split("\n\n")[0]
        names = [line.split()[0] for line in listed.splitlines()]
        self.assertLessEqual({"as", "dis", "mc", "link"}, set(names))
        for name in names:
            text = self.gfxmc(name, "--help")
            self.assertIn(f"gfxmc {name} ", text.split("Examples:")[1])
            self.assertEqual(self.gfxmc("help", name), text)
            self.assertIn("did you mean '--help'?", self.refused(name, "--hepl"))
            self.assertEqual(self.gfxmc(name, "--version"), self.gfxmc("--version"))

    def test_a_shell_is_told_what_may_come_next(self) -> None:
        for command, previous, current, want in (
            ((), "gfxmc", "l", ["lower", "link"]),
            (("help",), "help", "ob", ["objdump"]),
            (("mc",), "mc", "--show-e", ["--show-encoding"]),
            (("mc",), "a.s", "-show-e", ["-show-encoding"]),
            (("link",), "link", "--gc", ["--gc-sections"]),
            (("as",), "--offload-arch", "gfx95", ["gfx950"]),
            (("dis",), "-a", "-mcpu=gfx95", ["-mcpu=gfx950"]),
            (("as",), "-o", "-", []),
            (("as",), "-mcpu=gfx950", "gfx", []),
            (("as",), "as", "-Iinc", []),
        ):
            lines = self.gfxmc(*command, f"--complete={previous}\n{current}").splitlines()
            self.assertEqual([line.split("\t")[0] for line in lines], want, current)

    def test_the_name_of_a_link_selects_the_command(self) -> None:
        names = {"gfxmc-as": "as", "gfxmc-dis": "dis", "llvm-mc": "mc", "llvm-mc-22": "mc", "as": "mc"}
        names |= {"amdgcn-amdhsa-as": "mc", "ld.lld": "link", "clang-22": "as"}
        for name, command in names.items():
            (self.folder / name).symlink_to(GFXMC)
            self.assertEqual(self.tool(f"./{name}", "--help").decode(), self.gfxmc(command, "--help"), name)
        (self.folder / "alias").symlink_to(GFXMC)
        self.assertIn(b"Commands:", self.tool("./alias", "--help"))


class Files(Case):
    def test_a_source_may_end_anywhere_in_a_page(self) -> None:
        for size in (16383, 16384, 20479, 20480, 20481):
            self.write("a.s", "s_endpgm".rjust(size, "\n"))
            self.assertIn("s_endpgm", self.gfxmc(*MC, "a.s"))
            self.assertIn("s_endpgm", self.gfxmc(*MC, stdin=self.read("a.s")))

    def test_an_error_leaves_the_old_output(self) -> None:
        self.write("out", "old")
        self.refused(*MC, "-o", "out", stdin=LONG_SOURCE + "nonsense")
        self.assertEqual(self.read("out"), b"old")
        self.gfxmc(*OBJECT, "-o", "out", stdin="s_endpgm")
        self.assertEqual((self.read("out")[:4], os.listdir(self.folder)), (b"\x7fELF", ["out"]))

    def test_no_room_leaves_no_file(self) -> None:
        self.write("a.s", LONG_SOURCE)
        done = subprocess.run(
            [GFXMC, *OBJECT, "a.s", "-o", "out"],
            cwd=self.folder,
            capture_output=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        self.assertEqual((done.returncode, os.listdir(self.folder)), (1, ["a.s"]))
        self.assertIn(b"out: error: cannot write", done.stderr)

    def test_an_interrupt_leaves_no_file(self) -> None:
        command = [GFXMC, "dis", "-mcpu=gfx900", "-o", "out"]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE) as process:
            while not os.listdir(self.folder) and process.poll() is None:
                time.sleep(0.01)
            time.sleep(0.05)
            process.terminate()
            self.assertEqual((process.wait(), os.listdir(self.folder)), (-signal.SIGTERM, []))

    def test_devices_and_links_stay_what_they_are(self) -> None:
        self.gfxmc(*OBJECT, "-o", "/dev/null", stdin="s_endpgm")
        self.assertIn("s_endpgm", self.gfxmc(*MC, "-o", "/dev/stdout", stdin="s_endpgm"))
        self.write("real", "old")
        (self.folder / "link").symlink_to("real")
        self.gfxmc(*MC, "-o", "link", stdin="s_endpgm")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertIn(b"s_endpgm", self.read("real"))
        self.assertIn("No such file", self.refused(*MC, "-o", "absent/out"))
        self.assertIn("Is a directory", self.refused(*MC, "."))

    def test_a_closed_pipe_ends_quietly(self) -> None:
        self.write("a.s", LONG_SOURCE)
        with subprocess.Popen(
            [GFXMC, *MC, "a.s"], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as run:
            run.stdout.close()
            self.assertEqual((run.stderr.read(), run.wait()), (b"", 0))


class Diagnostics(Case):
    def test_the_caret_follows_tabs_and_wide_characters(self) -> None:
        lines = self.refused(*MC, stdin="\n\t.byte /* \u00e9 */ )\r\n").splitlines()
        self.assertTrue(lines[0].startswith("<stdin>:2:17: error: "), lines[0])
        self.assertEqual(lines[1:], ["\t.byte /* \u00e9 */ )", "\t              ^"])

    def test_a_long_line_is_cut_round_the_caret(self) -> None:
        _, line, caret = self.refused(*MC, stdin=".byte " + "1," * 5000 + ")" + ",1" * 5000).splitlines()
        self.assertLess(len(line), 300)
        self.assertEqual(line[len(caret) - 1], ")")

    def test_control_characters_do_not_reach_the_terminal(self) -> None:
        self.assertNotIn("\x1b", self.refused(*MC, stdin='.error "\x1b[2J"'))

    def on_terminal(self, **environment: str) -> bytes:
        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        subprocess.run(
            [GFXMC, *MC], input=b"nonsense", stdout=subprocess.DEVNULL, stderr=writer, env=environment, check=False
        )
        return os.read(reader, 4096)

    def test_colour_is_for_a_terminal_that_wants_it(self) -> None:
        self.assertIn(b"\x1b[31merror", self.on_terminal())
        self.assertNotIn(b"\x1b", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn(b"\x1b", self.on_terminal(TERM="dumb"))
