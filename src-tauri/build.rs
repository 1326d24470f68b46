use tauri_build::{AppManifest, Attributes};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Naming the command puts it under the capability file's control.
    let manifest = AppManifest::new().commands(&["request"]);
    Ok(tauri_build::try_build(Attributes::new().app_manifest(manifest))?)
}
