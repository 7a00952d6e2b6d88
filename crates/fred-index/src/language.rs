//! The languages that words are stemmed in.

use std::sync::LazyLock;

use frostem::Algorithm;
use tantivy::tokenizer::{self, RawTokenizer, StopWordFilter, TextAnalyzer};
use whatlang::{Detector, Lang, Script};

use crate::analysis::{Token, for_each_token};

/// Detection gains nothing from more text than this.
const SAMPLE_BYTES: usize = 1000;
/// On less, the detector is often sure and wrong.
const SURE_BYTES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Language(usize);

struct Profile {
    code: &'static str,
    detected_as: &'static [Lang],
    stemming: Option<(Algorithm, tokenizer::Language)>,
    /// Words that shape a question and that the stop lists lack, without their accents.
    question_words: &'static str,
}

macro_rules! stemmed {
    ($code:literal, $lang:ident, $name:ident, $question_words:literal) => {
        Profile {
            code: $code,
            detected_as: &[Lang::$lang],
            stemming: Some((Algorithm::$name, tokenizer::Language::$name)),
            question_words: $question_words,
        }
    };
}

const PROFILES: &[Profile] = &[
    stemmed!(
        "en",
        Eng,
        English,
        "what which who whom whose when where why how many much do does did can could should \
         would were has have had am i me my we our you your about from"
    ),
    stemmed!("fr", Fra, French, "quel quelle quels quelles quoi quand comment combien pourquoi"),
    stemmed!("de", Deu, German, "wer wen wem wessen wann warum wofur viele wurde wurden"),
    stemmed!("es", Spa, Spanish, "cual cuales cuando cuanto cuanta cuantos cuantas donde quien"),
    stemmed!("it", Ita, Italian, "cosa quando quali"),
    stemmed!("pt", Por, Portuguese, "onde quais quanto quantos quantas"),
    stemmed!("nl", Nld, Dutch, "waar wanneer waarom welke hoeveel"),
    stemmed!("da", Dan, Danish, ""),
    stemmed!("sv", Swe, Swedish, ""),
    stemmed!("no", Nob, Norwegian, ""),
    stemmed!("fi", Fin, Finnish, ""),
    stemmed!("hu", Hun, Hungarian, ""),
    stemmed!("ro", Ron, Romanian, ""),
    stemmed!("tr", Tur, Turkish, ""),
    stemmed!("el", Ell, Greek, ""),
    stemmed!("ru", Rus, Russian, ""),
    stemmed!("ar", Ara, Arabic, ""),
    // Every other language. These are named so that they are not taken for a stemmed one.
    Profile {
        code: "und",
        detected_as: &[
            Lang::Pol,
            Lang::Ces,
            Lang::Hrv,
            Lang::Ind,
            Lang::Vie,
            Lang::Ukr,
            Lang::Bul,
            Lang::Pes,
            Lang::Heb,
            Lang::Hin,
            Lang::Tha,
            Lang::Cmn,
            Lang::Jpn,
            Lang::Kor,
        ],
        stemming: None,
        question_words: "",
    },
];

static DETECTOR: LazyLock<Detector> = LazyLock::new(|| {
    Detector::with_allowlist(PROFILES.iter().flat_map(|p| p.detected_as).copied().collect())
});

static STOP_FILTERS: LazyLock<Vec<Option<TextAnalyzer>>> = LazyLock::new(|| {
    let filters = PROFILES.iter().map(|profile| {
        let filter = StopWordFilter::new(profile.stemming?.1)?;
        Some(TextAnalyzer::builder(RawTokenizer::default()).filter(filter).build())
    });
    filters.collect()
});

impl Language {
    pub const ENGLISH: Self = Self(0);
    const OTHER: Self = Self(PROFILES.len() - 1);

    /// `None` for a text that is too short or too mixed to tell.
    pub fn detect(text: &str) -> Option<Self> {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let found = DETECTOR.detect(sample)?;
        let known = PROFILES.iter().position(|p| p.detected_as.contains(&found.lang()));
        let guess = known.map_or(Self::OTHER, Self);
        if found.script() != Script::Latin || (found.is_reliable() && sample.len() >= SURE_BYTES) {
            return Some(guess);
        }
        // Letter statistics take "permit costs euros" for French; the small words know better.
        let (english, guessed) =
            (Self::ENGLISH.count_stop_words(sample), guess.count_stop_words(sample));
        match guess {
            Self::ENGLISH => (english > 1).then_some(guess),
            _ => (guessed > english.max(1)).then_some(guess),
        }
    }

    fn count_stop_words(self, text: &str) -> usize {
        let mut count = 0;
        // "a", "e" and "c" are words in one language and list markers in all.
        let is_telling = |token| matches!(token, Token::Word(word) if word.len() > 1);
        for_each_token(text, |token| {
            count += usize::from(is_telling(token) && token.is_stop_word(self))
        });
        count
    }

    /// ISO 639-1, or `und` for a language that is not stemmed.
    pub fn code(self) -> &'static str {
        PROFILES[self.0].code
    }

    pub fn from_code(code: &str) -> Self {
        PROFILES.iter().position(|profile| profile.code == code).map_or(Self::OTHER, Self)
    }

    pub(crate) fn stem(self, folded: &str) -> String {
        let Some((algorithm, _)) = PROFILES[self.0].stemming else { return folded.to_owned() };
        let mut stem = frostem::Stemmer::new(algorithm).stem(folded).into_owned();
        // Without its accent, the -ée of "validée" is only half removed.
        if algorithm == Algorithm::French && stem.len() > 3 && stem.ends_with('e') {
            stem.pop();
        }
        stem
    }

    pub(crate) fn is_stop_word(self, lower_case: &str, folded: &str) -> bool {
        PROFILES[self.0].question_words.split(' ').any(|word| word == folded)
            || STOP_FILTERS[self.0]
                .clone()
                .is_some_and(|mut filter| !filter.token_stream(lower_case).advance())
    }
}
