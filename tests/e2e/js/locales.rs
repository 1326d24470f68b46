//! `toLocaleString` and `Intl`.

use super::*;

#[test]
fn numbers_and_dates_are_written_as_in_german_offices() {
    let (_scratch, mut client) = js(&[]);
    let code = r#"
        const timeZone = "Europe/Berlin", summer = new Date("2027-06-30T22:05:09Z"), winter = new Date("2027-01-04T06:05:09Z");
        const euros = new Intl.NumberFormat("de-DE", { style: "currency", currency: "EUR" });
        [
            [-1234.5, 1.005].map(euros.format),
            (0.195).toLocaleString("de", { style: "percent", minimumFractionDigits: 1 }),
            [1234.5, 10n ** 6n].toLocaleString("de-DE"),
            (1234.5).toLocaleString(),
            summer.toLocaleString("de-DE", { timeZone }),
            winter.toLocaleTimeString("de-DE", { timeZone, hour: "2-digit", minute: "2-digit" }),
            Intl.DateTimeFormat("de-AT", { timeZone, dateStyle: "full" }).format(winter),
            Intl.DateTimeFormat("de", { timeZone: "UTC", month: "long" }).formatToParts(summer),
            new Date(NaN).toLocaleDateString("de"),
            ["Los 10", "Öl", "Los 9", "Zoll"].sort(new Intl.Collator("de", { numeric: true }).compare),
        ]
    "#;
    let expected = json!([
        ["-1.234,50\u{a0}€", "1,01\u{a0}€"],
        "19,5\u{a0}%",
        "1.234,5,1.000.000",
        "1,234.5",
        "1.7.2027, 00:05:09",
        "07:05",
        "Montag, 4. Jänner 2027",
        [{"type": "month", "value": "Juni"}],
        "Invalid Date",
        ["Los 9", "Los 10", "Öl", "Zoll"]
    ]);
    assert_eq!(run(&mut client, code), expected);
}

#[test]
fn what_is_not_known_is_refused() {
    let (_scratch, mut client) = js(&[]);
    for (code, part) in [
        ("[1].toLocaleString('fr-FR')", "is not one of de-DE"),
        ("(1).toLocaleString('de', { notation: 'compact' })", "notation"),
        ("(1).toLocaleString('de', { style: 'currency' })", "needs a currency"),
        ("new Date().toLocaleString('de', { timeZone: 'Europa/Bonn' })", "Europa/Bonn"),
        ("new Date().toLocaleString('de', { era: 'long' })", "There are weekday"),
    ] {
        assert_fails(&mut client, code, part);
    }
}

/// Patterns that have stayed the same over the releases of the locale data that Node.js carries.
#[cfg(unix)]
#[test]
fn node_writes_the_same() {
    let mut random = fastrand::Rng::with_seed(8);
    let amounts: Vec<_> =
        (0..30).map(|n| f64::from(random.i32(..)) / 10_f64.powi(n % 14)).collect();
    let times: Vec<_> = (0..30).map(|_| random.i64(0..2_000_000_000_000)).collect();
    let code = format!(
        r#"JSON.stringify(["de-DE", "en-US", "en-GB"].flatMap((locale) => [
            ...[{{}}, {{ style: "currency", currency: "EUR" }}, {{ style: "percent" }}, {{ maximumSignificantDigits: 3 }}]
                .flatMap((options) => {amounts:?}.map(new Intl.NumberFormat(locale, options).format)),
            ...[{{}}, {{ dateStyle: "long" }}, {{ dateStyle: "short", timeStyle: "medium" }}]
                .flatMap((options) => {times:?}.map(new Intl.DateTimeFormat(locale, {{ ...options, timeZone: "Europe/Berlin" }}).format)),
        ])).replaceAll("\u202f", " ")"#
    );
    let (scratch, mut client) = js(&[]);
    let theirs = crate::support::finish(scratch.command("node").args(["-p", &code]), "").success();
    assert_eq!(run(&mut client, &code), theirs.trim());
}
