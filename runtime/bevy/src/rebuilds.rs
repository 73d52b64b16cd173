//! Notices a bank that a build has moved into place.
//!
//! A build writes a bank under another name and then renames it. Unless both happen within a third of a second, Bevy's
//! watcher reports a renamed asset, which Bevy ignores.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use bevy_asset::{AssetPath, AsyncReadExt, prelude::*};
use bevy_ecs::prelude::*;
use bevy_tasks::IoTaskPool;

use crate::LoadedBank;

const PERIOD: Duration = Duration::from_millis(500);
/// A bank begins with the checksums of its sections, so this much tells one build from another.
const HEAD_BYTES: usize = 256;

/// How each bank began when it was last read.
#[derive(Clone, Default, Resource)]
pub(crate) struct Heads(Arc<Mutex<HashMap<AssetPath<'static>, Vec<u8>>>>);

impl Heads {
    /// Returns whether the bank began otherwise before.
    pub fn note(&self, path: &AssetPath<'static>, bytes: &[u8]) -> bool {
        let head = &bytes[..bytes.len().min(HEAD_BYTES)];
        let mut heads = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        heads.insert(path.clone(), head.into()).is_some_and(|before| before != head)
    }
}

pub(crate) fn notice(
    wanted: Query<&LoadedBank>,
    server: Res<AssetServer>,
    heads: Res<Heads>,
    mut looked: Local<Option<Instant>>,
) {
    if !server.watching_for_changes() || looked.is_some_and(|then| then.elapsed() < PERIOD) {
        return;
    }
    *looked = Some(Instant::now());
    for path in wanted.iter().filter_map(|bank| bank.0.path()).cloned() {
        let (server, heads) = (server.clone(), heads.clone());
        let look = async move {
            if read_head(&server, &path).await.is_some_and(|head| heads.note(&path, &head)) {
                server.reload(path);
            }
        };
        IoTaskPool::get().spawn(look).detach();
    }
}

/// Only from a source that Bevy watches: any other may be a slow one, such as a web server.
async fn read_head(server: &AssetServer, path: &AssetPath<'static>) -> Option<Vec<u8>> {
    let source = server.get_source(path.source()).ok().filter(|source| source.event_receiver().is_some())?;
    let mut head = Vec::new();
    source.reader().read(path.path()).await.ok()?.take(HEAD_BYTES as u64).read_to_end(&mut head).await.ok()?;
    Some(head)
}
