//! Copies of skills as their sources had them, from which a later update tells local edits.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use skills_core::Digest;
use tempfile::NamedTempFile;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{files::Files, package::Package, source::Source, tree::archive, version::Version};

/// The copies in a cache folder. Without such a folder, there are none.
#[derive(Clone, Copy)]
pub(crate) struct Originals<'a>(pub(crate) Option<&'a Path>);

/// A copy that is yet to be written.
#[derive(Clone, Debug)]
pub(crate) struct Original {
    path: PathBuf,
    files: Files,
}

impl Originals<'_> {
    /// The files of this version, unless their copy is missing or damaged.
    pub(crate) fn read(self, source: &Source, version: &Version) -> Option<Files> {
        let tree = archive::open(&self.path(source, version)?).ok()?;
        Package::read_installed(&tree).ok()
    }

    /// Whether this version was ever installed from that source.
    pub(crate) fn has(self, source: &Source, version: &Version) -> bool {
        self.path(source, version).is_some_and(|path| path.is_file())
    }

    pub(crate) fn prepare(
        self,
        source: &Source,
        version: &Version,
        files: Files,
    ) -> Option<Original> {
        Some(Original { path: self.path(source, version)?, files })
    }

    fn path(self, source: &Source, version: &Version) -> Option<PathBuf> {
        let folder = self.0?.join("originals").join(Digest::of(source.place()).to_string());
        Some(folder.join(version.file_stem()? + ".zip"))
    }
}

impl Original {
    pub(crate) fn write(&self) -> io::Result<()> {
        let folder = self.path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut zip = ZipWriter::new(NamedTempFile::new_in(folder)?);
        for (name, file) in &self.files {
            let options = SimpleFileOptions::default()
                .compression_method(CompressionMethod::Stored)
                .unix_permissions(if file.is_executable { 0o755 } else { 0o644 });
            zip.start_file(name, options)?;
            zip.write_all(&file.bytes)?;
        }
        zip.finish()?.persist(&self.path)?;
        Ok(())
    }
}
