//! `drag` in lists that reorder as the pointer moves, and between points.

use serde_json::json;

use crate::harness::{Agent, Reply};

on_engines_with_layout!(
    an_item_lands_in_place_in_a_list_that_reorders_live,
    an_order_that_the_page_keeps_is_a_failure,
    a_move_to_another_list_is_a_change,
    a_drop_that_shows_nothing_is_not_repeated,
    a_held_drag_rests_before_it_moves,
    a_stroke_passes_its_points,
    a_new_place_and_a_new_shape_are_changes,
    the_pointer_hovers_at_a_point,
    a_drag_that_shows_nothing_is_made_once,
    a_list_that_wants_a_hold_gets_it_in_one_drag,
    an_item_of_a_vertical_list_is_not_moved_to_the_side,
);

fn drag(a: &Agent, item: &str, position: &str, other: &str) -> Reply {
    a.begin("drag", json!({"name": item, "to_name": other, "position": position})).reply()
}

fn an_item_lands_in_place_in_a_list_that_reorders_live(a: &Agent) {
    a.open("controls/dragging");
    for (item, position, other, order) in [
        ("Milk", "before", "Shear", "Feed Muck Milk Shear Herd"),
        ("Herd", "after", "Feed", "Feed Herd Muck Milk Shear"),
        ("Feed", "after", "Shear", "Herd Muck Milk Shear Feed"),
        ("Milk", "before", "Herd", "Milk Herd Muck Shear Feed"),
    ] {
        drag(a, item, position, other).succeeded();
        assert_eq!(a.evaluate("order(eager)"), order);
    }
}

fn an_order_that_the_page_keeps_is_a_failure(a: &Agent) {
    a.open("controls/dragging");
    drag(a, "Spring", "after", "Autumn").failed();
}

fn a_move_to_another_list_is_a_change(a: &Agent) {
    a.open("controls/dragging");
    drag(a, "Hoe", "before", "Spade").succeeded().has("> ").has("Cart");
    assert_eq!(a.evaluate("order(cart)"), "Hoe Spade");
}

fn a_drop_that_shows_nothing_is_not_repeated(a: &Agent) {
    let page = r#"<script>drops = 0</script><p draggable=true ondragstart="event.dataTransfer.setData('text', 'x')">Card</p>
        <p style="height: 99px" ondragover="event.preventDefault()" ondrop="event.preventDefault(); drops++">Bin</p>"#;
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.begin("drag", json!({"name": "Card", "to_name": "Bin"})).reply();
    assert_eq!(a.evaluate("drops"), 1);
}

fn a_held_drag_rests_before_it_moves(a: &Agent) {
    a.open("controls/dragging");
    a.ok("drag", json!({"name": "Bale", "to_x": 400, "to_y": 220, "hold_ms": 1500}));
    a.saw(&["bale at 400,220"]);
}

fn a_stroke_passes_its_points(a: &Agent) {
    a.open("controls/dragging");
    let mut stroke = json!({"x": 10, "y": 310, "via": ["150,390"], "to_x": 290, "to_y": 310});
    a.ok("drag", stroke.clone());
    let passed = a.evaluate("[stroke[0], stroke.includes('150,390'), stroke.at(-1)]");
    assert_eq!(passed, json!(["10,310", true, "290,310"]));
    stroke["via"] = json!(["the middle"]);
    a.refused("drag", stroke).has("is not a point");
}

fn a_new_place_and_a_new_shape_are_changes(a: &Agent) {
    let page = r#"<body style="margin: 0"><svg width=300 height=100 style="display: block"
        onclick="this.innerHTML = '<circle cx=50 cy=50 r=9 />'"></svg>
        <div style="position: absolute; left: 0; top: 200px; width: 40px; height: 40px; user-select: none"
        onpointerdown="addEventListener('pointermove', ({ buttons, x }) => buttons && (this.style.left = x - 20 + 'px'))">Pin</div>"#;
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.ok("click", json!({"x": 50, "y": 50})).has("the drawing changed");
    a.ok("drag", json!({"name": "Pin", "to_x": 220, "to_y": 220})).has("box 200 200 40 40");
    a.ok("click", json!({"x": 600, "y": 400})).has("nothing changed");
}

fn the_pointer_hovers_at_a_point(a: &Agent) {
    a.open("controls/dragging");
    a.ok("hover", json!({"x": 40, "y": 350}));
    assert_eq!(a.evaluate("sheet.dataset.over"), "40,350");
    a.refused("hover", json!({"x": 40})).has("both x and y");
}

fn a_drag_that_shows_nothing_is_made_once(a: &Agent) {
    let page = "<script>drops = 0</script><ul onpointerup=drops++ style='user-select: none'><li>Oak<li>Ash<li>Elm</ul>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    drag(a, "Oak", "after", "Elm").failed();
    assert_eq!(a.evaluate("drops"), 1);
}

fn a_list_that_wants_a_hold_gets_it_in_one_drag(a: &Agent) {
    let page = "<ul id=trees style='user-select: none'><li>Oak<li>Ash<li>Elm</ul><script>let presses = 0, press, item;
        onpointerdown = (event) => (presses++, press = event);
        onpointermove = ({ timeStamp }) => { if (press && timeStamp - press.timeStamp > 200) item = press.target; press = null };
        onpointerup = ({ target }) => item && target.after(item)</script>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    drag(a, "Oak", "after", "Elm").succeeded();
    assert_eq!(a.evaluate("[trees.textContent, presses]"), json!(["AshElmOak", 1]));
}

fn an_item_of_a_vertical_list_is_not_moved_to_the_side(a: &Agent) {
    let page = "<ul id=trees style='user-select: none'><li><b role=button>Oak</b><li><b role=button>Ash</b><li><b role=button>Elm</b></ul>
        <script>let press, sideways; onpointerdown = (event) => press = event;
        onpointerup = ({ x, target }) => { sideways = x - press.x; target.closest('li').after(press.target.closest('li')) }</script>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    drag(a, "Oak", "after", "Elm").succeeded();
    assert_eq!(a.evaluate("[trees.textContent, Math.round(Math.abs(sideways))]"), json!(["AshElmOak", 0]));
}
