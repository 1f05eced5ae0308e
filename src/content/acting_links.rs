//! Guesses whether opening a link would do something, such as sign out or delete. A guess only makes a crawl hold back.

use percent_encoding::percent_decode_str;
use url::Url;

/// Words for signing out and deleting, by language. Two words of an address or a text also count as one.
const DESTRUCTIVE: &[(&str, &str)] = &[
    ("en", "logout logoff signout signoff unsubscribe delete"),
    ("de", "abmelden ausloggen löschen loeschen"),
    ("es", "cerrarsesión cerrarsesion eliminar borrar"),
    ("fr", "déconnexion deconnexion déconnecter supprimer"),
    ("it", "disconnetti elimina"),
    ("nl", "uitloggen afmelden verwijderen"),
    ("pl", "wyloguj usuń"),
    ("pt", "excluir apagar"),
    ("ru", "выйти выход удалить отписаться vyhod vykhod vihod vyiti vyjti udalit"),
    ("tr", "çıkış cikis"),
    ("uk", "вийти вихід видалити"),
    ("zh", "tuichu zhuxiao shanchu"),
];
const CHANGING: &[(&str, &str)] = &[
    (
        "en",
        "accept activate addto approve ban block cancel clear confirm deactivate decline del destroy disable",
    ),
    (
        "en",
        "disconnect dismiss drop duplicate enable erase exit flush follow leave like markall markas markread pay",
    ),
    (
        "en",
        "publish purge quit reboot reject remove resend reset restart restore revert revoke rollback subscribe",
    ),
    ("en", "suspend terminate toggle trash unblock unfollow uninstall unpublish unwatch upvote vote"),
    ("de", "entfernen stornieren kündigen deaktivieren bestätigen zurücksetzen"),
    ("es", "salir cancelar quitar desactivar confirmar"),
    ("fr", "annuler quitter retirer désactiver désabonner confirmer"),
    ("it", "esci rimuovi annulla cancella"),
    ("pl", "anuluj"),
    ("pt", "sair remover desativar"),
    (
        "ru",
        "отменить отмена отключить включить очистить сбросить убрать заблокировать одобрить отклонить подтвердить",
    ),
    ("ru", "оплатить опубликовать восстановить подписаться завершить вкорзину otmena otmenit"),
    ("ru", "снять архивировать вархив пометить отметить прочитано скрыть принять отозвать повторить купить"),
    ("tr", "sil iptal"),
    ("uk", "скасувати"),
];
/// For scripts without spaces or with joined endings, in which any part of a short text counts.
const UNSPACED: &[(&str, &str)] = &[
    ("ja", "ログアウト サインアウト 削除 退会 解除 キャンセル"),
    ("ko", "로그아웃 삭제 취소 탈퇴"),
    (
        "zh",
        "退出 登出 注销 註銷 删除 刪除 移除 取消 清空 清除 禁用 停用 启用 重置 撤销 退订 解绑 批准 拒绝 回收站 加入购物车",
    ),
    ("zh", "确认收货 確認收貨 标为 標為 标记为 设为 下架 上架 立即支付 去支付 立即购买 领取 签到 点赞"),
];
/// Parts of the names of parameters that guard a request against forgery, which only one that acts needs.
const TOKENS: [&str; 9] =
    ["nonce", "csrf", "xsrf", "token", "sesskey", "formhash", "_method", "sesc", "logout"];
/// Tokens that say where a list goes on.
const PAGING: [&str; 4] = ["page", "next", "continu", "cursor"];
/// A longer text or part of an address is a title, such as "How to remove stains".
const MOST_WORDS: usize = 4;
const MOST_UNSPACED_CHARS: usize = 10;

fn listed(lists: &'static [(&str, &str)]) -> impl Iterator<Item = &'static str> {
    lists.iter().flat_map(|(_, words)| words.split(' '))
}

/// In lower case, split also where a capital follows a small letter.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in text.chars() {
        if letter.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(letter);
        last = letter;
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether a link's text, or a part of an address, names an action.
pub fn names_action(text: &str) -> bool {
    let words = words(text);
    if words.len() > MOST_WORDS {
        return false;
    }
    let is_action = |word: &str| {
        listed(CHANGING).any(|known| known == word)
            // As in `deleteuser`, but not `deleted`.
            || listed(DESTRUCTIVE).any(|known| word.strip_prefix(known).is_some_and(|rest| rest.chars().count() != 1))
    };
    words.iter().any(|word| is_action(word))
        || words
            .windows(2)
            .any(|pair| listed(DESTRUCTIVE).chain(listed(CHANGING)).any(|known| known == pair.concat()))
        || words.iter().any(|word| {
            word.chars().count() <= MOST_UNSPACED_CHARS && listed(UNSPACED).any(|known| word.contains(known))
        })
}

fn parts(url: &Url) -> Vec<String> {
    let places =
        url.path().split('/').chain(url.fragment().into_iter().flat_map(|route| route.split('/').skip(1)));
    let query = url.query_pairs().flat_map(|(name, value)| [name, value]);
    places.map(|part| percent_decode_str(part).decode_utf8_lossy()).chain(query).map(Into::into).collect()
}

pub fn address_names_action(url: &Url) -> bool {
    parts(url).iter().any(|part| names_action(part))
}

fn has_token(url: &Url) -> bool {
    url.query_pairs().map(|(name, _)| name.to_lowercase()).any(|name| {
        name == "sessid"
            || TOKENS.iter().any(|token| name.contains(token))
                && !PAGING.iter().any(|word| name.contains(word))
    })
}

/// Signed out there is less to lose, and a manual has pages such as `/api/remove`. So a word must then be plainly
/// destructive, or come with something to act on.
pub fn address_may_act(url: &Url, signed_in: bool) -> bool {
    let is_destructive = |part: &String| {
        let stem = words(part.split('.').next().unwrap_or_default()).concat();
        !part.ends_with(".html") && listed(DESTRUCTIVE).any(|known| known == stem)
    };
    let parts = parts(url);
    let is_number = |part: &String| part.parse::<u64>().is_ok();
    let acts_on_number = |pair: &[String]| {
        pair.iter().any(is_number) && pair.iter().any(|part| words(part).len() == 1 && names_action(part))
    };
    has_token(url)
        || parts.iter().any(is_destructive)
        || parts.windows(2).any(acts_on_number)
        || (signed_in || url.query().is_some()) && address_names_action(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_is_held_back_when_signed_in() {
        for (path, signed_out, signed_in) in [
            ("/sign-out", true, true),
            ("/LogOff.aspx", true, true),
            ("/выход", true, true),
            ("/delete_user?id=2", true, true),
            ("/?do=deleteuser", true, true),
            ("/order/7/cancel", true, true),
            ("/post.php?x=1&_wpnonce=a", true, true),
            ("/api/remove", false, true),
            ("/sql/delete.html", false, true),
            ("/user/删除", false, true),
            ("/#/account/removeCard", false, true),
            ("/list?pageToken=a", false, false),
            ("/deleted-files", false, false),
            ("/2020/how-to-remove-old-stains", false, false),
            ("/blog/outline#delete", false, false),
        ] {
            let url = Url::parse("http://a.test").unwrap().join(path).unwrap();
            assert_eq!(
                [false, true].map(|state| address_may_act(&url, state)),
                [signed_out, signed_in],
                "{path}"
            );
        }
    }

    #[test]
    fn a_short_text_names_an_action_in_several_languages() {
        for text in ["Log out", "Выйти (ann)", "退出登录", "Cerrar sesión", "Move to Trash", "В корзину"]
        {
            assert!(names_action(text), "{text}");
        }
        for text in ["Orders", "Другой заказ", "订单详情", "Why we chose to remove the old kiln"]
        {
            assert!(!names_action(text), "{text}");
        }
    }
}
