//! Text as words, by the same rules for chunks and queries. The rules are part of the stored
//! format: a change needs a migration that indexes the chunks again.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

const MAX_WORD_BYTES: usize = 96;
const MIN_COMPOUND_LETTERS: usize = 6;
/// Shorter parts are found in too many words by chance.
pub const MIN_PART_LETTERS: usize = 4;
const STOP_WORDS: &str = "a aber alle als am an and are as at auch auf aus be bei bin bis by da \
    das dass dem den der des die dies diese diesem diesen dieser dieses do does du durch ein eine \
    einem einen einer eines er es for from fuer gibt habe haben hat how ich ihr im in ins is ist \
    it kann mit nach nicht noch ob oder of on or sein sich sie sind so that the this to ueber um \
    und uns unter vom von vor wann war warum was welche welchem welchen welcher welches wer \
    werden what when where which who wie wir wird with wo wurde zu zum zur";

pub struct Word {
    /// What its inflections have in common.
    pub stem: String,
    /// `stem_spelling`, which is what the index holds, so that all inflections lie side by side.
    pub term: String,
    /// Without umlauts; empty unless the word is all Latin letters.
    pub plain: String,
}

impl Word {
    /// `spelling` comes from [`for_each`].
    pub fn new(spelling: &str) -> Word {
        let (stem, plain) = if spelling.bytes().all(|byte| byte.is_ascii_lowercase()) {
            let stem = Stemmer::create(Algorithm::German).stem(spelling);
            // The stemmer leaves "Zeugnisse" one letter longer than "Zeugnis".
            let stem = stem.strip_suffix('s').filter(|it| it.ends_with("nis")).unwrap_or(&stem);
            (without_umlauts(stem), without_umlauts(spelling))
        } else {
            (spelling.to_owned(), String::new())
        };
        Word { term: format!("{stem}_{spelling}"), stem, plain }
    }

    pub fn may_be_compound(&self) -> bool {
        self.plain.len() >= MIN_COMPOUND_LETTERS
    }

    /// What a compound of this word contains.
    pub fn as_part(&self) -> Option<&str> {
        let part = if self.stem.len() >= MIN_PART_LETTERS { &self.stem } else { &self.plain };
        (self.plain.len() >= 3).then_some(part)
    }
}

/// The shorter the part, the more must be left for the other: "Amt" is in "Finanzamt", but "Art"
/// is not in "Start", nor "Kunde" in "Sekunde".
pub fn is_part_of(part: &str, compound: &str) -> bool {
    compound.match_indices(part).any(|(before, _)| {
        let after = compound.len() - before - part.len();
        match part.len() {
            ..MIN_PART_LETTERS => before.min(after) == 0 && before.max(after) >= MIN_PART_LETTERS,
            MIN_PART_LETTERS..MIN_COMPOUND_LETTERS => before == 0 || before >= 3,
            _ => before != 1,
        }
    })
}

pub fn is_stop_word(spelling: &str) -> bool {
    STOP_WORDS.split(' ').any(|word| word == spelling)
}

/// Gives each word in lower case, with ä, ö, ü and ß as ae, oe, ue and ss, and without accents.
/// Words that hyphens join are given one by one, and then as one.
pub fn for_each(text: &str, each: impl FnMut(&str)) {
    let mut cutter = Cutter { joined: String::new(), start: 0, each };
    for character in text.chars() {
        match character {
            'a'..='z' | 'A'..='Z' | '0'..='9' => cutter.joined.push(character.to_ascii_lowercase()),
            '-' | '\u{2010}' | '\u{2011}' => cutter.end_word(),
            // A word that was divided at the end of a line.
            '\r' | '\n' if cutter.start == cutter.joined.len() => {}
            '\0'..='\x7f' => cutter.end_group(),
            // Soft hyphens and joiners.
            '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' => {}
            // Chinese and Japanese have no spaces.
            '\u{3041}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => {
                cutter.end_group();
                cutter.joined.push(character);
                cutter.end_group();
            }
            _ if character.is_alphanumeric() || is_combining_mark(character) => {
                decompose_compatible(character, |part| cutter.push(part));
            }
            _ => cutter.end_group(),
        }
    }
    cutter.end_group();
}

struct Cutter<F> {
    joined: String,
    /// Where the last word starts in `joined`.
    start: usize,
    each: F,
}

impl<F: FnMut(&str)> Cutter<F> {
    fn push(&mut self, character: char) {
        match character {
            '\u{308}' if self.joined.ends_with(['a', 'o', 'u']) => self.joined.push('e'),
            '\u{300}'..='\u{36f}' => {}
            'ß' | 'ẞ' => self.joined.push_str("ss"),
            _ if character.is_ascii() && !character.is_ascii_alphanumeric() => self.end_group(),
            _ => self.joined.extend(character.to_lowercase()),
        }
    }

    fn end_word(&mut self) {
        let word = &self.joined[self.start..];
        if !word.is_empty() {
            (self.each)(&word[..word.floor_char_boundary(MAX_WORD_BYTES)]);
        }
        self.start = self.joined.len();
    }

    fn end_group(&mut self) {
        let is_joined = (1..self.joined.len()).contains(&self.start);
        self.end_word();
        if is_joined && self.joined.len() <= MAX_WORD_BYTES {
            (self.each)(&self.joined);
        }
        self.joined.clear();
        self.start = 0;
    }
}

/// So that "Verträge" meets "Vertrag".
fn without_umlauts(spelling: &str) -> String {
    let mut plain = String::with_capacity(spelling.len());
    let mut previous = ' ';
    for letter in spelling.chars() {
        if letter != 'e' || !matches!(previous, 'a' | 'o' | 'u') {
            plain.push(letter);
        }
        previous = letter;
    }
    plain
}
