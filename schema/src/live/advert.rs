//! How tools find the games on this machine.
//!
//! A game listens on any free port, and writes that port into a file that it keeps locked. The lock goes with the
//! process, so a tool never connects to a port that a crashed game left behind for some other program.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
};

use super::{Game, MAX_HELLO_BYTES, encode, read_frame};

const EXTENSION: &str = "game";

/// The folder in which this user's games announce themselves: `AUDIOGRAPH_LINK_DIR`, if that is set.
pub fn default_directory() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("AUDIOGRAPH_LINK_DIR").unwrap_or_else(|| {
        // A game started by a launcher often has another TMPDIR or XDG_RUNTIME_DIR than the editor, but the same home.
        let home = variable("LOCALAPPDATA").or_else(|| variable("HOME").map(|home| home.join(".cache")));
        home.unwrap_or_else(env::temp_dir).join("audiograph").join("games")
    })
}

/// A game's announcement, which lasts until this is dropped or the process ends.
#[derive(Debug)]
pub struct Advert {
    path: PathBuf,
    _lock: File,
}

impl Advert {
    /// Announces `game`, with the token that it asks for. Only this user can read the file.
    pub fn publish(directory: &Path, game: &Game, token: &str) -> io::Result<Self> {
        fs::create_dir_all(directory)?;
        let port = game.address.rsplit(':').next().unwrap_or_default();
        let draft = directory.join(format!("{}-{port}.draft", game.pid));
        // A file that is there already would keep its own permissions.
        let _ = fs::remove_file(&draft);
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).write(true).create_new(true).open(&draft)?;
        file.write_all(&encode(&(game, token)).map_err(io::Error::other)?)?;
        // Shared, since on Windows an exclusive lock would keep tools from reading.
        file.lock_shared()?;
        let path = draft.with_extension(EXTENSION);
        fs::rename(draft, &path)?;
        Ok(Self { path, _lock: file })
    }
}

impl Drop for Advert {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The running games that are announced in `directory`, newest first, each with its token.
pub fn find_games(directory: &Path) -> Vec<(Game, String)> {
    let files = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut found: Vec<_> = files
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == EXTENSION))
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, read_if_alive(&entry.path())?)))
        .collect();
    found.sort_by_key(|(written, _)| std::cmp::Reverse(*written));
    found.into_iter().map(|(_, game)| game).collect()
}

fn read_if_alive(path: &Path) -> Option<(Game, String)> {
    let file = File::open(path).ok()?;
    let (game, token): (Game, String) = read_frame(&mut (&file).take(MAX_HELLO_BYTES as u64), MAX_HELLO_BYTES).ok()?;
    if file.try_lock().is_ok() {
        let _ = fs::remove_file(path);
        return None;
    }
    // Whatever the file says, discovery never leads off this machine.
    game.address.parse::<SocketAddr>().ok()?.ip().is_loopback().then_some((game, token))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game(address: &str) -> Game {
        Game { name: "quest".into(), project: "q".into(), pid: 7, address: address.into() }
    }

    #[test]
    fn a_game_is_found_while_its_advert_lives() {
        let folder = tempfile::tempdir().unwrap();
        let advert = Advert::publish(folder.path(), &game("127.0.0.1:5"), "word").unwrap();
        assert_eq!(find_games(folder.path()), [(game("127.0.0.1:5"), "word".to_owned())]);
        drop(advert);
        assert_eq!(find_games(folder.path()), []);
    }

    #[test]
    fn the_advert_of_a_crashed_game_is_cleared_away_and_other_files_are_not() {
        let folder = tempfile::tempdir().unwrap();
        let (stale, other) = (folder.path().join("7-5.game"), folder.path().join("saved.game"));
        fs::write(&stale, encode(&(game("127.0.0.1:5"), "")).unwrap()).unwrap();
        fs::write(&other, "level 3").unwrap();
        assert_eq!(find_games(folder.path()), []);
        assert!(!stale.exists() && other.exists());
    }

    #[test]
    fn an_advert_for_another_host_is_ignored() {
        let folder = tempfile::tempdir().unwrap();
        let _advert = Advert::publish(folder.path(), &game("192.0.2.1:5"), "").unwrap();
        assert_eq!(find_games(folder.path()), []);
    }
}
