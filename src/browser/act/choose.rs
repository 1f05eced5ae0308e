//! Choosing from a list, and choosing files.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{Click, Spot, Typing};
use crate::browser::aim::Purpose;
use crate::browser::live::Chooser;
use crate::browser::mirror::{Look, Reach};
use crate::browser::reaction::Action;
use crate::browser::target::Element;
use crate::browser::{Actor, Answer, Target};
use crate::content::text::{count, fold, quote_clipped};
use crate::content::tree::print::Refs;
use crate::content::tree::{DocId, Key, Line};
use crate::engine::{Abilities, NodeId, States};
use crate::error::{Error, Result};

const OPTIONS_LISTED: usize = 40;
const CHOOSER_PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Deserialize)]
struct List {
    node: NodeId,
    multiple: bool,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    label: String,
    value: String,
    disabled: bool,
    selected: bool,
}

#[derive(Deserialize)]
struct FileInput {
    node: NodeId,
    multiple: bool,
    disabled: bool,
}

fn is_list(line: &Line) -> bool {
    matches!(line.role.as_str(), "combobox" | "listbox" | "radiogroup")
}

fn is_option(line: &Line) -> bool {
    matches!(line.role.as_str(), "option" | "radio" | "treeitem") || line.role.starts_with("menuitem")
}

fn listing<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    let shown: Vec<_> = names.iter().take(OPTIONS_LISTED).map(|name| quote_clipped(name, 60)).collect();
    let more = names
        .len()
        .checked_sub(OPTIONS_LISTED)
        .filter(|&more| more > 0)
        .map(|more| format!(" and {more} more"));
    if shown.is_empty() { "none".into() } else { shown.join(", ") + &more.unwrap_or_default() }
}

impl List {
    /// A label wins over a value.
    fn index_of(&self, wanted: &str) -> Result<usize, String> {
        let folded = fold(wanted);
        let tests: [&dyn Fn(&Choice) -> bool; 3] =
            [&|o| o.label == wanted, &|o| o.value == wanted, &|o| fold(&o.label) == folded];
        let usable_first = |test: &&dyn Fn(&Choice) -> bool| {
            self.options
                .iter()
                .enumerate()
                .filter(|(_, option)| test(option))
                .min_by_key(|(_, option)| option.disabled)
        };
        let name = quote_clipped(wanted, 80);
        match tests.iter().find_map(usable_first) {
            Some((_, option)) if option.disabled => Err(format!("has its option {name} disabled")),
            Some((index, _)) => Ok(index),
            None => {
                let mut labels: Vec<_> = self.options.iter().map(|option| &option.label).collect();
                labels.sort_by_key(|label| !fold(label).contains(&folded));
                Err(format!("has no option {name}. It has {}", listing(labels)))
            }
        }
    }

    fn selected(&self) -> impl Iterator<Item = (usize, &String)> {
        self.options
            .iter()
            .enumerate()
            .filter(|(_, option)| option.selected)
            .map(|(index, option)| (index, &option.label))
    }
}

impl Actor {
    pub async fn select(&mut self, target: &Target, values: &[String]) -> Result<Answer> {
        let element = self.locate(target, is_list).await?;
        let key = element.key;
        match self.ask::<Option<List>>(key.doc, "describeList", json!({"node": key.node})).await? {
            Some(list) => self.select_native(target, element, list, values).await,
            None => self.select_by_clicking(element, values).await,
        }
    }

    async fn select_native(
        &mut self,
        target: &Target,
        element: Element,
        list: List,
        values: &[String],
    ) -> Result<Answer> {
        let refuse = |why: String| Error::Refused(format!("Nothing was selected: {} {why}.", element.label));
        if !list.multiple && values.len() != 1 {
            return Err(refuse(format!("takes one of values, not {}", values.len())));
        }
        let indexes: HashSet<_> =
            values.iter().map(|value| list.index_of(value)).collect::<Result<_, _>>().map_err(refuse)?;
        let doc = element.key.doc;
        let element = self.aim(target, element, Some(list.node), is_list, Purpose::Type).await?.element;
        let chosen = list
            .options
            .iter()
            .enumerate()
            .filter(|(index, _)| indexes.contains(index))
            .map(|(_, option)| &option.label);
        let mut action =
            Action::on(self.begin_action(), &format!("selected {} in", listing(chosen)), &element);
        let options = json!({"node": list.node, "indexes": indexes});
        let after = self.ask::<Option<List>>(doc, "choose", options);
        let after = self.unless_leaving(after).await?.flatten();
        self.await_reaction(&mut action).await?;
        match after.filter(|after| after.options.len() == list.options.len()) {
            Some(after) if after.selected().map(|(index, _)| index).collect::<HashSet<_>>() != indexes => {
                let now = listing(after.selected().map(|(_, label)| label));
                self.tell_failure(format!("The page put {} back to {now}.", element.label), action)
            }
            _ => self.tell(action),
        }
    }

    /// Opens a list that the page draws itself, and clicks each option as a person would.
    async fn select_by_clicking(&mut self, list: Element, values: &[String]) -> Result<Answer> {
        if values.is_empty() {
            return Err(Error::Input("values is empty. Name the options to choose.".into()));
        }
        let steps = self.begin_steps().await?;
        let mut outcome = Ok(());
        for (done, value) in values.iter().enumerate() {
            self.hurried = false;
            outcome = self.click_option(&list, value, done > 0).await;
            if outcome.is_err() {
                break;
            }
        }
        let headline = if outcome.is_ok() {
            format!("selected {} in {}", listing(values), list.label)
        } else {
            String::new()
        };
        let effect = self.end_steps(steps, headline).await?;
        match outcome {
            Err(Error::Refused(why)) => {
                Err(Error::Refused(format!("{why}\n{}", effect.text).trim_end().into()))
            }
            other => other.map(|()| effect),
        }
    }

    async fn click_option(&mut self, list: &Element, value: &str, adding: bool) -> Result<()> {
        self.look(Look { reach: Reach::Whole, ..Look::default() }).await?;
        let closed = self.outline();
        let own = closed.line_of(list.key);
        let (open, editable) = own
            .map_or((false, false), |line| (line.states.contains(States::EXPANDED), line.role != "button"));
        let span = closed.spans.get(&list.key).cloned().unwrap_or_default();
        let holds_options = closed.lines[span].iter().any(is_option);
        let opener = Target::Ref(match own {
            Some(line) => self.refs.show(line),
            None => self.refs.bare(list.key),
        });
        let find = |actor: &Self| -> (Option<Key>, Vec<String>) {
            let outline = &actor.mirror.outline;
            let inside = outline.spans.get(&list.key).cloned().unwrap_or_default();
            let offered = |(at, line): &(usize, &Line)| match () {
                () if holds_options => inside.contains(at) && is_option(line),
                () => {
                    line.key != list.key
                        && (!closed.spans.contains_key(&line.key) || (open && is_option(line)))
                }
            };
            let mut lines: Vec<_> =
                outline.lines.iter().enumerate().filter(offered).map(|(_, line)| line).collect();
            if lines.iter().any(|line| is_option(line)) {
                lines.retain(|line| is_option(line));
            }
            let found = lines
                .iter()
                .find(|line| line.name == value)
                .or(lines.iter().find(|line| fold(&line.name) == fold(value)));
            (found.map(|line| line.key), lines.iter().map(|line| line.name.clone()).collect())
        };
        if !open && !holds_options {
            self.click(Spot::Target(opener.clone()), Click::default()).await?;
        }
        let (mut found, offered) = find(self);
        if found.is_none()
            && editable
            && self.type_text(Some(opener), Typing { text: value.into(), ..Typing::default() }).await.is_ok()
        {
            found = find(self).0;
        }
        let outline = self.outline();
        let Some(option) = found.and_then(|key| outline.line_of(key)) else {
            let (label, value) = (&list.label, quote_clipped(value, 80));
            return Err(Error::Refused(format!(
                "{label} offers no option {value}. It offers {}.",
                listing(&offered)
            )));
        };
        let multiple = option.parent.is_some_and(|at| outline.lines[at].states.contains(States::MULTIPLE));
        if (multiple || holds_options) && option.states.intersects(States::SELECTED | States::CHECKED) {
            return Ok(());
        }
        let keep_others = if adding && holds_options { vec!["ControlOrMeta".into()] } else { Vec::new() };
        let option = Target::Ref(self.refs.show(option));
        self.click(Spot::Target(option), Click::default().with_modifiers(&keep_others)?).await.map(drop)
    }

    pub async fn upload(&mut self, target: &Target, paths: &[String]) -> Result<Answer> {
        let files: Vec<PathBuf> =
            paths.iter().map(|path| self.options().files.readable(path)).collect::<Result<_>>()?;
        if files.is_empty() {
            return Err(Error::Input("paths is empty. Name the files to upload.".into()));
        }
        let element = self.locate(target, |line| line.actionable).await?;
        let key = element.key;
        let mut action =
            Action::on(self.begin_action(), &format!("gave {} to", count(files.len(), "file")), &element);
        let chooser =
            match self.ask::<Option<FileInput>>(key.doc, "fileInput", json!({"node": key.node})).await? {
                Some(input) if input.disabled => {
                    return Err(Error::Refused(format!("Nothing was done: {} is disabled.", element.label)));
                }
                Some(input) => Some(self.chooser_of(key.doc, &input).await?),
                None => self.open_chooser(target).await?,
            };
        let why = match chooser {
            None => "opened no file chooser when it was clicked".into(),
            Some(chooser) if files.len() > 1 && !chooser.multiple => {
                format!("takes one file, not {}", files.len())
            }
            Some(chooser) => {
                self.page.set_files(&chooser.frame, chooser.input, &files).await?;
                return self.conclude(action).await;
            }
        };
        action.linger = Duration::ZERO;
        self.await_reaction(&mut action).await?;
        self.tell_failure(format!("Nothing was uploaded: {} {why}.", element.label), action)
    }

    async fn chooser_of(&mut self, doc: DocId, input: &FileInput) -> Result<Chooser> {
        let frame = self.mirror.route(doc)?.frame;
        Ok(Chooser { input: self.world.native(&frame, input.node).await?, frame, multiple: input.multiple })
    }

    async fn open_chooser(&mut self, target: &Target) -> Result<Option<Chooser>> {
        let aimed = self.find_and_aim(target, Purpose::Press).await?;
        self.page.catch_file_choosers(true).await?;
        let doc = aimed.element.key.doc;
        self.ask::<Option<FileInput>>(doc, "takeClickedFileInput", json!({})).await?;
        self.point(&aimed, Some(Click::default())).await?;
        // Such an engine opens no chooser, but the click on the input can be seen.
        if !self.world.can(Abilities::LAYOUT)
            && let Some(input) = self.ask(doc, "takeClickedFileInput", json!({})).await?
        {
            return self.chooser_of(doc, &input).await.map(Some);
        }
        self.live.until_by(Instant::now() + CHOOSER_PATIENCE, |state| state.chooser.is_some()).await;
        self.page.catch_file_choosers(false).await?;
        Ok(self.live.change(|state| state.chooser.take()))
    }
}
