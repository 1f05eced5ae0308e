//! One-time codes, and a secrets file that changes.

use serde_json::json;

use crate::harness::{Client, Site, eventually};

#[test]
fn a_secret_can_be_added_while_the_server_runs_and_gives_codes_on_its_hosts() {
    let (site, file) = (Site::start(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "OLD=tulip-4471").unwrap();
    let client = Client::serve(&["--secrets", file.path().to_str().unwrap()]);
    let typing = |text: &str| client.call("type", json!({"name": "Code", "text": text, "submit": true}));
    let page = "<p>tulip-4471 GEZDGNBVGY3TQOJQ</p><form onsubmit='hit(code.value); return false'><input id=code aria-label=Code></form>";
    client.call("goto", json!({"url": site.page("/", page)})).succeeded();
    typing("{{totp:SHOP}}").failed().has("no secret SHOP");
    typing("{{totp:OLD}}").failed().has("base32");
    std::fs::write(
        &file,
        "SHOP=otpauth://totp/a?secret=GEZDGNBVGY3TQOJQ&digits=8\nBANK=AAAA\nBANK__HOSTS=bank.example",
    )
    .unwrap();
    typing("{{totp:BANK}}").failed().has("not for");
    typing("{{OLD}}").failed().has("no secret OLD");
    typing("{{totp:SHOP}}").succeeded();
    let code = eventually("the code", || site.hits().pop());
    assert!(code.len() == 8 && code.parse::<u32>().is_ok(), "{code}");
    client.call("snapshot", json!({})).has("{{OLD}} {{SHOP}}").lacks(&code);
    std::fs::write(&file, "SHOP='open").unwrap();
    typing("{{totp:SHOP}}").failed().has("line 1");
    let bare = Client::serve(&[]);
    bare.call("goto", json!({"url": site.page("/", page)})).succeeded();
    bare.call("type", json!({"name": "Code", "text": "{{totp:SHOP}}"})).failed().has("--secrets");
}
