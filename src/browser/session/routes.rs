//! A session's rules for blocking and answering requests.

use crate::browser::answer::{Canned, RouteRule};
use crate::content::address::UrlPattern;
use crate::engine::Interception;
use crate::error::{Error, Result};

const MAX_RULES: usize = 100;
const MAX_PATTERN_CHARS: usize = 2000;
const MAX_ALTERNATIVES: usize = 100;

#[derive(Default)]
pub struct Routes {
    /// The newest comes last, and wins.
    rules: Vec<(RouteRule, Vec<UrlPattern>)>,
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
fn glob(pattern: &str) -> UrlPattern {
    UrlPattern::new(&format!("*{pattern}{}", if pattern.contains('*') { "" } else { "*" }))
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
        self.rules.retain(|(rule, _)| rule.pattern != pattern);
        if self.rules.len() >= MAX_RULES {
            return Err(Error::Input(format!("There are {MAX_RULES} rules already. Clear some.")));
        }
        let rule = RouteRule { pattern: pattern.into(), answer };
        self.rules.push((rule, globs.iter().map(|one| glob(one)).collect()));
        Ok(())
    }

    /// One rule, or all. False if no rule has the pattern.
    pub fn clear(&mut self, pattern: Option<&str>) -> bool {
        let before = self.rules.len();
        self.rules.retain(|(rule, _)| pattern.is_some_and(|pattern| rule.pattern != pattern));
        pattern.is_none() || self.rules.len() < before
    }

    pub fn rules(&self) -> Vec<RouteRule> {
        self.rules.iter().map(|(rule, _)| rule.clone()).collect()
    }

    pub fn interception(&self, method: &str, url: &str, origin: Option<&str>) -> Interception {
        let bare = url.split(['?', '#']).next().unwrap_or(url);
        let fits = |glob: &UrlPattern| glob.matches(url) || glob.matches(bare);
        let newest = self.rules.iter().rfind(|(_, globs)| globs.iter().any(fits));
        let Some((rule, _)) = newest.filter(|_| url.starts_with("http")) else {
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
