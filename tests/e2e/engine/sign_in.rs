//! The sign-in, in a real keyring.

use super::{assert_has, assert_in_no_file, login, with_share};
use crate::support::{Keyring, finish};

#[test]
fn a_long_key_is_saved_in_the_keyring_alone_and_removed_again() {
    let mut scratch = with_share(&[]);
    let _keyring = Keyring::start(&mut scratch);
    // A listener that is ours, and that nothing dials: there is no wrapper.
    let hub = crate::support::Hub::start();
    login(&scratch, &hub.url(), &"Ab1\"x".repeat(800));
    assert_in_no_file(&scratch.home(), "Ab1");
    assert_has(scratch.fail(&["mcp", "server"]), "ai-hub-cli was not found");
    scratch.run(&["logout"]);
    assert_has(scratch.fail(&["mcp", "server"]), "not signed in");
}

#[test]
fn a_bad_address_or_key_is_refused() {
    let scratch = with_share(&[]);
    let attempt = |url, key| finish(&mut scratch.hubport(&["login", "--url", url]), key).failure();
    assert_has(attempt("http://hub.invalid", "key"), "https");
    assert_has(attempt("https://hub.invalid", "\n"), "key is empty");
}

#[cfg(target_os = "linux")]
mod secret_service {
    use super::*;
    use crate::engine::{KEY, assert_reads};
    use crate::support::{Hub, Scratch};

    fn entries(scratch: &Scratch) -> usize {
        let mut search = scratch.command("dbus-send");
        search.args(["--session", "--print-reply", "--dest=org.freedesktop.secrets"]);
        search.args(["/org/freedesktop/secrets", "org.freedesktop.Secret.Service.SearchItems"]);
        finish(search.arg("dict:string:string:"), "").success().matches("object path").count()
    }

    #[test]
    fn links_follow_the_sign_in_at_once() {
        let (mut scratch, hub) = (with_share(&[]), Hub::start());
        let _keyring = Keyring::start(&mut scratch);
        Hub::install_wrapper(&scratch.folder("bin"));
        let _engine = scratch.start_engine();
        scratch.wait_for_state("docs", "local");

        let mut random = fastrand::Rng::with_seed(1);
        let long: String = (0..4000).map(|_| random.alphanumeric()).collect();
        login(&scratch, &format!(" {}/chat/1 ", hub.url().trim_start_matches("http://")), &long);
        let first = hub.accept();
        assert_eq!(first.started["env"]["AI_HUB_URL"], hub.url());
        assert_eq!(first.started["env"]["AI_HUB_API_KEY"], long);

        login(&scratch, &hub.url(), KEY);
        first.wait_for_end();
        let second = hub.accept();
        assert_eq!(second.started["env"]["AI_HUB_API_KEY"], KEY);
        assert_eq!(entries(&scratch), 1);

        scratch.run(&["logout"]);
        second.wait_for_end();
        scratch.wait_for_state("docs", "local");
        assert_eq!(entries(&scratch), 0);
    }

    #[test]
    fn a_keyring_that_is_locked_at_start_is_tried_again() {
        let (mut scratch, hub) = (with_share(&[]), Hub::start());
        let mut keyring = Keyring::start(&mut scratch);
        Hub::install_wrapper(&scratch.folder("bin"));
        login(&scratch, &hub.url(), KEY);
        keyring.restart(&scratch, false);

        let _engine = scratch.start_engine();
        assert_has(&scratch.wait_for_state("docs", "retrying")["detail"], "keyring");
        assert_reads(&mut scratch.client(&["connect", "docs"]));

        keyring.restart(&scratch, true);
        assert_eq!(hub.accept().started["env"]["AI_HUB_API_KEY"], KEY);
    }

    #[test]
    fn without_a_keyring_the_key_goes_nowhere() {
        let scratch = with_share(&[]);
        let attempt = finish(&mut scratch.hubport(&["login", "--url", "hub.invalid"]), KEY);
        assert_has(attempt.failure(), "keyring");
        assert_in_no_file(scratch.path(), KEY);
    }

    #[test]
    fn another_home_has_another_entry() {
        let mut scratch = with_share(&[]);
        let _keyring = Keyring::start(&mut scratch);
        login(&scratch, "hub.invalid", KEY);
        scratch.set("HUBPORT_HOME", scratch.path().join("second"));
        scratch.run(&["logout"]);
        assert_eq!(entries(&scratch), 1);
    }
}
