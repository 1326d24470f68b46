use std::time::{Duration, Instant};

use hubport_connectors::{ConnectorConfig, RootState};
use jiff::tz::{self, TimeZone};

use super::Language::{English, German};
use super::alerts::GRACE;
use super::*;
use crate::{Cause, Pause, ShareState};

#[test]
fn a_new_installation_offers_open_and_quit() {
    let expected = [
        Item::Text("No folder shared yet".into()),
        Item::Separator,
        button("Open Hubport", Action::Open),
        button("Quit Hubport", Action::Quit),
    ];
    assert_eq!(menu(&Snapshot::default(), English).items, expected);
}

#[test]
fn each_share_is_a_check_item_that_names_its_own_problem() {
    let snapshot = with(vec![
        share("Angebote", ShareState::Connected, None),
        share("Archiv", ShareState::Off, None),
        share("Vertrieb", ShareState::Attention, Some(folder(RootState::Offline))),
    ]);
    let expected = [
        Item::Text("Ordner ist nicht erreichbar".into()),
        Item::Separator,
        check("Angebote", "Angebote", true),
        check("Archiv", "Archiv", false),
        check("Vertrieb – Ordner ist nicht erreichbar", "Vertrieb", true),
        Item::Separator,
        button("Für eine Stunde pausieren", Action::PauseForAnHour),
        button("Bis auf Weiteres pausieren", Action::Pause),
        Item::Separator,
        button("Hubport öffnen", Action::Open),
        button("Hubport beenden", Action::Quit),
    ];
    assert_eq!(menu(&snapshot, German).items, expected);
}

#[test]
fn a_share_that_is_no_folder_names_its_kind_once() {
    let terminal = |name| ShareStatus {
        config: ConnectorConfig::Terminal,
        ..share(name, ShareState::Local, None)
    };
    assert_eq!(
        menu(&with(vec![terminal("Angebote"), terminal("Terminal 2")]), German).items[2..4],
        [check("Angebote (Terminal)", "Angebote", true), check("Terminal 2", "Terminal 2", true)]
    );
}

#[test]
fn a_pause_shows_its_end_in_local_time_and_offers_to_resume() {
    let mut snapshot = with(vec![share("A", ShareState::Paused, None)]);
    snapshot.pause = Some(Pause { until: Some("2027-01-04T14:05:00Z".parse().unwrap()) });
    let menu = menu(&snapshot, German);
    assert_eq!(menu.summary, Summary { icon: Icon::Paused, text: "Pausiert bis 15:05 Uhr".into() });
    assert_eq!(
        menu.items[2..5],
        [check("A", "A", true), Item::Separator, button("Fortsetzen", Action::Resume)]
    );
}

#[test]
fn the_worst_state_is_the_one_shown() {
    let ladder = [
        (ShareState::Off, None, Icon::Off, "All shares are off"),
        (ShareState::Local, Some(Cause::SignedOut), Icon::Local, "Ready on this computer only"),
        (ShareState::Connected, None, Icon::Connected, "Connected to AI Hub"),
        (ShareState::Connecting, None, Icon::Connecting, "Connecting…"),
        (ShareState::Retrying, Some(link(false)), Icon::Connecting, "Connection interrupted"),
        (ShareState::Retrying, Some(link(true)), Icon::Attention, "No connection to AI Hub"),
    ];
    let mut snapshot = Snapshot::default();
    for (state, cause, icon, text) in ladder {
        snapshot.shares.push(share("A", state, cause));
        assert_eq!(menu(&snapshot, English).summary, Summary { icon, text: text.into() });
    }
}

#[test]
fn every_cause_asks_for_attention_in_both_languages() {
    let message = String::new;
    let causes = [
        Cause::WrapperMissing,
        Cause::WrapperFailed { message: message() },
        Cause::KeyringUnavailable { message: message() },
        Cause::BadSignIn { message: message() },
        Cause::BadConfig { message: message() },
        Cause::ConnectorForbidden,
        link(true),
        folder(RootState::Forbidden),
        folder(RootState::Offline),
        folder(RootState::Stalled),
        folder(RootState::Denied),
        folder(RootState::BlockedByMacos),
    ];
    let mut snapshots: Vec<_> =
        causes.map(|cause| with(vec![share("A", ShareState::Attention, Some(cause))])).into();
    snapshots.push(Snapshot { settings_problem: Some(message()), ..Snapshot::default() });
    snapshots.push(Snapshot::default());
    snapshots.last_mut().unwrap().policy.problem = Some(message());
    snapshots.push(Snapshot::default());
    snapshots.last_mut().unwrap().http.problem = Some(message());

    for snapshot in snapshots {
        let [german, english] = [German, English].map(|language| menu(&snapshot, language).summary);
        assert_eq!(german.icon, Icon::Attention);
        assert_ne!(german.text, english.text);
    }
}

#[test]
fn a_cause_is_announced_once_after_its_grace_however_many_shares_it_stops() {
    let failing = |name| share(name, ShareState::Attention, Some(Cause::WrapperMissing));
    let snapshot = with(vec![failing("A"), failing("B")]);
    let (mut announcer, start) = (Announcer::default(), Instant::now());

    assert_eq!(announcer.due(&snapshot, English, start), []);
    assert_eq!(announcer.next_due(), Some(start + GRACE));
    let titles: Vec<_> =
        announcer.due(&snapshot, English, start + GRACE).into_iter().map(|a| a.title).collect();
    assert_eq!(titles, ["The ai-hub-cli program is missing"]);
    assert_eq!(announcer.due(&snapshot, German, start + GRACE * 9), []);
    assert_eq!(announcer.next_due(), None);
}

#[test]
fn a_drive_that_returns_within_the_grace_is_not_announced() {
    let gone = with(vec![share("A", ShareState::Attention, Some(folder(RootState::Offline)))]);
    let back = with(vec![share("A", ShareState::Connected, None)]);
    let (mut announcer, start) = (Announcer::default(), Instant::now());

    assert_eq!(announcer.due(&gone, English, start), []);
    assert_eq!(announcer.due(&back, English, start + Duration::from_secs(20)), []);
    assert_eq!(announcer.next_due(), None);
    assert_eq!(announcer.due(&gone, English, start + GRACE), []);
    let alerts = announcer.due(&gone, English, start + GRACE * 2);
    assert_eq!(alerts[0].body, "Your assistant cannot use V:\\{path}. Open Hubport to fix this.");
}

#[test]
fn the_first_known_language_of_the_system_is_used() {
    let pick = |tags: &[&str]| Language::first_known(tags.iter().map(ToString::to_string));
    assert_eq!(pick(&["de-AT", "en-US"]), German);
    assert_eq!(pick(&["en-DE", "de-DE"]), English);
    assert_eq!(pick(&["fr-CH", "de-CH"]), German);
    assert_eq!(pick(&["fr-FR"]), English);
}

fn menu(snapshot: &Snapshot, language: Language) -> Menu {
    Menu::of(snapshot, language, &TimeZone::fixed(tz::offset(1)))
}

fn with(shares: Vec<ShareStatus>) -> Snapshot {
    Snapshot { shares, ..Snapshot::default() }
}

fn share(name: &str, state: ShareState, cause: Option<Cause>) -> ShareStatus {
    ShareStatus {
        name: name.into(),
        enabled: state != ShareState::Off,
        managed: false,
        state,
        cause,
        detail: String::new(),
        approval: Default::default(),
        config: ConnectorConfig::Filesystem(Default::default()),
        activity: Default::default(),
        http_url: None,
    }
}

fn folder(state: RootState) -> Cause {
    Cause::Folder { path: r"V:\{path}".into(), state }
}

fn link(lasting: bool) -> Cause {
    Cause::LinkEnded { exit_code: Some(1), last_words: String::new(), lasting }
}

fn button(label: &str, action: Action) -> Item {
    Item::Button { label: label.into(), action }
}

fn check(label: &str, share: &str, checked: bool) -> Item {
    let action = Action::SetEnabled { share: share.into(), enabled: !checked };
    Item::Check { label: label.into(), checked, action }
}
