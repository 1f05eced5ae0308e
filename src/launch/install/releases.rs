//! Which build of a browser to download for a system, and from where.

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use url::Url;

use super::Installable;
use crate::launch::camoufox;
use crate::wire::transport::socket;

const CHROME_VERSIONS: &str = "https://googlechromelabs.github.io/chrome-for-testing";
const CHROME_BUILDS: &str = "https://storage.googleapis.com/chrome-for-testing-public";
const CAMOUFOX_REPOSITORY: &str = "https://api.github.com/repos/daijro/camoufox";

pub struct Release {
    /// Safe as a folder's name.
    pub version: String,
    pub(super) url: Url,
    pub(super) sha256: Option<String>,
}

#[derive(Deserialize)]
struct GitHubRelease {
    #[serde(default)]
    prerelease: bool,
    assets: Vec<Asset>,
}

#[derive(Deserialize)]
struct Asset {
    name: String,
    browser_download_url: String,
    digest: Option<String>,
}

impl Installable {
    /// The system, as the names of archives have it.
    fn platform(self, os: &str, arch: &str) -> anyhow::Result<&'static str> {
        let (chrome, camoufox) = match (os, arch) {
            ("linux", "x86_64") => ("linux64", "lin.x86_64"),
            ("linux", "aarch64") => ("linux-arm64", "lin.arm64"),
            ("macos", "x86_64") => ("mac-x64", "mac.x86_64"),
            ("macos", "aarch64") => ("mac-arm64", "mac.arm64"),
            // Windows on Arm runs x86-64 programs.
            ("windows", "x86_64" | "aarch64") => ("win64", "win.x86_64"),
            _ => bail!(
                "There is no {} for {os} on {arch}. Install a browser with your package manager.",
                self.title()
            ),
        };
        Ok(if self == Self::Chromium { chrome } else { camoufox })
    }

    /// Where its archive has the program.
    pub(super) fn program(self, os: &str, arch: &str) -> anyhow::Result<PathBuf> {
        let folder = PathBuf::from(format!("chrome-{}", self.platform(os, arch)?));
        Ok(match (self, os) {
            (Self::Camoufox, _) => camoufox::program(os).into(),
            (_, "macos") => {
                folder.join("Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing")
            }
            (_, "windows") => folder.join("chrome.exe"),
            _ => folder.join("chrome"),
        })
    }

    /// The newest stable release for this system, from its makers or from a mirror.
    pub async fn latest(self, mirror: Option<&Url>) -> anyhow::Result<Release> {
        let platform = self.platform(OS, ARCH)?;
        let at = |usual: &str, path: &[&str]| {
            let mut url = mirror.cloned().map_or_else(|| usual.parse(), Ok)?;
            url.path_segments_mut()
                .ok()
                .context("The mirror's URL has no path.")?
                .pop_if_empty()
                .extend(path);
            anyhow::Ok(url)
        };
        let index = match self {
            Self::Chromium => at(CHROME_VERSIONS, &["LATEST_RELEASE_STABLE"])?,
            Self::Camoufox => at(CAMOUFOX_REPOSITORY, &["releases"])?,
        };
        let reading = async {
            let mut listed = Vec::new();
            super::save(&index, None, &mut listed, |_, _| {}).await?;
            let release = match self {
                Self::Chromium => {
                    let version = String::from_utf8_lossy(&listed).trim().to_owned();
                    let url = at(CHROME_BUILDS, &[&version, platform, &format!("chrome-{platform}.zip")])?;
                    Release { version, url, sha256: None }
                }
                Self::Camoufox => newest_camoufox(&listed, platform, &index)?,
            };
            let is_plain =
                release.version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
            ensure!(
                is_plain && release.version.starts_with(|c: char| c.is_ascii_digit()),
                "it gives no version"
            );
            Ok(release)
        };
        reading.await.with_context(|| {
            format!("Could not find a release of {} at {}", self.title(), socket::address(&index))
        })
    }
}

/// GitHub lists the newest first.
fn newest_camoufox(listed: &[u8], platform: &str, index: &Url) -> anyhow::Result<Release> {
    let releases: Vec<GitHubRelease> =
        serde_json::from_slice(listed).context("it gives no list of releases")?;
    let mut assets =
        releases.iter().filter(|release| !release.prerelease).flat_map(|release| &release.assets);
    let ending = format!("-{platform}.zip");
    let found =
        assets.find_map(|asset| Some((asset.name.strip_prefix("camoufox-")?.strip_suffix(&ending)?, asset)));
    let (version, asset) = found.with_context(|| format!("none is for {platform}"))?;
    let sha256 = asset.digest.as_deref().and_then(|digest| digest.strip_prefix("sha256:")).map(String::from);
    Ok(Release { version: version.into(), url: index.join(&asset.browser_download_url)?, sha256 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_program_or_a_refusal() {
        for (browser, os, arch, program) in [
            (Installable::Chromium, "linux", "x86_64", "chrome-linux64/chrome"),
            (Installable::Chromium, "windows", "aarch64", "chrome-win64/chrome.exe"),
            (Installable::Chromium, "macos", "aarch64", "chrome-mac-arm64/Google Chrome for Testing.app"),
            (Installable::Camoufox, "macos", "x86_64", "Camoufox.app/Contents/MacOS/camoufox"),
        ] {
            assert!(browser.program(os, arch).unwrap().starts_with(program), "{os}");
        }
        assert!(
            Installable::Chromium.program("freebsd", "x86_64").unwrap_err().to_string().contains("freebsd")
        );
    }
}

#[cfg(test)]
mod fuzz {
    use proptest::prelude::*;

    use super::*;
    use crate::content::fuzzing::{damaged_text, seeded};

    const SAMPLES: &[&str] = &[
        r#"[{"prerelease":false,"assets":[{"name":"camoufox-1.0-lin.x86_64.zip","digest":"sha256:ab","browser_download_url":"/a.zip"}]}]"#,
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_a_release_for_the_platform_is_taken(text in damaged_text(SAMPLES)) {
            let index = "http://127.0.0.1/releases".parse().unwrap();
            let found = newest_camoufox(text.as_bytes(), "lin.x86_64", &index);
            prop_assert!(found.is_err() || text.contains("-lin.x86_64.zip"));
        }
    }
}
