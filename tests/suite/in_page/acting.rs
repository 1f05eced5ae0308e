//! What kind of field a target is, and whether it can be acted on.

use super::check;
use crate::harness::Agent;

on_every_engine!(
    fields_are_told_apart,
    only_a_stated_state_is_known,
    actionability_follows_the_markup,
    actionability_follows_the_layout,
    only_the_helpers_own_methods_can_be_called,
);

#[rustfmt::skip]
fn fields_are_told_apart(a: &Agent) {
    check(a, "field", &[
        ("input", "<input id=it>", "line"),
        ("text area", "<textarea id=it></textarea>", "area"),
        ("editor", "<div id=it contenteditable>A</div>", "editor"),
        ("inside an editor", "<div contenteditable><p id=it>A</p></div>", "editor"),
        ("date", "<input id=it type=date>", "value"),
        ("range", "<input id=it type=range>", "range"),
        ("list", "<select id=it><option>A</select>", "select"),
        ("label", "<label id=it for=a>A</label><textarea id=a></textarea>", "area"),
        ("wrapper of one", "<div id=it><input><input type=hidden></div>", "line"),
        ("wrapper of two", "<div id=it><input><input></div>", "unfit"),
        ("checkbox", "<input id=it type=checkbox>", "unfit"),
        ("plain text", "<p id=it>A</p>", "unfit"),
        ("role alone", "<div id=it role=textbox tabindex=0>A</div>", "hiddenInput"),
        ("password", "<input id=it type=password>", "line secret"),
        ("shown password", "<input id=it autocomplete=current-password>", "line secret"),
        ("read-only", "<input id=it readonly>", "line readOnly"),
        ("combobox", "<input id=it role=combobox>", "line suggests"),
        ("limit", "<input id=it maxlength=4>", "line max=4"),
        ("disabled", "<input id=it disabled>", "disabled"),
        ("hidden", "<input id=it hidden>", "hidden"),
    ]);
}

#[rustfmt::skip]
fn only_a_stated_state_is_known(a: &Agent) {
    check(a, "checked", &[
        ("native", "<input id=it type=checkbox checked>", "on"),
        ("pressed", "<button id=it aria-pressed=false>A</button>", "off"),
        ("mixed", "<div id=it role=checkbox aria-checked=mixed>A</div>", "mixed"),
        ("no value", "<div id=it role=checkbox aria-checked=undefined>A</div>", "unknown"),
        ("a box behind it", "<div id=it role=switch><input type=checkbox hidden checked></div>", "on"),
        ("a class", "<div id=it class='switch on' style='width:40px;height:20px'></div>", "unknown"),
        ("a row with one box", "<p id=it>A <input type=checkbox></p>", "off"),
        ("a row with two", "<p id=it>A <input type=checkbox><input type=checkbox checked></p>", "several"),
    ]);
    check(a, "expanded", &[
        ("button", "<button id=it aria-expanded=true>A</button>", "on"),
        ("summary", "<details><summary><b id=it>A</b></summary>B</details>", "off"),
        ("heading", "<h2 id=it><button aria-expanded=false>A</button></h2>", "off"),
        ("leaf", "<div role=treeitem aria-expanded=true>A<div id=it role=treeitem>B</div></div>", "unknown"),
        ("a class", "<button id=it class=open>A</button>", "unknown"),
    ]);
}

#[rustfmt::skip]
fn actionability_follows_the_markup(a: &Agent) {
    check(a, "actionability", &[
        ("plain", "<button id=it>A</button>", "ready"),
        ("disabled", "<button id=it disabled>A</button>", "disabled"),
        ("inside a disabled button", "<button disabled><b id=it>A</b></button>", "disabled"),
        ("label of a disabled box", "<label id=it><input type=checkbox disabled>A</label>", "disabled"),
        ("aria-disabled above", "<div aria-disabled=true><button id=it>A</button></div>", "disabled"),
        ("inert", "<div inert><button id=it>A</button></div>", "disabled"),
        ("no pointer events", "<button id=it style='pointer-events:none'>A</button>", "disabled"),
        ("not displayed", "<div hidden><button id=it>A</button></div>", "hidden"),
        ("invisible", "<button id=it style='visibility:hidden'>A</button>", "hidden"),
        ("hidden box with a label", "<input id=it type=checkbox hidden><label for=it>A</label>", "ready"),
        ("far below", "<div style='height:5000px'></div><button id=it>A</button>", "ready"),
        ("under an overlay",
            "<button id=it>A</button><div style='position:fixed;inset:0'>Cookies</div>",
            "covered by Cookies"),
        ("overlay lets clicks through",
            "<button id=it>A</button><div style='position:fixed;inset:0;pointer-events:none'></div>",
            "ready"),
    ]);
}

#[rustfmt::skip]
fn actionability_follows_the_layout(a: &Agent) {
    check(a, "actionability", &[
        ("under a box",
            "<button id=it>A</button><div style='position:absolute;top:0;width:90px;height:90px'>Ad</div>",
            "covered by Ad"),
        ("half covered",
            "<button id=it style='width:200px'>A</button><div style='position:absolute;top:0;width:120px;height:90px'></div>",
            "ready"),
        ("off the page", "<button id=it style='position:fixed;left:-500px'>A</button>", "clipped"),
        ("in a scrolled pane",
            "<div style='height:50px;overflow:auto'><p style='height:900px'></p><button id=it>A</button></div>",
            "ready"),
        ("sliding in",
            "<style>@keyframes in{from{margin-left:90px}}</style><button id=it style='animation:in 2s'>A</button>",
            "moving"),
        ("moving for ever",
            "<style>@keyframes in{from{margin-left:9px}}</style><button id=it style='animation:in 2s infinite'>A</button>",
            "ready"),
    ]);
}

#[rustfmt::skip]
fn only_the_helpers_own_methods_can_be_called(a: &Agent) {
    check(a, "method", &[
        ("known", "<p id=it>echo</p>", "given"),
        ("unknown", "<p id=it>shear</p>", "no answer"),
        ("inherited", "<p id=it>toString</p>", "no answer"),
    ]);
}
