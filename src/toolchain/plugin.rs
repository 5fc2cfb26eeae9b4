//! Builds the C++ side of the pass plugin, once for each LLVM, and keeps it in the user's cache.
//!
//! A plugin fits only the LLVM whose headers it was built with, so eggvn carries its source.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::Error;

const SOURCES: [(&str, &str); 3] = [
    ("plugin.cpp", include_str!("../../plugin/plugin.cpp")),
    ("excerpt.h", include_str!("../../plugin/excerpt.h")),
    ("server.h", include_str!("../../plugin/server.h")),
];
const TIMEOUT: Duration = Duration::from_secs(600);

/// The plugin for the LLVM that `tool`, its `opt` or its `clang`, belongs to. It runs this very program.
pub fn path(tool: &Path) -> Result<PathBuf, Error> {
    let config = super::beside(tool, "llvm-config")?;
    let ask = |question| super::output(Command::new(&config).arg(question), &[], TIMEOUT);
    let (version, flags) = (ask("--version")?, ask("--cxxflags")?);
    let (version, flags) = (String::from_utf8_lossy(&version), String::from_utf8_lossy(&flags));
    let failed = |cause: io::Error| Error::new(format_args!("cannot build the plugin: {cause}"));
    let eggvn = std::env::current_exe().map_err(failed)?;

    let mut key = DefaultHasher::new();
    (SOURCES, &version, &flags, &eggvn).hash(&mut key);
    let cache = super::cache_folder("plugin").ok_or_else(|| Error::new("the plugin needs HOME or XDG_CACHE_HOME"))?;
    let plugin = cache.join(format!("eggvn-{}-{:016x}.so", version.trim(), key.finish()));
    if plugin.exists() {
        return Ok(plugin);
    }
    // The jobs of a parallel build all ask at once. One builds, and the others wait for it.
    let lock = fs::create_dir_all(&cache).and_then(|()| File::create(cache.join("lock")));
    let _lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(failed)?;
    if !plugin.exists() {
        let sources = write_sources(&cache, &eggvn).map_err(failed)?;
        compile(tool, &flags, sources.path())?;
        fs::rename(sources.path().join("plugin.so"), &plugin).map_err(failed)?;
    }
    Ok(plugin)
}

fn write_sources(cache: &Path, eggvn: &Path) -> io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir_in(cache)?;
    for (name, text) in SOURCES {
        fs::write(folder.path().join(name), text)?;
    }
    let escaped: String = eggvn.as_os_str().as_encoded_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
    fs::write(folder.path().join("path.h"), format!("constexpr char EggvnPath[] = \"{escaped}\";\n"))?;
    Ok(folder)
}

fn compile(tool: &Path, flags: &str, folder: &Path) -> Result<(), Error> {
    let mut compiler = Command::new(super::beside(tool, "clang++").or_else(|_| super::find("c++"))?);
    compiler.current_dir(folder).args(flags.split_whitespace());
    compiler.args(["-O1", "-w", "-Wfatal-errors", "-fPIC", "-shared", "plugin.cpp", "-o", "plugin.so"]);
    let needs = "It needs LLVM 19 or later with its headers, which Debian has in llvm-N-dev";
    match super::output(&mut compiler, &[], TIMEOUT) {
        Ok(_) => Ok(()),
        Err(cause) => Err(Error::new(format_args!("cannot build the plugin: {cause}\n{needs}"))),
    }
}
