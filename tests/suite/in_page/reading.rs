//! Guessed names, and the HTML that Markdown is made from.

use super::check;
use crate::harness::Agent;

on_every_engine!(icons_get_a_guessed_name, what_is_shown_is_serialized,);

#[rustfmt::skip]
fn icons_get_a_guessed_name(a: &Agent) {
    check(a, "guess", &[
        ("icon font", "<i id=it class='fa fa-trash fa-lg'></i>", "trash (action)"),
        ("camel case", "<i id=it data-testid=DeleteOutlinedIcon></i>", "delete (action)"),
        ("direction", "<i id=it class='bi bi-chevron-left'></i>", "chevron left"),
        ("left as layout", "<i id=it class='pull-left barn'></i>", "barn"),
        ("generated class", "<i id=it class='css-1x9f2'></i>", ""),
        ("image file", "<span id=it><img src='/icons/download.svg?v=2'></span>", "download (action)"),
        ("sprite", "<svg id=it><use href='#icon-star'></use></svg>", "star (action)"),
        ("action over other hints",
            "<span id=it class=toolbar><i class=icon-edit></i></span>",
            "edit (action)"),
        ("tooltip first", "<i id=it class=fa-trash data-tooltip='Empty the pen'></i>", "Empty the pen"),
        ("own text", "<span id=it class=close> Barn   door </span>", "Barn door"),
        ("Russian action", "<i id=it title='Удалить заметку'></i>", "Удалить заметку (action)"),
        ("part of a Russian word", "<i id=it title='Помещение'></i>", "Помещение"),
        ("Chinese action", "<i id=it title='删除笔记'></i>", "删除笔记 (action)"),
        ("symbol is no text", "<span id=it class=close>×</span>", "close (action)"),
        ("text before a field", "<p>Weight <input id=it name=w></p>", "Weight"),
        ("control before a field", "<p><button>Go</button><input id=it name=herd></p>", "herd"),
        ("address of a link", "<a href=/help/settings.html id=it></a>", "settings (action)"),
    ]);
}

#[rustfmt::skip]
fn what_is_shown_is_serialized(a: &Agent) {
    check(a, "html", &[
        ("markup in text", "<p id=it>a &lt;b&gt; &amp; c</p>", "<p>a &#60;b&#62; &#38; c</p>"),
        ("attributes", "<p id=it title='\"' onclick=x() style=color:red>A</p>", "<p title=\"&#34;\">A</p>"),
        ("scripts and drawings",
            "<p id=it>A<script>1</script><style></style><svg><text>B</text></svg></p>",
            "<p>A</p>"),
        ("hidden element", "<p id=it>A<b hidden>B</b></p>", "<p>A</p>"),
        ("void element", "<p id=it>A<br>B</p>", "<p>A<br>B</p>"),
        ("link", "<a id=it href=http://farm.test/a/../b>A</a>", "<a href=\"http://farm.test/b\">A</a>"),
        ("inline image",
            "<img id=it alt=A src=data:image/gif;base64,AAAA>",
            "<img alt=\"A\" src=\"\">"),
        ("checkbox", "<input id=it type=checkbox checked>", "<input type=\"checkbox\" checked=\"\">"),
        ("password", "<input id=it type=password value=pw>", "<input type=\"password\">"),
        ("text area", "<textarea id=it>a<b</textarea>", "<pre>a&#60;b</pre>"),
        ("chosen option", "<select id=it><option>A<option selected>B</select>", "<span>B</span>"),
        ("closed details",
            "<details id=it><summary>A</summary>B</details>",
            "<details><summary>A</summary><p>(folded)</p>B</details>"),
        ("custom block", "<hay-bale id=it style='display:block'>A</hay-bale>", "<div>A</div>"),
        ("shadow root",
            "<p id=it><template data-shadow><b><slot style=display:contents></slot></b></template>A</p>",
            "<p><b><span>A</span></b></p>"),
        ("frame", "<p id=it>A<iframe></iframe>B</p>", "<p>A[frame]B</p>"),
    ]);
}
