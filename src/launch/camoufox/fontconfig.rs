//! On Linux, shows the browser only the bundled fonts of the system that it claims to run on.

use std::fs;
use std::path::{Path, PathBuf};

use super::json_file;
use super::system::System;
use crate::error::{Error, Result};

/// Writes a configuration into `scratch`. `None` when the bundle has no fonts for that system.
pub fn write(bundle: &Path, system: System, scratch: &Path) -> Result<Option<PathBuf>> {
    let folders = font_folders(&bundle.join("fonts"), system);
    if folders.is_empty() {
        return Ok(None);
    }
    let template = |parent| bundle.join(parent).join(system.traits().folder).join("fonts.conf");
    let original = Some(template("fontconfigs")).filter(|old| old.exists()).unwrap_or(template("fontconfig"));
    let text = fs::read_to_string(&original).ok().and_then(|text| with_folders(&text, &folders)).ok_or_else(
        || Error::Start(format!("{} is missing or damaged. Run `camoufox fetch` again.", original.display())),
    )?;
    let copy = scratch.join("fonts.conf");
    fs::write(&copy, text).map_err(|cause| {
        Error::Start(format!("Could not write {}: {cause}. Set TMPDIR to a writable folder.", copy.display()))
    })?;
    Ok(Some(copy))
}

/// Never `fonts` itself, since fontconfig would go on into the folders of the other systems.
fn font_folders(fonts: &Path, system: System) -> Vec<PathBuf> {
    let groups = json_file::read(&fonts.join("groups.json")).unwrap_or_default();
    let names = match groups["readBy"][system.traits().group_key].as_array() {
        Some(names) => names.iter().filter_map(|name| name.as_str()).collect(),
        None => vec![system.traits().folder],
    };
    names.into_iter().map(|name| fonts.join(name)).filter(|folder| folder.is_dir()).collect()
}

/// The template's own folder is relative to wherever the browser is started.
fn with_folders(template: &str, folders: &[PathBuf]) -> Option<String> {
    let (body, _) = template.rsplit_once("</fontconfig>")?;
    let is_folder = |line: &str| line.starts_with("<dir") && line.ends_with("</dir>");
    let kept = body.lines().filter(|line| !is_folder(line.trim())).map(|line| format!("{line}\n"));
    let named = folders.iter().map(|folder| {
        format!("<dir>{}</dir>\n", folder.to_string_lossy().replace('&', "&amp;").replace('<', "&lt;"))
    });
    Some(kept.chain(named).chain(["</fontconfig>\n".into()]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_claimed_systems_folders_are_named_in_either_layout() {
        let scratch = tempfile::tempdir().unwrap();
        let bundle = scratch.path().join("a&b");
        let written = || write(&bundle, System::Macos, scratch.path());
        let text = || fs::read_to_string(written().unwrap().unwrap()).unwrap();
        assert_eq!(written().unwrap(), None);
        for folder in ["fonts/macos", "fonts/linux", "fonts/M", "fonts/LM", "fonts/L", "fontconfigs/macos"] {
            fs::create_dir_all(bundle.join(folder)).unwrap();
        }
        assert!(written().unwrap_err().to_string().contains("fonts.conf is missing"));

        let template = "<fontconfig>\n\t<dir prefix=\"cwd\">fonts</dir>\n<alias/>\n</fontconfig>";
        fs::write(bundle.join("fontconfigs/macos/fonts.conf"), template).unwrap();
        let dir = |name| format!("<dir>{}/a&amp;b/fonts/{name}</dir>\n", scratch.path().display());
        assert_eq!(text(), format!("<fontconfig>\n<alias/>\n{}</fontconfig>\n", dir("macos")));

        fs::rename(bundle.join("fontconfigs"), bundle.join("fontconfig")).unwrap();
        fs::write(bundle.join("fonts/groups.json"), r#"{"readBy": {"mac": ["M", "LM"], "lin": ["L"]}}"#)
            .unwrap();
        assert_eq!(text(), format!("<fontconfig>\n<alias/>\n{}{}</fontconfig>\n", dir("M"), dir("LM")));
    }
}
