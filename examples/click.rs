//! `cargo run --example click -- URL NAME` prints a page, clicks something on it, and prints what changed.

use jmcp::{ClickOptions, TreeOptions};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let (url, name) =
        arguments.next().zip(arguments.next()).ok_or("give a URL and the name of what to click")?;
    let browser = jmcp::Browser::launch().await?;
    let tab = browser.open(&url).await?;
    println!("{}\n", tab.tree(TreeOptions::new()).await?.text);
    println!("{}", tab.click_on(name.as_str(), ClickOptions::new()).await?);
    browser.close().await;
    Ok(())
}
