//! The one path of a file, in the form that people write.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

/// The absolute path of something that exists, with its links followed where the volume can say what they lead to.
///
/// Unlike [`fs::canonicalize`], it gives `C:\game` and not `\\?\C:\game`, and it works on the RAM disks and virtual
/// drives of which Windows knows no final path.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = or_absolute(fs::canonicalize(path), path)?;
    // Windows takes some plain paths for others, as it does one that ends in a dot. Those keep their prefix.
    let is_same = |plain: &String| path::absolute(plain).is_ok_and(|taken| taken.as_os_str() == plain.as_str());
    Ok(real.to_str().and_then(without_prefix).filter(is_same).map_or(real, PathBuf::from))
}

fn or_absolute(canonical: io::Result<PathBuf>, path: &Path) -> io::Result<PathBuf> {
    canonical.or_else(|error| if path.exists() { path::absolute(path) } else { Err(error) })
}

/// The usual spelling of one of Windows' verbatim paths.
fn without_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.as_bytes() {
        [_, b':', b'\\', ..] => Some(rest.into()),
        _ => rest.strip_prefix(r"UNC\").map(|share| format!(r"\\{share}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_lose_the_verbatim_prefix_and_a_volume_with_no_letter_keeps_it() {
        assert_eq!(without_prefix(r"\\?\C:\game\audio").unwrap(), r"C:\game\audio");
        assert_eq!(without_prefix(r"\\?\UNC\nas\sound\game").unwrap(), r"\\nas\sound\game");
        assert_eq!(without_prefix(r"\\?\Volume{26a21bda-a627-11d7-9931-806e6f6e6963}\game"), None);
        assert_eq!(without_prefix("/home/game"), None);
    }

    #[test]
    fn a_volume_that_knows_no_final_paths_still_opens() {
        // `ERROR_INVALID_FUNCTION`, which a RAM disk gives.
        let (folder, refusal) = (tempfile::tempdir().unwrap(), || Err(io::Error::from_raw_os_error(1)));
        assert_eq!(or_absolute(refusal(), folder.path()).unwrap(), folder.path());
        assert!(or_absolute(refusal(), &folder.path().join("missing")).is_err());
    }

    #[test]
    fn two_spellings_give_one_path_that_can_be_shown() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("audio")).unwrap();
        let real = real_path(folder.path()).unwrap();
        assert_eq!(real_path(&folder.path().join("audio/..")).unwrap(), real);
        assert!(!real.to_string_lossy().contains('?'), "{}", real.display());
    }
}
