//! A rating made of radio buttons, of which the one with that number is clicked.

use super::{begin, judged, numbers_in};
use crate::browser::act::{Click, Context, Spot, click};
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::{Element, Target};
use crate::browser::outcome::{Action, Scope};
use crate::browser::page::controls::Star;
use crate::content::tree::Key;

/// Some ratings mark only the star of their value, and some all up to it.
fn value_of(stars: &[Star]) -> f64 {
    stars.iter().filter(|star| star.ticked == Some(true)).map(|star| star.number).fold(0.0, f64::max)
}

pub(super) async fn set(cx: &mut Context<'_>, element: &Element, key: Key, text: &str) -> Result<Action> {
    let document = cx.tree.in_document(key.doc);
    let stars = document.read_stars(key.node).await?;
    let wanted = numbers_in(text).first().copied();
    let Some(star) = stars.iter().find(|star| Some(star.number) == wanted) else {
        let options = stars.iter().map(|star| star.number.to_string()).collect();
        return Err(Obstacle::NoSuchOption { wanted: text.into(), options }.of(&element.label));
    };
    let action = Action { scope: Scope::Steps, ..begin(cx, element) };
    // A click on the present value takes it back.
    if value_of(&stars) != star.number {
        click(cx, Spot::Target(Target::Found(Key { node: star.node, ..key })), Click::default()).await?;
    }
    let now = cx.tree.tab().unless_leaving(document.read_stars(key.node)).await?;
    Ok(
        match now.filter(|stars| stars.iter().any(|star| star.ticked.is_some())).map(|stars| value_of(&stars))
        {
            Some(now) => judged(action, now == star.number, now.to_string()),
            None => action.unread(),
        },
    )
}
