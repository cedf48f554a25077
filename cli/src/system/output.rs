//! Files that are replaced whole or not at all, and standard output.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A file to be written. Whenever the process dies, it holds the old content or the new.
pub struct Output {
    /// As the user spelled it.
    name: PathBuf,
    /// Past any symbolic link, which stays.
    path: PathBuf,
}

impl Output {
    /// Checks, before any long work, that `name` can be written and is none of the files to `keep`.
    pub fn new(name: &Path, keep: &[&Path]) -> Result<Self> {
        let output = Self { name: name.to_owned(), path: resolved(name) };
        let check = || {
            ensure!(name != Path::new("-"), "give the name of a file");
            ensure!(!output.path.is_dir(), "it is a folder");
            let in_use = keep.iter().any(|other| resolved(other) == output.path);
            ensure!(!in_use || output.is_device(), "this run uses that file for something else");
            if !output.is_device() {
                output.temporary()?;
            }
            Ok(())
        };
        check().with_context(|| output.failure())?;
        Ok(output)
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Replaces the file by what `content` writes.
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let write = || -> Result<()> {
            if self.is_device() {
                return buffered(File::options().write(true).open(&self.name)?, content);
            }
            let temporary = self.temporary()?;
            buffered(temporary.as_file(), content)?;
            temporary.as_file().sync_all()?;
            temporary.persist(&self.path)?;
            // Makes the new name outlast a power cut. Not every file system can sync a folder.
            let _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
            Ok(())
        };
        write().with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.name.display())
    }

    /// Such as `/dev/null` or a pipe, which must be written to and never replaced.
    fn is_device(&self) -> bool {
        fs::metadata(&self.name).is_ok_and(|metadata| !metadata.is_file())
    }

    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// A new file beside the output, with the output's permissions.
    fn temporary(&self) -> io::Result<NamedTempFile> {
        let create = |path: &Path| File::create_new(path);
        let temporary = tempfile::Builder::new().prefix(".dbmf-").make_in(self.folder(), create)?;
        if let Ok(old) = fs::metadata(&self.path) {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(temporary)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// One spelling for each file, whether it exists yet or not.
fn resolved(path: &Path) -> PathBuf {
    let to_be = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(to_be).unwrap_or_else(|| path.to_owned())
}

fn buffered(file: impl Write, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut writer = BufWriter::with_capacity(64 << 10, file);
    content(&mut writer)?;
    Ok(writer.flush()?)
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}
