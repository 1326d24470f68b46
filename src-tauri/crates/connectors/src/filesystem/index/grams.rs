//! What the index knows of a text: the runs of four characters that occur inside its words.
//!
//! A file can match only if it has all of the query's runs. Characters share symbols where the
//! alphabet runs out, which can add files to check but never drop one.

use regex_syntax::hir::{Class, Hir, HirKind};

/// Symbol 0 stands for the end of a word; `_` and the rest follow the digits and letters.
const ALPHABET: &[u8; 64] = b"~0123456789abcdefghijklmnopqrstuvwxyz_!#$%&()*+,-./:;<=>?@[]^{|}";
const FIRST_SHARED: u32 = 38;
const BITS: u32 = 6;
const LENGTH: usize = 4;
const MASK: u32 = (1 << (BITS * LENGTH as u32)) - 1;
/// More runs of a long query cost more than they rule out.
const MAX_QUERY_GRAMS: usize = 24;

const ASCII_SYMBOLS: [u8; 128] = {
    let (mut symbols, mut symbol) = ([0; 128], 1);
    while symbol < FIRST_SHARED as usize {
        symbols[ALPHABET[symbol] as usize] = symbol as u8;
        symbols[ALPHABET[symbol].to_ascii_uppercase() as usize] = symbol as u8;
        symbol += 1;
    }
    symbols
};

/// Gathers the distinct runs of one file after another.
pub struct Grams {
    seen: Vec<u64>,
    found: Vec<u32>,
}

impl Grams {
    pub fn new() -> Grams {
        Grams { seen: vec![0; (MASK as usize + 1) / 64], found: Vec::new() }
    }

    pub fn add(&mut self, text: &[u8]) {
        if text.is_ascii() {
            self.add_symbols(text.iter().map(|&byte| ASCII_SYMBOLS[usize::from(byte & 0x7f)]));
        } else {
            self.add_symbols(String::from_utf8_lossy(text).chars().map(symbol));
        }
    }

    /// The runs since the last call, as tokens for the full-text table.
    pub fn take(&mut self) -> String {
        let mut tokens = String::with_capacity(self.found.len() * (LENGTH + 1));
        for gram in self.found.drain(..) {
            self.seen[gram as usize / 64] = 0;
            tokens.extend(
                (0..LENGTH as u32).rev().map(|place| letter((gram >> (place * BITS)) as u8)),
            );
            tokens.push(' ');
        }
        tokens
    }

    fn add_symbols(&mut self, symbols: impl Iterator<Item = u8>) {
        let (mut gram, mut in_word) = (0, 0);
        // A word's last three characters count too, so that a query of three can be looked up.
        for symbol in symbols.chain([0]) {
            gram = (gram << BITS | u32::from(symbol)) & MASK;
            let (slot, bit) = (&mut self.seen[gram as usize / 64], 1 << (gram % 64));
            if in_word >= LENGTH - 1 && *slot & bit == 0 {
                *slot |= bit;
                self.found.push(gram);
            }
            in_word = if symbol == 0 { 0 } else { in_word + 1 };
        }
    }
}

/// The full-text query that every match of a regular expression satisfies, if one rules anything out.
pub fn condition(regex: &str) -> Option<String> {
    required(&regex_syntax::ParserBuilder::new().utf8(false).build().parse(regex).ok()?)
}

fn required(hir: &Hir) -> Option<String> {
    let (mut conditions, mut word) = (Vec::new(), Vec::new());
    gather(hir, &mut word, &mut conditions);
    end_word(&mut word, &mut conditions);
    let step = conditions.len().div_ceil(MAX_QUERY_GRAMS).max(1);
    Some(conditions.into_iter().step_by(step).collect::<Vec<_>>().join(" AND "))
        .filter(|all| !all.is_empty())
}

fn gather(hir: &Hir, word: &mut Vec<u8>, conditions: &mut Vec<String>) {
    let mut push =
        |symbol: u8| if symbol == 0 { end_word(word, conditions) } else { word.push(symbol) };
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => {
            String::from_utf8_lossy(&literal.0).chars().map(symbol).for_each(push)
        }
        HirKind::Class(class) => push(common_symbol(class)),
        HirKind::Capture(capture) => gather(&capture.sub, word, conditions),
        HirKind::Concat(parts) => parts.iter().for_each(|part| gather(part, word, conditions)),
        HirKind::Repetition(repetition) => {
            push(0);
            conditions.extend(
                required(&repetition.sub)
                    .filter(|_| repetition.min > 0)
                    .map(|all| format!("({all})")),
            );
        }
        HirKind::Alternation(branches) => {
            push(0);
            let branches: Option<Vec<_>> = branches.iter().map(required).collect();
            conditions.extend(branches.map(|branches| format!("(({}))", branches.join(") OR ("))));
        }
    }
}

fn end_word(word: &mut Vec<u8>, conditions: &mut Vec<String>) {
    let token = |symbols: &[u8]| symbols.iter().map(|&symbol| letter(symbol)).collect::<String>();
    conditions.extend(word.windows(LENGTH).map(|run| format!("\"{}\"", token(run))));
    conditions.extend((word.len() == LENGTH - 1).then(|| format!("\"{}\"*", token(word))));
    word.clear();
}

/// The symbol that all members of a small class share, as in `[Aa]`; else 0.
fn common_symbol(class: &Class) -> u8 {
    let Class::Unicode(class) = class else { return 0 };
    let members: Vec<_> =
        class.iter().flat_map(|range| range.start()..=range.end()).take(5).map(symbol).collect();
    members
        .first()
        .copied()
        .filter(|first| members.len() < 5 && members.iter().all(|other| other == first))
        .unwrap_or(0)
}

/// The same for all characters that match each other when letter case is ignored; 0 outside words.
fn symbol(c: char) -> u8 {
    let folded = if c.is_ascii() {
        c
    } else {
        c.to_lowercase().flat_map(char::to_uppercase).next().unwrap_or(c)
    };
    match ASCII_SYMBOLS.get(folded as usize) {
        Some(&symbol) => symbol,
        None if folded.is_alphanumeric() => {
            (FIRST_SHARED + folded as u32 % (64 - FIRST_SHARED)) as u8
        }
        None => 0,
    }
}

fn letter(symbol: u8) -> char {
    ALPHABET[usize::from(symbol & 63)].into()
}

#[cfg(test)]
mod tests {
    use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

    use super::*;

    #[test]
    fn characters_that_match_each_other_share_a_symbol() {
        for c in ('\0'..='\u{1e943}')
            .filter(|c| c.is_lowercase() || c.is_uppercase() || !c.to_lowercase().eq([*c]))
        {
            let mut class = ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
            class.case_fold_simple();
            for other in class.iter().flat_map(|range| range.start()..=range.end()) {
                assert_eq!(symbol(c), symbol(other), "{c:?} and {other:?}");
            }
        }
    }

    #[test]
    fn a_condition_demands_only_what_every_match_has() {
        assert_eq!(condition("Miete").as_deref(), Some(r#""miet" AND "iete""#));
        assert_eq!(condition(r"\b[Rr]at\d+(ende)?").as_deref(), Some(r#""rat"*"#));
        assert_eq!(condition("haus|Baum").as_deref(), Some(r#"(("haus") OR ("baum"))"#));
        assert_eq!(condition("haus|ei"), None);
    }
}
