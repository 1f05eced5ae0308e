//! A session's rules for blocking and answering requests.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::content::text::UrlGlob;
use crate::engine::Interception;
use crate::error::{Error, Result};

const MAX_RULES: usize = 100;
const MAX_PATTERN_CHARS: usize = 2000;
const MAX_ALTERNATIVES: usize = 100;

pub struct Canned {
    pub status: u16,
    pub content_type: String,
    pub body: Arc<str>,
}

struct Rule {
    pattern: String,
    globs: Vec<UrlGlob>,
    /// `None` blocks.
    answer: Option<Canned>,
}

#[derive(Default)]
pub struct Routes {
    /// The newest comes last, and wins.
    rules: Vec<Rule>,
}

/// `a.{png,jpg}` as `a.png` and `a.jpg`.
fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let (mut done, mut rest) = (vec![String::new()], pattern);
    while let Some((head, (choices, tail))) =
        rest.split_once('{').and_then(|(head, tail)| Some((head, tail.split_once('}')?)))
    {
        let extend = |start: &String| {
            choices.split(',').map(|choice| format!("{start}{head}{choice}")).collect::<Vec<_>>()
        };
        done = Some(done.iter().flat_map(extend).collect::<Vec<_>>())
            .filter(|all| all.len() <= MAX_ALTERNATIVES)?;
        rest = tail;
    }
    Some(done.into_iter().map(|start| start + rest).collect())
}

/// A pattern may leave out the start of the URL. One without `*` may leave out its end too.
fn glob(pattern: &str) -> UrlGlob {
    UrlGlob::new(&format!("*{pattern}{}", if pattern.contains('*') { "" } else { "*" }))
}

impl Routes {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Replaces a rule of the same pattern.
    pub fn add(&mut self, pattern: &str, answer: Option<Canned>) -> Result<()> {
        let globs = Some(pattern).filter(|pattern| pattern.len() <= MAX_PATTERN_CHARS).and_then(alternatives);
        let globs =
            globs.ok_or_else(|| Error::Input("pattern is too long. Make several rules of it.".into()))?;
        self.rules.retain(|rule| rule.pattern != pattern);
        if self.rules.len() >= MAX_RULES {
            return Err(Error::Input(format!("There are {MAX_RULES} rules already. Clear some.")));
        }
        self.rules.push(Rule {
            pattern: pattern.into(),
            globs: globs.iter().map(|one| glob(one)).collect(),
            answer,
        });
        Ok(())
    }

    /// One rule, or all.
    pub fn clear(&mut self, pattern: Option<&str>) -> Result<()> {
        if pattern.is_some_and(|pattern| self.rules.iter().all(|rule| rule.pattern != pattern)) {
            return Err(Error::Input(format!("No rule has that pattern. In force: {}", self.describe())));
        }
        self.rules.retain(|rule| pattern.is_some_and(|pattern| rule.pattern != pattern));
        Ok(())
    }

    pub fn describe(&self) -> Value {
        let rule = |Rule { pattern, answer, .. }: &Rule| match answer {
            None => json!({"pattern": pattern, "action": "block"}),
            Some(Canned { status, content_type, body }) => json!({
                "pattern": pattern, "action": "fulfill", "status": status, "content_type": content_type,
                "size": body.len(),
            }),
        };
        json!({"rules": self.rules.iter().map(rule).collect::<Value>()})
    }

    pub fn interception(&self, method: &str, url: &str, origin: Option<&str>) -> Interception {
        let bare = url.split(['?', '#']).next().unwrap_or(url);
        let fits = |rule: &&Rule| rule.globs.iter().any(|glob| glob.matches(url) || glob.matches(bare));
        let Some(rule) = self.rules.iter().rfind(fits).filter(|_| url.starts_with("http")) else {
            return Interception::Pass;
        };
        let Some(canned) = &rule.answer else { return Interception::Block };
        let mut headers = vec![("content-type", &*canned.content_type), ("cache-control", "no-store")];
        // A page on another origin could not read the answer otherwise.
        if let Some(origin) = origin {
            headers.extend([
                ("access-control-allow-origin", origin),
                ("access-control-allow-credentials", "true"),
                ("access-control-allow-methods", "GET, POST, PUT, PATCH, DELETE"),
                ("access-control-allow-headers", "*, authorization, content-type"),
            ]);
        }
        let is_preflight = method == "OPTIONS" && origin.is_some();
        Interception::Fulfil {
            status: if is_preflight { 200 } else { canned.status },
            headers: headers.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            body: canned.body.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_people_write_them() {
        for (pattern, url, matches) in [
            ("**/api/*", "http://a.example/api/price?n=1", true),
            ("**/api/*", "http://a.example/apiary", false),
            ("*.{png,jpg}", "http://a.example/b/c.jpg?v=2", true),
            ("*.png", "http://a.example/c.png.html", false),
            ("/search?q=", "http://a.example/search?q=moss", true),
            ("/search?q=", "http://a.example/search/q=moss", false),
            ("ads.example/*", "https://ads.example/x", true),
            ("*", "data:text/html,x", false),
        ] {
            let mut routes = Routes::default();
            routes.add(pattern, None).unwrap();
            assert_eq!(
                routes.interception("GET", url, None) == Interception::Block,
                matches,
                "{pattern} {url}"
            );
        }
        assert!(Routes::default().add(&"{a,b}".repeat(30), None).is_err());
    }
}
