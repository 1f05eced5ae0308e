use crate::browsing::closed_port::ClosedPort;
use crate::fronts::browser_process::Chromium;
use crate::harness::{Site, ref_of};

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
        tab.click(&ref_of(&tab.snapshot().await.unwrap(), "Add")).await.unwrap();
        assert!(tab.click("Add").await.unwrap().contains("\"2\""));
        assert!(tab.click("Subtract").await.is_err() && browser.open("two words").await.is_err());
        browser.close().await;
        chromium
    };
    // Spawning it proves that the futures can be sent between threads.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let chromium = runtime.block_on(runtime.spawn(work)).unwrap();
    assert_eq!(site.hits(), ["1", "2"]);
    assert!(!chromium.get("/json/list").to_string().contains("/counter"));
}
