//! `markdown` with `crawl`.

use std::io::Write;

use serde_json::json;

use crate::harness::{Agent, Route, eventually};

on_every_engine!(
    a_crawl_keeps_to_the_rules_and_says_what_it_left,
    a_crawl_is_signed_out_unless_asked,
    a_signed_in_crawl_sends_no_write,
    a_signed_in_crawl_follows_no_redirect_outside_and_no_link_that_acts,
    sitemaps_of_every_form_are_used_or_named,
);

fn text(body: &str) -> Route {
    Route::body(body).header("content-type", "text/plain")
}

fn a_crawl_keeps_to_the_rules_and_says_what_it_left(a: &Agent) {
    let (site, folder) = (&a.site, tempfile::tempdir().unwrap());
    site.route("/robots.txt", text("User-agent: *\nDisallow: /docs/drafts"));
    site.route(
        "/sitemap.xml",
        text(&format!("<urlset><url><loc>{}/docs/kiln</loc></url></urlset>", site.home)),
    );
    site.page("/docs/kiln", "<h1>Firing</h1><p>The kiln fires at 1,240 degrees.</p>");
    site.page("/docs/clay", "<h1>Clay</h1><p>It is dug in spring.</p><a href=./#top>Up</a>");
    site.route("/docs/gone", text("Gone").status(404));
    let links = ["clay", "clay#wet", "gone", "drafts", "logout", "../shop"]
        .map(|to| format!("<a href={to}>A link</a> "));
    let url = site.page("/docs/", &links.concat());
    a.ok(
        "markdown",
        json!({"url": url, "crawl": 9, "query": "how hot is the kiln fired?", "path": folder.path()}),
    )
    .has("Read 3 pages")
    .has("1 failed: /docs/gone (404). robots.txt forbids 1. Not followed: 1 link")
    .has("/docs/kiln > Firing")
    .has("1,240 degrees")
    .lacks("spring");
    assert!(std::fs::read_to_string(folder.path().join("docs-clay.md")).unwrap().contains("dug in spring"));
    let asked = |part| site.requests().iter().filter(|one| one.contains(part)).count();
    assert_eq!(["clay", "drafts", "logout", "shop"].map(asked), [1, 0, 0, 0]);
    a.ok("markdown", json!({"url": url, "crawl": 1})).has("3 known pages not reached");
    a.ok("list_tabs", json!({})).lacks("/docs");
    a.refused("markdown", json!({"url": url, "under": url})).has("goes with crawl");
}

fn redirect(to: &str) -> Route {
    Route::body("").status(302).header("location", to)
}

fn requests_with(a: &Agent, part: &str) -> Vec<String> {
    a.site.requests().into_iter().filter(|request| request.contains(part)).collect()
}

fn a_crawl_is_signed_out_unless_asked(a: &Agent) {
    let site = &a.site;
    let keep = Route::body("<p>The keep</p>").guarded("Basic YTpi").header("set-cookie", "pass=oak");
    a.ok("goto", json!({"url": site.route("/keep", keep).replace("//", "//a:b@")}));
    site.page("/login", "<input type=password>");
    site.route("/account", redirect("/login"));
    let url =
        site.page("/", "<a href=/headers>Headers</a> <a href=/keep>Keep</a> <a href=/account>Account</a>");
    a.ok("markdown", json!({"url": url, "crawl": 9, "query": "host"}))
        .has("/keep (401)")
        .has("/account (leads to a login at")
        .has("signed_in")
        .has("host: 127");
    a.ok("markdown", json!({"url": url, "crawl": 9, "query": "cookie"})).lacks("pass=oak");
    a.ok("markdown", json!({"url": url, "crawl": 9, "query": "cookie", "signed_in": true}))
        .has("pass=oak")
        .lacks("401");
    a.refused("markdown", json!({"url": format!("{}/account", site.home), "crawl": 9})).has("signed_in");
}

fn a_signed_in_crawl_sends_no_write(a: &Agent) {
    let site = &a.site;
    let post = "fetch('/written', {method: 'POST', keepalive: true}).catch(() => {})";
    site.route("/app/worker.js", Route::body(post).header("content-type", "text/javascript"));
    site.page("/framed", &format!("<script>{post}; navigator.sendBeacon('/written')</script>"));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = format!("const socket = new WebSocket('ws://{}')", listener.local_addr().unwrap());
    let (heard, messages) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let message = tungstenite::accept(listener.accept().ok()?.0).ok()?.read().ok()?;
        message.is_text().then(|| heard.send(message))
    });
    let scripts = [
        format!("{socket}; socket.onopen = () => socket.send('write')"),
        post.into(),
        format!("setInterval(() => {post}, 40)"),
        format!("addEventListener('pagehide', () => {post})"),
        "const request = new XMLHttpRequest(); request.open('DELETE', '/written'); request.send()".into(),
        "navigator.sendBeacon('/written')".into(),
        "document.forms[0].submit()".into(),
        "document.forms[1].querySelector('button').click()".into(),
        "open('/written')".into(),
        "new Worker('worker.js')".into(),
        "document.body.append(Object.assign(document.createElement('iframe'), {src: '@away/framed'}))".into(),
    ];
    let forms = "<form method=post action=/written></form><form method=post action=/written target=_blank><button>Go</button></form>";
    let link = |(number, script): (usize, &String)| {
        let page = site.page(
            &format!("/app/{number}"),
            &format!("<p>Page {number}</p>{forms}<script>{script}</script>"),
        );
        format!("<a href={page}>Page {number}</a> ")
    };
    let url = site.page("/app/", &scripts.iter().enumerate().map(link).collect::<String>());
    a.ok("markdown", json!({"url": url, "crawl": 20, "signed_in": true}))
        .has("Read 12 pages")
        .has("POST /written");
    a.ok("goto", json!({"url": site.page("/after", "<script>fetch('/later', {method: 'POST'})</script>")}));
    eventually("the session's own write", || requests_with(a, "POST /later").pop());
    assert_eq!((requests_with(a, "/written"), messages.try_recv().ok()), (vec![], None));
}

fn a_signed_in_crawl_follows_no_redirect_outside_and_no_link_that_acts(a: &Agent) {
    let site = &a.site;
    site.route("/app/moved", redirect("/app/hop"));
    site.route("/app/hop", redirect("/never/1"));
    site.route("/app/inside", redirect("/app/never/logout"));
    site.route("/app/old", redirect("/app/new"));
    site.page("/app/new", "<p>Moved in</p>");
    site.page("/app/meta", "<meta http-equiv=refresh content='0; url=/never/2'><p>By a tag</p>");
    site.page("/app/script", "<script>location.replace('@away/app/never')</script><p>By a script</p>");
    let plain = ["moved", "inside", "old", "meta", "script"].map(|to| format!("<a href={to}>A page</a> "));
    let acting = "<a href=never/a>?</a> <a href=never/a>Выйти</a> <a href=never/b>删除</a> <a href=never/c data-method=put>c</a>
        <a href=never/d role=button>d</a> <a href=never/e onclick='return confirm(1)'>e</a> <a href=never/f?_wpnonce=1>f</a>";
    let url = site.page("/app/", &(plain.concat() + acting));
    a.ok("markdown", json!({"url": url, "crawl": 20, "signed_in": true}))
        .has("/app/new")
        .has("leads to")
        .has("Not followed: 6 links");
    let start = format!("{}/app/moved", site.home);
    a.refused("markdown", json!({"url": start, "crawl": 2, "signed_in": true})).has("leads to");
    assert_eq!(requests_with(a, "never"), [""; 0]);
}

fn sitemaps_of_every_form_are_used_or_named(a: &Agent) {
    let (site, home, away) = (&a.site, &a.site.home, &a.site.away);
    let pages = ["packed", "plain", "feed", "moved", "kiln_(oven)"];
    let urls = pages.map(|name| site.page(&format!("/d/{name}"), &format!("<p>On {name}</p>")));
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(packed, "<urlset><url><loc>{}</loc></url></urlset>", urls[0]).unwrap();
    site.route("/a.gz", Route::body(packed.finish().unwrap()).header("content-type", "application/gzip"));
    site.route("/b.txt", text(&urls[1]));
    site.route(
        "/c.rss",
        text(&format!("<rss><channel><item><link>{}</link></item></channel></rss>", urls[2])),
    );
    site.route("/sitemap.xml", redirect(&format!("{away}/e.txt")));
    site.route("/e.txt", text(&urls[3]));
    site.route("/llms.txt", text("- [Kiln](/d/kiln_(oven)): hot"));
    let named = format!(
        "Sitemap: {home}/a.gz\nSitemap: {away}/b.txt\nSitemap: {home}/c.rss\nSitemap: {home}/gone.xml"
    );
    site.route("/robots.txt", text(&named));
    let start = Route::body("<p>Start</p>").header("content-security-policy", "default-src 'none'");
    a.ok("markdown", json!({"url": site.route("/d/", start), "crawl": 9}))
        .has("Read 6 pages")
        .has("1 list of pages could not be used: /gone.xml (404)");
}

#[test]
fn a_crawl_keeps_a_file_of_the_user_and_saves_the_rest() {
    Agent::run("chromium", "a_crawl_keeps_a_file_of_the_user_and_saves_the_rest", |a| {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
        std::fs::write(folder.path().join("index.md"), "mine").unwrap();
        a.site.page("/clay", "<p>Dug</p>");
        let mut crawl =
            json!({"url": a.site.page("/", "<a href=clay>Clay</a>"), "crawl": 5, "path": folder.path()});
        a.refused("markdown", crawl.clone()).has("index.md").has("overwrite");
        assert!(read("index.md") == "mine" && read("clay.md").contains("Dug"));
        crawl["overwrite"] = true.into();
        a.ok("markdown", crawl);
        assert!(read("index.md").contains("Clay"));
    });
}

#[test]
fn a_site_with_a_service_worker_gets_no_write_through_it() {
    fn crawl(a: &Agent) -> crate::harness::Reply {
        let worker =
            "onfetch = (event) => event.request.url.endsWith('/next') && fetch('/written', {method: 'POST'})";
        a.site.route("/worker.js", Route::body(worker).header("content-type", "text/javascript"));
        a.site.page("/next", "<p>Next</p>");
        let url = a.site.page("/", "<a href=/next>On</a>");
        a.ok("goto", json!({"url": url}));
        a.evaluate("navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => 1)");
        let reply = a.begin("markdown", json!({"url": url, "crawl": 5, "signed_in": true})).reply();
        assert_eq!(requests_with(a, "/written"), [""; 0]);
        reply
    }
    Agent::run("chromium", "crawl_with_a_worker", |a| drop(crawl(a).has("Read 2 pages")));
    Agent::run("firefox", "crawl_with_a_worker", |a| drop(crawl(a).failed().has("service worker")));
}

#[test]
fn a_page_that_answers_429_is_asked_for_again() {
    Agent::run("chromium", "a_page_that_answers_429_is_asked_for_again", |a| {
        a.site.route("/busy", text("Slow down").status(429).header("retry-after", "1"));
        let sent = a.begin("markdown", json!({"url": a.site.page("/", "<a href=/busy>On</a>"), "crawl": 5}));
        eventually("the first try", || {
            a.site.requests().iter().any(|one| one.contains("/busy")).then_some(())
        });
        a.site.page("/busy", "<p>Here now</p>");
        sent.reply().has("Read 2 pages").lacks("failed");
    });
}

#[test]
fn a_signed_in_crawl_leaves_links_that_are_built_like_controls() {
    Agent::run("chromium", "a_signed_in_crawl_leaves_links_that_are_built_like_controls", |a| {
        let row = |id: u32| {
            a.site.page(&format!("/o/{id}/show"), &format!("<p>Tilaus {id}</p>"));
            format!(
                "<tr><td><a href=/o/{id}/show>Tilaus {id}</a><td>Maksettu<td><a href=/never/{id}>Kuittaa</a>"
            )
        };
        a.site.page("/listed", "<p>Ohje</p>");
        a.site.route("/sitemap.xml", text(&format!("{}/listed?x=1", a.site.home)));
        let others =
            "<a href='/never?id=3&x=1'>Piilota</a> <a href=/listed?x=1>Ohje</a> <a href=a.docx>Liite</a>";
        let url = a.site.page("/", &format!("<table>{}</table>{others}", [1, 2].map(row).concat()));
        a.ok("markdown", json!({"url": url, "crawl": 20, "signed_in": true}))
            .has("Read 4 pages")
            .has("Not followed: 3 links")
            .has("Not read: 1 linked file: /a.docx");
        assert_eq!(requests_with(a, "never"), [""; 0]);
    });
}

#[test]
fn a_later_crawl_replaces_only_the_file_of_the_same_page() {
    Agent::run("chromium", "a_later_crawl_replaces_only_the_file_of_the_same_page", |a| {
        let folder = tempfile::tempdir().unwrap();
        for (id, text) in [(1, "Oak"), (2, "Elm"), (2, "Ash")] {
            let url = format!("{}?id={id}", a.site.page("/tree", text));
            a.ok("markdown", json!({"url": url, "crawl": 1, "path": folder.path()}));
        }
        let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(read("tree.md").contains("Oak") && read("tree-2.md").contains("Ash"));
    });
}

#[test]
fn a_crawl_names_a_page_whose_connection_broke() {
    for engine in ["chromium", "firefox"] {
        Agent::run(engine, "a_crawl_names_a_page_whose_connection_broke", |a| {
            let cut = Route::body("<p>A clause.</p>".repeat(200)).header("content-length", "9000");
            let url = a.site.route("/terms", cut.ending_after(200));
            a.ok("markdown", json!({"url": url, "crawl": 1})).has("1 read in part: /terms");
        });
    }
}

#[test]
fn an_error_page_or_a_bot_check_replaces_no_file() {
    Agent::run("chromium", "an_error_page_or_a_bot_check_replaces_no_file", |a| {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let table = |name| format!("<table><tr><th>Name<th>Sum<tr><td>{name}<td>1<tr><td>Salt<td>2</table>");
        let files = [("extract", "a.csv"), ("markdown", "a.md"), ("pdf", "a.pdf")];
        let contents = || files.map(|(_, name)| std::fs::read(path(name)).unwrap());
        a.ok("goto", json!({"url": a.site.page("/good", &table("Tea"))}));
        for (tool, name) in files {
            a.ok(tool, json!({"path": path(name)}));
        }
        let good = contents();
        let gone = a.site.route("/gone", Route::body(table("Popular")).status(404));
        a.ok("extract", json!({"url": gone, "path": path("a.csv")})).has("a.partial.csv");
        let check = a.site.page("/check", &format!("<h1>Verify you are human</h1>{}", table("Ray")));
        a.ok("extract", json!({"url": check, "path": path("a.csv")})).has("a.partial.csv");
        a.refused("markdown", json!({"path": path("a.md")})).has("bot check").has("a.partial.md");
        a.refused("pdf", json!({"path": path("a.pdf")})).has("bot check").has("a.partial.pdf");
        assert!(contents() == good && path("a.partial.pdf").exists());
    });
}
