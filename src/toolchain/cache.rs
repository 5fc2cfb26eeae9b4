//! Where eggvn keeps what it can work out again.

use std::env;
use std::path::PathBuf;

/// The folder for `topic` in the user's cache, which need not exist yet.
pub fn cache_folder(topic: &str) -> Option<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let cache = named.or_else(|| Some(env::home_dir()?.join(".cache")))?;
    Some(cache.join("eggvn").join(topic))
}
