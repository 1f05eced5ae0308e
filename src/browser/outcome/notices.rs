//! The alerts and toasts that no line of an answer shows.

use super::{Baseline, Note};
use crate::browser::page::TreeCache;

const NOTICES_TOLD: usize = 4;

/// Whether a short text only says that more is to come.
pub fn is_loading_text(text: &str) -> bool {
    const WORDS: [&str; 3] = [
        "loading|saving|searching|sending|submitting|processing|uploading|fetching|working|signing in|please wait|one moment",
        "загрузка|загружается|идёт загрузка|идет загрузка|идёт поиск|идет поиск|подождите|пожалуйста, подождите",
        "加载中|正在加载|保存中|正在保存|搜索中|正在搜索|发送中|正在发送|提交中|正在提交|处理中|正在处理|上传中|正在上传|登录中|请稍候|请稍等",
    ];
    let short = if text.chars().nth(40).is_none() { text.to_lowercase() } else { String::new() };
    let rest = WORDS.iter().flat_map(|words| words.split('|')).find_map(|word| short.strip_prefix(word));
    // In Russian the bare noun is as often a heading, as in "Отправка" for shipping.
    let is_noun = ["сохранение", "поиск", "отправка", "обработка"].iter().any(|word| short.starts_with(word));
    let trails_off = short.ends_with('…') || short.ends_with("...");
    rest == Some("") || (trails_off && (is_noun || rest.is_some()))
}

/// Takes the untold notices. One that is still shown is in the answer's lines, unless it had come by `before`.
pub fn missed_notices(tree: &mut TreeCache, before: Option<&Baseline>) -> Vec<Note> {
    let notices = tree.take_notices();
    let without_numbers = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let mut notes = Vec::new();
    for (at, (doc, notice)) in notices.iter().enumerate() {
        let came_before = before.is_some_and(|before| before.untold_notices.contains(&(*doc, notice.id)));
        // Of a counter, only the last figure is news.
        let is_outdated = notices[at + 1..]
            .iter()
            .any(|(_, later)| without_numbers(&later.text) == without_numbers(&notice.text));
        if (notice.gone || came_before) && !is_outdated && !is_loading_text(&notice.text) {
            notes.push(Note::Notice { text: notice.text.clone(), gone: notice.gone });
        }
    }
    notes.split_off(notes.len().saturating_sub(NOTICES_TOLD))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loading_is_recognised_in_english_russian_and_chinese() {
        for text in [
            "Loading",
            "Saving the draft…",
            "Загрузка",
            "Сохранение черновика заявки...",
            "加载中",
            "正在提交订单…",
        ] {
            assert!(is_loading_text(text), "{text}");
        }
        for text in ["Loading dock", "Загрузка завершена", "Отправка", "保存成功"]
        {
            assert!(!is_loading_text(text), "{text}");
        }
    }
}
