//! `cargo run --example fill_form` fills in a form, sends it, and reads what came of that as data.

use jmcp::{Browser, ClickOptions, ErrorKind, LaunchOptions, Step, TypeOptions};

const FORM: &str = r#"data:text/html,<title>Order</title>
<form onsubmit="event.preventDefault(); receipt.textContent = `${loaves.value} ${flour.value} for ${buyer.value}`">
  <label>Name <input id=buyer></label>
  <label>Loaves <input id=loaves type=number></label>
  <label>Flour <select id=flour><option>Rye<option>Spelt</select></label>
  <label><input type=checkbox onchange="send.disabled = !checked"> I accept the terms</label>
  <button id=send disabled>Order</button>
</form>
<p id=receipt></p>"#;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), jmcp::Error> {
    let browser = Browser::launch_with(LaunchOptions::new().viewport(800, 600)).await?;
    let tab = browser.open(FORM).await?;
    tab.batch([
        Step::type_into("Name", "Kim", TypeOptions::new()),
        Step::type_into("Loaves", "3", TypeOptions::new()),
        Step::select("Flour", &["Spelt"]),
    ])
    .await?;

    let outcome = match tab.click_on("Order", ClickOptions::new()).await {
        Err(error) if error.kind() == ErrorKind::Disabled => {
            println!("{:?}: the terms come first", error.verdict());
            tab.click_on("I accept the terms", ClickOptions::new().checked(true)).await?;
            tab.click_on("Order", ClickOptions::new()).await?
        }
        other => other?,
    };
    println!("{:?}", outcome.verdict);
    for change in &outcome.changes {
        println!("{:?}: {}", change.kind, change.text);
    }
    browser.close().await;
    Ok(())
}
