//! The languages whose word forms a query finds, each with its commonest words.

use rust_stemmers::Algorithm;

#[derive(Clone, Copy, PartialEq)]
pub enum Script {
    Latin,
    Cyrillic,
    Greek,
    Arabic,
    Tamil,
    Other,
}

impl Script {
    pub fn of(word: &str) -> Self {
        match word.chars().next().unwrap_or_default() {
            '\0'..='\u{24f}' => Self::Latin,
            '\u{370}'..='\u{3ff}' => Self::Greek,
            '\u{400}'..='\u{52f}' => Self::Cyrillic,
            '\u{600}'..='\u{6ff}' => Self::Arabic,
            '\u{b80}'..='\u{bff}' => Self::Tamil,
            _ => Self::Other,
        }
    }
}

pub struct Language {
    pub stemmer: Algorithm,
    pub script: Script,
    /// Articles, prepositions, pronouns and question words, with spaces between them.
    pub stop_words: &'static str,
}

const fn latin(stemmer: Algorithm, stop_words: &'static str) -> Language {
    Language { stemmer, script: Script::Latin, stop_words }
}

/// English comes first.
#[rustfmt::skip]
pub const LANGUAGES: [Language; 18] = [
    latin(Algorithm::English, "a about an and any are as at be been by can could did do does for from get had has have how i \
        if in into is it its many me much my of on one or our should so that the their them then there these they this to \
        was we were what when where which who whose why will with would you your"),
    latin(Algorithm::Danish, "af at de den der det du en er et for fra har hvad hvem hvilke hvilken hvor hvordan hvorfor \
        hvornår i ikke jeg kan med og om på skal som til vi"),
    latin(Algorithm::Dutch, "aan als bij dat de die een en het hoe hoeveel ik in is je kan met niet of om op te van voor \
        waar waarom wanneer wat welke wie wordt zijn"),
    latin(Algorithm::Finnish, "ei että ja jos kanssa kuin kuinka kuka kun miksi mikä milloin missä miten mitä mutta myös \
        oli on onko ovat se sekä tai tämä voi"),
    latin(Algorithm::French, "à au aux avec ce combien comment d dans de des du en est et il je l la le les ne où ou par pas \
        pour pourquoi qu quand que quel quelle quelles quels qui quoi sont sur un une vous"),
    latin(Algorithm::German, "auf bei das dem den der des die ein eine einen es für ich im in ist kann man mit nicht oder sie \
        sind und von wann warum was welche welcher welches wer werden wie wird wo zu"),
    latin(Algorithm::Hungarian, "a az csak egy és ez ha hogy hogyan hol is kell ki lehet meg melyik mennyi mi miért mikor \
        milyen mit nem vagy van"),
    latin(Algorithm::Italian, "a al che chi come con cosa da dei del della di dove e è gli i il in l la le non per perché \
        quale quali quando quanto si sono un una"),
    latin(Algorithm::Norwegian, "av de den det du en er et for fra har hva hvem hvilke hvilken hvor hvordan hvorfor i ikke jeg \
        kan med når og om på skal som til vi å"),
    latin(Algorithm::Portuguese, "a ao as com como da das de do dos e é em na não no o onde os ou para por quais qual quando \
        quanto que quem são se um uma"),
    latin(Algorithm::Romanian, "a care când cât ce cine cu cum de din este în la nu o pe pentru sau să se sunt și şi un unde"),
    latin(Algorithm::Spanish, "a al como cómo con cuál cuáles cuándo cuánto de del dónde el en es la las los no o para por \
        que qué quién se son un una y"),
    latin(Algorithm::Swedish, "att av de den det du en ett för från har hur i inte jag kan med när och om på ska som till vad \
        var varför vem vi vilka vilken är"),
    latin(Algorithm::Turkish, "bir bu çok da daha de gibi hangi için ile kaç kadar kim mı mi mu mü nasıl ne neden nedir nerede \
        olarak ve veya"),
    Language { stemmer: Algorithm::Russian, script: Script::Cyrillic, stop_words: "а бы в вы где для до если есть же за зачем \
        и из или к как какая какие каким каких каков какова какое какой какую когда кто куда ли мне можно мы на надо не \
        нужно о об от по почему при с сколько у чего чем что чтобы это я" },
    Language { stemmer: Algorithm::Greek, script: Script::Greek, stop_words: "από για γιατί δεν είναι ένα η θα και με μια να ο \
        οι ποια ποιο ποιος πόσο πότε που πού πώς σε στη στην στο τα τη την της τι το τον του των" },
    Language { stemmer: Algorithm::Arabic, script: Script::Arabic, stop_words: "أن أو أين إلى التي الذي على عن في كم كيف لا \
        لماذا ما ماذا متى مع من هذا هذه هل هو هي و" },
    Language { stemmer: Algorithm::Tamil, script: Script::Tamil, stop_words: "அந்த இது இந்த எங்கே எது எத்தனை எப்படி எப்போது \
        என்ன ஏன் ஒரு மற்றும் யார்" },
];

/// Those that make a question of a Chinese or Japanese text. Longest first, where one holds another.
pub const UNSPACED_QUESTION_WORDS: &str = "什么时候 什麼時候 为什么 為什麼 怎么样 怎么 怎麼 怎样 怎樣 什么 什麼 如何 多少 多久 哪里 哪裡 \
    哪些 哪个 是否 请问 請問 吗 嗎 呢 どのくらい どうやって どうして いくら いつ どこ どれ どの どう なぜ ですか ますか";

/// What else stands between the words that matter in them.
pub const UNSPACED_STOP_WORDS: &str =
    "可以 需要 我们 的 了 是 在 我 について から まで です ます する の は が を に で と";
