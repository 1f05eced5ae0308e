//! What passes for a step's outcome, and what does not.

use serde_json::json;

use super::{Saved, on_chromium};
use crate::harness::{Agent, Route};
use crate::web::show;

/// A form whose button posts, and then runs `then` with the answer in `said`.
fn form(body: &str, then: &str) -> String {
    format!(
        "<label>Name <input id=who></label><button id=send>Send</button>{body}<script>
        send.onclick = async () => {{ const said = await (await fetch('/api', {{method: 'POST'}})).text(); {then} }}</script>"
    )
}

fn record(a: &Agent, page: &str, said: &str) -> Saved {
    a.site.route("/api", Route::body(said));
    a.ok("flow", json!({"action": "start"}));
    show(a, page);
    a.type_into("Name", "Moss");
    a.click("Send");
    Saved::from(a, &["NAME=Moss"])
}

#[track_caller]
fn tells_apart(a: &Agent, page: &str, recorded: &str, good: &str, bad: &str) {
    let saved = record(a, page, recorded);
    a.site.route("/api", Route::body(good));
    saved.run(a, &["NAME=Fern"]).succeeded();
    a.site.route("/api", Route::body(bad));
    saved.run(a, &["NAME=Fern"]).failed().has(bad).has("POST /api");
}

on_every_engine!(a_refusal_that_holds_the_recorded_words_is_no_success);

fn a_refusal_that_holds_the_recorded_words_is_no_success(a: &Agent) {
    let page = form("<p id=out role=status></p>", "out.textContent = said");
    tells_apart(a, &page, "订单1041提交成功", "订单1042提交成功", "订单1043未提交成功");
}

#[test]
fn an_outcome_is_a_whole_line_a_cell_or_the_value_of_a_field() {
    on_chromium("whole-outcomes", |a| {
        let field = form("<textarea id=out readonly aria-label=Result></textarea>", "out.value = said");
        tells_apart(a, &field, "Оплачено: Moss, 12", "Оплачено: Fern, 1 200", "Не оплачено: Fern, 7");
        let line = form("<p id=out></p>", "out.textContent = said");
        tells_apart(a, &line, "1 row saved", "2 rows saved", "0 rows saved");
        let table = "<table id=out><tr><td>Oak<td>Paid<tr><td>Ash<td>Paid</table>";
        let row = form(table, "out.innerHTML += `<tr><td>${who.value}<td>${said}`");
        tells_apart(a, &row, "Paid", "Paid", "Declined");
        let with_notice = row
            .replace("<script>", "<p id=note role=status></p><script>")
            .replace("out.inner", "note.append('Handled'); out.inner");
        tells_apart(a, &with_notice, "Paid", "Paid", "Declined");
    });
}

#[test]
fn a_new_message_beside_the_outcome_is_a_difference() {
    on_chromium("other-messages", |a| {
        let optimistic = form(
            "<ul id=all></ul><p id=out role=alert></p>",
            "all.innerHTML = '<li>' + who.value; out.textContent = said",
        );
        tells_apart(a, &optimistic, "", "", "Could not be stored");
        let silent = form("<p id=out></p>", "out.textContent = said");
        tells_apart(a, &silent, "", "", "Лимит исчерпан");
        a.site.route("/api", Route::body(""));
        record(a, &silent, "");
        let folder = tempfile::tempdir().unwrap();
        a.ok("flow", json!({"action": "save", "path": folder.path().join("f.json")}))
            .has("Step 3")
            .has("nothing to check");
    });
}

#[test]
fn a_text_that_was_there_before_proves_nothing_even_behind_a_dialog() {
    on_chromium("old-texts", |a| {
        show(
            a,
            "<button onclick=box.showModal()>New</button><ul id=list></ul>
            <dialog id=box><label>Name <input id=who></label><button id=send>Send</button></dialog><script>
            const all = new Set(JSON.parse(localStorage.all ?? '[\"Oak\"]'));
            const draw = () => list.innerHTML = [...all].map(name => '<li>' + name).join('');
            draw();
            send.onclick = async () => {
              await fetch('/hit', {method: 'POST'});
              localStorage.all = JSON.stringify([...all.add(who.value)]);
              box.close();
              draw();
            }</script>",
        );
        a.click("New");
        a.type_into("Name", "Moss");
        a.click("Send");
        let saved = Saved::from(a, &["NAME=Moss"]);
        saved.run(a, &["NAME=Fern"]).succeeded();
        saved.run(a, &["NAME=Fern"]).failed().has("Expected \"Fern\" to appear");
    });
}

#[test]
fn an_outcome_that_comes_after_the_answer_is_recorded() {
    on_chromium("late-outcome", |a| {
        let page = form(
            "<p id=out></p>",
            "out.textContent = 'Käsitellään'; fetch('/job').then(r => r.text()).then(t => setTimeout(() => out.textContent = t, 1500))",
        );
        a.site.route("/api", Route::body(""));
        a.site.route("/job", Route::body("Maksettu"));
        show(a, &page);
        a.click("Send");
        crate::harness::eventually("the outcome", || a.snapshot().text.contains("Maksettu").then_some(()));
        let saved = Saved::from(a, &[]);
        saved.run(a, &[]).succeeded();
        a.site.route("/job", Route::body("Hylätty"));
        saved.run(a, &[]).failed().has("Hylätty");
    });
}

#[test]
fn the_page_that_a_form_leads_to_is_read() {
    on_chromium("landing", |a| {
        a.site.page("/result", "<h1>Result</h1><table><tr><td>Kind<td>Card<tr><td>State<td>Paid</table>");
        show(a, "<form method=post action=/result><button>Pay</button></form>");
        a.click("Pay");
        let saved = Saved::from(a, &[]);
        saved.run(a, &[]).succeeded();
        a.site.page("/result", "<h1>Result</h1><table><tr><td>Kind<td>Card<tr><td>State<td>Not paid</table>");
        saved.run(a, &[]).failed().has("Not paid");
    });
}

#[test]
fn cards_codes_and_keys_reach_neither_the_flow_nor_its_export() {
    on_chromium("private-values", |a| {
        let url = a.site.page(
            "/",
            "<input aria-label=Numero><input aria-label=Koodi autocomplete=one-time-code><input aria-label=验证码>",
        );
        a.ok("goto", json!({"url": format!("{url}?key=AIzaSy0Fake")}));
        for (name, text) in [("Numero", "4111 1111 1111 1111"), ("Koodi", "482913"), ("验证码", "775511")]
        {
            a.type_into(name, text);
        }
        let saved = Saved::from(a, &["CODE=482913"]);
        let to = saved.path().with_extension("ts");
        a.ok("flow", json!({"action": "export", "path": saved.path(), "to": to}));
        let written = saved.text() + &std::fs::read_to_string(to).unwrap();
        for private in ["4111 1", "482913", "775511", "AIza"] {
            assert!(!written.contains(private), "{written}");
        }
    });
}

#[test]
fn an_amount_and_the_heading_of_a_record_must_be_those_of_the_run() {
    on_chromium("right-record", |a| {
        show(
            a,
            "<button onclick=\"who.textContent = 'Client Moss'\">Moss</button><button>Oak</button><h1 id=who>Client Moss</h1>
            <input aria-label=Sum id=sum><input aria-label=Count><p id=out></p>
            <button onclick=\"hit(sum.value); out.textContent = `Paid ${Math.min(sum.value, 500).toFixed(2)}`\">Pay</button>",
        );
        a.click("Moss");
        a.type_into("Sum", "30");
        a.click("Pay");
        let saved = Saved::from(a, &["NAME=Moss", "SUM=30"]);
        saved.run(a, &["SUM=41"]).succeeded();
        saved.run(a, &["SUM=900"]).failed().has("Paid 500.00");
        saved.run(a, &["NAME=Oak"]).failed().has("Client Oak");
        a.saw(&["30", "41", "900"]);

        a.ok("flow", json!({"action": "start"}));
        a.type_into("Sum", "1");
        a.type_into("Count", "1");
        a.refused("flow", json!({"action": "save", "path": saved.path(), "vars": ["SUM=1"]}))
            .has("both entered");
    });
}

#[test]
fn a_write_that_the_page_holds_back_is_waited_for() {
    on_chromium("undo-send", |a| {
        show(
            a,
            "<p id=out role=status></p><button onclick=\"out.textContent = 'Sent';
            setTimeout(() => fetch('/hit?v=sent', {method: 'POST'}), 1500)\">Send</button>",
        );
        a.click("Send");
        Saved::from(a, &[]).run(a, &[]).succeeded();
        assert_eq!(a.site.hits(), ["sent"; 2]);
    });
}

#[test]
fn steps_that_would_go_back_to_the_recorded_record_are_not_saved() {
    on_chromium("frozen-records", |a| {
        let folder = tempfile::tempdir().unwrap();
        let save = json!({"action": "save", "path": folder.path().join("f.json"), "vars": ["NAME=Acme Ltd"]});
        let page = form("<p id=out></p>", "out.textContent = said");
        a.site.route("/api", Route::body("Created order 184"));
        for (next, why) in [("/order/184", "the app made in step 3"), ("/client/acme-ltd", "as \"acme-ltd\"")]
        {
            a.ok("flow", json!({"action": "start"}));
            show(a, &page);
            a.type_into("Name", "Acme Ltd");
            a.click("Send");
            a.ok("goto", json!({"url": a.site.page(next, "<p>Record")}));
            a.refused("flow", save.clone()).has(why);
        }
    });
}

#[test]
fn a_dialog_that_asks_something_else_is_not_confirmed() {
    on_chromium("other-question", |a| {
        let page = |welcome: &str, question: &str| {
            format!(
                "<button onclick=ask.showModal()>Delete</button>
                <dialog id=hello><p>{welcome}</p><button onclick=hello.close()>OK</button></dialog>
                <dialog id=ask aria-label=Note><p>{question}</p><button onclick=hit('deleted')>Yes</button></dialog>
                <script>hello.showModal()</script>"
            )
        };
        show(a, &page("Welcome back", "Delete 1 record?"));
        for name in ["OK", "Delete", "Yes"] {
            a.click(name);
        }
        let saved = Saved::from(a, &[]);
        a.site.page("/", &page("Welcome back", "Delete 250 records?"));
        saved.run(a, &[]).failed().has("250");
        a.site.page("/", &page("This account is blocked", "Delete 1 record?"));
        saved.run(a, &[]).failed().has("step 3 of");
        a.saw(&["deleted"]);
    });
}
