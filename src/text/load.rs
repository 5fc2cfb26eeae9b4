//! The contents of a file, text or bitcode, as the source that the reader takes.

use std::process::Command;
use std::time::Duration;

use super::quoting::escape_stray_bytes;
use crate::{Error, toolchain};

/// The first bytes of plain bitcode, and of bitcode in Apple's wrapper.
const BITCODE: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

pub const BINARY: &str = "this is a binary file, not LLVM IR in UTF-8 text or bitcode";

/// Bitcode goes through `llvm-dis`.
pub fn source_of(origin: &str, mut bytes: Vec<u8>) -> Result<String, Error> {
    if BITCODE.iter().any(|magic| bytes.starts_with(magic)) {
        let disassemble = |tool| toolchain::output(&mut Command::new(tool), &bytes, Duration::from_secs(600));
        let text = toolchain::find("llvm-dis").and_then(disassemble);
        bytes = text.map_err(|cause| Error::new(format_args!("{origin}:1:1: cannot read this bitcode: {cause}")))?;
    }
    // Object files, archives and UTF-16 all have a zero early on. A huge one is refused at once.
    if bytes.iter().take(16).any(|&byte| byte == 0) {
        let head = String::from_utf8_lossy(&bytes[..bytes.len().min(16)]);
        return Err(Error::at(origin, &head, 0, BINARY));
    }
    Ok(escape_stray_bytes(bytes))
}
