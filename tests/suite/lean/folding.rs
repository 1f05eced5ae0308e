//! What a page answer and an effect leave out, and how it is had.

use serde_json::json;

use super::{shelves, times};
use crate::harness::{Agent, Client, Site, ref_of};
use crate::web::show;

on_every_engine!(
    a_refilled_list_counts_the_rows_that_stayed,
    a_menu_is_told_once_and_still_works,
    a_route_is_a_difference_and_keeps_the_refs
);

fn a_refilled_list_counts_the_rows_that_stayed(a: &Agent) {
    let row = |name: &str| format!("<tr><td>{name}<td>in stock");
    let (before, after) = (times(14, &row("Pear #")), ["Quince", "Pear 7", "Sloe", "Fig"].map(row).concat());
    show(
        a,
        &format!(
            "<button onclick='fruit.innerHTML = `{after}`'>Ripe only</button><table><tr><th>Name<th>State<tbody id=fruit>{before}</table>"
        ),
    );
    a.click("Ripe only").has("Quince").has("this list also has 1 row from before");
}

fn a_menu_is_told_once_and_still_works(a: &Agent) {
    a.site.page("/shelf47", "<h1>Atlases</h1>");
    show(a, &(shelves() + "<main><h1>Hall</h1></main>")).has("\"Shelf 3\"").lacks("Shelf 47").has("30 more");
    let annex = a.site.page("/annex", &(shelves() + "<main><button>Borrow</button></main>"));
    let page = a.ok("goto", json!({"url": annex})).has("\"Borrow\" [e").has("as before").lacks("Shelf").text;
    a.ok("snapshot", json!({"ref": ref_of(&page, "navigation")})).has("\"Shelf 59\" [e").lacks("Borrow");
    a.click("Shelf 47").has("Atlases");
}

fn a_route_is_a_difference_and_keeps_the_refs(a: &Agent) {
    let (menu, books) = (shelves(), times(12, "<p>Volume # of the collected works, bound in linen</p>"));
    let page = show(
        a,
        &format!(
            "<div id=app></div><script>function draw(path, view) {{
                history.pushState(0, '', path);
                app.innerHTML = `{menu}<main><button onclick=\"hit('swap'); swap()\">Swap</button>${{view}}</main>`;
            }}
            const swap = () => location.pathname == '/' ? draw('/loans', '<h1>Loans</h1>') : draw('/', '{books}');
            draw('/', '{books}')</script>"
        ),
    );
    let swap = json!({"ref": ref_of(&page.text, "Swap")});
    let away = a.ok("click", swap.clone()).has("/loans").has("+ heading \"Loans\"").lacks("Shelf").text;
    assert_eq!(away.lines().count(), 4, "{away}");
    a.ok("click", swap).has("Volume 5").lacks("+ button");
    a.saw(&["swap"; 2]);
}

#[test]
fn a_long_page_gives_its_content_or_its_fragment_and_outlines_the_rest() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let menu = times(700, "<div><a href=/other>entry_#</a></div>");
    let text = times(
        300,
        "<h2>Part #</h2><details open><summary><div id=p#>On #</div></summary><p>Words of part #.</p></details>",
    );
    let url = site.page("/", &format!("<style>summary::after {{ content: 'Fold' }}</style><nav>{menu}</nav><main><h1>Handbook</h1>{text}</main>"));
    let start = client.call("goto", json!({"url": url})).has("Words of part 3.").has("its headings").text;
    assert!(start.len() <= 3000 && start.matches("entry_").count() <= 30, "{start}");
    client
        .call("goto", json!({"url": format!("{url}?again#p200")}))
        .has("Words of part 201.")
        .lacks("entry_");
    client.call("goto", json!({"url": format!("{url}?again#p90")})).has("Words of part 91.");
}

#[test]
fn the_days_of_a_month_go_by_name_and_the_boxes_of_a_table_keep_their_refs() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let days = times(31, "<button aria-label='Wednesday, September #'>#</button>");
    let url = site.page("/days", &format!("<p>{}</p><div>{days}</div>", "Choose a day. ".repeat(40)));
    client.call("goto", json!({"url": url})).has("to \"Wednesday, September 30\"");
    client.call("click", json!({"name": "Wednesday, September 17"})).succeeded();
    let rows = times(
        12,
        "<tr><td><input type=checkbox aria-label='Select row'><td>Parcel #<td>In transit since noon",
    );
    let url = site.page("/rows", &format!("<table><tr><th>Tick<th>Name<th>State{rows}</table>"));
    let page = client.call("goto", json!({"url": url})).text;
    assert_eq!(page.matches("checkbox").count(), page.matches("Parcel").count(), "{page}");
}

#[test]
fn a_cell_that_can_be_clicked_is_said_twice_in_the_first_row_only() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let row =
        "<tr><td><span onclick='hit(#)'>Member #</span><td>Joined in the spring of last year<td>Paid up";
    let url = site.page(
        "/",
        &format!(
            "<table>{}</table>",
            times(16, row).replace("<tr>", "<tr><td><input type=checkbox aria-label=Pick>")
        ),
    );
    let page = client.call("goto", json!({"url": url})).has("Member 3 | Joined").text;
    assert_eq!(page.matches("clickable").count(), 1, "{page}");
    client.call("click", json!({"name": "Member 3"})).has("clicked clickable");
}

#[test]
fn a_changed_control_is_given_its_row_only_if_it_has_a_twin() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let rows = times(3, "<tr><td>Order #<td><input aria-label=Amount><td><input aria-label='Code #'>");
    let fill = "for (const at of [2, 5]) document.querySelectorAll('input')[at].value = 7";
    let url = site.page("/", &format!("<button onclick=\"{fill}\">Fill</button><table>{rows}</table>"));
    client.call("goto", json!({"url": url}));
    let effect = client.call("click", json!({"name": "Fill"})).text;
    let has_row = |name| effect.lines().find(|line| line.contains(name)).map(|line| line.contains("in row"));
    assert_eq!((has_row("\"Amount\""), has_row("\"Code 2\"")), (Some(true), Some(false)), "{effect}");
}

#[test]
fn a_long_list_shows_its_controls_once_and_says_where_it_goes_on() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let row = "<li><div>Parcel #</div><div>Ghent</div><div>In transit since the morning</div><button>Track</button><button>Hold</button>";
    let url = site.page("/", &format!("<ul>{}</ul>", times(60, row).replacen("Hold", "Release", 1)));
    let page =
        client.call("goto", json!({"url": url})).has("\"Parcel 2 | Ghent | In transit").has("more rows").text;
    assert_eq!((page.matches("\"Track\"").count(), page.matches("\"Release\"").count()), (1, 1), "{page}");
    let (shown, offset) = (page.matches("Parcel").count(), page.rsplit_once("offset=").unwrap().1);
    let rest = client.call("snapshot", json!({"offset": offset, "brief": true})).has("Parcel 59").text;
    assert_eq!(
        (shown + rest.matches("Parcel").count(), rest.matches("\"Track\"").count()),
        (60, 1),
        "{rest}"
    );
    for (tool, arguments) in [("snapshot", json!({})), ("refresh", json!({"max_chars": 0}))] {
        assert_eq!(client.call(tool, arguments).text.matches("\"Track\" [e").count(), 60);
    }
}

#[test]
fn a_cut_effect_keeps_its_message_and_what_was_removed() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let lines = times(300, "<p>Entry # of the log</p>");
    let html = format!(
        "<p id=old>No entries</p><div id=log></div><button onclick='load()'>Load</button><p id=said></p><script>
        function load() {{ old.remove(); log.innerHTML = '{lines}'; said.textContent = 'Some were skipped' }}</script>"
    );
    client.call("goto", json!({"url": site.page("/", &html)}));
    let effect = client.call("click", json!({"name": "Load", "max_chars": 700}));
    let effect =
        effect.has("Entry 3 ").has("Some were skipped").has("- \"No entries\"").has("more changed lines");
    assert!(effect.text.len() <= 700, "{}", effect.text);
}
