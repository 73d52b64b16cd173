//! A small project to start from.

pub(crate) mod sounds;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::syntax::quote;
use crate::{Diagnostic, source_files};

/// Makes a project in `folder`: a mix, three events, their sounds and a scene. It overwrites nothing.
pub fn create(folder: &Path) -> Result<(), Diagnostic> {
    let name = std::path::absolute(folder).ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let project = include_str!("project.ron").replace("NAME", &quote(&name.unwrap_or_default()));
    let files: [(_, Vec<u8>); _] = [
        ("audio/coin.wav", sounds::coin()),
        ("audio/step_1.wav", sounds::step(1)),
        ("audio/step_2.wav", sounds::step(2)),
        ("audio/step_3.wav", sounds::step(3)),
        ("audio/theme.wav", sounds::theme()),
        ("scenes/demo.ron", include_str!("scene.ron").into()),
        ("events.audiograph", include_str!("events.ron").into()),
        ("project.audiograph", project.into()),
    ];
    let sources = source_files(folder);
    let in_the_way = files.iter().map(|(path, _)| *path).find(|path| folder.join(path).symlink_metadata().is_ok());
    if let Some(path) = sources.first().map(|path| path.as_str()).or(in_the_way) {
        let error = Diagnostic::error(format!("{} exists already", folder.join(path).display()));
        return Err(error.hint("choose a folder that holds no project".to_owned()));
    }
    // A repository that has its own rules keeps them.
    let attributes = Some((".gitattributes", include_str!("gitattributes").into()));
    let attributes = attributes.filter(|(path, _)| folder.join(path).symlink_metadata().is_err());
    for (path, bytes) in files.into_iter().chain(attributes) {
        let path = folder.join(path);
        let write = || -> io::Result<()> {
            crate::atomic::make_parent(&path)?;
            File::create_new(&path)?.write_all(&bytes)
        };
        write().map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", path.display())))?;
    }
    Ok(())
}
