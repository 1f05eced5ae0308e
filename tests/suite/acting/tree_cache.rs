//! The tree that is kept up to date change by change equals one read from scratch.

use serde_json::json;

use crate::harness::Agent;

on_every_engine!(the_kept_tree_equals_a_full_read_after_every_kind_of_change,);

/// Each builds on those before it, and each alters the tree.
const CHANGES: &[&str] = &[
    "$('heading').firstChild.data = 'Joinery'",
    "$('heading').setAttribute('aria-level', 4)",
    "$('bold').remove()",
    "$('prose').append(' then sand')",
    "$('main').className = 'folded'",
    "$('prose').className = 'starred'",
    "$('list').prepend($('list').lastChild)",
    "$('list').insertAdjacentHTML('beforeend', '<li>Awl <button>Lend</button></li>')",
    "$('list').children[1].hidden = true",
    "$('list').style.visibility = 'hidden'; $('list').lastChild.style.visibility = 'visible'",
    "$('list').removeAttribute('style')",
    "$('set').append($('list'))",
    "$('label').textContent = 'Width'",
    "$('field').value = '40 mm'",
    "$('field').style.visibility = 'hidden'",
    "$('field').removeAttribute('style')",
    "$('field').required = true",
    "$('field').type = 'password'",
    "$('label').htmlFor = 'nothing'",
    "$('caption').firstChild.data = 'Hone'",
    "$('deep').textContent = 'Varnish'",
    "$('lever').checked = true",
    "$('lever').indeterminate = true",
    "$('fine').checked = true",
    "$('select').selectedIndex = 1",
    "$('select').add(new Option('Lacquer'))",
    "$('legend').textContent = 'Machines'",
    "$('set').disabled = true",
    "$('set').setAttribute('aria-hidden', true)",
    "$('set').removeAttribute('aria-hidden')",
    "$('details').open = true",
    "$('details').insertAdjacentHTML('beforeend', '<p>Tie hair back</p><b>Always</b>')",
    "$('details').lastChild.append(' and ', document.createElement('button'))",
    "$('details').querySelector('p').remove()",
    "$('table').insertRow().innerHTML = '<td>Screw</td><td>30</td>'",
    "$('table').inert = true",
    "$('image').alt = 'Vice'",
    "$('anchor').href = '#plans'",
    "$('plain').style.cursor = 'pointer'",
    "$('plain').setAttribute('role', 'tab')",
    "$('main').insertAdjacentHTML('beforeend', '<div id=bin><i title=Empty style=display:block;height:9px;cursor:pointer></i><div style=cursor:pointer>Sweep</div></div>')",
    "$('bin').hidden = true",
    "$('bin').hidden = false",
    "$('bin').remove()",
    "$('slotted').slot = 'bottom'",
    "$('host').shadowRoot.querySelector('p').textContent = 'Rack'",
    "$('prose').attachShadow({mode: 'open'}).innerHTML = '<button>Late root</button>'",
    "$('popover').showPopover()",
    "$('frame').contentDocument.body.append('Lean-to')",
    "document.head.appendChild(document.createElement('style')).textContent = 'h2 {display: none}'",
    "document.styleSheets[0].insertRule('#nested {display: none}')",
    "$('dialog').showModal()",
    "$('dialog').close()",
    "$('frame').remove()",
    "$('main').innerHTML = '<h1>Closed</h1><p>Back on Monday</p>'",
];

fn the_kept_tree_equals_a_full_read_after_every_kind_of_change(a: &Agent) {
    // From offset 0 a small page is read anew, and from any other offset it is not.
    let lines_from = |offset: usize| -> Vec<String> {
        let tree = a.ok("snapshot", json!({"offset": offset, "max_chars": 0})).text;
        tree.lines().skip(2 - offset).map(String::from).collect()
    };
    let missing = |from: &[String], lines: &[String]| -> Vec<String> {
        lines.iter().filter(|line| !from.contains(line)).cloned().collect()
    };
    a.open("effects/changing");
    let (mut before, mut faults) = (lines_from(0), Vec::new());
    for change in CHANGES {
        a.evaluate(&format!("{change}; 0"));
        let (kept, full) = (lines_from(1), lines_from(0));
        if kept != full {
            faults.push(format!(
                "{change}: stale {:?}, missed {:?}",
                missing(&full, &kept),
                missing(&kept, &full)
            ));
        } else if full == before {
            faults.push(format!("{change}: neither tree shows it"));
        }
        before = full;
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
