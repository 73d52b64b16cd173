//! Noticing that a project has changed on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use notify::{Config, ErrorKind, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::Session;
use crate::files::{Entry, Files, on_disk, real_path};
use crate::glob::normalise;

/// A save is several events. They count as over after this much quiet.
const QUIET: Duration = Duration::from_millis(10);
/// A long export or checkout is reported this often while it lasts.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// How often it makes sure that the folder is still the one being watched; and how often it polls, where it must.
const PATROL: Duration = Duration::from_secs(1);

enum Signal {
    Changed(Changes),
    /// The system will not report every change from now on.
    Deaf,
    /// Folders outside the project that it reads from.
    Follow(BTreeSet<String>),
    Stop,
}

/// Where a [`Watcher`] saw something change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Files and folders, from the project's folder.
    pub(crate) paths: BTreeSet<String>,
    /// Set when anything else may have changed too.
    pub(crate) is_partial: bool,
}

impl Changes {
    /// Anything may have changed.
    pub fn anywhere() -> Self {
        Self { paths: BTreeSet::new(), is_partial: true }
    }

    /// Adds the changes of a later report.
    pub fn merge(&mut self, later: Self) {
        self.paths.extend(later.paths);
        self.is_partial |= later.is_partial;
    }
}

/// Watches a project's folder until it is dropped.
///
/// It says only where to look: [`Session::catch_up`](crate::Session::catch_up) finds out what happened. So atomic saves,
/// renamed folders, lost events and a folder that is removed and made again all need no care.
pub struct Watcher {
    signals: Sender<Signal>,
}

impl Watcher {
    /// Calls `on_change`, on a thread of its own, after each burst of changes. Hidden files and folders do not count.
    ///
    /// It polls if the system cannot report changes, or if `$AUDIOGRAPH_POLL` is set, as a network drive may need.
    pub fn new(folder: impl AsRef<Path>, on_change: impl Fn(Changes) + Send + 'static) -> io::Result<Self> {
        let (signals, received) = mpsc::channel();
        let polls = env::var_os("AUDIOGRAPH_POLL").is_some_and(|value| !value.is_empty());
        let root = real_path(folder.as_ref())?;
        let mut project = Folders::new(&[""], RecursiveMode::Recursive);
        project.start(&root, &signals, polls)?;
        let outside = Folders::new(&[], RecursiveMode::NonRecursive);
        let mut watch = Watch { root, signals: signals.clone(), polls, project, outside };
        thread::Builder::new().name("audiograph-watch".into()).spawn(move || watch.run(&received, &on_change))?;
        Ok(Self { signals })
    }

    /// Also watches where the last compile of `session` looked outside the project, as with `../`.
    pub fn follow(&self, session: &Session) {
        let folders = session.files.outside_folders();
        if !folders.is_empty() {
            self.signals.send(Signal::Follow(folders)).ok();
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.signals.send(Signal::Stop).ok();
    }
}

struct Watch {
    root: PathBuf,
    signals: Sender<Signal>,
    polls: bool,
    project: Folders,
    outside: Folders,
}

/// Some folders, and the system's watch on them.
struct Folders {
    /// Each one's name from the project's folder, and which folder that was when the watch began.
    identities: BTreeMap<String, Option<Identity>>,
    mode: RecursiveMode,
    backend: Option<Box<dyn notify::Watcher + Send>>,
}

impl Folders {
    fn new(names: &[&str], mode: RecursiveMode) -> Self {
        Self { identities: names.iter().map(|name| ((*name).to_owned(), None)).collect(), mode, backend: None }
    }

    /// Whether one has been made, removed or replaced since the watch began.
    fn are_replaced(&self, root: &Path) -> bool {
        self.identities.iter().any(|(name, known)| identity(&on_disk(root, name)) != *known)
    }

    fn start(&mut self, root: &Path, signals: &Sender<Signal>, polls: bool) -> io::Result<()> {
        self.backend = None;
        let mut names = BTreeMap::new();
        for (name, known) in &mut self.identities {
            let path = on_disk(root, name);
            *known = identity(&path);
            names.extend(real_path(&path).map(|real| (real, name.clone())));
        }
        if names.is_empty() {
            return Ok(());
        }
        let handler = || {
            let (names, signals) = (names.clone(), signals.clone());
            move |event: notify::Result<Event>| {
                if event.as_ref().is_err_and(ends_the_watch) {
                    signals.send(Signal::Deaf).ok();
                }
                let changes = event.map_or_else(|_| Changes::anywhere(), |event| changes_in(&event, &names));
                if changes != Changes::default() {
                    signals.send(Signal::Changed(changes)).ok();
                }
            }
        };
        let watching = |mut watcher: Box<dyn notify::Watcher + Send>| {
            names.keys().try_for_each(|folder| watcher.watch(folder, self.mode)).map(|()| watcher)
        };
        // By default each file that is opened is an event, and a build would overflow the system's queue with them.
        let config = || Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let listen = || watching(Box::new(RecommendedWatcher::new(handler(), config()).ok()?)).ok();
        let poll = || watching(Box::new(PollWatcher::new(handler(), config().with_poll_interval(PATROL))?));
        // The system allows only so many watches.
        let backend = (!polls).then(listen).flatten().map_or_else(poll, Ok);
        self.backend = Some(backend.map_err(io::Error::other)?);
        Ok(())
    }
}

impl Watch {
    /// Watches again the folders for which that is `needed`, and says whether there were any.
    fn restart(&mut self, needed: fn(&Folders, &Path) -> bool) -> bool {
        let mut is_restarted = false;
        for folders in [&mut self.project, &mut self.outside] {
            if needed(folders, &self.root) {
                // A folder that is gone is tried again when it is back.
                folders.start(&self.root, &self.signals, self.polls).ok();
                is_restarted = true;
            }
        }
        is_restarted
    }

    fn run(&mut self, signals: &Receiver<Signal>, on_change: &dyn Fn(Changes)) {
        let (mut since, mut changes) = (None, Changes::default());
        loop {
            match signals.recv_timeout(if since.is_some() { QUIET } else { PATROL }) {
                Ok(Signal::Changed(more)) => {
                    changes.merge(more);
                    if since.get_or_insert_with(Instant::now).elapsed() < LONGEST_WAIT {
                        continue;
                    }
                }
                Ok(Signal::Deaf) => {
                    if !std::mem::replace(&mut self.polls, true) {
                        self.restart(|_, _| true);
                    }
                    continue;
                }
                // A new folder counts as replaced, which covers what changed in it since the compile.
                Ok(Signal::Follow(folders)) => {
                    folders.into_iter().for_each(|name| _ = self.outside.identities.entry(name).or_default());
                }
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
            let is_replaced = self.restart(Folders::are_replaced);
            if since.take().is_some() || is_replaced {
                changes.is_partial |= is_replaced;
                on_change(std::mem::take(&mut changes));
            }
        }
    }
}

/// inotify runs out of watches as folders are added, and Windows gives a watch up at any error, as when a drive blinks.
fn ends_the_watch(error: &notify::Error) -> bool {
    cfg!(windows) || matches!(error.kind, ErrorKind::MaxFilesWatch)
}

/// `names` has the name of each watched folder by its real path.
fn changes_in(event: &Event, names: &BTreeMap<PathBuf, String>) -> Changes {
    let split = |path: &PathBuf| {
        let (folder, name) = path.ancestors().skip(1).find_map(|folder| names.get_key_value(folder))?;
        Some((name, normalise(path.strip_prefix(folder).ok()?.to_str()?)))
    };
    match event.paths.iter().map(split).collect::<Option<Vec<_>>>() {
        Some(paths) if !paths.is_empty() && !event.need_rescan() => {
            let visible = paths.into_iter().filter(|(_, rest)| !Files::is_unlisted(rest));
            Changes { paths: visible.map(|(folder, rest)| format!("{folder}{rest}")).collect(), is_partial: false }
        }
        _ => Changes::anywhere(),
    }
}

/// What tells a folder from another made in its place: when it was made, and its number on the disk.
type Identity = (Option<std::time::SystemTime>, u64);

fn identity(folder: &Path) -> Option<Identity> {
    let found = fs::metadata(folder).ok()?;
    Some((found.created().ok(), Entry::of(folder, &found).ok()?.number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watcher_that_the_system_gives_up_polls_instead() {
        let (folder, (changed, changes)) = (tempfile::tempdir().unwrap(), mpsc::channel());
        let watcher = Watcher::new(folder.path(), move |seen| changed.send(seen).unwrap_or(())).unwrap();
        let next = || changes.recv_timeout(Duration::from_secs(30)).unwrap();
        watcher.signals.send(Signal::Deaf).unwrap();
        watcher.signals.send(Signal::Changed(Changes::anywhere())).unwrap();
        assert_eq!(next(), Changes::anywhere());
        fs::write(folder.path().join("new.audiograph"), "()").unwrap();
        while !next().paths.contains("new.audiograph") {}
    }
}
