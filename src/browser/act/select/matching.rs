//! Which option a value names, and whether a list shows it as chosen.

use crate::browser::page::controls::{Choice, Choices};
use crate::content::text::{fold, has_words};

/// A label wins over an alias, and an option that can be chosen over one that cannot.
pub(super) fn exact<'a>(options: &'a [Choice], value: &str) -> Option<&'a Choice> {
    let folded = fold(value);
    let tests: [&dyn Fn(&Choice) -> bool; 3] =
        [&|option| option.label == value, &|option| fold(&option.label) == folded, &|option| {
            option.aliases.iter().any(|alias| fold(alias) == folded)
        }];
    tests
        .iter()
        .find_map(|test| options.iter().filter(|option| test(option)).min_by_key(|option| option.disabled))
}

/// The one label that starts with `value`, or if none does, the one that has it as whole words.
pub(super) fn completion<'a>(labels: impl IntoIterator<Item = &'a str>, value: &str) -> Option<&'a str> {
    let part = fold(value);
    let (starting, others): (Vec<_>, Vec<_>) =
        labels.into_iter().partition(|label| fold(label).starts_with(&part));
    let is_inside = |label: &&str| starting.is_empty() && has_words(&fold(label), &part);
    let mut matches = starting.iter().copied().chain(others.into_iter().filter(is_inside));
    matches.next().filter(|first| !part.is_empty() && matches.all(|other| other == *first))
}

impl Choices {
    /// Whether the control shows the option as its value. "Red oak" does not show "Oak", if it is among `known`.
    pub(super) fn shows(&self, option: &Choice, known: &[Choice]) -> bool {
        let names: Vec<_> = option.aliases.iter().chain([&option.label]).map(|name| fold(name)).collect();
        let label = fold(&option.label);
        let longer: Vec<_> = known
            .iter()
            .map(|other| fold(&other.label))
            .filter(|other| *other != label && has_words(other, &label))
            .collect();
        self.shown.iter().map(|text| fold(text)).any(|text| {
            let rest = longer.iter().fold(text.clone(), |text, other| text.replace(other, ""));
            let first_line = names.get(1).filter(|line| label.starts_with(*line));
            names.contains(&text)
                || has_words(&rest, &label)
                || first_line.is_some_and(|line| has_words(&rest, line))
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
    fn a_prefix_counts_only_if_one_label_has_it() {
        let labels = ["Oak", "Olive", "Larch", "Larch"];
        let found = ["ol", "O", "la", "", "x"].map(|value| completion(labels, value));
        assert_eq!(found, [Some("Olive"), None, Some("Larch"), None, None]);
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
