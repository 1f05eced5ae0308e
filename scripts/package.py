#!/usr/bin/env python3
"""Builds every package of jmcp for one system: a wheel, the npm packages, an archive and an MCPB bundle.

Needs Python 3.11. Nothing is published.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["package"]
VERSION: str = CRATE["version"]


@dataclass(frozen=True)
class System:
    """In Node's words, which npm and MCPB both use."""

    os: str
    cpu: str

    @property
    def package(self) -> str:
        return f"jmcp-{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "jmcp.exe" if self.os == "win32" else "jmcp"


SYSTEMS = {
    "x86_64-unknown-linux-gnu": System("linux", "x64"),
    "aarch64-unknown-linux-gnu": System("linux", "arm64"),
    "x86_64-apple-darwin": System("darwin", "x64"),
    "aarch64-apple-darwin": System("darwin", "arm64"),
    "x86_64-pc-windows-msvc": System("win32", "x64"),
    "aarch64-pc-windows-msvc": System("win32", "arm64"),
}


def host_target() -> str:
    return subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()


def check_manifests() -> None:
    server = json.loads((ROOT / "server.json").read_text("utf-8"))
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_text("utf-8"))
    if {part["version"] for part in [server, plugin, *server["packages"]]} != {VERSION}:
        sys.exit(f"server.json and .claude-plugin/plugin.json must have Cargo.toml's version, {VERSION}.")


def build_wheel(target: str, profile: str, work: Path) -> Path:
    tools = ROOT / "target/tools/packagers"
    if not (tools / "maturin").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(tools)]
        subprocess.run([*pip, "maturin[zig]>=1.9,<2"], check=True)
    command = [shutil.which("maturin", path=tools / "bin") or "maturin", "build"]
    command += ["--profile", profile, "--target", target, "--out", str(work)]
    environment = {**os.environ, "PYTHONPATH": str(tools)}
    if SYSTEMS[target].os == "linux":
        # Zig links against glibc 2.17, so that the program runs on old distributions.
        command += ["--zig", "--compatibility", "manylinux2014"]
    if SYSTEMS[target].os == "win32":
        # Otherwise the program needs Visual C++'s runtime installed.
        environment["RUSTFLAGS"] = "-C target-feature=+crt-static"
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
    return next(work.glob("*.whl"))


def program_in(wheel: Path, system: System, work: Path) -> Path:
    program = work / system.program
    with zipfile.ZipFile(wheel) as archive:
        program.write_bytes(archive.read(f"jmcp-{VERSION}.data/scripts/{system.program}"))
    program.chmod(0o755)
    return program


def gather(folder: Path, files: list[Path], manifests: dict[str, object]) -> Path:
    folder.mkdir()
    for file in [*files, ROOT / "LICENSE", ROOT / "README.md"]:
        shutil.copy(file, folder)
    for name, manifest in manifests.items():
        (folder / name).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    return folder


def pack_npm(program: Path, system: System, work: Path, out: Path) -> None:
    common = {key: CRATE[key] for key in ("version", "description", "license", "keywords")}
    own = {"name": system.package, **common, "os": [system.os], "cpu": [system.cpu], "preferUnplugged": True}
    if system.os == "linux":
        own["libc"] = ["glibc"]
    launcher = {
        "name": "jmcp",
        **common,
        "mcpName": json.loads((ROOT / "server.json").read_text("utf-8"))["name"],
        "bin": {"jmcp": "launcher.cjs"},
        "engines": {"node": ">=16"},
        "optionalDependencies": {other.package: VERSION for other in SYSTEMS.values()},
    }
    folders = [
        gather(work / "npm-program", [program], {"package.json": own}),
        gather(work / "npm-launcher", [ROOT / "packaging/launcher.cjs"], {"package.json": launcher}),
    ]
    npm = shutil.which("npm") or sys.exit("npm was not found. Install Node.js.")
    for folder in folders:
        subprocess.run([npm, "pack", "--silent", "--pack-destination", str(out)], cwd=folder, check=True)


def pack_archive(program: Path, system: System, name: str, work: Path, out: Path) -> None:
    gather(work / name, [program, ROOT / "SKILL.md"], {})
    shutil.make_archive(str(out / name), "zip" if system.os == "win32" else "gztar", work, name)


def pack_bundle(program: Path, system: System, name: str, work: Path, out: Path) -> None:
    manifest = {
        "manifest_version": "0.3",
        **{key: CRATE[key] for key in ("name", "version", "description", "license", "keywords")},
        "author": {"name": "The jmcp project"},
        "server": {
            "type": "binary",
            "entry_point": system.program,
            "mcp_config": {"command": "${__dirname}/" + system.program, "args": ["serve"]},
        },
        "tools_generated": True,
        "compatibility": {"platforms": [system.os]},
    }
    folder = gather(work / "bundle", [program], {"manifest.json": manifest})
    shutil.move(shutil.make_archive(str(folder), "zip", folder), out / f"{name}.mcpb")


def write_checksums(out: Path) -> None:
    files = sorted(file for file in out.iterdir() if file.name != "SHA256SUMS")
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (out / "SHA256SUMS").write_text("".join(lines), "utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=SYSTEMS, help="the default is this machine's")
    parser.add_argument("--profile", default="release", help="Cargo's profile; quick is for trying the packaging")
    arguments = parser.parse_args()
    target = arguments.target or host_target()
    if target not in SYSTEMS:
        parser.error(f"there are no packages for {target}")
    check_manifests()
    system, name, out = SYSTEMS[target], f"jmcp-{VERSION}-{target}", ROOT / "target/packages" / target
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        wheel = build_wheel(target, arguments.profile, work)
        program = program_in(wheel, system, work)
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        shutil.copy(wheel, out)
        pack_npm(program, system, work, out)
        pack_archive(program, system, name, work, out)
        pack_bundle(program, system, name, work, out)
    write_checksums(out)
    print(out)


if __name__ == "__main__":
    main()
