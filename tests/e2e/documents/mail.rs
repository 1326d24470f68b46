use super::build::{compound, utf16};
use super::{Share, assert_holds, read_one};

const ENVELOPE: &str = "From: Jörg Müller <joerg@example.com>\nTo: anna@example.com\n\
    Date: 2026-03-02T09:30:00Z\nSubject: Angebot für Köln\nAttachments: Übersicht.pdf\n";

const EML: &str = r#"From: =?ISO-8859-1?Q?J=F6rg_M=FCller?= <joerg@example.com>
To: anna@example.com
Date: Mon, 02 Mar 2026 09:30:00 +0000
Subject: =?UTF-8?Q?Angebot_f=C3=BCr_K=C3=B6ln?=
Content-Type: multipart/mixed; boundary=part

--part
Content-Type: text/plain; charset=windows-1252; format=flowed
Content-Transfer-Encoding: quoted-printable

Die Gr=F6=DFe des=20
Lagers kostet 80 =80.
--part
Content-Type: application/pdf
Content-Disposition: attachment; filename*=UTF-8''%C3%9Cbersicht.pdf

%PDF-1.4
--part
Content-Type: message/rfc822

Subject: Anfrage
Content-Type: text/html

<table><tr><td><p>Bitte um<br>Preise</p><table><tr><td>A<td>B</table></table>
--part--
"#;

#[test]
fn a_mail_shows_its_headers_text_and_attachments_however_it_was_saved() {
    let expected = format!(
        "{ENVELOPE}\nDie Größe des Lagers kostet 80 €.\n\n<!-- attached mail -->\n\n\
         Subject: Anfrage\n\nBitte um\nPreise\n\n| A | B |\n|---|---|\n"
    );
    let saved = [
        EML.to_owned(),
        EML.replace('\n', "\r\n"),
        EML.replace('\n', "\r"),
        format!("\u{FEFF}\n{EML}"),
    ];
    for source in saved {
        let mut share = Share::of(&[("a.eml", source)]);
        assert_eq!(share.read("a.eml"), expected);
        share.find("größe des lagers", "a.eml");
    }
}

#[test]
fn an_outlook_mail_reads_alike_with_each_kind_of_body() {
    let rtf = r"{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p>}Die Gr\'f6\'dfe{\*\htmltag72 </p>}}";
    let bodies = [
        ("__substg1.0_1000001F", utf16("Die Größe\r\n")),
        ("__substg1.0_1000001E", b"Die Gr\xF6\xDFe\0".to_vec()),
        ("__substg1.0_10130102", b"<p>Die Gr\xF6&szlig;e</p>".to_vec()),
        ("__substg1.0_10090102", compressed_rtf::compress_rtf(rtf).unwrap()),
    ];
    let sent: u64 = (1_772_443_800 + 11_644_473_600) * 10_000_000;
    let properties = [&[0; 32][..], &[0x40, 0, 0x39, 0, 0, 0, 0, 0], &sent.to_le_bytes()].concat();
    for body in bodies {
        let file = compound(&[
            body,
            ("__properties_version1.0", properties.clone()),
            ("__substg1.0_0037001F", utf16("Angebot für Köln")),
            ("__substg1.0_0C1A001F", utf16("Jörg Müller")),
            ("__substg1.0_0C1F001F", utf16("joerg@example.com")),
            ("__recip_version1.0_#00000000/__substg1.0_3003001F", utf16("anna@example.com")),
            ("__attach_version1.0_#00000000/__substg1.0_3707001F", utf16("Übersicht.pdf")),
        ]);
        assert_holds(&read_one("a.msg", file), &[ENVELOPE, "\nDie Größe\n"]);
    }
}
