//! Roles, names and states in the script tree.

use super::check;
use crate::harness::Agent;

on_every_engine!(
    roles_follow_the_markup,
    names_follow_the_markup,
    names_follow_the_styles,
    states_and_values_follow_the_markup,
);

#[rustfmt::skip]
fn roles_follow_the_markup(a: &Agent) {
    check(a, "role", &[
        ("link", "<a id=it href=/x>Go</a>", "link"),
        ("anchor with no address", "<a id=it>Go</a>", ""),
        ("anchor with a handler", "<a id=it onclick=''>Go</a>", "link"),
        ("plain input", "<input id=it>", "textbox"),
        ("search input", "<input id=it type=search>", "searchbox"),
        ("number input", "<input id=it type=number>", "spinbutton"),
        ("range input", "<input id=it type=range>", "slider"),
        ("submit input", "<input id=it type=submit>", "button"),
        ("input with suggestions", "<input id=it list=l><datalist id=l></datalist>", "combobox"),
        ("checkbox with a list", "<input id=it type=checkbox list=l>", "checkbox"),
        ("drop-down", "<select id=it><option>A</select>", "combobox"),
        ("tall select", "<select id=it size=3><option>A</select>", "listbox"),
        ("editor", "<div id=it contenteditable>A</div>", "textbox"),
        ("editor switched off", "<div id=it contenteditable=false>A</div>", ""),
        ("image", "<img id=it alt=Barn>", "image"),
        ("decorative image", "<img id=it alt=''>", ""),
        ("titled drawing", "<svg id=it><title>Barn</title></svg>", "image"),
        ("page header", "<header id=it>A</header>", "banner"),
        ("article header", "<article><header id=it>A</header></article>", ""),
        ("named section", "<section id=it aria-label=News>A</section>", "region"),
        ("unnamed section", "<section id=it>A</section>", ""),
        ("summary", "<details><summary id=it>A</summary></details>", "button"),
        ("data table", "<table id=it><tr><th>A</table>", "table"),
        ("layout table", "<table id=it><tr><td>A</table>", ""),
        ("row header", "<table><tr><th id=it scope=row>A</table>", "rowheader"),
        ("first known role", "<div id=it role='fancy TAB button'>A</div>", "tab"),
        ("unknown role", "<p id=it role=fancy>A</p>", "paragraph"),
        ("presentation", "<h2 id=it role=presentation>A</h2>", ""),
        ("presentation on a control", "<button id=it role=none>A</button>", "button"),
        ("synonym", "<div id=it role=img>A</div>", "image"),
    ]);
}

#[rustfmt::skip]
fn names_follow_the_markup(a: &Agent) {
    check(a, "name", &[
        ("content", "<button id=it>Feed <b>the</b> hens</button>", "Feed the hens"),
        ("aria-label over content", "<button id=it aria-label=Close>x</button>", "Close"),
        ("references in order",
            "<i id=a>hens</i><i id=b>Feed</i><input id=it aria-labelledby='b a' aria-label=No>",
            "Feed hens"),
        ("hidden reference", "<p id=a hidden>Herd</p><input id=it aria-labelledby=a>", "Herd"),
        ("missing reference", "<button id=it aria-labelledby=gone>Save</button>", "Save"),
        ("reference to itself",
            "<button id=it aria-labelledby='it a'>Sell</button><i id=a>Daisy</i>",
            "Sell Daisy"),
        ("label by for", "<label for=it>Breed</label><input id=it>", "Breed"),
        ("label around", "<label>Breed <input id=it value=Jersey></label>", "Breed"),
        ("field inside a label",
            "<label><input id=it type=checkbox> Keep <input value=3> days</label>",
            "Keep 3 days"),
        ("password inside a label",
            "<label><input id=it type=checkbox> Use <input type=password value=pw></label>",
            "Use"),
        ("shown password in a label",
            "<label><input id=it type=checkbox> Use <input autocomplete=new-password value=pw></label>",
            "Use"),
        ("placeholder", "<input id=it placeholder=Weight>", "Weight"),
        ("title over placeholder", "<input id=it title=Mass placeholder=Weight>", "Mass"),
        ("image in a link", "<a id=it href=/><img alt=Home></a>", "Home"),
        ("hidden parts", "<button id=it>Go<i hidden>a</i><i aria-hidden=true>b</i></button>", "Go"),
        ("blocks are set apart", "<a id=it href=/><div>One</div><div>Two</div></a>", "One Two"),
        ("default of a submit", "<input id=it type=submit>", "Submit"),
        ("value of a button", "<input id=it type=button value=Weigh>", "Weigh"),
        ("legend", "<fieldset id=it><legend>Feed</legend>Hay</fieldset>", "Feed"),
        ("caption", "<table id=it><caption>Yield</caption><tr><td>1</table>", "Yield"),
        ("nested menu", "<div id=it role=menuitem>File<div role=menu>Open</div></div>", "File"),
        ("slot",
            "<div id=it role=button><template data-shadow>Call <slot></slot></template>Daisy</div>",
            "Call Daisy"),
        ("no name from content", "<nav id=it>Links</nav>", ""),
    ]);
}

#[rustfmt::skip]
fn names_follow_the_styles(a: &Agent) {
    check(a, "name", &[
        ("generated text",
            "<style>#it::before{content:'New '}</style><button id=it>calf</button>",
            "New calf"),
        ("its alternative",
            "<style>#it::after{content:'*' / ' starred'}</style><button id=it>Hay</button>",
            "Hay starred"),
        ("upper case", "<button id=it style='text-transform:uppercase'>größe</button>", "GRÖSSE"),
        ("capitals", "<button id=it style='text-transform:capitalize'>feed hens</button>", "Feed Hens"),
        ("invisible part", "<button id=it>Go<i style='visibility:hidden'>ne</i></button>", "Go"),
    ]);
}

#[rustfmt::skip]
fn states_and_values_follow_the_markup(a: &Agent) {
    check(a, "state", &[
        ("ticked", "<input id=it type=checkbox checked>", "checked"),
        ("not ticked", "<input id=it type=checkbox>", ""),
        ("partly ticked", "<div id=it role=checkbox aria-checked=mixed>A</div>", "mixed"),
        ("pressed", "<button id=it aria-pressed=true>A</button>", "pressed"),
        ("selected", "<div id=it role=tab aria-selected=true>A</div>", "selected"),
        ("open details", "<details open><summary id=it>A</summary></details>", "expanded"),
        ("closed menu", "<button id=it aria-expanded=false>A</button>", "collapsed"),
        ("disabled fieldset", "<fieldset disabled><button id=it>A</button></fieldset>", "disabled"),
        ("aria-disabled above", "<div aria-disabled=true><button id=it>A</button></div>", "disabled"),
        ("read-only", "<input id=it readonly value=Hay>", "readonly value=Hay"),
        ("empty is not yet invalid", "<input id=it required>", "required"),
        ("malformed", "<input id=it type=email value=hay>", "invalid value=hay"),
        ("password", "<input id=it type=password value=pw>", "filled"),
        ("chosen option", "<select id=it><option>A<option selected>B</select>", "value=B"),
        ("several choices", "<select id=it multiple><option>A</select>", "multiple"),
        ("words for a number",
            "<div id=it role=slider aria-valuenow=2 aria-valuetext=Warm>A</div>",
            "value=Warm"),
        ("heading", "<h3 id=it>A</h3>", "level=3"),
        ("heading by role", "<div id=it role=heading>A</div>", "level=2"),
    ]);
}
