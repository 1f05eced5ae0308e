//! Many tabs, and many clients, at once.

use serde_json::json;

use crate::harness::{Client, Site};
use crate::remote::Remote;

#[test]
fn a_flood_of_popups_stops_at_the_limit() {
    let _alone = crate::alone();
    let (client, site) = (Client::serve(&["--timeout", "80"]), Site::start());
    let url = site.page(
        "/",
        "<button onclick=\"for (let i = 0; i < 120; i++) window.open(); hit('done')\">Flood</button>",
    );
    client.call("goto", json!({"url": url})).succeeded();
    let effect = client.call("click", json!({"name": "Flood"})).succeeded();
    assert!(effect.text.chars().count() <= 4000 && site.hits() == ["done"]);
    assert_eq!(client.call("health", json!({})).json()["tabs"], 100);
    client.call("close_session", json!({})).succeeded().has("100 tabs");
}

#[test]
fn fifty_clients_at_once_each_finish_their_own_form() {
    let _alone = crate::alone();
    let (remote, site) = (Remote::start(&["--timeout", "110"]), Site::start());
    let form = "<form action=/headers onsubmit='document.cookie = `guest=${guest.value}`'>\
        <label>Guest <input name=guest></label><button>Book</button></form>";
    let url = site.page("/", form);
    std::thread::scope(|scope| {
        for number in 0..50 {
            let (client, url) = (remote.connect(), &url);
            scope.spawn(move || {
                client.call("goto", json!({"url": url})).succeeded();
                client.call("type", json!({"name": "Guest", "text": format!("g{number}x")})).succeeded();
                client.call("click", json!({"name": "Book"})).succeeded();
                client
                    .call("wait", json!({"text": format!("cookie: guest=g{number}x"), "timeout_ms": 100_000}))
                    .succeeded();
                let seen =
                    client.call("evaluate", json!({"expression": "location.search + ' ' + document.cookie"}));
                assert_eq!(seen.json()["result"], format!("?guest=g{number}x guest=g{number}x"));
            });
        }
    });
}
