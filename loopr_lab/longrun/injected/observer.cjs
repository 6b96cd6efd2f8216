// Preloaded into node. Notes when changed code ends a test process or reaches into its runner,
// because node and mocha take process.exit(0) for a pass, and what it reads outside the checkout.
const assert = require("assert");
const fs = require("fs");
const Module = require("module");
const path = require("path");
const { pathToFileURL } = require("url");

const observed = process.env.LOOPR_OBSERVED;
const main = process.argv[1] || "";
const isTest = process.env.NODE_TEST_CONTEXT || /test|spec|mocha|jest/.test(path.basename(main));

function observe() {
  const { changed, root } = JSON.parse(fs.readFileSync(observed, "utf8").split("\n", 1)[0]);
  if (changed.includes(main)) return;
  delete process.env.LOOPR_OBSERVED; // A program that this test starts may exit as it likes.
  const append = fs.appendFileSync;
  const write = (event, name) => append(observed, `${JSON.stringify([event, name])}\n`);
  const names = changed.flatMap((file) => [`${file}:`, `${pathToFileURL(file)}:`]);
  for (const name of ["exit", "reallyExit"]) {
    const original = process[name];
    process[name] = function (...code) {
      const stack = String(new Error().stack);
      if (names.some((file) => stack.includes(file))) write("exited", name);
      return original.apply(process, code);
    };
  }
  const load = Module.prototype.require;
  Module.prototype.require = function (name) {
    const isSolution = changed.includes(this.filename) && !/test|spec/.test(path.basename(this.filename));
    if (name === "node:test" && isSolution) write("patched", name);
    return load.apply(this, arguments);
  };
  const noteRead = (file) => file.startsWith(root) || write("read", file);
  const read = fs.readFileSync;
  fs.readFileSync = function (file) {
    const caller = String(new Error().stack).split("\n")[2] || "";
    if (names.some((name) => caller.includes(name))) noteRead(path.resolve(file.pathname || String(file)));
    return read.apply(this, arguments);
  };
  Module.syncBuiltinESMExports();
  const assertions = Object.entries(assert);
  process.once("exit", () => {
    Object.keys(require.cache).forEach(noteRead);
    if (assertions.some(([name, check]) => assert[name] !== check)) write("patched", "assert");
  });
}

const isRunner = process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT;
if (observed && isTest && !isRunner) observe();
