//! Masks `name=value` and `name: value` lines that are named like credentials, but not in code or prose.

use std::iter::Peekable;
use std::str::SplitInclusive;

use super::{MASK, form, is_credential, is_secret};

const KEYWORDS: [&str; 7] = ["const ", "let ", "var ", "function ", "def ", "import ", "return "];

type Lines<'a> = Peekable<SplitInclusive<'a, char>>;

struct Field<'a> {
    name: &'a str,
    /// From the end of the name to the value.
    separator: &'a str,
    /// The rest of the line.
    value: &'a str,
}

impl<'a> Field<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let line = ["- ", "export "].iter().find_map(|start| line.strip_prefix(start)).unwrap_or(line);
        let rest = line.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.[]%/\"'".contains(c));
        let name = &line[..line.len() - rest.len()];
        let value = rest.trim_start().strip_prefix(['=', ':'])?.trim_start();
        (!name.is_empty()).then(|| Self { name, separator: &rest[..rest.len() - value.len()], value })
    }

    fn is_statement(&self) -> bool {
        self.separator.starts_with(' ') && self.value.ends_with([';', ')'])
    }

    /// Whether it is a field even amid other text, and not a sentence or a line of code.
    fn is_unmistakable(&self) -> bool {
        let is_quoted = ['"', '\''].iter().any(|c| self.value.starts_with(*c) && self.value.ends_with(*c));
        let is_one_value = is_quoted || self.separator == "=" || !self.value.contains(' ');
        is_one_value
            && !self.separator.starts_with(' ')
            && !self.name.starts_with('[')
            && !self.value.ends_with([',', '(', ')', '[', '{'])
    }

    /// Passes over the value if it is on the lines below `line`, as YAML writes long text.
    fn skip_block(&self, line: &str, below: &mut Lines) {
        if matches!(self.value.trim_end_matches(['-', '+']), "|" | ">") {
            let depth = line.find(self.name).unwrap_or_default();
            while below.next_if(|next| indent(next) > depth || next.trim().is_empty()).is_some() {}
        }
    }
}

#[derive(PartialEq)]
enum Style {
    Code,
    /// Mostly fields, as in a form, YAML or an INI file.
    Fields,
    Prose,
}

fn style(text: &str) -> Style {
    let (mut all, mut fields, mut code) = (0, 0, 0);
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.find(|line| line.trim_start().starts_with(|c| c != '#')) {
        let field = Field::parse(line).inspect(|field| field.skip_block(line, &mut lines));
        let is_pair = field.as_ref().is_some_and(|field| field.separator == "=");
        // The items of a list and the titles of INI sections belong to neither style.
        all += usize::from(field.is_some() || !line.trim_start().starts_with(['-', '[']));
        fields += usize::from(field.is_some());
        let ends_as_code = !is_pair && line.trim_end().ends_with([';', '{', '}', '(', ')', ',']);
        let begins_as_code =
            field.is_none() && KEYWORDS.iter().any(|word| line.trim_start().starts_with(word));
        code += usize::from(begins_as_code || ends_as_code);
    }
    if code >= 2 && code * 4 >= all {
        Style::Code
    } else if fields >= 2 && fields * 2 > all {
        Style::Fields
    } else {
        Style::Prose
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub fn mask(text: &str) -> String {
    let style = style(text);
    if style == Style::Code {
        return text.into();
    }
    let (mut shown, mut lines) = (String::with_capacity(text.len()), text.split_inclusive('\n').peekable());
    while let Some(line) = lines.next() {
        let (content, ending) = line.split_at(line.trim_end().len());
        match Field::parse(line) {
            Some(field)
                if is_credential(field.name, field.value)
                    && !field.is_statement()
                    && (style == Style::Fields || field.is_unmistakable()) =>
            {
                shown.extend([&content[..content.len() - field.value.len()], MASK, ending]);
                field.skip_block(line, &mut lines);
            }
            Some(field)
                if field.separator == "=" && field.value.contains('&') && !field.value.contains(' ') =>
            {
                shown.extend([&form(content, &|name, value| is_secret(name) && !value.is_empty()), ending]);
            }
            _ => shown.push_str(line),
        }
    }
    shown
}
