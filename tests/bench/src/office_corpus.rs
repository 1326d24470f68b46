//! 2,000 German office documents from a fixed seed. LibreOffice writes them, so they have the
//! embedded fonts, styles and themes of real files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::programs::run;

pub const RARE_WORD: &str = "Zeppelinwerft";
pub const UMLAUT_WORD: &str = "Übergrößenträger";
pub const COMMON_WORD: &str = "Rechnung";
pub const ORDER_PATTERN: &str = r"QX[0-9]{4}Z\b";

const DOCUMENTS: usize = 2000;
const FOLDER_SIZE: usize = 100;

const NAMESPACES: [(&str, &str); 7] = [
    ("office", "office"),
    ("text", "text"),
    ("table", "table"),
    ("style", "style"),
    ("draw", "drawing"),
    ("fo", "xsl-fo-compatible"),
    ("svg", "svg-compatible"),
];
const SMALL_WORDS: &str = "der die das und für mit von zur über nach bei wird ist nicht auch eine \
    gemäß bis zum werden wir Sie sowie innerhalb spätestens geprüft vereinbart geliefert fällig";
const STEMS: &str = "Vertrags Liefer Zahlungs Kunden Wartungs Prüf Jahres Miet Bau Personal Lager \
    Steuer Projekt Kündigungs Qualitäts Geschäfts Straßen Gebäude Einkaufs Versand Betriebs Förder";
const NOUNS: &str = "bedingung frist nummer bericht plan kosten leitung übersicht termin antrag \
    rechnung änderung schlüssel maßnahme vereinbarung bestand gebühr auftrag protokoll fläche";

pub struct Corpus {
    pub folder: PathBuf,
    pub documents: Vec<Document>,
}

pub struct Document {
    /// Inside the corpus.
    pub path: String,
    pub pages: usize,
    /// Flat OpenDocument XML.
    pub source: String,
    extension: &'static str,
    source_extension: &'static str,
}

impl Document {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let texts = self.source.split('<').filter_map(|tag| tag.split_once('>'));
        texts.flat_map(|(_, text)| text.split_whitespace())
    }
}

/// Describes the corpus, and writes it if it is not in the cache.
pub fn make(cache: &Path) -> Result<Corpus> {
    let corpus = Corpus {
        folder: cache.join("documents"),
        documents: (0..DOCUMENTS).map(describe).collect(),
    };
    if corpus.folder.exists() {
        return Ok(corpus);
    }
    fs::create_dir_all(cache)?;
    let work = tempfile::tempdir_in(cache)?;
    let output = work.path().join("documents");
    for (index, batch) in corpus.documents.chunks(FOLDER_SIZE).enumerate() {
        eprintln!("Making documents: {} of {DOCUMENTS}", index * FOLDER_SIZE);
        convert(batch, work.path(), &output)?;
    }
    fs::rename(output, &corpus.folder)?;
    Ok(corpus)
}

/// LibreOffice with a profile in `work`. It still needs the files to convert.
pub fn converter(work: &Path, extension: &str, output: &Path) -> Command {
    let mut command = Command::new("soffice");
    command.arg(format!("-env:UserInstallation=file://{}/profile", work.display()));
    command.args(["--headless", "--convert-to", extension, "--outdir"]).arg(output);
    command
}

/// The source of a text that ends with [`RARE_WORD`].
pub fn long_text(pages: usize) -> String {
    flat_xml("text", &(Writer { rng: Rng::with_seed(1) }.letter(pages) + &paragraph(RARE_WORD)))
}

/// A batch shares its folder and its format.
fn convert(batch: &[Document], work: &Path, output: &Path) -> Result<()> {
    let folder = output.join(&batch[0].path).with_file_name("");
    let mut command = converter(work, batch[0].extension, &folder);
    for document in batch {
        let source = work.join(&document.path).with_extension(document.source_extension);
        fs::create_dir_all(source.with_file_name(""))?;
        fs::write(&source, &document.source)?;
        command.arg(source);
    }
    run(&mut command)?;
    let is_whole = batch.iter().all(|document| output.join(&document.path).exists());
    ensure!(is_whole, "LibreOffice did not write {} files", batch[0].extension);
    Ok(())
}

fn describe(number: usize) -> Document {
    let mut writer = Writer { rng: Rng::with_seed(number as u64) };
    let planted: Vec<String> =
        [(97, RARE_WORD.to_owned()), (61, UMLAUT_WORD.to_owned()), (43, format!("QX{number:04}Z"))]
            .into_iter()
            .filter_map(|(every, word)| (number % every == 7).then_some(word))
            .collect();
    let closing = paragraph(&format!("Vorgang {number} {}", planted.join(" ")));
    let pages = [1, 1, 2, 2, 3, 3, 3, 4, 5, 8][writer.rng.usize(..10)];
    let folder = number / FOLDER_SIZE;
    let (name, extension, source_extension, kind, body) = match folder {
        0..8 => ("Rechnung", "pdf", "fodt", "text", writer.letter(pages) + &closing),
        8..15 => ("Vertrag", "docx", "fodt", "text", writer.letter(pages) + &closing),
        15..18 => ("Übersicht", "xlsx", "fods", "spreadsheet", writer.sheet(pages * 40, &closing)),
        _ => ("Vortrag", "pptx", "fodp", "presentation", writer.slides(pages * 3, &closing)),
    };
    let path = format!("Ablage {folder:02}/{name} {number:04}.{extension}");
    Document { path, pages, source: flat_xml(kind, &body), extension, source_extension }
}

fn flat_xml(kind: &str, body: &str) -> String {
    let namespaces = NAMESPACES.map(|(prefix, name)| {
        format!(r#"xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#)
    });
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
        <office:document {} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.{kind}">
        <office:automatic-styles>
        <style:style style:name="Title" style:family="paragraph">
        <style:paragraph-properties fo:break-before="page"/>
        <style:text-properties fo:font-weight="bold" fo:font-size="14pt"/></style:style>
        </office:automatic-styles>
        <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"#,
        namespaces.join(" ")
    )
}

struct Writer {
    rng: Rng,
}

impl Writer {
    fn letter(&mut self, pages: usize) -> String {
        let page = |_| {
            let title = format!(r#"<text:h text:style-name="Title">{}</text:h>"#, self.noun());
            let text: String =
                (0..5).map(|_| paragraph(&self.sentences(4)) + "<text:p/>").collect();
            title + &text + &self.table(5, "")
        };
        (0..pages).map(page).collect()
    }

    fn sheet(&mut self, rows: usize, closing: &str) -> String {
        let cell = format!("<table:table-cell>{closing}</table:table-cell>");
        self.table(rows, &format!("<table:table-row>{cell}</table:table-row>"))
    }

    fn slides(&mut self, count: usize, closing: &str) -> String {
        let slide = |index| {
            let mut text: String = (0..5).map(|_| paragraph(&self.sentences(1))).collect();
            if index + 1 == count {
                text.push_str(closing);
            }
            format!(
                r#"<draw:page><draw:frame svg:x="2cm" svg:y="2cm" svg:width="24cm" svg:height="12cm">
                <draw:text-box>{text}</draw:text-box></draw:frame></draw:page>"#
            )
        };
        (0..count).map(slide).collect()
    }

    fn table(&mut self, rows: usize, last_row: &str) -> String {
        let row = |_| {
            let date = format!("2026-{:02}-{:02}", self.rng.u8(1..13), self.rng.u8(1..29));
            let amount = f64::from(self.rng.u32(100..2_000_000)) / 100.0;
            let cells = [
                (String::new(), self.noun()),
                (format!(r#"office:value-type="date" office:date-value="{date}""#), date),
                (
                    format!(r#"office:value-type="float" office:value="{amount}""#),
                    amount.to_string(),
                ),
            ]
            .map(|(value, text)| {
                format!("<table:table-cell {value}>{}</table:table-cell>", paragraph(&text))
            });
            format!("<table:table-row>{}</table:table-row>", cells.concat())
        };
        let rows: String = (0..rows).map(row).collect();
        let columns = r#"<table:table-column table:number-columns-repeated="3"/>"#;
        format!("<table:table>{columns}{rows}{last_row}</table:table>")
    }

    fn sentences(&mut self, count: usize) -> String {
        let sentence = |_| {
            let mut words = vec![self.noun()];
            for _ in 0..self.rng.usize(6..15) {
                let is_noun = self.rng.u8(..3) == 0;
                words.push(if is_noun { self.noun() } else { self.pick(SMALL_WORDS).to_owned() });
            }
            words.join(" ") + ". "
        };
        (0..count).map(sentence).collect()
    }

    fn noun(&mut self) -> String {
        [self.pick(STEMS), self.pick(NOUNS)].concat()
    }

    fn pick(&mut self, words: &'static str) -> &'static str {
        let index = self.rng.usize(..words.split(' ').count());
        words.split(' ').nth(index).unwrap_or_default()
    }
}

fn paragraph(text: &str) -> String {
    format!("<text:p>{text}</text:p>")
}
