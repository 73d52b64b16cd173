//! What outlasts an event's instances.

use std::sync::Arc;

use crate::linked::Program;

#[derive(Clone, Default)]
pub(super) struct EventState {
    /// `None` while its bank is not loaded.
    pub program: Option<Arc<Program>>,
    /// What its nodes remember across posts, in the cells that its tree gives them.
    pub memory: Box<[u32]>,
    /// Keys each instance's random stream.
    pub posts: u64,
    /// A frame of the audio clock. After a restore it can lie before zero.
    pub last_start: Option<i64>,
    /// The latest frame on which an instance that no longer counts will end.
    pub last_end: u64,
    /// Those that count towards limits.
    pub instances: u32,
}
