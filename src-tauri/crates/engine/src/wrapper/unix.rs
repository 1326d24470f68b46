use std::env;
use std::path::PathBuf;

pub fn usual_folders() -> Vec<PathBuf> {
    let in_home = [".local/bin", "bin", "go/bin"];
    let in_home = env::home_dir().into_iter().flat_map(|home| in_home.map(|name| home.join(name)));
    in_home.chain(["/usr/local/bin", "/opt/homebrew/bin", "/usr/bin"].map(PathBuf::from)).collect()
}
