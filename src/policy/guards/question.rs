//! What a person is asked, in the words that every front shows.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Needs;
use crate::content::hosts::Site;
use crate::content::text::{count, quote, quote_clipped};
use crate::engine::{PausedRequest, RequestBody, RequestKind, header};

const VALUE_CHARS: usize = 600;
const MOST_FIELDS: usize = 60;

/// A person's answer to a guard's question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Choice {
    /// Send what was shown. A site that was asked about may be visited until the session ends.
    Allow,
    /// Ask no more about writes to this site until the session ends.
    Session,
    /// Never ask this about the site again.
    Always,
    /// Send nothing.
    Deny,
    /// Send nothing to this site, and do not ask again.
    Never,
}

/// The step that a request has come of.
#[derive(Clone, Debug)]
pub struct Cause {
    /// No two steps of a process have the same.
    pub step: u64,
    /// Counts the inputs of its tab.
    pub input: u64,
    pub tool: &'static str,
    pub control: Option<String>,
}

/// One request of a question.
#[derive(Clone, Debug)]
pub struct Asked {
    pub site: Site,
    pub needs: Needs,
    pub is_page: bool,
    /// Its method and address.
    pub line: String,
    /// What it carries, a field on each line.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Question {
    /// Nobody can guess it, and the agent is never told it.
    pub id: String,
    pub tab_id: String,
    /// The address of the tab's page, and its site.
    pub page: (String, Option<Site>),
    /// `None` in a tab that a person has.
    pub cause: Option<Cause>,
    /// There is at least one. The first is the one that an answer is remembered for.
    pub requests: Vec<Asked>,
    pub can_remember: bool,
}

/// A number keeps its spelling, since parsing could round it.
fn json_fields(path: String, json: &RawValue, fields: &mut Vec<(String, String)>) {
    let names = serde_json::from_str::<Map<String, Value>>(json.get()).unwrap_or_default();
    let values = serde_json::from_str::<HashMap<String, &RawValue>>(json.get()).unwrap_or_default();
    for (name, value) in names.keys().filter_map(|name| values.get_key_value(name)) {
        json_fields(if path.is_empty() { name.clone() } else { format!("{path}.{name}") }, value, fields);
    }
    if names.is_empty() {
        fields.push((path, serde_json::from_str(json.get()).unwrap_or_else(|_| json.get().into())));
    }
}

/// A value in a legacy encoding stays as it is sent.
fn form_fields(body: &str) -> Vec<(String, String)> {
    let decode = |text: &str| {
        percent_decode_str(&text.replace('+', " ")).decode_utf8().map_or_else(|_| text.into(), String::from)
    };
    let pairs = body.split('&').map(|pair| pair.split_once('=').unwrap_or(("", pair)));
    pairs.map(|(name, value)| (decode(name), decode(value))).collect()
}

fn multipart_fields(body: &str, boundary: &str) -> Vec<(String, String)> {
    let field = |part: &str| {
        let (head, value) = part.split_once("\r\n\r\n").unwrap_or(("", part));
        let quoted = |name| head.split_once(name).and_then(|(_, rest): (_, &str)| rest.split('"').next());
        let value = match quoted("; filename=\"").filter(|file| !file.is_empty()) {
            Some(file) => format!("the file {file}"),
            None => value.trim_end_matches("\r\n").into(),
        };
        (quoted("; name=\"").unwrap_or_default().into(), value)
    };
    body.split(&format!("--{boundary}")).filter(|part| !matches!(part.trim(), "" | "--")).map(field).collect()
}

/// `body` is masked already.
fn fields(body: &str, content_type: &str) -> Vec<String> {
    let mut fields = Vec::new();
    if let Some(json) =
        serde_json::from_str::<&RawValue>(body).ok().filter(|json| json.get().starts_with('{'))
    {
        json_fields(String::new(), json, &mut fields);
    } else if let Some((_, boundary)) = content_type.split_once("boundary=") {
        fields = multipart_fields(body, boundary.trim_matches('"'));
    } else if content_type.contains("urlencoded") {
        fields = form_fields(body);
    } else {
        fields.push((String::new(), body.into()));
    }
    let (empty, filled): (Vec<_>, Vec<_>) = fields.into_iter().partition(|(_, value)| value.is_empty());
    let line = |(name, value): &(String, String)| {
        let rest = value.chars().count().saturating_sub(VALUE_CHARS);
        let rest = if rest > 0 {
            format!(" and {} not shown", count(rest, "more character"))
        } else {
            String::new()
        };
        let name = quote_clipped(name, 80);
        let name = name.trim_matches('"');
        format!(
            "{name}{}{}{rest}",
            if name.is_empty() { "" } else { ": " },
            quote_clipped(value, VALUE_CHARS)
        )
    };
    let mut lines: Vec<_> = filled.iter().take(MOST_FIELDS).map(line).collect();
    lines.extend(
        (filled.len() > MOST_FIELDS)
            .then(|| format!("and {} not shown", count(filled.len() - MOST_FIELDS, "more field"))),
    );
    let empty: Vec<_> = empty.into_iter().map(|(name, _)| name).collect();
    lines.extend(
        (!empty.concat().is_empty())
            .then(|| format!("empty: {}", quote_clipped(&empty.join(", "), VALUE_CHARS))),
    );
    lines
}

impl Asked {
    /// `line` and what `mask` gives of the body hold no credentials.
    pub fn new(
        request: &PausedRequest,
        site: Site,
        needs: Needs,
        line: String,
        mask: impl Fn(&str) -> String,
    ) -> Self {
        let fields = match &request.body {
            RequestBody::None => Vec::new(),
            RequestBody::Text(text) => {
                fields(&mask(text), header(&request.headers, "content-type").unwrap_or_default())
            }
            RequestBody::Unknown => vec!["a file or other data that cannot be shown".into()],
        };
        Self { site, needs, is_page: request.kind == RequestKind::Page, line, fields }
    }

    /// Its method and address, without the query.
    pub fn endpoint(&self) -> &str {
        self.line.split(['?', '#']).next().unwrap_or_default()
    }
}

impl Question {
    pub fn site(&self) -> Option<&Site> {
        self.requests.first().map(|first| &first.site)
    }

    /// Puts the request that matters most first: a page, then a write, then one to the page's own site.
    pub fn sort(&mut self) {
        let own = self.page.1.as_ref();
        self.requests.sort_by_key(|one| (!one.is_page, !one.needs.write, Some(&one.site) != own));
    }

    pub fn title(&self) -> String {
        let Some(first) = self.requests.first() else { return String::new() };
        let mut others: Vec<_> = self.requests.iter().map(|one| one.site.as_str()).collect();
        others.retain(|site| *site != first.site.as_str());
        others.sort_unstable();
        others.dedup();
        let others =
            if others.is_empty() { String::new() } else { format!(", and contact {}", others.join(", ")) };
        match first {
            Asked { needs: Needs { write: true, .. }, site, .. } => format!("Send this to {site}{others}?"),
            Asked { is_page: true, site, .. } => format!("Let the agent open {site}{others}?"),
            Asked { site, .. } => format!("Let the agent's page contact {site}{others}?"),
        }
    }

    /// Who did what, and where.
    pub fn reason(&self) -> String {
        let on_page =
            if self.page.0 == "about:blank" { String::new() } else { format!(" on {}", quote(&self.page.0)) };
        let Some(Cause { tool, control, .. }) = &self.cause else {
            return format!("This came about{on_page}, in the tab that you have.");
        };
        let did = match (*tool, control) {
            ("click", Some(control)) => format!("clicked {control}"),
            ("type", Some(control)) => format!("typed into {control}"),
            ("select", Some(control)) => format!("chose from {control}"),
            ("upload", Some(control)) => format!("gave a file to {control}"),
            ("press", Some(control)) => format!("pressed a key in {control}"),
            ("press", None) => "pressed a key".into(),
            ("evaluate", _) => "ran a script of its own".into(),
            ("refresh", _) => "loaded the page again".into(),
            ("goto" | "navigate" | "open_tab", _) => return "The agent asked for this address.".into(),
            (tool, Some(control)) => format!("used {tool} with {control}"),
            (tool, None) => format!("used {tool}"),
        };
        format!("The agent {did}{on_page}, and then this came.")
    }

    /// Each with its label. The plain two come first.
    pub fn choices(&self) -> Vec<(Choice, String)> {
        let Some(Asked { site, needs, is_page, .. }) = self.requests.first() else { return Vec::new() };
        let what = if needs.write { format!("changes on {site}") } else { site.to_string() };
        let is_third_party = !is_page && self.page.1.as_ref() != Some(site);
        let all = [
            (true, Choice::Allow, "Allow".into()),
            (true, Choice::Deny, "Deny".into()),
            (needs.write, Choice::Session, format!("Allow {what} for this session")),
            (self.can_remember, Choice::Always, format!("Always allow {what}")),
            (is_third_party, Choice::Never, format!("Always deny {site}")),
        ];
        all.into_iter()
            .filter(|(is_offered, ..)| *is_offered)
            .map(|(_, choice, label)| (choice, label))
            .collect()
    }

    /// All of it as plain text.
    pub fn text(&self) -> String {
        let request = |one: &Asked| [std::slice::from_ref(&one.line), &one.fields].concat().join("\n    ");
        let requests: Vec<_> = self.requests.iter().map(request).collect();
        format!("{}\n{}\n\n{}", self.title(), self.reason(), requests.join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_shown_as_its_fields_and_a_value_cannot_pass_for_another() {
        let form =
            fields("to=%D0%9A%D0%B8%D0%BC&sum=40%0Ato%3A+Ann&note=", "application/x-www-form-urlencoded");
        assert_eq!(form, [r#"to: "Ким""#, r#"sum: "40\nto: Ann""#, r#"empty: "note""#]);
        assert_eq!(fields(r#"{"a":{"b":[1]},"c":"d"}"#, ""), [r#"a.b: "[1]""#, r#"c: "d""#]);
        assert_eq!(fields(r#"{"id":12345678901234567890123}"#, ""), [r#"id: "12345678901234567890123""#]);
        assert_eq!(fields("to=%C8%E2", "application/x-www-form-urlencoded"), [r#"to: "%C8%E2""#]);
        let parts =
            "--x\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.pdf\"\r\n\r\n%PDF\r\n--x--\r\n";
        assert_eq!(fields(parts, "multipart/form-data; boundary=x"), [r#"f: "the file a.pdf""#]);
        assert!(fields(&"x".repeat(VALUE_CHARS + 7), "")[0].ends_with("and 7 more characters not shown"));
    }
}
