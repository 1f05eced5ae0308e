// The words and class names by which the helper guesses what a part of a page is.
//
// They are guesses, and no list is ever complete. A match may show something, put it first, or lead to a harmless try
// whose result is then observed. It must never choose a target or prove a result, and that nothing matched is no evidence.
//
// A page's own words are listed by language. Each text is a pattern in lower case, with `|` between its choices.

import { setOf } from "./strings.js";

export const ACTIONS = {
  en: [
    "trash|delete|remove|close|dismiss|edit|star|favou?rite|like|heart|reply|forward|share|add|plus|minus|more",
    "menu|search|expand|collapse|next|prev|previous|back|download|upload|copy|save|settings|send|cancel|clear",
  ],
  ru: [
    "удалить|закрыть|изменить|редактировать|избранное|нравится|ответить|переслать|поделиться|добавить|ещ[её]|меню",
    "поиск|развернуть|свернуть|далее|назад|скачать|загрузить|копировать|сохранить|настройки|отправить|отмена|очистить",
  ],
  zh: [
    "删除|移除|关闭|编辑|收藏|点赞|回复|转发|分享|添加|更多|菜单|搜索|展开|收起|返回",
    "下载|上传|复制|保存|设置|发送|取消|清除",
  ],
};
export const LOAD_MORE = {
  en: [
    "(load|show|view|see|fetch) (\\d+ )?(more|older|next)( \\d+)?( \\p{L}+)?",
    "more( results| rows| items)?",
  ],
  de: "mehr (laden|anzeigen)",
  es: "(cargar|ver|mostrar) más",
  fr: "(voir|afficher|charger) plus",
  ja: "もっと見る",
  pt: "(carregar|ver) mais",
  ru: "(показать|загрузить|смотреть) (ещ[её]|больше)( \\d+)?( \\p{L}+)?",
  zh: "(点击)?(加载|显示|查看|載入|顯示)更多\\p{L}{0,4}",
};
export const NEXT_PAGE = {
  en: "(go to )?(the )?next page|older( posts| entries)?|(next|older) \\d+",
  de: "nächste seite",
  es: "página siguiente",
  fr: "page suivante",
  ja: "次のページ",
  pt: "próxima página",
  ru: "(перейти (на|к) )?следующ(ая|ую|ей) страниц[ауе]|(следующие|более старые) \\d+",
  zh: "下一?[页頁]|后页|(后|下|更旧) ?\\d+ ?[个条]",
};
/** Outside a pager these may lead anywhere, such as to the next step of a form. */
export const NEXT = {
  en: "next",
  de: "weiter",
  es: "siguiente",
  fr: "suivante?",
  it: "avanti",
  ja: "次へ",
  ko: "다음",
  nl: "volgende",
  pt: "próxim[oa]",
  ru: "далее|дальше|впер[её]д|след(ующ(ая|ий|ие))?",
};
export const PREVIOUS = {
  en: "(go to )?(the )?((prev(ious)?|first)( page| \\d+)?|newer( posts| entries| \\d+)?)",
  ru: "пред(ыдущ(ая|ий|ие))?( страница| \\d+)?|первая( страница)?",
  zh: "上一?[页頁]|前页|(前|上|更新) ?\\d+ ?[个条]",
};
export const LOADING = {
  en: "(loading|fetching)\\b",
  ru: "(ид[её]т )?загрузка|загружа[ею]",
  zh: "(数据|努力|拼命)?加载中|正在加载",
};
/** How long ago something was. Such a text changes by itself. */
export const AGE = {
  en: "(\\d+|an?|a few|less than a) ?\\p{L}+ ago|just now",
  ru: "(\\d+ )?\\p{L}+\\.? назад|только что",
  zh: "[\\d几]+ ?(秒|分)[钟鐘]?前|\\d+ ?(小时|小時|天)前|刚刚|剛剛",
};
/** The header above the rows' numbers, which stay in place when the rows move. */
export const SERIAL_COLUMN = { en: "#|no\\.", ru: "№( ?п/п)?", zh: "序[号號]" };
/** The button with which a picker takes what was chosen in it. */
export const CONFIRM = {
  en: "ok|okay|apply|done|confirm|select|set",
  de: "übernehmen|fertig",
  es: "aceptar|aplicar",
  fr: "valider|appliquer",
  ru: "ок|применить|готово|выбрать|подтвердить",
  zh: "确定|确认|確定|確認|完成|应用",
};
export const DISMISS = {
  en: "close|clear|cancel|reset|today",
  ru: "закрыть|очистить|отмена|сегодня",
  zh: "关闭|清除|取消|今天",
};
export const TERMINAL = { en: "terminal", ru: "терминал", zh: "终端" };

// Names in markup, which are English on pages of any language.

/** Words that say nothing of what an icon does. */
export const FILLER = setOf(
  "icon icons ico btn button fa fas far fab fal solid regular light fw lg sm md xs xl bi mdi glyphicon",
  "material outlined outline filled svg img image png jpg gif webp ui js lucide feather root wrapper",
  "container inner primary secondary default small large flex inline block items center justify cursor",
  "pointer rounded full text bg hover focus absolute relative static assets is has mui css sc jsx ng v",
  "pull left right float active selected checked on off",
);
/** Class words that say how a part looks, and not what it is. */
export const STYLE_WORDS = setOf(
  "text font flex grid col row item inner wrapper container card body content box block inline left right top bottom",
  "small large bold light muted primary secondary success danger info css root mui typography truncate hidden",
  "center justify items gap leading tracking semibold medium gray grey white black base rounded border shadow list",
);
export const STYLE_PREFIX = /^(text|font|bg|[mp][xytblr]?|[wh]|is|has|js|sc|css|jsx)-/;
export const NAMING_ATTRIBUTES = ["data-icon", "data-action", "data-testid", "class", "id", "name"];
export const ICON_CLASS = /^(fa|bi|mdi|ri|ti|pi|lucide|feather|octicon|[a-z-]*icons?)[-_]/;
export const ARROW = /\b(arrow|chevron|caret|angle)\b/;
export const RIGHT_ARROW =
  /(^|[\s_-])((chevron|angle|caret|arrow)[_-](right|forward)(_ios)?|navigate_next)(\s|$)/i;
export const NEXT_CLASS = /(^|[\s_-])next([\s_-]|$)/i;
export const ICON_FONT = /icon|symbols|awesome/i;
export const ICON_GLYPH = "[class*=material-icons],[class*=material-symbols]";
export const STATE =
  /(?:^|[-_])(?<!\b(?:not|no|non|un|in|has|add|hands|sign|log)[-_])(active|selected|current|checked|unread|starred|bookmarked|saved|liked|pinned|locked|completed|disabled|on|off)(?:$|__)/;
export const ON_STATES = ["on", "active", "checked", "selected"];
/** These set a control apart for what it does, not for its state. */
export const CONTROL_KIND = /primary|secondary|danger|success|warning|submit|cta|odd|even|stripe|first|last/;
export const SWITCH = /\b(switch|checkbox)\b/;
export const TOGGLE = /\btoggle\b/;
export const DROP_DOWN = /dropdown|select|picker/i;
export const PICKER = /\b(date|time|datetime|calendar)(picker)?\b/;
export const LABEL = "label,legend,[class*=label i]";
export const PAGER =
  "[class*=pagin i],[class*=pager i],[class*=paging i],[aria-label*=pagina i],[id*=pagin i],[class*=pages i]";
export const CURRENT_PAGE = /\b(active|current|selected)\b/i;
export const SPINNER = "[class*=spinner i],[class*=skeleton i]";
export const BESIDE_STORY = "[id=comments],[class*=caption i],[class*=cookie i],[class*=consent i]";
export const GUTTER = /gutter|line-?(no|num)|\b(ln|lnt|blob-num)\b/i;
export const MONOSPACE = /mono|courier|consolas|menlo/i;
/** Raised letters that cannot be misread on the line. */
export const ORDINAL_ENDINGS = setOf("st nd rd th er re ème º ª TM");
export const CAPTCHA =
  /captcha|turnstile|challenges\.cloudflare|geetest|yidun|arkoselabs|\bnc[-_](container|wrapper)/i;
/** What vendors load only into the page that they put before a site. */
export const CHECK_PAGE =
  /challenge-platform\/.*orchestrate|captcha-delivery\.com|captcha\.px-cdn|awswaf\.com.*captcha|_Incapsula_Resource\?CWUDNSAI|ddos-guard\/js-challenge|__qrator\/|within\.website\/x\/cmd\/anubis|\/checkcaptcha|_____tmd_____/i;
export const SLIDER = /slide[-_]?(r|btn|bar|verify)|puzzle/i;
