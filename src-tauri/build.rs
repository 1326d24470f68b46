use tauri_build::{AppManifest, Attributes, WindowsAttributes};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Naming the command puts it under the capability file's control.
    let manifest = AppManifest::new().commands(&["request"]);
    let windows = WindowsAttributes::new()
        .app_manifest(include_str!("../installer/windows/program.manifest"));
    Ok(tauri_build::try_build(
        Attributes::new().app_manifest(manifest).windows_attributes(windows),
    )?)
}
