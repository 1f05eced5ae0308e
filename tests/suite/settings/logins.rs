use serde_json::json;

use crate::harness::{Agent, Route};

on_every_engine!(a_login_in_a_url_goes_to_its_own_origin_alone);

/// `kim:p@ss`
const KIM: &str = "Basic a2ltOnBAc3M=";

fn a_login_in_a_url_goes_to_its_own_origin_alone(a: &Agent) {
    let url = a.site.route("/keep", Route::body("Inner keep").guarded(KIM));
    let with = |login: &str| json!({"url": url.replace("//", &format!("//{login}@"))});
    a.begin("goto", with("kim:wrong")).reply().lacks("Inner keep").has("401");
    a.ok("goto", with("kim:p%40ss")).has("Inner keep").lacks("kim");
    assert_eq!(a.evaluate("fetch('/keep').then((r) => r.text())"), "Inner keep");
    let away = format!("{}/keep", a.site.away);
    let bounce = a.site.route("/out", Route::body("").status(302).header("location", &away));
    a.begin("goto", json!({"url": bounce})).reply().lacks("Inner keep").has("401");
}
