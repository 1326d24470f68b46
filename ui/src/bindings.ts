// Generated from the Rust types by `npm run bindings`.

export type ActivityEntry = { id: number, time: string, share: string, via: Via,
/**
 * As the client names itself.
 */
client: string,
/**
 * A tool's name, an MCP method such as `resources/read`, or `undo`.
 */
tool: string, paths: Array<string>,
/**
 * The command or code that was to run.
 */
command: string | null, outcome: Outcome,
/**
 * Why it was refused or failed.
 */
detail: string | null, undoable: boolean, undone: boolean, };

export type ActivityQuery = { share: string | null,
/**
 * Words that must each occur in a path, the command, the share, the tool or the client, in any letter case.
 */
text: string | null,
/**
 * Only changes that can be or have been undone.
 */
changes_only: boolean,
/**
 * Only entries with a lower id.
 */
before: number | null, limit: number, };

export type Allowance = {
/**
 * SHA-256 over the tool and all that was proposed.
 */
digest: string, tool: string,
/**
 * The start of what the owner saw.
 */
summary: string, };

export type Answer = "once" | "always" | "deny";

export type Approval = { ask: boolean,
/**
 * The tools to ask about. `None` is all that change or run something.
 */
only: Array<string> | null, always_allowed: Array<Allowance>, };

export type Asking = { question: Question,
/**
 * How many more wait behind it.
 */
others: number, };

export type Automation = { name: string, enabled: boolean, trigger: Trigger, action: AutomationAction,
/**
 * How often a run is tried before it is given up.
 */
attempts: number, };

export type AutomationAction = { "kind": "script", share: string, code: string, timeout_seconds: number | null, } | { "kind": "tool", share: string, tool: string, arguments: Record<string, unknown>, };

export type AutomationCause = { "code": "share-missing", share: string, } | { "code": "share-closed", share: string, } | { "code": "trigger", message: string, } | { "code": "forbidden" } | { "code": "loop" } | { "code": "failed" };

export type AutomationError = { "code": "bad-name" } | { "code": "exists", name: string, } | { "code": "not-found" } | { "code": "too-many", limit: number, } | { "code": "bad-interval" } | { "code": "bad-cron", message: string, } | { "code": "bad-event-type" } | { "code": "bad-pattern", message: string, } | { "code": "not-a-script-share", share: string, } | { "code": "not-a-folder-share", share: string, } | { "code": "unknown-tool", tool: string, share: string, } | { "code": "bad-arguments", message: string, } | { "code": "no-code" } | { "code": "too-large", limit: number, } | { "code": "bad-attempts", limit: number, } | { "code": "bad-timeout", limit: number, } | { "code": "paused" } | { "code": "share-closed", share: string, } | { "code": "storage", message: string, };

export type AutomationState = "off" | "paused" | "blocked" | "idle" | "running" | "retrying" | "attention";

export type AutomationStatus = { id: number, name: string, enabled: boolean, trigger: Trigger,
/**
 * Where its action runs.
 */
share: string,
/**
 * `None` for a script.
 */
tool: string | null, state: AutomationState, cause: AutomationCause | null,
/**
 * State and cause as an English sentence.
 */
detail: string, next_run: string | null, last_run: RunSummary | null,
/**
 * Runs that are queued, or under way.
 */
waiting: number,
/**
 * Events and changes that were given up, and are kept to be retried or discarded.
 */
failed: number, };

export type BrokenForm = {
/**
 * Relative to the forms folder.
 */
file: string, line: number | null, cause: string, };

export type Candidate = { path: string, is_folder: boolean,
/**
 * A whole drive, the home folder or above.
 */
is_broad: boolean,
/**
 * A free name for the share or volume.
 */
name: string,
/**
 * A second share of one folder would bypass the first one's exclusions unnoticed.
 */
shared_as: string | null, };

export type Cause = { "code": "signed-out" } | { "code": "wrapper-missing" } | { "code": "keyring-unavailable", message: string, } | { "code": "bad-sign-in", message: string, } | { "code": "wrapper-failed", message: string, } | { "code": "link-ended", exit_code: number | null, last_words: string,
/**
 * It has failed for long enough to tell the owner.
 */
lasting: boolean, } | { "code": "folder", path: string, state: RootState, } | { "code": "bad-config", message: string, } | { "code": "connector-forbidden" };

export type Check = { subject: Subject, verdict: Verdict, problem: Problem | null,
/**
 * In English.
 */
detail: string, };

export type ConfigError = { "code": "no-folder" } | { "code": "not-absolute", flag: string, path: string, } | { "code": "bad-volume", value: string, } | { "code": "bad-volume-name", name: string, cause: string, } | { "code": "duplicate-volume", name: string, } | { "code": "bad-permission", value: string, } | { "code": "unknown-tool", name: string, } | { "code": "bad-exclusion", pattern: string, cause: string, } | { "code": "too-many", flag: string, limit: number, } | { "code": "bad-flag", flag: string, cause: string, } | { "code": "forms-writable", forms: string, folder: string, share: string, } | { "code": "unavailable", cause: string, };

export type ConnectorConfig = { "kind": "filesystem" } & FilesystemConfig | { "kind": "terminal" } | { "kind": "python" } | { "kind": "combined" } | { "kind": "sandbox" } & SandboxConfig | { "kind": "js" } & JsConfig | { "kind": "forms" } & FormsConfig;

export type ConnectorKind = "filesystem" | "terminal" | "python" | "sandbox" | "js" | "forms" | "mcp";

export type Detail = {
/**
 * An argument's name, such as `command`, `working_directory` or `path`.
 */
name: string,
/**
 * Characters that show nothing, or reorder others, are spelled out.
 */
text: string, omitted_bytes: number, };

export type Error = { "code": "bad-address" } | { "code": "insecure-address" } | { "code": "bad-key" } | { "code": "bad-proxy" } | { "code": "proxy-password" } | { "code": "bad-share-name", name: string, } | { "code": "share-exists", name: string, } | { "code": "no-such-share", name: string, } | { "code": "too-many-shares", limit: number, } | { "code": "config", error: ConfigError, } | { "code": "undo", error: UndoError, } | { "code": "automation", error: AutomationError, } | { "code": "not-a-program", path: string, } | { "code": "tls-required" } | { "code": "tls", message: string, } | { "code": "keyring", message: string, } | { "code": "settings-unreadable", message: string, } | { "code": "policy-unreadable", message: string, } | { "code": "hub-managed", url: string, } | { "code": "proxy-managed" } | { "code": "share-managed", name: string, } | { "code": "folder-forbidden", path: string, allowed: Array<string>, } | { "code": "connector-forbidden", kind: ConnectorKind, } | { "code": "http-forbidden" } | { "code": "io", message: string, } | { "code": "call", message: string, } | { "code": "question-gone" } | { "code": "stopped" };

export type FilesystemConfig = {
/**
 * The primary folder: paths that start with no volume's name lie here.
 */
path: string | null, volumes: Array<Volume>, permission: Permission,
/**
 * `None` allows every tool that the permission does.
 */
tools: Array<string> | null,
/**
 * Turns `list_changes` on.
 */
change_tracking_file: string | null, exclude: Array<string>, share_secrets: boolean,
/**
 * Lets the assistant write where code runs by itself, such as startup folders and git hooks.
 */
allow_autorun: boolean, };

export type FormsConfig = {
/**
 * The folder of form files.
 */
forms: string, };

export type HttpAccess = { url: string, token: string, };

export type HttpSettings = { address: string,
/**
 * The names by which clients reach this machine.
 */
hosts: Array<string>, certificate: string | null, private_key: string | null, };

export type HttpStatus = { settings: HttpSettings, listening: boolean, problem: string | null, };

export type Icon = "off" | "paused" | "local" | "connecting" | "connected" | "attention";

export type IndexProgress = { files_done: number, files_total: number, };

export type JsConfig = { profile: Profile,
/**
 * Holds `assets` and `workspace`. `None` is a folder of Hubport's for this share.
 */
workspace: string | null,
/**
 * The shares whose tools scripts may call.
 */
uses: Array<string>,
/**
 * The hosts that scripts of the automation profile may fetch from.
 */
fetch_hosts: Array<string>, };

export type Language = "de" | "en";

export type Occasion = "schedule" | "event" | "files" | "manual";

export type Outcome = "ok" | "refused" | "failed" | "started";

export type Pause = {
/**
 * `None` lasts until the owner resumes.
 */
until: string | null, };

export type Permission = "read-only" | "full";

export type Policy = { hub_url: string | null, proxy: string | null, shares: Array<Preset>,
/**
 * With the preset shares' folders. `None` allows all.
 */
allowed_folders: Array<string> | null, read_only: boolean, forbidden_connectors: Array<ConnectorKind>, forbid_http: boolean,
/**
 * Why the policy cannot be read. Nothing is shared meanwhile.
 */
problem: string | null, };

export type Preferences = { first_run_done: boolean, close_hint_shown: boolean,
/**
 * `None` until the owner, or the first run, has decided.
 */
autostart: boolean | null,
/**
 * `None` follows the system.
 */
language: string | null, };

export type Preset = { name: string, connector: ConnectorConfig, };

export type Preview = { entries: Array<PreviewEntry>, truncated: boolean, };

export type PreviewEntry = { path: string, is_folder: boolean, size: number, };

export type Problem = "policy-unreadable" | "connector-forbidden" | "settings-unreadable" | "keyring-unavailable" | "signed-out" | "bad-sign-in" | "proxy-unreachable" | "proxy-needs-sign-in" | "hub-unreachable" | "certificate-untrusted" | "wrapper-missing" | "folder-offline" | "folder-stalled" | "folder-denied" | "folder-forbidden" | "folder-blocked-by-macos" | "link-down" | "http-down";

export type Profile = "chat" | "automation";

export type Question = { id: number, share: string, tool: string, via: Via,
/**
 * As the client names itself.
 */
client: string, details: Array<Detail>,
/**
 * What "always allow" saves.
 */
allowance: Allowance,
/**
 * From then on the answer is no.
 */
expires: string, };

export type Replies = { view: View, close_window: null, quit: null, retry: null, reset_settings: null, sign_in: null, sign_out: null, choose_wrapper: null, forget_wrapper: null, set_proxy: null, set_autostart: null, set_language: null, finish_first_run: null, pick_folder: string | null, pick_file: string | null, inspect_folder: Candidate, share_folder: null, free_name: string, add_share: null, allow_tool: null, hide: null, update_share: null, remove_share: null, set_enabled: null, pause: null, resume: null, preview: Preview, test_call: TestCall, question: Asking | null, answer: null, set_approval: null, revoke_allowance: null, stop_command: null, automation: Automation, save_automation: number, remove_automation: null, enable_automation: null, run_automation: null, retry_automation: null, discard_failed: null, automation_runs: Array<Run>, try_script: RunOutput, client_config: string, is_socket_address: boolean, configure_http: null, enable_http: HttpAccess, renew_http_token: HttpAccess, disable_http: null, activity: Array<ActivityEntry>, diff: string | null, undo: null, undo_since: Array<number>, export_activity: number | null, doctor: Array<Check>, save_support_file: boolean, open_logs: null, open_wrapper_docs: null, open_macos_privacy: null, };

export type Request = { "name": "view", "arguments": Record<symbol, never> } | { "name": "close_window", "arguments": Record<symbol, never> } | { "name": "quit", "arguments": Record<symbol, never> } | { "name": "retry", "arguments": Record<symbol, never> } | { "name": "reset_settings", "arguments": Record<symbol, never> } | { "name": "sign_in", "arguments": { address: string, key: string, } } | { "name": "sign_out", "arguments": Record<symbol, never> } | { "name": "choose_wrapper", "arguments": Record<symbol, never> } | { "name": "forget_wrapper", "arguments": Record<symbol, never> } | { "name": "set_proxy", "arguments": { url: string | null, } } | { "name": "set_autostart", "arguments": { enabled: boolean, } } | { "name": "set_language", "arguments": { language: string | null, } } | { "name": "finish_first_run", "arguments": Record<symbol, never> } | { "name": "pick_folder", "arguments": Record<symbol, never> } | { "name": "pick_file", "arguments": Record<symbol, never> } | { "name": "inspect_folder", "arguments": { path: string, share: string | null, } } | { "name": "share_folder", "arguments": { share: string, path: string, } } | { "name": "free_name", "arguments": { wanted: string, } } | { "name": "add_share", "arguments": { share: string, config: ConnectorConfig, } } | { "name": "allow_tool", "arguments": { share: string, tool: string, allowed: boolean, } } | { "name": "hide", "arguments": { share: string, path: string, } } | { "name": "update_share", "arguments": { share: string, config: ConnectorConfig, } } | { "name": "remove_share", "arguments": { share: string, } } | { "name": "set_enabled", "arguments": { share: string, enabled: boolean, } } | { "name": "pause", "arguments": { for_an_hour: boolean, } } | { "name": "resume", "arguments": Record<symbol, never> } | { "name": "preview", "arguments": { share: string, folder: string, } } | { "name": "test_call", "arguments": { share: string, } } | { "name": "question", "arguments": Record<symbol, never> } | { "name": "answer", "arguments": { id: number, answer: Answer, } } | { "name": "set_approval", "arguments": { share: string, ask: boolean, only: Array<string> | null, } } | { "name": "revoke_allowance", "arguments": { share: string, digest: string, } } | { "name": "stop_command", "arguments": { share: string, id: string, } } | { "name": "automation", "arguments": { id: number, } } | { "name": "save_automation", "arguments": { id: number | null, automation: Automation, } } | { "name": "remove_automation", "arguments": { id: number, } } | { "name": "enable_automation", "arguments": { id: number, enabled: boolean, } } | { "name": "run_automation", "arguments": { id: number, } } | { "name": "retry_automation", "arguments": { id: number, } } | { "name": "discard_failed", "arguments": { id: number, } } | { "name": "automation_runs", "arguments": { id: number, } } | { "name": "try_script", "arguments": { share: string, code: string, profile: Profile, } } | { "name": "client_config", "arguments": { share: string, } } | { "name": "is_socket_address", "arguments": { text: string, } } | { "name": "configure_http", "arguments": { settings: HttpSettings, } } | { "name": "enable_http", "arguments": { share: string, } } | { "name": "renew_http_token", "arguments": { share: string, } } | { "name": "disable_http", "arguments": { share: string, } } | { "name": "activity", "arguments": { query: ActivityQuery, } } | { "name": "diff", "arguments": { id: number, } } | { "name": "undo", "arguments": { id: number, } } | { "name": "undo_since", "arguments": { share: string, since: string, } } | { "name": "export_activity", "arguments": { query: ActivityQuery, } } | { "name": "doctor", "arguments": Record<symbol, never> } | { "name": "save_support_file", "arguments": Record<symbol, never> } | { "name": "open_logs", "arguments": Record<symbol, never> } | { "name": "open_wrapper_docs", "arguments": Record<symbol, never> } | { "name": "open_macos_privacy", "arguments": Record<symbol, never> };

export type RootState = "ready" | "offline" | "stalled" | "denied" | "blocked-by-macos" | "forbidden";

export type RootStatus = {
/**
 * `None` for the primary folder.
 */
volume: string | null,
/**
 * As the owner spelled it.
 */
path: string, state: RootState, };

export type Run = { trigger: Occasion,
/**
 * The event's type and object, or the first of the files.
 */
subject: string | null, attempt: number, output: RunOutput, id: number, started: string, ended: string | null, outcome: RunOutcome, };

export type RunOutcome = "running" | "ok" | "failed" | "interrupted" | "loop";

export type RunOutput = {
/**
 * As JSON.
 */
result: string | null, logs: Array<string>, error: string | null, };

export type RunSummary = { id: number, started: string, ended: string | null, outcome: RunOutcome, };

export type RunningCommand = {
/**
 * Unique within its share.
 */
id: string,
/**
 * Its start, with invisible characters spelled out.
 */
command: string, since: string, in_background: boolean, };

export type SandboxConfig = {
/**
 * `None` is a folder of Hubport's for this share.
 */
workspace: string | null, allow_network: boolean, };

export type ShareActivity = { roots: Array<RootStatus>,
/**
 * `None` while no index is being built.
 */
indexing: IndexProgress | null,
/**
 * When a request last touched the share, to the minute.
 */
last_used: string | null,
/**
 * Commands and jobs that the owner can stop.
 */
running: Array<RunningCommand>,
/**
 * The names of the forms that can be used.
 */
forms: Array<string>, broken_forms: Array<BrokenForm>, };

export type ShareKind = {
/**
 * What a new share starts with.
 */
config: ConnectorConfig, tools: Array<ToolInfo>, forbidden: boolean,
/**
 * This system can never run it.
 */
unavailable: boolean, };

export type ShareState = "off" | "paused" | "local" | "connecting" | "connected" | "retrying" | "attention";

export type ShareStatus = { name: string, enabled: boolean,
/**
 * Preset by the policy: the owner can switch it, but not edit or remove it.
 */
managed: boolean, state: ShareState, cause: Cause | null,
/**
 * State and cause as an English sentence.
 */
detail: string, config: ConnectorConfig, approval: Approval, activity: ShareActivity, http_url: string | null, };

export type SignIn = { "state": "signed-out" } | { "state": "loading" } | { "state": "signed-in", url: string, from_environment: boolean, } | { "state": "keyring-unavailable", message: string, } | { "state": "invalid", message: string, };

export type Snapshot = { shares: Array<ShareStatus>, automations: Array<AutomationStatus>,
/**
 * Why the automations cannot be read. None runs meanwhile.
 */
automations_problem: string | null, sign_in: SignIn, wrapper: Wrapper, pause: Pause | null, proxy: string | null, http: HttpStatus, preferences: Preferences,
/**
 * Why the settings cannot be read. Nothing is shared meanwhile.
 */
settings_problem: string | null,
/**
 * The other fields show what is in force under it.
 */
policy: Policy, };

export type Subject = { "kind": "policy" } | { "kind": "settings" } | { "kind": "keyring" } | { "kind": "sign-in" } | { "kind": "proxy" } | { "kind": "hub" } | { "kind": "certificate" } | { "kind": "wrapper" } | { "kind": "folder", share: string, path: string, } | { "kind": "link", share: string, } | { "kind": "http" };

export type Summary = { icon: Icon, text: string, };

export type TestCall = { tools: Array<string>,
/**
 * The first paths that a listing gave; none if the share allows no listing.
 */
sample: Array<string>, milliseconds: number, };

export type ToolInfo = { name: string, needs: Permission,
/**
 * It changes or runs something, so approval covers it unless the owner picks the tools.
 */
acts: boolean, };

export type Trigger = { "kind": "every", seconds: number, } | { "kind": "cron", expression: string, } | { "kind": "event", share: string, type: string, } | { "kind": "files", share: string, pattern: string | null,
/**
 * The files that are there already count as created.
 */
existing: boolean, };

export type UndoError = { "code": "not-found", id: number, } | { "code": "not-undoable", id: number, } | { "code": "already-undone", id: number, } | { "code": "conflict", id: number, path: string, } | { "code": "in-use", path: string, } | { "code": "offline" } | { "code": "failed", cause: string, };

export type Verdict = "ok" | "skipped" | "failed";

export type Via = "hub" | "local" | "http" | "owner" | "script" | "automation";

export type View = { snapshot: Snapshot, summary: Summary, language: Language,
/**
 * As the system has it, which the owner may change outside Hubport.
 */
autostart: boolean, kinds: Array<ShareKind>, allowed_tools: { [key in string]: Array<string> }, system: "windows" | "macos" | "linux", version: string, };

export type Volume = { name: string, path: string, read_only: boolean, };

export type Wrapper = {
/**
 * The file that the owner picked.
 */
chosen: string | null,
/**
 * The file that links run.
 */
found: string | null, };
