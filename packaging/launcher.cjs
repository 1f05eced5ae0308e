#!/usr/bin/env node
// The npm package's command. It runs the program from the package that npm chose for this system.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const { platform, arch } = process;

function findProgram() {
  const name = `jmcp-${platform}-${arch}`;
  try {
    return require.resolve(`${name}/${platform === "win32" ? "jmcp.exe" : "jmcp"}`);
  } catch {
    console.error(
      `jmcp: The package ${name} is not installed. Install jmcp again without --omit=optional. ` +
        "If there is no such package, build jmcp with Cargo.",
    );
    process.exit(1);
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // On Windows the console tells the child itself, and kill() would give it no time to close its browser.
  process.on(signal, () => platform === "win32" || child.kill(signal));
}
child.on("error", (error) => {
  console.error(`jmcp: Could not start: ${error.message}`);
  process.exit(1);
});
child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
