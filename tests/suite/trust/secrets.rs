use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use crate::harness::{Client, Route, Site, eventually, serving};

with_every_engine!(a_secret_is_typed_on_its_hosts_and_shown_nowhere);

const VALUE: &str = "plover \"8*8\" & é";

fn a_secret_is_typed_on_its_hosts_and_shown_nowhere(engine: &str) {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let [file, log, har] = ["secrets.env", "log", "log.har"].map(|name| folder.path().join(name));
    std::fs::write(
        &file,
        format!("export KEY='{VALUE}'\r\nKEY__HOSTS=127.0.0.1\r\nPASS=p@ss\r\nPIN=7w-kite92\r\n"),
    )
    .unwrap();
    site.route(
        "/api",
        Route::body(format!("Stored {VALUE}")).header("content-type", "text/plain; charset=utf-8"),
    );
    let mut command = serving(engine);
    command
        .arg("--secrets")
        .arg(&file)
        .args(["--log-level", "trace"])
        .stderr(std::fs::File::create(&log).unwrap());
    let client = Client::start(&mut command);
    let call = |tool, arguments| client.call(tool, arguments).lacks("plover");
    call("goto", json!({"url": site.fixture("trust/echo")})).succeeded();
    call("type", json!({"name": "Fare zone", "text": "{{KEY}}"})).failed().has("not for http://localhost");
    call("type", json!({"name": "Key", "text": "{{KYE}}"})).failed().has("{{KEY}}");
    call("type", json!({"name": "Key", "text": "{{KEY}}"})).succeeded().has("Got {{KEY}}");
    call("click", json!({"name": "Send"})).succeeded();
    assert_eq!(site.hits(), [VALUE]);
    for tool in ["snapshot", "markdown", "console", "network_requests"] {
        call(tool, json!({})).succeeded().has("{{KEY}}");
    }
    assert_eq!(call("evaluate", json!({"expression": "key.value"})).json()["result"], "{{KEY}}");
    let own_column = json!({"selector": "body", "fields": ["plover \"8*8\" & é=button"]});
    call("extract", own_column).succeeded().has("{{KEY}}");
    call("evaluate", json!({"expression": "throw new Error(key.value)"})).failed().has("{{KEY}}");
    call("network_requests", json!({"har_path": har, "filter": "/api"})).succeeded();
    call("goto", json!({"url": format!("file://{}", file.display())})).failed().has("secrets");
    let steps = "<input type=password aria-label=Pin oninput=\"const v = this.value; console.log(btoa(v)); this.nextSibling.append(v + ' ');\
        fetch('/step/' + v + '?b=' + btoa(v), {method: 'POST', body: btoa(v), headers: {'x-v': btoa(v)}});\
        later.push(v)\"><p></p><button onclick=\"fetch('/api?all=' + later.slice(3))\">Flush</button>\
        <script>later = []</script>";
    let steps = site.page("/steps", steps);
    call("goto", json!({"url": steps})).succeeded();
    call("type", json!({"name": "Pin", "text": "{{PIN}}", "slowly": true})).succeeded().lacks("7w-k");
    call("click", json!({"name": "Flush"})).succeeded();
    let steps_har = folder.path().join("steps.har");
    call("network_requests", json!({"har_path": steps_har, "this_page": true})).succeeded();
    let logs = [call("network_requests", json!({})).has("/step/***").text, call("console", json!({})).text];
    for log in logs.into_iter().chain([std::fs::read_to_string(steps_har).unwrap()]) {
        // The last step has the whole secret in Base64, which is not found.
        let is_told = |step: &str| log.contains(&format!("{}\"", BASE64_STANDARD.encode(step)));
        assert!(!log.contains("7w-") && !["7w-k", "7w-ki"].into_iter().any(is_told), "{log}");
    }
    let keep = site.route("/keep", Route::body("Inner keep").guarded("Basic a2ltOnBAc3M="));
    call("goto", json!({"url": keep.replace("//", "//kim:{{PASS}}@")})).has("Inner keep");
    client.finish();

    let [log, har] = [log, har].map(|path| std::fs::read_to_string(path).unwrap());
    assert!(log.contains("TRACE") && !log.contains("plover") && !har.contains("plover"), "{har}");
    let entry = serde_json::from_str::<Value>(&har).unwrap()["log"]["entries"][0].take();
    assert_eq!(entry["request"]["queryString"], json!([{"name": "note", "value": "{{KEY}}"}]));
    assert_eq!(entry["request"]["postData"]["text"], r#"{"note":"{{KEY}}"}"#);
    assert_eq!(entry["response"]["content"]["text"], "Stored {{KEY}}");
}

#[test]
fn resources_show_no_secret_and_it_stays_with_its_first_site() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let file = folder.path().join("secrets.env");
    std::fs::write(&file, "KEY=plover88\n").unwrap();
    let page = "<input id=key aria-label=Key oninput=\"history.replaceState(null, '', '?k=' + value)\">\
        <button onclick=\"save(key.value + '.txt', 'key=' + key.value)\">Text</button>\
        <button onclick=\"save('key.bin', '\\0' + key.value)\">Binary</button>\
        <script>function save(download, text) {\
          Object.assign(document.createElement('a'), {download, href: URL.createObjectURL(new Blob([text]))}).click();\
        }</script>";
    let client =
        Client::start(serving("chromium").arg("--secrets").arg(&file).arg("--output-dir").arg(folder.path()));
    client.call("goto", json!({"url": site.page("/", &page.replace("URL.", "window.URL."))})).succeeded();
    client.call("type", json!({"name": "Key", "text": "{{KEY}}"})).succeeded();
    let list = || client.request("resources/list", json!({})).message().to_string();
    for (button, name) in [("Text", "{{KEY}}.txt"), ("Binary", "key.bin")] {
        client.call("click", json!({"name": button})).succeeded().lacks("plover");
        eventually("the download", || list().contains(name).then_some(()));
    }
    // The first site is known to a later process too.
    let later = Client::start(serving("chromium").arg("--secrets").arg(&file));
    let login = |url: &str| later.call("goto", json!({"url": url.replace("//", "//kim:{{KEY}}@")}));
    login(&site.away).failed().has("first typed on 127.0.0.1").has("KEY__HOSTS");
    login(&site.home).succeeded();
    assert!(list().contains("?k={{KEY}}") && !list().contains("plover"), "{}", list());
    let read =
        |uri| client.request("resources/read", json!({"uri": uri})).message()["result"]["contents"][0].take();
    assert_eq!(read("jmcp://downloads/%7B%7BKEY%7D%7D.txt")["text"], "key={{KEY}}");
    assert_eq!(read("jmcp://downloads/key.bin")["blob"], BASE64_STANDARD.encode("\0{{KEY}}"));
}
