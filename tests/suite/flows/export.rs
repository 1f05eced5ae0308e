//! Flows as Playwright tests.

use std::process::Command;

use serde_json::json;

use super::{FIRST_ORDER, record_order, shop};
use crate::fronts::cli::exits_with;
use crate::harness::Agent;

#[test]
fn an_exported_test_passes_under_playwright_and_fails_where_the_flow_would() {
    Agent::run("chromium", "export", |a| {
        let saved = record_order(a);
        let odd = r#"\"); throw 1 //`${0}*/"#;
        std::fs::write(saved.path(), saved.text().replace("by Friday", odd)).unwrap();
        let file = |name| saved.folder.path().join(name);
        a.ok("flow", json!({"action": "export", "path": saved.path(), "to": file("order.spec.ts")}))
            .has("KEY");
        let browser = ["chromium", "chromium-browser", "google-chrome"]
            .into_iter()
            .find_map(|name| which::which(name).ok());
        let launch = json!({"executablePath": browser, "channel": browser.is_none().then_some("chrome")});
        let launch = serde_json::Value::from_iter(
            launch.as_object().unwrap().clone().into_iter().filter(|(_, value)| !value.is_null()),
        );
        std::fs::write(
            file("playwright.config.js"),
            format!("module.exports = {}", json!({"use": {"launchOptions": launch}})),
        )
        .unwrap();
        let modules = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/js-check/node_modules");
        let playwright = |code| {
            let mut command = Command::new(format!("{modules}/.bin/playwright"));
            command.arg("test").current_dir(&saved.folder).envs([
                ("NODE_PATH", modules),
                ("KEY", "k"),
                ("FLOW_PLANT", "Fern"),
            ]);
            exits_with(code, &mut command).0
        };
        playwright(0);
        shop(&a.site, 1, &["Fern", "Moss"], 409);
        assert!(playwright(1).contains("POST /save"));
        a.saw(&[FIRST_ORDER, &format!("Fern,{},k", &odd[1..])]);
    });
}
