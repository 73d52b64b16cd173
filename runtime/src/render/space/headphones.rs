//! What binaural output shares: the head, a sound field for each bus in use, and filters for the sounds that want their own.

use std::sync::Arc;

use audiograph_dsp::{
    Aligned, Block, Kernels, SILENCE,
    spatial::{
        Vec3,
        ambisonics::{CHANNELS, Field},
        binaural::{Ears, FieldDecoder, Head},
    },
};

use super::{Aim, Channel, World};

/// How many buses can have a field at once. Sounds on any more are panned as on speakers.
const FIELDS: usize = 32;
/// How many channels can have filters of their own at once.
const OWN_FILTERS: u8 = 32;

#[derive(Clone, Default)]
pub(crate) struct Headphones {
    /// The mix holds it too, so the last reference is never dropped here.
    head: Option<Arc<Head>>,
    /// The first `buses.len()` are in use.
    fields: Box<[BusField]>,
    buses: Vec<u32>,
    filters: Box<[Ears]>,
    free: Vec<u8>,
}

/// Each bus decodes its own field, so that its effects, sends, meters and stem all have what the ears get.
#[derive(Clone)]
struct BusField {
    channels: Box<Aligned<[Block; CHANNELS]>>,
    is_fed: bool,
    decoder: FieldDecoder,
}

impl Headphones {
    pub fn new(sample_rate: u32) -> Self {
        let field = |_| BusField {
            channels: Box::new(Aligned([SILENCE; CHANNELS])),
            is_fed: false,
            decoder: FieldDecoder::new(sample_rate),
        };
        Self {
            head: None,
            fields: (0..FIELDS).map(field).collect(),
            buses: Vec::with_capacity(FIELDS),
            filters: (0..OWN_FILTERS).map(|_| Ears::new(sample_rate)).collect(),
            free: (0..OWN_FILTERS).collect(),
        }
    }

    /// Exchanges all but the head.
    pub fn swap_buffers(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        std::mem::swap(&mut self.head, &mut other.head);
    }

    /// The caller must still hold the head that this replaces.
    pub fn set_head(&mut self, head: Option<&Arc<Head>>) {
        self.head = head.cloned();
        self.filters.iter_mut().for_each(Ears::forget_direction);
    }

    /// The gains of one channel of a clip in a sound field. A flat clip's channels stand on virtual speakers.
    #[inline]
    pub fn encode(&self, channel: Channel, aim: Aim, world: &World) -> Field {
        let direction = match (channel, aim) {
            (Channel::Field { channel, .. }, _) => return *world.turned(channel.into()),
            (Channel::Feed(speaker, layout), _) if speaker.azimuth_deg(layout).is_none() => None,
            (_, Aim::Placed { direction, half_width }) => Some(channel.direction(direction, half_width)),
            (Channel::Feed(speaker, layout), _) => speaker.azimuth_deg(layout).map(|it| Vec3::from_degrees(it, 0.0)),
            (Channel::Mono, _) => Some(Vec3::ZERO),
        };
        self.head.as_ref().zip(direction).map_or([0.0; CHANNELS], |(head, direction)| head.encode(direction))
    }

    /// The field of a bus, to add to.
    #[inline]
    pub fn field(&mut self, bus: u32) -> Option<&mut [Block]> {
        let index = self.buses.iter().position(|&own| own == bus).unwrap_or(self.buses.len());
        let field = self.fields.get_mut(index)?;
        if index == self.buses.len() {
            self.buses.push(bus);
        }
        if !std::mem::replace(&mut field.is_fed, true) {
            field.channels.0.fill(SILENCE);
        }
        Some(&mut field.channels.0)
    }

    /// Decodes this block's fields, and gives `add` each bus with its two ears.
    pub fn decode(&mut self, kernels: Kernels, mut add: impl FnMut(u32, &[Block; 2])) {
        let Some(head) = &self.head else { return };
        for index in (0..self.buses.len()).rev() {
            let (field, mut ears) = (&mut self.fields[index], [SILENCE; 2]);
            let channels = if std::mem::take(&mut field.is_fed) { &field.channels.0[..] } else { &[] };
            field.decoder.process(kernels, head, channels, &mut ears);
            add(self.buses[index], &ears);
            if !field.decoder.is_ringing() {
                self.buses.swap_remove(index);
                self.fields.swap(index, self.buses.len());
            }
        }
    }

    pub fn free_filters(&self) -> usize {
        self.free.len()
    }

    pub fn take_filters(&mut self) -> Option<u8> {
        self.free.pop().inspect(|&slot| self.filters[usize::from(slot)].reset())
    }

    pub fn give_back(&mut self, slot: u8) {
        self.free.push(slot);
    }

    pub fn is_ringing(&self, slot: u8) -> bool {
        self.filters[usize::from(slot)].is_ringing()
    }

    /// Adds `block`, heard from `direction` through the filters in `slot`, to `ears`.
    pub fn filter(&mut self, slot: u8, block: &Block, direction: Vec3, kernels: Kernels, ears: &mut [Block; 2]) {
        if let Some(head) = &self.head {
            let source = (kernels.measure(block).0 > 0.0).then_some((block, direction));
            self.filters[usize::from(slot)].process(kernels, head, source, ears);
        }
    }

    pub fn bytes(&self) -> usize {
        let fields = self.fields.iter().map(|field| size_of_val(&*field.channels) + field.decoder.bytes());
        fields.chain(self.filters.iter().map(Ears::bytes)).sum()
    }
}
