//! Which option a value names, and whether a list shows it as chosen.

use crate::browser::page::controls::{Choice, Choices};
use crate::content::matching::{Fit, Wanted, fold, letters};

/// Less is better.
type Rank = (Fit, bool, bool);

/// A label wins over what else an option is called, and an option that can be chosen over one that cannot.
fn rank(option: &Choice, wanted: &Wanted) -> Option<Rank> {
    // Among numbers, "1" is more likely a label that is missing than the value behind "10".
    let is_number = |text: &str| letters(text).chars().all(char::is_numeric);
    let aliases = option.aliases.iter().filter(|alias| !(is_number(alias) && is_number(&option.label)));
    let texts = aliases.map(|alias| (alias, true)).chain([(&option.label, false)]);
    texts
        .filter_map(|(text, is_alias)| Some((wanted.fit(text)?.max(Fit::Folded), is_alias, option.disabled)))
        .min()
}

/// The options that `value` names best, if it fits them no worse than `loosest`. Several mean that it is ambiguous.
pub(super) fn named<'a>(options: &'a [Choice], value: &str, loosest: Fit) -> Vec<&'a Choice> {
    let wanted = Wanted::new(value);
    let ranked = |option: &'a Choice| {
        let (fit, is_alias, disabled) = rank(option, &wanted).filter(|(fit, ..)| *fit <= loosest)?;
        Some(((fit, is_alias, disabled, option.label != value), option))
    };
    let all: Vec<_> = options.iter().filter_map(ranked).collect();
    let best = all.iter().map(|(rank, _)| *rank).min();
    all.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, option)| option).collect()
}

/// An option whose label or value is `value` and no more. No option further down the list could beat it.
pub(super) fn exact<'a>(options: &'a [Choice], value: &str) -> Option<&'a Choice> {
    named(options, value, Fit::Folded).into_iter().next()
}

/// The one label that is `value` with an icon or a count, or that starts as it asks.
pub(super) fn only_label<'a>(options: &'a [Choice], value: &str) -> Option<&'a str> {
    let all = named(options, value, Fit::Start);
    all.first()
        .map(|first| first.label.as_str())
        .filter(|first| all.iter().all(|other| other.label == *first))
}

/// For a refusal: those that come near `value` first.
pub(super) fn labels_by_likeness(options: &[Choice], value: &str) -> Vec<String> {
    let (wanted, mut labels) =
        (Wanted::new(value), Vec::from_iter(options.iter().map(|option| option.label.clone())));
    labels.sort_by_key(|label| !wanted.is_near(label));
    labels
}

impl Choices {
    /// Whether the control shows the option as its value. "Red oak" does not show "Oak", if it is among `known`.
    pub(super) fn shows(&self, option: &Choice, known: &[Choice]) -> bool {
        let (label, first_line) = (Wanted::new(&option.label), option.aliases.get(1));
        let first_line =
            first_line.filter(|line| option.label.starts_with(*line)).map(|line| Wanted::new(line));
        let is_longer = |other: &&Choice| other.label != option.label && label.is_in(&other.label);
        let longer: Vec<_> = known.iter().filter(is_longer).map(|other| fold(&other.label)).collect();
        self.shown.iter().map(|text| fold(text)).any(|text| {
            // Of a path, only the end is chosen.
            let end = text.rsplit(" / ").next().filter(|_| !option.label.contains(" / ")).unwrap_or(&text);
            let rest = longer.iter().fold(end.to_owned(), |text, other| text.replace(other, ""));
            let has = |wanted: &Wanted| {
                rest.split([',', ':', ';', '、']).chain([&*rest]).any(|part| wanted.is_in(part))
            };
            option.aliases.iter().any(|alias| fold(alias) == text)
                || has(&label)
                || first_line.as_ref().is_some_and(has)
        })
    }

    /// Whether the control shows exactly this value, alone or in a list with commas.
    pub(super) fn shows_value(&self, value: &str) -> bool {
        let value = fold(value);
        let is_filter = |text: &&String| self.filter.is_some() && **text == self.filter_text;
        let texts = self.shown.iter().filter(|text| !is_filter(text));
        texts.flat_map(|text| text.split(',').chain([text.as_str()])).any(|text| fold(text) == value)
    }

    /// What the native list behind the widget says of the option.
    pub(super) fn is_chosen_behind(&self, option: &Choice) -> Option<bool> {
        let is_same = |text: &String| *text == option.label || option.aliases.contains(text);
        let by_label = self.behind.iter().find(|native| is_same(&native.label));
        by_label
            .or_else(|| self.behind.iter().find(|native| native.label.is_empty() && is_same(&native.value)))
            .map(|native| native.selected)
    }

    /// What the list says of the option, where that cannot be a highlight.
    pub(super) fn is_certainly_chosen(&self, option: &Choice) -> Option<bool> {
        let listed = self.listed(option).filter(|listed| listed.certain || self.standing);
        // Some widgets write to their native list only when they close.
        listed.and_then(|listed| listed.chosen).or(self.is_chosen_behind(option))
    }

    pub(super) fn listed(&self, option: &Choice) -> Option<&Choice> {
        let alike = || self.options.iter().filter(|listed| listed.label == option.label);
        alike().find(|listed| listed.node == option.node).or(alike().next())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn option(label: &str) -> Choice {
        Choice { label: label.into(), ..Choice::default() }
    }

    #[test]
    fn an_option_is_named_whole_or_by_a_start_that_only_it_has() {
        let options = ["Oak (12)", "Olive", "Larch", "Larch", "Red ash"].map(option);
        let found = ["oak", "ol…", "O…", "la...", "ol", "ash", ""].map(|value| only_label(&options, value));
        assert_eq!(found, [Some("Oak (12)"), Some("Olive"), None, Some("Larch"), None, None, None]);
    }

    #[test]
    fn the_value_behind_one_number_is_not_taken_for_another() {
        let options = [("10", "1"), ("May", "5")]
            .map(|(label, value)| Choice { aliases: vec![value.into()], ..option(label) });
        assert_eq!(["1", "5"].map(|value| only_label(&options, value)), [None, Some("May")]);
    }

    #[test]
    fn a_value_is_shown_only_as_whole_words_of_its_own() {
        let known = ["Oak", "Red oak", "Ash"].map(option);
        for (shown, expected) in
            [("Oak", true), ("Ash, oak", true), ("Wood: Oak ×", true), ("Red oak", false), ("Oakum", false)]
        {
            let list = Choices { shown: vec![shown.into()], ..Choices::default() };
            assert_eq!(list.shows(&known[0], &known), expected, "{shown}");
        }
    }
}
