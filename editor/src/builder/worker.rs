//! The thread that owns the compiler's session.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use audiograph_compiler::edit::Renames;
use audiograph_compiler::media::Archive;
use audiograph_compiler::{Build, Changes, Diagnostic, Options, Packing, Session};
use audiograph_schema::Name;

use crate::document::{Scan, Version};
use crate::job::{Progress, Wake};

/// Measuring the banks costs as much as the project is large, so it waits until the edits pause for this long.
const QUIET: Duration = Duration::from_millis(500);

pub enum Request {
    Compile(u64, Version),
    Refresh(Changes),
}

pub enum News {
    Opened(Archive),
    Scanned(Scan),
    /// With the unsaved moves that the list includes.
    Files(Vec<Name>, Renames),
    Compiled(u64, Box<Build>),
    /// With the diagnostics that the build alone did not have.
    Packed(Packing, Vec<Diagnostic>),
}

pub fn options(platform: Option<String>, progress: &Progress) -> Options {
    let progress = progress.clone();
    let report = move |now: audiograph_compiler::media::Progress<'_>| {
        progress.set(now.done, now.total, format!("Encoding {}", now.file))
    };
    Options { platform, progress: Some(Arc::new(report)), ..Options::default() }
}

/// Makes the session compile these texts. For an empty one it goes by the disk, where the file is gone or half written.
pub fn give(session: &mut Session, Version { texts, overlay }: &Version) {
    session.set_overlay(overlay.clone());
    for (file, text) in texts {
        session.set_source(file.clone(), (!text.is_empty()).then(|| text.clone()));
    }
    // A folder that has never had a source is an empty project, and no mistake.
    session.set_source(
        "empty.audiograph",
        texts.get("empty.audiograph").cloned().or(texts.is_empty().then(|| "()".into())),
    );
}

pub fn spawn(
    root: PathBuf,
    watcher: std::sync::Weak<audiograph_compiler::Watcher>,
    inbox: Receiver<Request>,
    outbox: Sender<News>,
    progress: Progress,
    wake: Wake,
    publish: impl Fn(u64, Arc<Build>) + Send + 'static,
) {
    let tell = move |news| {
        _ = outbox.send(news);
        wake();
    };
    std::thread::spawn(move || {
        let (mut session, mut version, mut number) = (None::<Session>, Version::default(), 0);
        let mut tables = Default::default();
        let (mut files, mut unpacked) = (None, None::<Arc<Build>>);
        loop {
            let first = match inbox.recv_timeout(if unpacked.is_some() { QUIET } else { Duration::MAX }) {
                Ok(request) => request,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    if let (Some(session), Some(build)) = (&session, unpacked.take()) {
                        let packing = session.pack(&build);
                        let audit = packing
                            .diagnostics
                            .iter()
                            .filter(|found| !build.diagnostics.contains(found))
                            .cloned()
                            .collect();
                        tell(News::Packed(packing, audit));
                    }
                    continue;
                }
            };
            let (mut changes, old_moves) = (None::<Changes>, version.overlay.moves.clone());
            for request in std::iter::once(first).chain(inbox.try_iter()) {
                match request {
                    Request::Compile(latest, new) => {
                        number = latest;
                        version = new;
                    }
                    Request::Refresh(later) => match &mut changes {
                        Some(earlier) => earlier.merge(later),
                        None => changes = Some(later),
                    },
                }
            }
            if let Some(changes) = &changes {
                tell(News::Scanned(Scan::of(&root)));
                tell(News::Scanned(Scan::of_tables(&root, &tables, &version.overlay.moves)));
                session.iter_mut().for_each(|session| _ = session.catch_up(changes));
            }
            let opened = match session.take() {
                Some(open) => Ok(open),
                None => Session::open(&root, options(None, &progress))
                    .inspect(|session| tell(News::Opened(session.archive()))),
            };
            let build = match opened {
                Ok(opened) => {
                    let session = session.insert(opened);
                    give(session, &version);
                    if changes.is_some() || files.is_none() || old_moves != version.overlay.moves {
                        let listed = (Vec::from_iter(session.files().cloned()), version.overlay.moves.clone());
                        if files.replace(listed.clone()).as_ref() != Some(&listed) {
                            tell(News::Files(listed.0, listed.1));
                        }
                    }

                    let build = session.compile();
                    watcher.upgrade().inspect(|watcher| watcher.follow(session));
                    build
                }
                Err(error) => Build {
                    content: Default::default(),
                    blobs: Default::default(),
                    diagnostics: vec![error],
                    ok: false,
                },
            };
            progress.clear();
            if build.content.assets.dialogue != tables || old_moves != version.overlay.moves {
                tables = build.content.assets.dialogue.clone();
                tell(News::Scanned(Scan::of_tables(&root, &tables, &version.overlay.moves)));
            }
            let build = Arc::new(build);
            unpacked = build.ok.then(|| build.clone());
            publish(number, build.clone());
            tell(News::Compiled(number, Box::new(Build::clone(&build))));
        }
    });
}
