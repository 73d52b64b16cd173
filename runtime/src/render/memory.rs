//! What the mixer takes. Short lists are left out.

use audiograph_dsp::Block;
use audiograph_schema::Speakers;

use super::{buses::Strip, events::EventState, mixer::Mixer, pools::Pools, voices::Inserts};

impl Mixer {
    pub fn pool_bytes(&self) -> usize {
        let Pools { world, values, voices, groups, tasks, .. } = &self.pools;
        let shared = world.bytes() + values.bytes() + self.meters.bytes();
        shared + self.instances.bytes() + tasks.bytes() + groups.bytes() + voices.bytes()
    }

    /// What its buses and events take, with their effects.
    pub fn asset_bytes(&self) -> usize {
        let Pools { buses, voices, events, .. } = &self.pools;
        let strips = buses.strips.iter().map(|strip| BUS_BYTES + strip.chain.bytes());
        strips.chain(voices.inserts.iter().map(Inserts::bytes)).sum::<usize>() + events.len() * EVENT_BYTES
    }
}

/// What the mixer keeps for each, effects aside.
pub(crate) const BUS_BYTES: usize = size_of::<Strip>() + size_of::<[Block; Speakers::MAX_CHANNELS]>();
pub(crate) const EVENT_BYTES: usize = size_of::<EventState>() + size_of::<Inserts>();
