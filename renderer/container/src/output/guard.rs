//! Which files an output may replace.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// The kinds of file that vgeo writes under a name of the user's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A `.vgeo`, of any version.
    Container,
    /// A picture.
    Png,
    /// A depth buffer.
    Exr,
    /// A mesh.
    Ply,
    /// A mesh.
    Glb,
    /// A table of what parts, meshes or materials cost.
    Costs,
    /// A trace in Chrome's format.
    Trace,
    /// A drawing of sections, as SVG or DXF.
    Outlines,
    /// A world's plan.
    Plan,
}

impl FileKind {
    /// Refuses what [`check_writable`] does, and a file whose content is of another kind. An empty file is of any kind.
    pub fn check(self, output: &Path) -> io::Result<()> {
        check_writable(output)?;
        let (signatures, name): (&[&[u8]], _) = match self {
            Self::Container => (&[&crate::header::MAGIC], "a vgeo container"),
            Self::Png => (&[b"\x89PNG\r\n\x1a\n"], "a PNG picture"),
            Self::Exr => (&[b"\x76\x2f\x31\x01"], "an OpenEXR picture"),
            Self::Ply => (&[b"ply\n", b"ply\r"], "a PLY mesh"),
            Self::Glb => (&[b"glTF"], "a GLB model"),
            Self::Costs => (&[b"name,of,"], "a table of vgeo's"),
            Self::Trace => (&[b"{\"traceE"], "a trace"),
            Self::Outlines => (&[b"<!--vgeo", b"999\nvgeo"], "a drawing of vgeo's"),
            Self::Plan => (&[b"# vgeo p"], "a plan"),
        };
        let mut start = Vec::new();
        if output.exists() {
            File::open(output)?.take(8).read_to_end(&mut start)?;
        }
        if start.is_empty() || signatures.iter().any(|signature| start.starts_with(signature)) {
            return Ok(());
        }
        Err(io::Error::other(format!("it exists and is not {name}, so remove it or choose another name")))
    }
}

/// Refuses an output that exists and is read-only, or is no plain file. A rename would replace either.
pub fn check_writable(output: &Path) -> io::Result<()> {
    let Ok(found) = fs::metadata(output) else { return Ok(()) };
    if !found.is_file() {
        return Err(io::Error::other("it exists and is not a plain file"));
    }
    // The system lets an administrator open anything, and the mode says nothing of whose file it is.
    let is_denied = |error: io::Error| error.kind() == ErrorKind::PermissionDenied;
    if found.permissions().readonly() || File::options().write(true).open(output).is_err_and(is_denied) {
        let why = "it is read-only, so make it writable or choose another name";
        return Err(io::Error::new(ErrorKind::PermissionDenied, why));
    }
    Ok(())
}

/// Refuses an output that is the same file as one of `inputs`, by whatever spelling or link.
pub fn refuse_inputs(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<()> {
    // Comparing opens both, and opening a pipe would wait.
    let is_output = |input: &Path| {
        output.is_file() && input.is_file() && same_file::is_same_file(input, output).is_ok_and(|same| same)
    };
    match inputs.into_iter().find(|input| is_output(input.as_ref())) {
        Some(input) => Err(io::Error::other(format!(
            "it would overwrite an input, {}, so choose another name",
            input.as_ref().display()
        ))),
        None => Ok(()),
    }
}
