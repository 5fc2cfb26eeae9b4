//! Input and output for every subcommand. The path `-` is standard input or output.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, RawFd};
use std::path::{Path, PathBuf};

use crate::ir::Function;
use crate::{Error, Module};

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn origin(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = if is_standard(path) { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    read.map_err(|cause| Error::new(format_args!("cannot read {}: {cause}", origin(path))))
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&read_bytes(path)?).into_owned())
}

/// Reads text or bitcode, and verifies it.
pub fn read_module(path: &Path) -> Result<Module, Error> {
    crate::read(&origin(path), read_bytes(path)?)
}

/// The definition that a user names, with or without its `@` and quotes.
pub fn function<'m>(module: &'m Module, name: &str) -> Result<&'m Function, Error> {
    let wanted = name.strip_prefix('@').unwrap_or(name).trim_matches('"');
    let found = module.functions.iter().find(|func| func.name().trim_matches('"') == wanted);
    found.ok_or_else(|| Error::new(format_args!("{} defines no function @{wanted}", module.ctx.origin)))
}

type Output = dyn Write + Send;

/// Replaces a file atomically, or leaves it untouched. A closed pipe is no error.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    write_with(path, |out| out.write_all(contents.as_ref()))
}

/// Like [`write`], for contents that come in pieces.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<(), Error> {
    let written = if is_standard(path) {
        fill(&mut io::stdout()).and_then(|()| io::stdout().flush())
    } else {
        replace(path, fill)
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let place = if is_standard(path) { Path::new("<stdout>") } else { path };
            Err(Error::new(format_args!("cannot write {}: {cause}", place.display())))
        }
        _ => Ok(()),
    }
}

/// Writes a result to standard output.
pub fn print(contents: impl AsRef<[u8]>) -> Result<(), Error> {
    write(Path::new("-"), contents)
}

/// Writes a line to standard error, which may be closed.
pub fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// What a path stands for, once its symbolic links are followed.
enum Target {
    /// It need not exist.
    File(PathBuf),
    /// One of our own open files, as `/dev/stdout` is.
    Descriptor(RawFd),
}

fn target(path: &Path) -> io::Result<Target> {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let descriptors = fs::canonicalize("/dev/fd").ok();
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
        let number = path.file_name().and_then(|name| name.to_str()?.parse().ok());
        if let Some(number) = number.filter(|_| descriptors.as_ref() == Some(&folder)) {
            return fs::metadata(&path).map(|_| Target::Descriptor(number));
        }
        let Ok(next) = fs::read_link(&path) else { return Ok(Target::File(path)) };
        path = folder.join(next);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn replace(path: &Path, fill: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe is written to, and stays what it is.
        return fill(&mut fs::File::create(path)?);
    }
    let path = match target(path)? {
        Target::File(path) => path,
        // Others may write to it before and after us, so it keeps its contents and its position.
        Target::Descriptor(number) => {
            // SAFETY: `target` saw that it is open, and eggvn closes no descriptor that it inherits.
            let open = unsafe { BorrowedFd::borrow_raw(number) };
            return fill(&mut fs::File::from(open.try_clone_to_owned()?));
        }
    };
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new().prefix(".eggvn-").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file_mut())?;
    new.persist(&path).map(drop).map_err(|failure| failure.error)
}
