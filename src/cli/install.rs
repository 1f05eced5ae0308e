//! `jmcp install`: downloads a browser.

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::json;
use url::Url;

use super::output::{self, complain, print};
use crate::launch::EngineKind;
use crate::launch::install::Installable;

pub fn add_to(command: Command) -> Command {
    let browser =
        Arg::new("browser").value_name("ENGINE").value_parser(value_parser!(Installable)).ignore_case(true);
    let mirror = Arg::new("mirror").long("mirror").env("JMCP_MIRROR").hide_env_values(true).value_name("URL");
    command
        .arg(browser.help("The default is --engine, or else chromium"))
        .arg(mirror.value_parser(mirror_url).help("Download from here, and not from the browser's makers"))
}

fn mirror_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("it must begin with http:// or https://")
}

pub async fn run(matches: &ArgMatches, engine: Option<EngineKind>, as_json: bool) -> anyhow::Result<()> {
    let browser = match (matches.get_one::<Installable>("browser"), engine) {
        (Some(named), _) => *named,
        (None, None | Some(EngineKind::Chromium)) => Installable::Chromium,
        (None, Some(EngineKind::Camoufox)) => Installable::Camoufox,
        (None, Some(other)) => {
            anyhow::bail!(
                "Only chromium and camoufox can be downloaded. `jmcp doctor` says how to get {}.",
                other.name()
            )
        }
    };
    let release = browser.latest(matches.get_one("mirror")).await?;
    let name = format!("{} {}", browser.title(), release.version);
    complain(&format!("installing {name}"));
    let bar = output::progress(0, "{wide_bar} {bytes} of {total_bytes}, {eta} left");
    let progress = move |saved, total: Option<u64>| {
        bar.set_length(total.unwrap_or(saved));
        bar.set_position(saved);
    };
    let (program, is_new) = browser.install(&release, progress).await?;
    print(&match (as_json, is_new) {
        (true, _) => {
            json!({"version": release.version, "path": program.to_string_lossy(), "downloaded": is_new})
                .to_string()
        }
        (false, true) => format!("installed {name} as {}", program.display()),
        (false, false) => format!("{name} was installed already, as {}", program.display()),
    });
    Ok(())
}
