use std::time::Duration;

use jmcp::*;

use crate::browsing::closed_port::ClosedPort;
use crate::fronts::browser_process::Chromium;
use crate::harness::{Route, Site, ref_of};

#[test]
fn the_library_connects_opens_reads_and_clicks() {
    let (site, chromium, closed) = (Site::start(), Chromium::start("about:blank"), ClosedPort::reserve());
    let url =
        site.page("/counter", "<button onclick=\"hit(++this.nextSibling.textContent)\">Add</button><p>0</p>");
    let work = async move {
        assert!(
            jmcp::Browser::connect(&closed.address)
                .await
                .err()
                .unwrap()
                .to_string()
                .contains(&closed.address)
        );
        let browser = jmcp::Browser::connect(&chromium.socket).await.unwrap();
        let tab = browser.open(&url).await.unwrap();
        let click = async |target: &str| tab.click_on(target, ClickOptions::new()).await;
        click(&ref_of(&tab.tree(TreeOptions::new()).await.unwrap().text, "Add")).await.unwrap();
        assert!(click("Add").await.unwrap().text.contains("\"2\""));
        assert!(click("Subtract").await.is_err() && browser.open("two words").await.is_err());
        browser.close().await;
        chromium
    };
    // Spawning it proves that the futures can be sent between threads.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let chromium = runtime.block_on(runtime.spawn(work)).unwrap();
    assert_eq!(site.hits(), ["1", "2"]);
    assert!(!chromium.get("/json/list").to_string().contains("/counter"));
}

/// Runs a test in a launched Chromium, as a task that could be sent between threads.
fn launched<F: Future<Output = Browser> + Send + 'static>(
    options: LaunchOptions,
    test: impl FnOnce(Browser) -> F + Send + 'static,
) {
    let options = options
        .engine(Engine::Chromium)
        .browser_arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    let work = async { test(Browser::launch_with(options).await.unwrap()).await.close().await };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(runtime.spawn(work)).unwrap();
}

const FORM: &str = r#"<title>Order</title>
    <label>Name <input onchange="hit(value)"></label>
    <label>Flour <select onchange="hit(value)"><option>Rye<option>Spelt</select></label>
    <label><input type=checkbox> Gift</label> <label>Photo <input type=file onchange="hit(files[0].name)"></label>
    <button onclick="note.textContent = prompt('Card text?')">Card</button> <button disabled>Pay</button>
    <p draggable=true>Loaf</p> <p ondragover="return false" ondrop="hit('dropped')" onmouseenter="hit('over')">Bag</p>
    <a href=/next target=_blank>Terms</a> <p id=note></p> <div style="height: 3000px"></div>"#;

#[test]
fn actions_give_their_outcomes_as_data() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let (url, next, photo) =
        (site.page("/", FORM), site.page("/next", "<title>Next</title>Terms"), folder.path().join("a.png"));
    std::fs::write(&photo, "").unwrap();
    launched(LaunchOptions::new(), async move |browser| {
        let tab = browser.open(&url).await.unwrap();
        let steps = [
            Step::type_into("Name", "Kim", TypeOptions::new().submit(true)),
            Step::select("Flour", &["Spelt"]),
        ];
        let filled = tab.batch(steps).await.unwrap();
        assert_eq!(filled.steps.iter().map(|step| step.verdict).collect::<Vec<_>>(), [Verdict::Done; 2]);

        let ticked = tab.click_on("Gift", ClickOptions::new().checked(true)).await.unwrap();
        let (target, change) = (ticked.target.unwrap(), &ticked.changes[0]);
        assert_eq!(
            (target.role.as_str(), change.kind, &change.reference),
            ("checkbox", ChangeKind::Changed, &target.reference)
        );
        assert!(tab.press("Space").await.unwrap().changes[0].text.contains("no longer checked"));

        let asking = tab.click_on(Target::selector("button:enabled"), ClickOptions::new()).await.unwrap();
        assert_eq!(
            (asking.verdict, asking.dialog.unwrap().message.as_str()),
            (Verdict::Waiting, "Card text?")
        );
        assert_eq!(tab.links().await.unwrap_err().kind(), ErrorKind::DialogOpen);
        assert_eq!(tab.answer_dialog(true, Some("Enjoy")).await.unwrap().changes[0].text, "\"Enjoy\"");

        let refused = tab.click_on("Pay", ClickOptions::new()).await.unwrap_err();
        assert_eq!((refused.kind(), refused.verdict()), (ErrorKind::Disabled, Verdict::Refused));
        let never = WaitOptions::new().text("Never").timeout(Duration::from_millis(1));
        assert_eq!(tab.wait(never).await.unwrap_err().kind(), ErrorKind::Timeout);

        tab.upload("Photo", &[&photo]).await.unwrap();
        tab.hover("Bag").await.unwrap();
        tab.drag("Loaf", DropPosition::Onto, "Bag").await.unwrap();
        let up = ScrollOptions::new().direction(Direction::Up);
        assert_eq!(tab.scroll(up).await.unwrap().verdict, Verdict::Unchanged);

        let popup = browser.tab(&tab.click_on("Terms", ClickOptions::new()).await.unwrap().new_tabs[0]);
        popup.wait(WaitOptions::new().url("/next")).await.unwrap();
        assert_eq!(browser.tabs().await.unwrap().len(), 2);
        popup.close().await.unwrap();
        assert_eq!(tab.goto(&next).await.unwrap().page.unwrap().title, "Next");
        assert_eq!(tab.back().await.unwrap().page.unwrap().title, "Order");
        browser
    });
    assert_eq!(site.hits()[..5], ["Kim", "Spelt", "a.png", "over", "dropped"]);
}

#[test]
fn reads_and_settings_are_typed_too() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let links: String = (0..700).map(|number| format!("<a href=/{number}>Link {number}</a>")).collect();
    let page = format!(
        "<h1>Shelf</h1><input aria-label=Count value=3 required>{links}<script>console.warn('Low')</script>"
    );
    let (url, output) = (site.page("/", &page), folder.path().to_owned());
    site.route("/price", Route::body("7"));
    launched(LaunchOptions::new().viewport(640, 480).output_dir(&output), async move |browser| {
        let tab = browser.open(&url).await.unwrap();
        let field =
            tab.tree(TreeOptions::new().target(Target::selector("input"))).await.unwrap().nodes.remove(0);
        assert_eq!(
            (field.element.name.as_str(), field.value.as_str(), field.states),
            ("Count", "3", vec!["required".into()])
        );
        let start = tab.markdown(MarkdownOptions::new().max_chars(500)).await.unwrap();
        assert!(start.text.starts_with("# Shelf") && start.next_offset.is_some());
        assert_eq!(tab.links().await.unwrap().iter().map(|link| &link.text).nth(699).unwrap(), "Link 699");
        assert_eq!(tab.console(Level::Warning).await.unwrap()[0].text, "Low");
        assert_eq!(tab.stats().await.unwrap().url, url);

        assert_eq!(tab.evaluate::<u32>("innerWidth").await.unwrap(), 640);
        tab.emulate(Emulation::new().width(500)).await.unwrap();
        assert_eq!(tab.evaluate::<u32>("innerWidth").await.unwrap(), 500);
        assert_eq!(tab.evaluate::<u32>("'text'").await.unwrap_err().kind(), ErrorKind::InvalidInput);
        let leaving = tab.evaluate::<()>("new Promise(() => location.reload())").await;
        assert_eq!(leaving.unwrap_err().kind(), ErrorKind::Stale);
        tab.wait(WaitOptions::new().text("Shelf").loaded(true)).await.unwrap();
        assert_eq!(tab.evaluate::<()>("missing").await.unwrap_err().kind(), ErrorKind::Script);

        let price = async || tab.evaluate::<String>("fetch('/price').then(r => r.text())").await;
        tab.fulfill("/price", Response::new().body("9")).await.unwrap();
        assert_eq!(price().await.unwrap(), "9");
        tab.block("/price").await.unwrap();
        assert!(price().await.is_err());
        tab.clear_routes(None).await.unwrap();
        assert_eq!(price().await.unwrap(), "7");
        let last = tab.requests(Some("/price")).await.unwrap().pop().unwrap();
        assert_eq!(tab.request(last.id, 0).await.unwrap().response_body.unwrap(), "7");

        tab.evaluate::<String>("document.cookie = 'user=kim'").await.unwrap();
        let state = tab.save_state("state.json").await.unwrap().path;
        tab.clear_state().await.unwrap();
        assert!(tab.cookies().await.unwrap().is_empty());
        tab.load_state(&state).await.unwrap();
        assert_eq!(tab.cookies().await.unwrap()[0].name, "user");

        let jpeg = ScreenshotOptions::new().format(ImageFormat::Jpeg);
        assert_eq!(tab.screenshot(jpeg.clone()).await.unwrap().mime, "image/jpeg");
        for saved in [
            tab.save_screenshot("a.jpg", jpeg).await,
            tab.save_pdf("a.pdf").await,
            tab.save_har("a.har", None).await,
        ] {
            assert!(saved.unwrap().path.metadata().unwrap().len() > 100);
        }
        browser
    });
}

#[test]
fn no_data_holds_a_secret() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let page = "<title>plover88</title><a href=/plover88>plover88</a>\
        <table><tr><th>plover88<th>Size<tr><td>plover88<td>S<tr><td>Wren<td>M</table>\
        <script>document.cookie = 'plover88=1'</script>";
    let (url, secrets, output) =
        (site.page("/plover88", page), folder.path().join("env"), folder.path().join("out"));
    std::fs::write(&secrets, "KEY=plover88").unwrap();
    launched(LaunchOptions::new().secrets(&secrets).output_dir(output), async move |browser| {
        let tab = browser.open(&url).await.unwrap();
        let requests = tab.requests(None).await.unwrap();
        for data in [
            format!("{:?}", tab.request(requests[0].id, 0).await.unwrap()),
            format!("{requests:?}"),
            format!("{:?}", tab.links().await.unwrap()),
            format!("{:?}", tab.extract(ExtractOptions::new()).await.unwrap()),
            format!("{:?}", tab.cookies().await.unwrap()),
            format!("{:?}", tab.stats().await.unwrap()),
            format!("{:?}", tab.save_state("plover88.json").await.unwrap()),
            format!("{:?}", browser.tabs().await.unwrap()),
            tab.evaluate::<serde_json::Value>("({[document.title]: document.title})")
                .await
                .unwrap()
                .to_string(),
        ] {
            assert!(data.contains("{{KEY}}") && !data.contains("plover"), "{data}");
        }
        browser
    });
}

#[test]
fn the_policy_holds_in_the_library() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let (url, secrets) = (
        site.page("/", "<input aria-label=Key oninput='note.textContent = value'><p id=note>"),
        folder.path().join("env"),
    );
    std::fs::write(&secrets, "KEY=plover88").unwrap();
    let options = LaunchOptions::new()
        .secrets(&secrets)
        .allow_host("127.0.0.1")
        .tools(&["goto", "type", "snapshot", "batch"]);
    launched(options.clone(), async move |browser| {
        let tab = browser.open(&url).await.unwrap();
        let typed = tab.type_into("Key", "{{KEY}}", TypeOptions::new()).await.unwrap();
        let all = format!("{typed:?} {:?}", tab.tree(TreeOptions::new()).await.unwrap());
        assert!(all.contains("{{KEY}}") && !all.contains("plover"), "{all}");
        for refused in [
            tab.press("a").await,
            tab.batch([Step::press("a")]).await,
            tab.goto(&url.replace("127.0.0.1", "localhost")).await,
            tab.goto(&format!("file://{}", secrets.display())).await,
        ] {
            assert_eq!(refused.unwrap_err().kind(), ErrorKind::Blocked);
        }
        assert_eq!(Browser::connect_with(&url, options).await.err().unwrap().kind(), ErrorKind::InvalidInput);
        browser
    });
}

#[test]
fn the_library_crawls_and_keeps_a_file_unless_told_to_overwrite() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    site.page("/clay", "<title>Clay</title><p>Dug in spring</p>");
    let url = site.page("/", "<a href=clay>Clay</a> <a href=gone>Gone</a> <a href=logout>Leave</a>");
    let file = folder.path().join("login.json");
    std::fs::write(&file, "{}").unwrap();
    launched(LaunchOptions::new(), async move |browser| {
        let tab = browser.open(&url).await.unwrap();
        let crawled = tab.crawl(9, MarkdownOptions::new().query("spring")).await.unwrap();
        assert_eq!((crawled.pages.len(), &*crawled.pages[1].url), (2, &*format!("{url}clay")));
        assert_eq!(
            (crawled.failed[0].status, crawled.not_followed),
            (Some(404), vec![format!("{url}logout")])
        );
        assert!(crawled.passages.unwrap().contains("Dug in spring"));
        assert!(tab.save_state(&file).await.unwrap_err().to_string().contains("overwrite"));
        tab.save_state(SavePath::overwrite(&file)).await.unwrap();
        assert!(std::fs::read_to_string(&file).unwrap().contains("cookies"));
        browser
    });
}
