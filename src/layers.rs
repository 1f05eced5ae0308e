//! Holds the source to its layers: a module uses only modules in the rows below its own.

use std::path::{Path, PathBuf};

use regex::Regex;

/// Top first, as in docs/architecture.md.
const ROWS: &[&[&str]] = &[
    &["cli"],
    &["mcp", "api"],
    &["tools"],
    &["render", "view"],
    &["browser::session"],
    &["browser::answer"],
    &["browser::act"],
    &["browser::read"],
    &["browser::outcome"],
    &["browser::locate"],
    &["browser::page"],
    &["browser::failure"],
    &["browser::tab"],
    &["flow"],
    &["policy"],
    &["launch"],
    &["driver"],
    &["wire", "content", "os"],
    &["engine"],
    &["off_thread"],
    &["error", "timing"],
];

/// These only gather or test the layers.
const OUTSIDE: &[&str] = &["lib", "main", "fuzz", "layers", "browser"];

/// The row and the layer of a path such as `browser::act::click`.
fn layer_of(path: &[String]) -> Option<(usize, &'static str)> {
    let find = |length| {
        let name = path.get(..length)?.join("::");
        ROWS.iter()
            .enumerate()
            .find_map(|(row, layers)| Some((row, *layers.iter().find(|layer| **layer == name)?)))
    };
    // What `browser` itself hands out is from its top row.
    let of_browser = || layer_of(&["browser".into(), "session".into()]).filter(|_| path[0] == "browser");
    find(2).or_else(|| find(1)).or_else(|| (path.first()? == "browser").then(of_browser)?)
}

/// `a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`.
fn expand(tree: &str) -> Vec<String> {
    let Some((stem, list)) = tree.split_once('{') else { return vec![tree.trim().into()] };
    let (mut depth, list) = (0, list.trim_end().trim_end_matches('}'));
    let branches = list.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    let branches = branches.filter(|branch| !branch.trim().is_empty());
    branches.flat_map(expand).map(|branch| format!("{}{branch}", stem.trim())).collect()
}

/// Each use of a layer that is not below that of `module`, outside comments and inline tests.
fn violations(module: &[String], source: &str) -> Vec<String> {
    let (own_row, own) = layer_of(module).unwrap_or_else(|| panic!("{} is in no layer", module.join("::")));
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let code = Regex::new(r"(?m)^\s*//.*$").unwrap().replace_all(code, "");
    let mention = Regex::new(r"\buse ((?:crate|super)::[^;]+);|\b((?:crate|super)(?:::\w+)+)").unwrap();
    let paths = mention.captures_iter(&code).flat_map(|found| expand(found.extract::<1>().1[0]));
    let is_wrong = |path: &String| {
        let mut absolute = if path.starts_with("crate") { Vec::new() } else { module.to_vec() };
        for part in path.split("::").filter(|part| *part != "crate") {
            if part == "super" { drop(absolute.pop()) } else { absolute.push(part.into()) }
        }
        layer_of(&absolute).is_none_or(|(row, layer)| layer != own && row <= own_row)
    };
    paths.filter(is_wrong).map(|path| format!("{} uses {path}", module.join("::"))).collect()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn a_layer_uses_only_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for file in rust_files(&root) {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let module: Vec<String> =
            relative.iter().map(|part| part.to_string_lossy().into()).filter(|part| part != "mod").collect();
        if !OUTSIDE.contains(&module.join("::").as_str()) {
            found.extend(violations(&module, &std::fs::read_to_string(file).unwrap()));
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn each_way_of_reaching_upwards_is_seen() {
    let module = ["browser", "page", "helper"].map(String::from);
    for (source, wrong) in [
        ("use crate::browser::tab::TabState; use super::calls::Method; use crate::{os, error::Error};", 0),
        ("use crate::render::Reply;", 1),
        ("use crate::{os, browser::{tab::{A, B}, act::click}};", 1),
        ("use super::super::locate::Target;", 1),
        ("use crate::browser::Session;", 1),
        ("use crate::Browser;", 1),
        ("fn f() { crate::tools::find(name) }", 1),
    ] {
        assert_eq!(violations(&module, source).len(), wrong, "{source}");
    }
    assert_eq!(violations(&["wire".into()], "use crate::content::text;").len(), 1);
}
