use serde::{Deserialize, Serialize};

use crate::{DocumentError, container};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Pdf,
    Docx,
    Doc,
    Xlsx,
    Xls,
    Xlsb,
    Pptx,
    Ppt,
    Odt,
    Ods,
    Odp,
    Rtf,
    Eml,
    Msg,
}

/// `.dot` and `.pot` are left out: Graphviz and gettext use them for plain text.
const EXTENSIONS: &[(Format, &[&str])] = &[
    (Format::Pdf, &["pdf"]),
    (Format::Docx, &["docx", "docm", "dotx", "dotm"]),
    (Format::Doc, &["doc"]),
    (Format::Xlsx, &["xlsx", "xlsm", "xltx", "xltm"]),
    (Format::Xls, &["xls", "xlt"]),
    (Format::Xlsb, &["xlsb"]),
    (Format::Pptx, &["pptx", "pptm", "ppsx", "ppsm", "potx", "potm"]),
    (Format::Ppt, &["ppt", "pps"]),
    (Format::Odt, &["odt", "ott"]),
    (Format::Ods, &["ods", "ots"]),
    (Format::Odp, &["odp", "otp"]),
    (Format::Rtf, &["rtf"]),
    (Format::Eml, &["eml"]),
    (Format::Msg, &["msg"]),
];

impl Format {
    /// The format that a file's extension names, in any letter case.
    pub fn of_name(file_name: &str) -> Option<Format> {
        let (_, extension) = file_name.rsplit_once('.')?;
        if !(3..=4).contains(&extension.len()) {
            return None;
        }
        Format::with_extension(|known| known.eq_ignore_ascii_case(extension))
    }

    /// The first format that has an extension which `fits`.
    pub fn with_extension(fits: impl Fn(&str) -> bool) -> Option<Format> {
        let found = EXTENSIONS.iter().find(|(_, known)| known.iter().any(|known| fits(known)));
        found.map(|(format, _)| *format)
    }

    /// Whether the file's source is text, so that writing text can make a valid one.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Eml | Self::Rtf)
    }

    /// Checks that `bytes` are a whole file of this format. Nothing is parsed or unpacked, so
    /// this is safe outside a worker.
    pub fn check_container(self, bytes: &[u8]) -> Result<(), DocumentError> {
        container::check(self, bytes)
    }

    /// Other programs export HTML, CSV or plain text under these names, and Office opens it.
    pub(crate) fn may_hold_text(self) -> bool {
        matches!(self, Self::Doc | Self::Xls | Self::Rtf | Self::Eml | Self::Msg)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_extension_names_the_format_in_any_case() {
        assert_eq!(Format::of_name("Angebot.v2.DOCX"), Some(Format::Docx));
        assert_eq!(Format::of_name("Übersicht.Xlsm"), Some(Format::Xlsx));
        for name in ["pdf", "a.pdf.txt", "graph.dot", "de.pot", "a.", "a.pdf/b"] {
            assert_eq!(Format::of_name(name), None, "{name}");
        }
    }
}
