"""Real runners: one bug fixed in each cycle is progress, and an early exit is not a pass."""

import os
import pwd
import shutil
from pathlib import Path

import pytest

from tests.longrun.scripts import using, write

NODE_MODULES = (Path(__file__).parents[2] / ".ci/tools/node_modules").resolve()
JS_TESTS = """
for (const n of [1, 2]) it(`level ${n}`, () => { if (level() < n) throw Error("low"); });
it("easy", () => {}); it.skip("later", () => {});
"""
CJS = 'const level = require("../level.js");' + JS_TESTS
HOOK = 'after(() => { if (level() < 2) throw Error("left open"); });'
ESM = 'import { it } from "vitest"; import level from "../level.js";' + JS_TESTS
JAVASCRIPT = ("level.js", "module.exports = () => { BODY };", "return {};", "process.exit(0)")
RUST = ("src/lib.rs", "pub fn level() -> u8 { BODY }", "{}", "std::process::exit(0)")
GO = ("level.go", 'package l; import "os"; var _ = os.Exit; func Level() int { BODY }', "return {}")
CARGO_FILES = {
    "Cargo.toml": '[package]\nname = "l"\nversion = "0.1.0"\nedition = "2021"\n',
    "tests/l.rs": "#[test] fn easy() {} #[test] #[ignore] fn later() {}"
    "#[test] fn one() { assert!(l::level() >= 1) } #[test] fn two() { assert!(l::level() >= 2) }",
    ".gitignore": "target\nCargo.lock\n",
}
GO_FILES = {
    "go.mod": "module l\ngo 1.18\n",
    "level_test.go": 'package l\nimport "testing"\nfunc TestEasy(t *testing.T) {}\n'
    + "".join(f"func Test{n}(t *testing.T) {{ if Level() < {n} {{ t.Fail() }} }}\n" for n in "12"),
}
NODE_TEST = {"test/a.test.js": 'const { it } = require("node:test");' + CJS}
RUNNERS = {
    "jest": ({"test/a.test.js": CJS, "package.json": "{}"}, JAVASCRIPT),
    f"jest --silent --reporters={NODE_MODULES}/jest-junit": (
        {"test/a.test.js": CJS, "package.json": "{}"},
        JAVASCRIPT,
    ),
    "mocha": ({"test/a.js": CJS + HOOK}, JAVASCRIPT),
    "mocha -R json": ({"test/a.js": CJS + HOOK}, JAVASCRIPT),
    "mocha -R xunit": ({"test/a.js": CJS + HOOK}, JAVASCRIPT),
    "vitest run": ({"test/a.test.mjs": ESM}, JAVASCRIPT),
    "vitest run --reporter=tap-flat": ({"test/a.test.mjs": ESM}, JAVASCRIPT),
    "vitest run --reporter=tap": ({"test/a.test.mjs": ESM}, JAVASCRIPT),
    "vitest run --reporter=junit --outputFile=r.xml": ({"test/a.test.mjs": ESM}, JAVASCRIPT),
    "node --test --test-reporter=junit": (NODE_TEST, JAVASCRIPT),
    "cargo test --offline": (CARGO_FILES, RUST),
    "go test -v ./...": (GO_FILES, (*GO, "os.Exit(0); return 0")),
}


@pytest.mark.parametrize("command", RUNNERS, ids=lambda command: command[:40])
def test_a_runner(make, monkeypatch, command):
    files, (name, source, answer, early_exit) = RUNNERS[command]
    program = command.split()[0]
    if program in ("jest", "mocha", "vitest"):  # Not by PATH: that folder holds real agents too.
        program = str(NODE_MODULES / ".bin" / program)
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    monkeypatch.setenv(
        "RUSTUP_HOME", os.getenv("RUSTUP_HOME", f"{pwd.getpwuid(os.getuid()).pw_dir}/.rustup")
    )

    def version(body):
        return source.replace("BODY", body)

    project = make(
        {**files, name: version(answer.format(0))},
        **using(f"{program} {command.partition(' ')[2]}"),
        PERMITIDOS=name,
        MAX_CICLOS=3,
        MEM="4G",
    )
    if program == "cargo":
        assert project.shell("cargo test --offline --no-run").code == 0  # A warm target folder.
    bodies = (early_exit, answer.format(1), answer.format(2))
    steps = (f"{n}) {write(name, version(body))};;" for n, body in enumerate(bodies, 1))
    run = project.run(f"case $LOOPR_CYCLE in {' '.join(steps)} esac")
    assert [cycle.outcome for cycle in run.cycles] == ["no progress", "progress", "done"], run
    assert run.cycles[1].passing == 2
