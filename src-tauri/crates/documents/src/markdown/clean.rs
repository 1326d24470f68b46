//! Makes text match what people type into a search.

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spacing {
    /// Runs of spaces and tabs become one space, and empty lines go.
    Collapse,
    Keep,
}

/// Appends `text` without white space at its ends.
pub(super) fn push_clean(out: &mut String, text: &str, spacing: Spacing) {
    let start = out.len();
    let text = text.trim();
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte);
    if text.bytes().all(is_plain) && !text.contains("  ") {
        out.push_str(text);
        return;
    }
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '!'..='~' => out.push(character),
            '\r' if characters.peek() == Some(&'\n') => {}
            '\n' | '\r' | '\u{B}' | '\u{C}' | '\u{2028}' | '\u{2029}' => {
                if spacing == Spacing::Collapse {
                    trim_end_from(out, start);
                }
                if out.len() > start {
                    out.push('\n');
                }
            }
            '\t' if spacing == Spacing::Keep => out.push('\t'),
            _ if character.is_whitespace() => {
                let is_due = out.len() > start && !out.ends_with([' ', '\n']);
                if is_due || spacing == Spacing::Keep {
                    out.push(' ');
                }
            }
            // Hyphens, of which the last is Word's non-breaking one.
            '\u{2010}' | '\u{2011}' | '\u{1E}' => out.push('-'),
            // The soft hyphen and other marks without width.
            '\u{AD}' | '\u{34F}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}'
            | '\u{FEFF}' | '\u{FFFC}' => {}
            // Between Latin letters the non-joiner only prevents a ligature.
            '\u{200C}' if out.chars().next_back().is_none_or(|last| last < '\u{250}') => {}
            '\u{FB00}'..='\u{FB06}' => out.extend(character.nfkc()),
            // The bullets of the Symbol and Wingdings fonts.
            '\u{F0B7}' | '\u{F0A7}' => out.push('•'),
            _ if character.is_control() => {}
            _ => out.push(character),
        }
    }
    trim_end_from(out, start);
    if is_nfc_quick(out[start..].chars()) != IsNormalized::Yes {
        let composed: String = out[start..].nfc().collect();
        out.replace_range(start.., &composed);
    }
}

fn trim_end_from(out: &mut String, start: usize) {
    out.truncate(start + out[start..].trim_end().len());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(text: &str, spacing: Spacing) -> String {
        let mut out = String::new();
        push_clean(&mut out, text, spacing);
        out
    }

    #[test]
    fn typography_becomes_what_people_type() {
        let text = " Ver\u{AD}p\u{FB02}ichtung\u{A0}\t Mu\u{308}ller\0 E\u{2011}Mail \r\n\n Auf\u{200C}lage";
        assert_eq!(clean(text, Spacing::Collapse), "Verpflichtung Müller E-Mail\nAuflage");
    }

    #[test]
    fn kept_spacing_leaves_columns_and_empty_lines() {
        assert_eq!(clean("a\t\tb\r\n\r\n  c\r\n", Spacing::Keep), "a\t\tb\n\n  c");
    }
}
