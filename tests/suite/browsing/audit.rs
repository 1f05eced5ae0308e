//! `audit`.

use serde_json::json;

use crate::harness::{Agent, Route, eventually};

on_every_engine!(faults_of_accessibility_and_errors_are_named, a_sound_page_gets_a_few_lines);

const HEAD: &str = "<html lang=en><title>Shop</title><meta name=viewport content='width=device-width'><link rel=icon href=data:,>";

fn faults_of_accessibility_and_errors_are_named(a: &Agent) {
    a.site.route("/stock", Route::body("").status(500));
    a.ok("goto", json!({"url": a.site.page("/old", "<script>console.error('of another page')</script>")}));
    let body = "<h1>Shop</h1><h3>Offers</h3><input id=bare><img src=fern.png width=40 height=40><img alt='' src=line.png>
        <script>fetch('/stock'); console.error('no basket')</script>";
    let audit = a.ok(
        "audit",
        json!({"url": a.site.page("/", &format!("{HEAD}{body}")), "checks": ["accessibility,errors"]}),
    );
    let audit = audit
        .has("1 control without a name")
        .has("1 image without alt")
        .has("level 3 after 1")
        .has("/stock 500");
    audit.has("no basket").lacks("another page").lacks("LCP");
    a.refused("audit", json!({"checks": ["seo"]})).has("layout, accessibility");
}

fn a_sound_page_gets_a_few_lines(a: &Agent) {
    let body = "<h1>Shop</h1><p>Read <a href=/a>this</a> <a href=/b>or</a> some other words of a sentence.<p>
        <label>Town <input></label><button disabled style=color:#ccc>Send</button><button><img alt=Close></button>
        <div style='overflow: auto'><p style='width: 3000px'>Scrolls by itself</div>
        <div style='position: relative'><div style='position: absolute; inset: 0; background: #111'></div>
        <p style='position: relative; color: #eee'>On a dark layer</div>";
    let audit = a
        .ok("audit", json!({"url": a.site.page("/", &format!("{HEAD}{body}"))}))
        .has("accessibility, errors")
        .lacks("[e");
    assert!(audit.text.lines().count() <= 9, "{}", audit.text);
}

#[test]
fn layout_contrast_and_vitals_name_their_elements() {
    Agent::run("chromium", "audit", |a| {
        a.ok("emulate", json!({"device": "phone"}));
        let body = "<div id=banner></div><h1 style='height: 400px'>A very large headline</h1><div style='width: 700px'><b>Wide</b></div>
            <p style='color: oklch(0.8 0 0)'>Faint</p><p style='opacity: .3'>Thin</p>
            <div style='display: flex'><button style='all: unset; width: 12px'>+</button><button style='all: unset; width: 12px'>x</button></div>
            <button style='height: 40px; margin: 20px' onclick='for (const t = Date.now(); Date.now() - t < 600;);'>Heavy</button>
            <script>new PerformanceObserver((list) => list.getEntries().some((shift) => !shift.hadRecentInput) && hit('shifted')).observe({type: 'layout-shift'})</script>";
        a.ok("goto", json!({"url": a.site.page("/", &format!("{HEAD}{body}"))}));
        eventually("a layout shift", || {
            a.evaluate("banner.style.height = banner.offsetHeight ? 0 : '250px'");
            a.site.hits().pop()
        });
        a.click("Heavy");
        let audit = eventually("the slow click", || {
            Some(a.ok("audit", json!({}))).filter(|audit| audit.text.contains("(poor): button \"Heavy\""))
        });
        let audit = audit
            .has("1 element overflowing")
            .has("700 px wide")
            .has("2 texts with poor contrast")
            .has("2 targets too small");
        audit.has("moved: ").has("ms").has("heading \"A very large headline\"");
    });
}
