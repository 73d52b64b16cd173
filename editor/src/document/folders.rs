//! The letter case of folders. Windows and macOS take `SFX` and `sfx` for one folder, which can have only one name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use audiograph_compiler::edit::Renames;
use audiograph_compiler::{on_disk, spelling_on_disk};

use super::Outcome;

/// The folders that a file is in, from the outermost.
fn folders_of(file: &str) -> impl Iterator<Item = &str> {
    file.match_indices('/').map(|(end, _)| &file[..end])
}

/// Refuses moves that would give a folder two spellings. `files` are those of the project before the moves.
pub fn check_spellings<'a>(renames: &'a Renames, files: impl Iterator<Item = &'a str>) -> Outcome {
    let moved = renames.values().map(|file| &**file);
    let wanted: BTreeMap<_, _> = moved.clone().flat_map(folders_of).map(|it| (it.to_lowercase(), it)).collect();
    for file in files.filter(|file| !renames.contains_key(*file)).chain(moved) {
        for folder in folders_of(file) {
            if let Some(other) = wanted.get(&folder.to_lowercase()).filter(|other| **other != folder) {
                return Err(format!(
                    "Windows and macOS take {other:?} and {folder:?} for one folder. Move {file:?} as well."
                ));
            }
        }
    }
    Ok(())
}

/// Gives the folders of `files` the letter case that those names have. Moving a file does not, where case is ignored.
pub fn respell<'a>(root: &Path, files: impl Iterator<Item = &'a str>) -> Outcome {
    for folder in BTreeSet::from_iter(files.flat_map(folders_of)) {
        let (outer, leaf) = folder.rsplit_once('/').unwrap_or(("", folder));
        if let Some(found) = spelling_on_disk(root, outer, leaf).filter(|found| found != leaf) {
            let outer = on_disk(root, outer);
            let (from, aside) = (on_disk(&outer, &found), outer.join(format!("{leaf}.moving")));
            // Some file systems do nothing when asked to change only the case.
            let renamed = fs::rename(&from, &aside)
                .and_then(|()| fs::rename(&aside, outer.join(leaf)).inspect_err(|_| _ = fs::rename(&aside, &from)));
            renamed.map_err(|why| format!("The folder {found} was not renamed to {leaf}: {why}"))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_whose_files_stayed_where_they_were_takes_its_new_letter_case() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("SFX/Guns")).unwrap();
        fs::write(root.path().join("SFX/Guns/a.wav"), "a").unwrap();
        respell(root.path(), ["sfx/guns/a.wav"].into_iter()).unwrap();
        let names =
            |folder| Vec::from_iter(fs::read_dir(root.path().join(folder)).unwrap().flatten().map(|it| it.file_name()));
        assert_eq!([names(""), names("sfx"), names("sfx/guns")], [["sfx"], ["guns"], ["a.wav"]]);
    }
}
