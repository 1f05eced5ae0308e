//! What this server can do, as far as that is known without starting anything.

use futures::FutureExt;

use super::{ALL, Run, Tool, verify};
use crate::browser::Browser;
use crate::browser::answer::{Body, Capabilities, Structured};
use crate::engine::Abilities;
use crate::launch::{EngineKind, Origin};

pub const CAPABILITIES: Tool = Tool::new(
    "capabilities",
    "What the engine can and cannot do, and what verify checks. Starts no browser.",
    "capabilities",
    Run::Server(|browser| async { Ok(capabilities(browser)) }.boxed()),
)
.reads();

/// The tools and features that not every engine has.
const NEEDS: &[(&str, Abilities)] = &[
    ("screenshot", Abilities::SCREENSHOTS),
    ("verify", Abilities::SCREENSHOTS),
    ("pdf", Abilities::PDF),
    ("click by x and y", Abilities::LAYOUT),
    ("pointer-driven drag", Abilities::LAYOUT),
    ("dialogs that wait for an answer", Abilities::DIALOGS),
    ("closed shadow roots", Abilities::CLOSED_ROOTS),
    ("refs for elements with only a listener", Abilities::LISTENERS),
    ("emulate locale, timezone, user_agent and offline", Abilities::EMULATION),
    ("emulate color_scheme", Abilities::COLOR_SCHEME),
    ("localStorage shared between tabs", Abilities::SHARED_STORAGE),
    ("native tree", Abilities::TREE),
];

fn capabilities(browser: &Browser) -> Body {
    let origin = &browser.options().origin;
    let connected = browser.running().map(|running| running.engine.identity().engine);
    let engine = connected.and_then(EngineKind::named).or(origin.engine());
    let tools = ALL.iter().map(|tool| tool.name).filter(|name| NEEDS.iter().all(|(other, _)| other != name));
    let (mut supported, mut unsupported, mut unknown) = (tools.collect::<Vec<_>>(), Vec::new(), Vec::new());
    for (name, need) in NEEDS {
        match engine.map(|engine| engine.abilities().contains(*need)) {
            Some(true) => supported.push(name),
            Some(false) => unsupported.push(*name),
            None => unknown.push(*name),
        }
    }
    let launches = matches!(origin, Origin::Launch { .. });
    (if launches { &mut supported } else { &mut unsupported })
        .extend(["--allow-host and --block-host", "--proxy"]);
    Body::Structured(Structured::Capabilities(Capabilities {
        engine: engine.map(EngineKind::name),
        supported,
        unsupported,
        depends_on_engine: unknown,
        verify_input: verify::INPUT,
        verify_limits: verify::limits(),
    }))
}
