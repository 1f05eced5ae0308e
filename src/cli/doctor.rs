//! `jmcp doctor`: tries each engine and the configured address, and says how to fix what does not work.

use std::path::PathBuf;
use std::process::ExitCode;

use futures::future::join_all;
use serde::Serialize;
use serde_json::json;

use super::output::print;
use crate::browser::{Browser, Client, Options};
use crate::error::Result;
use crate::launch::{EngineKind, LaunchSettings, Origin};
use crate::policy::tools::OfferedTools;
use crate::render::json::without_nulls;
use crate::tools;

#[derive(Default, Serialize)]
struct Finding {
    name: &'static str,
    ok: bool,
    path: Option<String>,
    version: Option<String>,
    protocol: Option<&'static str>,
    problem: Option<String>,
    fix: Option<String>,
}

fn failed(name: &'static str, problem: impl ToString) -> Finding {
    Finding { name, problem: Some(problem.to_string()), ..Finding::default() }
}

/// Each package manager with its commands for Chromium, Firefox and pipx.
const INSTALLERS: &[(&str, [&str; 3])] = &[
    (
        "apt-get",
        ["sudo apt-get install chromium", "sudo apt-get install firefox-esr", "sudo apt-get install pipx"],
    ),
    ("dnf", ["sudo dnf install chromium", "sudo dnf install firefox", "sudo dnf install pipx"]),
    ("pacman", ["sudo pacman -S chromium", "sudo pacman -S firefox", "sudo pacman -S python-pipx"]),
    ("apk", ["sudo apk add chromium", "sudo apk add firefox-esr", "sudo apk add pipx"]),
    ("brew", ["brew install --cask google-chrome", "brew install --cask firefox", "brew install pipx"]),
    (
        "winget",
        ["winget install Google.Chrome", "winget install Mozilla.Firefox", "py -m pip install --user pipx"],
    ),
];

fn install_command(engine: EngineKind) -> Option<String> {
    let has = |program: &str| which::which(program).is_ok();
    let (_, [chromium, firefox, pipx]) = INSTALLERS.iter().find(|(manager, _)| has(manager))?;
    let pipx = if has("pipx") { String::new() } else { format!("{pipx} && ") };
    // Ubuntu has apt, but ships its browsers as snaps.
    let is_ubuntu = std::fs::read_to_string("/etc/os-release").is_ok_and(|text| text.contains("\nID=ubuntu"));
    Some(match engine {
        EngineKind::Chromium | EngineKind::Firefox if is_ubuntu => {
            format!("sudo snap install {}", engine.name())
        }
        EngineKind::Chromium => (*chromium).into(),
        EngineKind::Firefox => (*firefox).into(),
        EngineKind::Camoufox => format!("{pipx}pipx run camoufox fetch"),
        EngineKind::Lightpanda => format!("{pipx}pipx install lightpanda"),
    })
}

/// Opens a blank page, since a program that is there may still not start.
async fn attempt(name: &'static str, options: Options) -> Finding {
    let browser = Browser::new(Options { tools: OfferedTools::default(), ..options });
    let reply = tools::call(&Client::lifelong(&browser), "goto", json!({"url": "about:blank"})).await;
    let finding = match browser.running().map(|running| running.engine.identity()) {
        _ if reply.is_error() => failed(name, reply.text),
        Some(identity) => {
            let protocol = EngineKind::named(identity.engine).map(EngineKind::protocol);
            Finding { name, ok: true, version: Some(identity.version), protocol, ..Finding::default() }
        }
        None => failed(name, "It exited right after its start."),
    };
    browser.shut_down().await;
    finding
}

async fn examine(engine: EngineKind, given: &Options) -> Finding {
    let (chosen, own) = &given.own_browser;
    let is_chosen = engine == chosen.unwrap_or_else(|| EngineKind::usual(own));
    let usual = LaunchSettings { viewport: own.viewport, ..LaunchSettings::default() };
    let options = if is_chosen { LaunchSettings { profile: None, ..own.clone() } } else { usual };
    let found: Result<PathBuf> = engine.find(options.browser_path.as_deref());
    match (found, install_command(engine)) {
        (Ok(path), _) => {
            let origin = Origin::Launch { engine: Some(engine), options };
            let finding = attempt(engine.name(), Options { origin, ..given.clone() }).await;
            Finding { path: Some(path.to_string_lossy().into()), ..finding }
        }
        (Err(_), fix @ Some(_)) if options.browser_path.is_none() => {
            Finding { fix, ..failed(engine.name(), "not installed") }
        }
        (Err(error), _) => failed(engine.name(), error),
    }
}

/// Succeeds if any engine is usable.
pub async fn run(options: Options, json: bool) -> ExitCode {
    let mut findings = join_all(EngineKind::ALL.map(|engine| examine(engine, &options))).await;
    match options.origin {
        Origin::Launch { .. } => {}
        Origin::Attach { .. } => findings.push(attempt("--cdp-url", options).await),
        Origin::Grid(_) => findings.push(attempt("--webdriver-url", options).await),
    }
    let ok = findings.iter().any(|finding| finding.ok);
    let line = |finding: &Finding| {
        let Finding { name, path, version, protocol, problem, fix, .. } = finding;
        let over = protocol.map(|protocol| format!("over {protocol}"));
        let place = path.as_ref().map(|path| format!("({path})"));
        let said: Vec<_> = [version, &over, problem, &place]
            .into_iter()
            .flatten()
            .map(|part| part.replace('\n', "\n    "))
            .collect();
        let fix = fix.as_ref().map(|fix| format!("\n    fix: {fix}")).unwrap_or_default();
        format!("{} {name:<11} {}{fix}", if finding.ok { "ok " } else { "no " }, said.join(" "))
    };
    print(&if json {
        let checks: Vec<_> = findings.iter().map(|finding| without_nulls(json!(finding))).collect();
        json!({"ok": ok, "checks": checks}).to_string()
    } else {
        findings.iter().map(line).collect::<Vec<_>>().join("\n")
    });
    if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
