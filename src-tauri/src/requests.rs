//! All that the window can ask for. No reply holds the API key.

use std::net::SocketAddr;
use std::path::PathBuf;

use hubport_connectors::{ActivityEntry, ActivityQuery, ConnectorConfig, Profile, visible};
use hubport_engine::menu::Language;
use hubport_engine::{
    Answer, Automation, Check, CsvFormat, Error, HttpAccess, HttpSettings, Preview, Run, RunOutput,
    TestCall, WRAPPER_DOCS_URL,
};
use serde::Deserialize;
use serde_json::Value;
use tauri::{State, WebviewWindow};
use ts_rs::TS;

use crate::folders::{self, Candidate};
use crate::questions::{self, Asking};
use crate::shell::{HOUR, Shell, io_error};
use crate::view::View;
use crate::{dialogs, edits, kinds};

const MACOS_FOLDER_PRIVACY: &str =
    "x-apple.systempreferences:com.apple.preference.security?Privacy_FilesAndFolders";

/// Derives the request type, the TypeScript types of the replies and the dispatch from one list.
macro_rules! requests {
    (|$shell:ident, $engine:ident, $window:ident|
     $($name:ident($($argument:ident: $type:ty),*) -> $reply:ty = $body:expr;)*) => {
        #[derive(Deserialize, TS)]
        #[serde(tag = "name", content = "arguments")]
        #[expect(non_camel_case_types)]
        pub enum Request {
            $($name { $($argument: $type),* },)*
        }

        #[cfg(test)]
        #[derive(TS)]
        #[expect(dead_code)]
        pub struct Replies {
            $($name: $reply,)*
        }

        async fn answer(
            $shell: &Shell,
            $window: WebviewWindow,
            request: Request,
        ) -> Result<Value, Error> {
            let $engine = &$shell.engine;
            match request {
                $(Request::$name { $($argument),* } => serde_json::to_value::<$reply>($body),)*
            }
            .map_err(|error| io_error(error.into()))
        }
    };
}

requests! { |shell, engine, window|
    view() -> View = View::of(shell);
    close_window() -> () = drop(window.close());
    quit() -> () = shell.app.exit(0);
    retry() -> () = engine.retry().await?;
    reset_settings() -> () = engine.reset_settings().await?;

    sign_in(address: String, key: String) -> () = engine.sign_in(&address, &key).await?;
    sign_out() -> () = engine.sign_out().await?;
    choose_wrapper() -> () = choose_wrapper(shell).await?;
    forget_wrapper() -> () = engine.set_wrapper(None).await?;
    set_proxy(url: Option<String>) -> () = engine.set_proxy(url).await?;
    set_autostart(enabled: bool) -> () = shell.set_autostart(enabled).await?;
    set_language(language: Option<String>) -> () = shell.prefer(|it| it.language = language).await?;
    finish_first_run() -> () = shell.prefer(|it| it.first_run_done = true).await?;

    pick_folder() -> Option<PathBuf> = dialogs::pick_folder(shell).await;
    pick_file() -> Option<PathBuf> = dialogs::pick_file(shell).await;
    inspect_folder(path: PathBuf, share: Option<String>) -> Candidate =
        folders::inspect(shell, path, share).await?;
    share_folder(share: String, path: PathBuf) -> () = folders::share(shell, &share, path).await?;
    free_name(wanted: String) -> String = kinds::free_name(shell, &wanted);
    add_share(share: String, config: ConnectorConfig) -> () =
        engine.add_share(&share, config).await?;
    allow_tool(share: String, tool: String, allowed: bool) -> () =
        edits::allow(shell, &share, tool, allowed).await?;
    hide(share: String, path: String) -> () = edits::hide(shell, &share, &path).await?;
    update_share(share: String, config: ConnectorConfig) -> () =
        engine.update_share(&share, config).await?;
    remove_share(share: String) -> () = engine.remove_share(&share).await?;
    set_enabled(share: String, enabled: bool) -> () = engine.set_enabled(&share, enabled).await?;
    pause(for_an_hour: bool) -> () = engine.pause(for_an_hour.then_some(HOUR)).await?;
    resume() -> () = engine.resume().await?;
    preview(share: String, folder: String) -> Preview = engine.preview(&share, &folder).await?;
    test_call(share: String) -> TestCall = engine.test_call(&share).await?;

    question() -> Option<Asking> = questions::first(shell);
    answer(id: u32, answer: Answer) -> () = engine.answer(id, answer).await?;
    set_approval(share: String, ask: bool, only: Option<Vec<String>>) -> () =
        engine.set_approval(&share, ask, only).await?;
    revoke_allowance(share: String, digest: String) -> () =
        engine.revoke_allowance(&share, digest).await?;
    stop_command(share: String, id: String) -> () = engine.stop_command(&share, &id)?;

    automation(id: u32) -> Automation = engine.automation(id).await?;
    save_automation(id: Option<u32>, automation: Automation) -> u32 =
        engine.save_automation(id, automation).await?;
    remove_automation(id: u32) -> () = engine.remove_automation(id).await?;
    enable_automation(id: u32, enabled: bool) -> () = engine.enable_automation(id, enabled).await?;
    run_automation(id: u32) -> () = engine.run_automation(id).await?;
    retry_automation(id: u32) -> () = engine.retry_automation(id).await?;
    discard_failed(id: u32) -> () = engine.discard_failed(id).await?;
    automation_runs(id: u32) -> Vec<Run> = engine.automation_runs(id).await?;
    try_script(share: String, code: String, profile: Profile) -> RunOutput =
        engine.try_script(&share, code, profile).await?;

    client_config(share: String) -> String = engine.client_config(&share).await?;
    is_socket_address(text: String) -> bool = text.parse::<SocketAddr>().is_ok();
    configure_http(settings: HttpSettings) -> () = engine.configure_http(settings).await?;
    enable_http(share: String) -> HttpAccess = engine.enable_http(&share).await?;
    renew_http_token(share: String) -> HttpAccess = engine.renew_http_token(&share).await?;
    disable_http(share: String) -> () = engine.disable_http(&share).await?;

    activity(query: ActivityQuery) -> Vec<ActivityEntry> = activity(shell, query).await?;
    diff(id: i64) -> Option<String> = engine.diff(id).await?;
    undo(id: i64) -> () = engine.undo(id).await?;
    undo_since(share: String, since: String) -> Vec<i64> =
        engine.undo_since(&share, parse_time(&since)?).await?;
    export_activity(query: ActivityQuery) -> Option<u32> = export_activity(shell, query).await?;

    doctor() -> Vec<Check> = engine.doctor().await?;
    save_support_file() -> bool = save_support_file(shell).await?;
    open_logs() -> () = open::that_detached(shell.home.logs()).map_err(io_error)?;
    open_wrapper_docs() -> () = open::that_detached(WRAPPER_DOCS_URL).map_err(io_error)?;
    open_macos_privacy() -> () = open::that_detached(MACOS_FOLDER_PRIVACY).map_err(io_error)?;
}

#[tauri::command]
pub async fn request(
    shell: State<'_, Shell>,
    window: WebviewWindow,
    request: Request,
) -> Result<Value, Error> {
    answer(&shell, window, request).await
}

/// The window never names the program that is given the key: only the system's dialog does.
async fn choose_wrapper(shell: &Shell) -> Result<(), Error> {
    let Some(path) = dialogs::pick_file(shell).await else { return Ok(()) };
    shell.engine.set_wrapper(Some(path)).await
}

/// A command reads in the log as it did when the owner was asked.
async fn activity(shell: &Shell, query: ActivityQuery) -> Result<Vec<ActivityEntry>, Error> {
    let mut entries = shell.engine.activity(query).await?;
    for command in entries.iter_mut().filter_map(|entry| entry.command.as_mut()) {
        *command = visible(command);
    }
    Ok(entries)
}

fn parse_time(text: &str) -> Result<jiff::Timestamp, Error> {
    text.parse().map_err(|error| io_error(std::io::Error::other::<jiff::Error>(error)))
}

async fn export_activity(shell: &Shell, query: ActivityQuery) -> Result<Option<u32>, Error> {
    let language = shell.language();
    let Some(path) = dialogs::save_file(shell, &language.text("csv.file")).await else {
        return Ok(None);
    };
    // Excel splits by the system's list separator, whichever language Hubport speaks.
    let system = Language::of(&Default::default());
    let format = CsvFormat {
        separator: if system == Language::German { ';' } else { ',' },
        headers: [
            "time", "share", "via", "client", "tool", "paths", "outcome", "detail", "command",
        ]
        .map(|column| language.text(&format!("csv.{column}"))),
    };
    shell.engine.export_activity(query, path, format).await.map(Some)
}

async fn save_support_file(shell: &Shell) -> Result<bool, Error> {
    let Some(path) = dialogs::save_file(shell, "hubport-support.json").await else {
        return Ok(false);
    };
    shell.engine.write_support_file(path).await.map(|()| true)
}
