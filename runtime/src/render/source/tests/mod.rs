mod inputs;
mod reading;
mod starving;

use audiograph_dsp::{BLOCK, Quality, SILENCE, UNIT_STEP, adpcm};
use audiograph_schema::bank::{BlobWriter, Codec, Region, Storage};

use super::*;
use crate::media::Media;

const ENDLESS: Timeline = Timeline { looped: None, start: 0, end: i64::MAX };

/// A sample that tells its frame and channel, and is never zero.
fn sample(frame: u64, channel: usize) -> i16 {
    ((frame * 7 + channel as u64 * 1000) % 30_011 + 1) as i16
}

/// A blob of [`sample`]s at a scale of 1.
fn blob(codec: Codec, channels: usize, frames: u64, storage: Storage) -> Vec<u8> {
    let planes: Vec<Vec<i16>> = (0..channels).map(|c| (0..frames).map(|frame| sample(frame, c)).collect()).collect();
    let mut writer = BlobWriter::new(Vec::new(), codec, channels as u8, 48_000);
    let as_floats = |plane: &Vec<i16>| plane.iter().map(|&x| f32::from(x)).collect::<Vec<_>>();
    match codec {
        Codec::Float => writer.float(&planes.iter().map(as_floats).collect::<Vec<_>>()),
        Codec::Adpcm => writer.adpcm(&planes, |samples, out| out.extend(adpcm::encode(samples))),
        _ => writer.pcm16(&planes),
    }
    .unwrap();
    writer.finish(frames, 1.0, storage).unwrap().0
}

fn sound(bytes: Region) -> Arc<Sound> {
    let Ok(Media::Sound(sound)) = Media::sound(bytes) else { panic!("the blob does not load") };
    sound
}

/// One playhead.
struct Player {
    sources: Sources,
    control: SourcesControl,
    sound: Arc<Sound>,
    tape: Tape,
    timeline: Timeline,
    cursor: Cursor,
    block: u64,
}

impl Player {
    fn new(bytes: Region, offline: bool) -> Self {
        let project = Project { streams: 2, ..Project::default() };
        let (sources, control) = Sources::new(&project, Kernels::detect(), offline, &Default::default());
        let cursor = Cursor { frame: 0, fraction: 0, step: UNIT_STEP, quality: Quality::Medium, gain: 1.0 };
        Self { sources, control, sound: sound(bytes), tape: Tape::default(), timeline: ENDLESS, cursor, block: 0 }
    }

    fn offline(blob: Vec<u8>) -> Self {
        Self::new(Region::new(blob), true)
    }

    fn next(&mut self) -> (Read, Vec<Block>) {
        let mut out = vec![[f32::NAN; BLOCK]; self.sound.channels()];
        self.sources.begin_block(self.block);
        let read = self.sources.read(&mut self.tape, &self.sound, self.timeline, self.cursor, &mut out);
        let travelled = u64::from(self.cursor.fraction) + self.cursor.step * BLOCK as u64;
        self.cursor.frame += (travelled >> 32) as i64;
        self.cursor.fraction = travelled as u32;
        self.block += 1;
        (read, out)
    }

    /// The last channel of so many blocks, each of which must be ready.
    fn run(&mut self, blocks: usize) -> Vec<f32> {
        let mut last_channel = || {
            let (read, out) = self.next();
            assert_eq!(read, Read::Ready, "in block {}", self.block);
            out.last().copied().unwrap_or(SILENCE)
        };
        (0..blocks).flat_map(|_| last_channel()).collect()
    }
}
