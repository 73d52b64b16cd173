//! What Audiograph's own command and editor need beyond a game's calls. Like every item that is hidden from the
//! documentation, it can change in any release.

pub use crate::{
    banks::{BankAssembly, BankSource, RelayedBank},
    control::{Checkpoint, Observer, Remote, Rewinder, distance_gains},
    media::{Cause, Homes, Media, Sound, Update, vorbis_rounding},
    render::effects::{compressor_output_db, response_db},
    stream::{PageOrder, StreamRelay},
};
