use std::path::Path;
use std::process::ExitCode;

use hubport_connectors::BrokenForm;
use hubport_engine::{
    Check, Home, Subject, Verdict, current_snapshot, run_doctor, write_support_file,
};
use serde_json::{Value, json};

use crate::terminal::{plain, print, print_table, tell, text};

pub fn show(home: &Home, json: bool) -> anyhow::Result<()> {
    let snapshot = readable_snapshot(home)?;
    let shares = snapshot["shares"].as_array().into_iter().flatten();
    if json {
        let fields = ["name", "enabled", "state", "detail", "http_url"];
        let pick = |share: &Value| {
            let of_forms = ["forms", "broken_forms"].map(|name| (name, &share["activity"][name]));
            let of_forms = of_forms.into_iter().filter(|_| share["config"]["kind"] == "forms");
            let all = fields.map(|name| (name, &share[name])).into_iter().chain(of_forms);
            let all = all.chain([("commands", &share["activity"]["running"])]);
            all.map(|(name, value)| (name, value.clone())).collect()
        };
        let shares: Vec<Value> = shares.map(pick).collect();
        let status =
            json!({"running": snapshot["running"], "pause": snapshot["pause"], "shares": shares});
        return Ok(print(format_args!("{status:#}"))?);
    }
    let row =
        |share: &Value| ["name", "state", "detail", "http_url"].map(|name| text(&share[name]));
    let rows: Vec<_> = shares.clone().map(row).collect();
    if rows.is_empty() {
        print("No shares yet. Add one with `hubport share add NAME filesystem --path DIR`.")?;
    }
    print_table(&rows)?;
    for share in shares {
        let broken = serde_json::from_value(share["activity"]["broken_forms"].clone());
        for form in broken.unwrap_or_else(|_| Vec::<BrokenForm>::new()) {
            print(plain(&format!("{}: {form}", text(&share["name"]))))?;
        }
    }
    let automations = snapshot["automations"].as_array().into_iter().flatten();
    for ailing in automations.filter(|it| !it["cause"].is_null()) {
        let [name, detail] = ["name", "detail"].map(|field| text(&ailing[field]));
        print(plain(&format!("Automation {name}: {detail}")))?;
    }
    if let Some(pause) = snapshot["pause"].as_object() {
        let until = pause["until"].as_str().and_then(|until| until.parse::<jiff::Timestamp>().ok());
        match until.map(|until| jiff::tz::TimeZone::system().to_datetime(until)) {
            Some(until) => print(format_args!("Paused until {}.", until.strftime("%F %R")))?,
            None => print("Paused until `hubport resume`.")?,
        }
    }
    if let Some(problem) = snapshot["http"]["problem"].as_str() {
        tell(problem);
    }
    Ok(())
}

/// An unreadable policy or settings file is an error, never an empty list of shares.
pub fn readable_snapshot(home: &Home) -> anyhow::Result<Value> {
    let snapshot = current_snapshot(home)?;
    match snapshot["policy"]["problem"].as_str().or(snapshot["settings_problem"].as_str()) {
        Some(problem) => anyhow::bail!("{problem}"),
        None => Ok(snapshot),
    }
}

pub fn doctor(home: &Home, json: bool, support_file: Option<&Path>) -> anyhow::Result<ExitCode> {
    let checks = run_doctor(home)?;
    if json {
        print(serde_json::to_string_pretty(&checks)?)?;
    } else {
        print_table(&checks.iter().map(row).collect::<Vec<_>>())?;
    }
    if let Some(path) = support_file {
        write_support_file(home, current_snapshot(home)?, &checks, path)?;
    }
    let failed = checks.iter().any(|check| check.verdict == Verdict::Failed);
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn row(check: &Check) -> [String; 3] {
    let verdict = match check.verdict {
        Verdict::Ok => "ok",
        Verdict::Skipped => "skipped",
        Verdict::Failed => "FAILED",
    };
    let subject = match &check.subject {
        Subject::Policy => "Policy",
        Subject::Settings => "Settings",
        Subject::Keyring => "Keyring",
        Subject::SignIn => "Sign-in",
        Subject::Proxy => "Proxy",
        Subject::Hub => "Hub",
        Subject::Certificate => "Certificate",
        Subject::Wrapper => "Wrapper",
        Subject::Folder { share, .. } => &format!("Folder of {share}"),
        Subject::Link { share } => &format!("Link of {share}"),
        Subject::Http => "HTTP",
    };
    [verdict, subject, &check.detail].map(str::to_owned)
}
