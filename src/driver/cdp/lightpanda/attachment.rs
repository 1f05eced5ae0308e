//! Reads a `Content-Disposition` header.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#";\s*([\w*]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))"#).expect("a valid pattern")
});

/// The name of the file that the response from `url` is to be saved as. `None` if it is to be shown.
pub(super) fn file_name(disposition: &str, url: &str) -> Option<String> {
    if !disposition.split(';').next()?.trim().eq_ignore_ascii_case("attachment") {
        return None;
    }
    let parameter = |name: &str| {
        let found = PARAMETER.captures_iter(disposition).find(|one| one[1].eq_ignore_ascii_case(name))?;
        Some(found.get(2).or(found.get(3))?.as_str().trim()).filter(|value| !value.is_empty())
    };
    let extended = parameter("filename*").and_then(|value| {
        let (charset, rest) = value.split_once('\'')?;
        let bytes: Vec<_> = percent_decode_str(rest.split_once('\'')?.1).collect();
        Some(encoding_rs::Encoding::for_label(charset.as_bytes())?.decode(&bytes).0.into_owned())
    });
    let last_segment = || url.split(['?', '#']).next()?.rsplit('/').next();
    let plain = parameter("filename").or_else(last_segment).unwrap_or_default().replace("\\\"", "\"");
    Some(extended.unwrap_or_else(|| percent_decode_str(&plain).decode_utf8_lossy().into_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_comes_from_the_best_source() {
        for (disposition, name) in [
            ("attachment; filename=\"a; b.tsv\"", Some("a; b.tsv")),
            ("Attachment;FILENAME=a.tsv ; size=3", Some("a.tsv")),
            ("attachment; filename=x.txt; filename*=UTF-8''%D1%8F.txt", Some("я.txt")),
            ("attachment; filename*=gbk'zh'%D6%D0.txt", Some("中.txt")),
            ("attachment", Some("last one.zip")),
            ("inline; filename=attachment", None),
        ] {
            assert_eq!(file_name(disposition, "http://files.test/a/last%20one.zip?b/c").as_deref(), name);
        }
    }
}
