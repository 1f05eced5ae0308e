//! `jmcp install`, from a mirror on loopback.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use data_encoding::HEXLOWER;
use ring::digest::{SHA256, digest};
use serde_json::json;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::fronts::browser_process::stand_in;
use crate::fronts::cli::exits_with;
use crate::harness::{Route, Site, binary};

const ON_ARM: bool = cfg!(target_arch = "aarch64");
const ON_MACOS: bool = cfg!(target_os = "macos");

fn archive(name: &str, content: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, SimpleFileOptions::default()).unwrap();
    zip.write_all(content).unwrap();
    zip.finish().unwrap().into_inner()
}

fn at_home(home: &Path) -> Command {
    let mut command = binary();
    command.env("HOME", home).env_remove("XDG_CACHE_HOME");
    command
}

fn has_installed_anything(home: &Path) -> bool {
    let mut files = walkdir::WalkDir::new(home).into_iter().flatten();
    files.any(|file| file.file_type().is_file() && file.file_name() != ".lock")
}

#[test]
fn chrome_is_installed_whole_or_not_at_all_and_then_launched() {
    let (mirror, home, scripts) = (Site::start(), tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let platform =
        [["linux64", "linux-arm64"], ["mac-x64", "mac-arm64"]][usize::from(ON_MACOS)][usize::from(ON_ARM)];
    let program = if ON_MACOS {
        "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"
    } else {
        "chrome"
    };
    let script =
        std::fs::read(stand_in(scripts.path(), r#"touch "$here/ran"; exec "$chromium" "$@""#)).unwrap();
    let whole = archive(&format!("chrome-{platform}/{program}"), &script);
    let install = |code| exits_with(code, at_home(home.path()).args(["install", "--mirror", &mirror.home]));

    mirror.route("/LATEST_RELEASE_STABLE", Route::body("../../1"));
    assert!(install(1).1.contains("gives no version"));
    mirror.route("/LATEST_RELEASE_STABLE", Route::body("156.0.1.2\n"));
    let moved = Route::body("").status(302).header("location", "/stored.zip");
    mirror.route(&format!("/156.0.1.2/{platform}/chrome-{platform}.zip"), moved);
    for (served, cause) in [
        (Route::body("").status(404), "404"),
        (Route::body(&whole[..whole.len() - 30]), "Could not unpack"),
        (Route::body(archive("../outside", b"x")), "Could not unpack"),
        (Route::body(archive("readme.txt", b"x")), "holds no"),
    ] {
        mirror.route("/stored.zip", served);
        let (_, said) = install(1);
        assert!(said.contains(cause) && !has_installed_anything(home.path()), "{said}");
    }

    mirror.route("/stored.zip", Route::body(whole));
    assert!(install(0).0.starts_with("installed Chrome for Testing 156.0.1.2"));
    assert!(install(0).0.contains("installed already"));
    let (page, _) = exits_with(0, at_home(home.path()).args(["goto", &mirror.page("/", "<h1>Hello</h1>")]));
    assert!(page.contains("Hello") && scripts.path().join("ran").exists(), "{page}");
}

#[test]
fn camoufox_is_the_newest_stable_build_with_the_right_checksum() {
    let (mirror, home) = (Site::start(), tempfile::tempdir().unwrap());
    let platform =
        format!("{}.{}", if ON_MACOS { "mac" } else { "lin" }, if ON_ARM { "arm64" } else { "x86_64" });
    let build =
        archive(if ON_MACOS { "Camoufox.app/Contents/MacOS/camoufox" } else { "camoufox-bin" }, b"#!/bin/sh");
    let list = |checksum: &str| {
        let asset = |version| {
            let name = format!("camoufox-{version}-{platform}.zip");
            json!({"name": name, "browser_download_url": "build.zip", "digest": format!("sha256:{checksum}")})
        };
        let releases = json!([{"prerelease": true, "assets": [asset("157.0-alpha.1")]}, {"assets": [asset("156.0-beta.3")]}]);
        mirror.route("/releases", Route::body(releases.to_string()));
    };
    let run =
        |words: &[&str]| exits_with(1, at_home(home.path()).env("JMCP_MIRROR", &mirror.home).args(words)).1;
    mirror.route("/build.zip", Route::body(build.clone()));

    list("00");
    assert!(run(&["install", "camoufox"]).contains("checksum") && !has_installed_anything(home.path()));
    let launch = ["goto", "about:blank", "--engine", "camoufox"];
    assert!(run(&launch).contains("`jmcp install camoufox`"));
    list(&HEXLOWER.encode(digest(&SHA256, &build).as_ref()));
    exits_with(0, at_home(home.path()).args(["install", "--engine", "camoufox", "--mirror", &mirror.home]));
    assert!(run(&launch).contains("156.0-beta.3"));
}
