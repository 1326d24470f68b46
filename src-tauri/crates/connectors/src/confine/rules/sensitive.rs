//! Places that are known to hold secrets or to run code by themselves. All entries are folded.

/// The end of the path of a file or folder that holds secrets.
const SECRET_PATHS: &[&str] = &[
    // SSH, GPG and password stores
    ".ssh",
    ".gnupg",
    "roaming/gnupg",
    "secring.gpg",
    ".password-store",
    "share/keyrings",
    "share/kwalletd",
    "library/keychains",
    "microsoft/credentials",
    "microsoft/protect",
    "microsoft/vault",
    "microsoft/crypto",
    // Clouds and other services
    ".aws",
    ".azure",
    ".oci",
    ".kube",
    ".boto",
    ".s3cfg",
    ".config/gcloud",
    "roaming/gcloud",
    ".config/gh",
    "application_default_credentials.json",
    ".docker/config.json",
    "rclone.conf",
    "credentials.tfrc.json",
    ".vault-token",
    ".netrc",
    "_netrc",
    ".git-credentials",
    ".pgpass",
    ".npmrc",
    ".pypirc",
    ".htpasswd",
    ".cargo/credentials.toml",
    // Browser and mail profiles
    ".mozilla",
    ".thunderbird",
    "roaming/mozilla",
    "local/mozilla",
    "roaming/thunderbird",
    "library/thunderbird",
    "application support/firefox",
    "firefox/profiles",
    "library/safari",
    "library/cookies",
    "com.apple.safari",
    "google-chrome",
    "chrome/user data",
    "edge/user data",
    "chromium/user data",
    "vivaldi/user data",
    "application support/google/chrome",
    "application support/chromium",
    "application support/microsoft edge",
    "application support/vivaldi",
    ".config/chromium",
    ".config/microsoft-edge",
    ".config/vivaldi",
    ".config/opera",
    "bravesoftware",
    "opera software",
    "com.operasoftware.opera",
    // Their password and cookie files, wherever a profile was copied to
    "login data",
    "logins.json",
    "key3.db",
    "key4.db",
    "cookies.sqlite",
    "network/cookies",
    "default/cookies",
];

/// The end of the path of a file or folder whose content runs at login or when a program starts.
const AUTORUN_PATHS: &[&str] = &[
    // Startup folders
    "start menu/programs/startup",
    "startmenü/programme/autostart",
    ".config/autostart",
    ".config/systemd",
    ".config/environment.d",
    "share/systemd",
    "xdg/autostart",
    "etc/systemd",
    "etc/profile.d",
    "etc/cron.d",
    "library/launchagents",
    "library/launchdaemons",
    "xlstart",
    "microsoft/word/startup",
    // Shell profiles
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".bash_aliases",
    ".bashrc.d",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".zlogin",
    ".zlogout",
    ".cshrc",
    ".tcshrc",
    ".kshrc",
    ".login",
    ".config/fish",
    ".xinitrc",
    ".xprofile",
    ".xsession",
    ".xsessionrc",
    ".pam_environment",
    "etc/profile",
    "profile.ps1",
    "microsoft.powershell_profile.ps1",
    "microsoft.powershellise_profile.ps1",
    "microsoft.vscode_profile.ps1",
    ".ssh/rc",
    ".ssh/config",
    ".ssh/authorized_keys",
    // Git runs hooks, and programs that its configuration names.
    ".git",
    ".githooks",
    ".husky",
    ".gitconfig",
    ".config/git",
];

static SECRETS: std::sync::LazyLock<Endings> =
    std::sync::LazyLock::new(|| Endings::new(SECRET_PATHS));
static AUTORUN: std::sync::LazyLock<Endings> =
    std::sync::LazyLock::new(|| Endings::new(AUTORUN_PATHS));

/// Whether the place itself is a well-known store of secrets.
pub fn is_secret_store(key: &str, name: &str) -> bool {
    SECRETS.ends(key, name)
}

/// Whether the name is that of an environment file, a private key or a password database.
pub fn is_secret_name(name: &str) -> bool {
    let ssh_key =
        |rest: &str| ["rsa", "dsa", "ecdsa", "ed25519"].iter().any(|kind| rest.starts_with(kind));
    name.starts_with(".env")
        || name.strip_prefix("id_").is_some_and(|rest| ssh_key(rest) && !rest.ends_with(".pub"))
        || memchr::memrchr(b'.', name.as_bytes()).is_some_and(|dot| {
            matches!(
                &name[dot + 1..],
                "pem"
                    | "key"
                    | "p8"
                    | "p12"
                    | "pfx"
                    | "ppk"
                    | "jks"
                    | "keystore"
                    | "ovpn"
                    | "kdbx"
                    | "kdb"
                    | "psafe3"
                    | "1pux"
                    | "1pif"
                    | "opvault"
                    | "agilekeychain"
                    | "keychain"
                    | "keychain-db"
            )
        })
}

pub fn is_autorun(key: &str, name: &str) -> bool {
    AUTORUN.ends(key, name)
}

/// Path endings by the length of their last name, since a walk asks about every entry.
struct Endings(Vec<Vec<(u8, String)>>);

impl Endings {
    fn new(paths: &[&str]) -> Endings {
        let mut by_length = Vec::new();
        for path in paths {
            let last = crate::confine::name::split(path).1;
            by_length.resize(by_length.len().max(last.len() + 1), Vec::new());
            by_length[last.len()].push((last.as_bytes()[0], format!("/{path}")));
        }
        Endings(by_length)
    }

    fn ends(&self, key: &str, name: &str) -> bool {
        let matches = |(first, ending): &(u8, String)| {
            name.as_bytes().first() == Some(first) && key.ends_with(ending)
        };
        self.0.get(name.len()).is_some_and(|endings| endings.iter().any(matches))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::confine::name::folded;

    #[test]
    fn every_entry_is_folded() {
        for name in SECRET_PATHS.iter().chain(AUTORUN_PATHS).flat_map(|path| path.split('/')) {
            assert_eq!(folded(name), name);
        }
    }
}
