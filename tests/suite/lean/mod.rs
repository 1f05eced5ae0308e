//! Answers that cost little and show enough.

mod aiming;
mod folding;
mod looks;
mod narrowing;
mod noise;

/// `each` for every number below `count`, with `#` for the number.
fn times(count: usize, each: &str) -> String {
    (0..count).map(|number| each.replace('#', &number.to_string())).collect()
}

fn shelves() -> String {
    format!("<nav>{}</nav>", times(60, "<div><a href=/shelf#>Shelf #</a></div>"))
}
