//! `NAME=value` lines. The crates for this expand `$NAME`, which would change passwords without a word.

use crate::content::saved_text::{Flaw, line_after};

pub struct Variable {
    pub line: usize,
    pub name: String,
    pub value: String,
}

pub fn parse(text: &str) -> Result<Vec<Variable>, Flaw> {
    let (mut entries, mut rest) = (Vec::<Variable>::new(), text.trim_start());
    let mut line = line_after(&text.as_bytes()[..text.len() - rest.len()]);
    while !rest.is_empty() {
        let (first, mut after) = rest.split_once('\n').unwrap_or((rest, ""));
        if !first.starts_with('#') {
            let flaw = |what: &str| Flaw::at(line, what);
            let (head, _) = first.split_once('=').ok_or_else(|| flaw("it is not NAME=value"))?;
            let name = head.strip_prefix("export ").unwrap_or(head).trim();
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) {
                return Err(flaw("a name has only letters, digits and _"));
            }
            if entries.iter().any(|entry| entry.name == name) {
                return Err(flaw(&format!("{name} is set twice")));
            }
            let value;
            (value, after) = read_value(&rest[head.len() + 1..]).map_err(flaw)?;
            entries.push(Variable { line, name: name.into(), value });
        }
        let next = after.trim_start();
        line += rest[..rest.len() - next.len()].matches('\n').count();
        rest = next;
    }
    Ok(entries)
}

/// The value at the start of `text`, and the lines after it.
fn read_value(text: &str) -> Result<(String, &str), &'static str> {
    let mut chars = text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n').chars();
    let quote = match chars.next() {
        Some(quote @ ('"' | '\'')) => quote,
        Some('“' | '‘' | '„') => return Err("the quotes are curly. Use straight ones"),
        _ => {
            let (line, after) = text.split_once('\n').unwrap_or((text, ""));
            let comment = [" #", "\t#"].iter().filter_map(|mark| line.find(mark)).min();
            return Ok((line[..comment.unwrap_or(line.len())].trim().into(), after));
        }
    };
    let mut value = String::new();
    loop {
        match chars.next().ok_or("the quote is never closed")? {
            c if c == quote => break,
            '\\' if quote == '"' => match chars.next() {
                Some('n') => value.push('\n'),
                Some(c @ ('"' | '\\' | '$')) => value.push(c),
                other => value.extend(std::iter::once('\\').chain(other)),
            },
            c => value.push(c),
        }
    }
    let (tail, after) = chars.as_str().split_once('\n').unwrap_or((chars.as_str(), ""));
    let is_done = tail.trim().is_empty() || tail.trim().starts_with('#');
    is_done.then_some((value, after)).ok_or("text follows the closing quote")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_taken_as_written() {
        let text =
            "\n# note\nexport A = p$a#ss # why\nB=\"x \\\"y\\\"\\n\\d\"\n  C='two\nlines' # c\nD=\nE=a=b";
        let read: Vec<_> = parse(text).unwrap().into_iter().map(|entry| (entry.line, entry.value)).collect();
        let wanted = [(3, "p$a#ss"), (4, "x \"y\"\n\\d"), (5, "two\nlines"), (7, ""), (8, "a=b")];
        assert_eq!(read, wanted.map(|(line, value)| (line, value.to_owned())));
    }

    #[test]
    fn a_flaw_is_named_by_its_line_and_not_by_its_value() {
        for text in
            ["A=1\nhush", "\nA=\"hush", "A=1\nA=hush", "\nA='hush' hush", "\nhush hush=1", "\nA=“hush”"]
        {
            let flaw = parse(text).err().unwrap();
            assert!(flaw.line == 2 && !flaw.what.contains("hush"), "{text}: {flaw}");
        }
    }
}
