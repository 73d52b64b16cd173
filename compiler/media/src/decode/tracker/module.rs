//! The MOD file: a title, 15 or 31 sample headers, the order list, a signature, the patterns and the samples.

use super::signature::{Family, ORDERS, ROWS, SAMPLE_HEADER, TITLE, signed};
use crate::{Error, Result};

/// More than the format can use.
pub(super) const MOST_BYTES: u64 = 16 << 20;
/// The periods of ProTracker's three octaves.
pub(super) const AMIGA_PERIODS: std::ops::RangeInclusive<u16> = 113..=856;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Zero for no note.
    pub period: u16,
    /// From one, or zero for none.
    pub sample: u8,
    pub effect: u8,
    pub argument: u8,
}

pub(super) struct Sample {
    /// Cut at the end of the loop.
    pub data: Vec<i8>,
    pub loop_start: Option<usize>,
    pub volume: u8,
    /// In semitones.
    pub finetune: f32,
    /// As the header states it.
    pub size: usize,
}

pub(super) struct Module {
    pub family: Family,
    pub channels: usize,
    pub samples: Vec<Sample>,
    pub orders: Vec<u8>,
    pub restart: usize,
    /// Only SoundTracker has one.
    pub tempo: u8,
    /// Whether ProTracker could have made it, so that slides stop at its limits.
    pub is_amiga: bool,
    cells: Vec<Cell>,
}

/// Semitones, from the signed eighths in the low four bits.
pub(super) fn finetune(byte: u8) -> f32 {
    f32::from((byte << 4) as i8 >> 4) / 8.0
}

/// A length in a sample's header, in words of two bytes.
fn words(header: &[u8], at: usize) -> usize {
    usize::from(u16::from_be_bytes([header[at], header[at + 1]]))
}

impl Cell {
    fn parse(&[a, b, c, argument]: &[u8; 4], family: Family) -> Self {
        let (effect, argument) = match (family, c & 15) {
            // StarTrekker's calls a routine in the player's program.
            (Family::StarTrekker, 0xe) => (0, 0),
            // NoiseTracker breaks to the first row, whatever the argument.
            (Family::NoiseTracker | Family::HisMastersNoise, 0xd) => (0xd, 0),
            (_, effect) => (effect, argument),
        };
        Self { period: u16::from_be_bytes([a & 15, b]), sample: a & 0xf0 | c >> 4, effect, argument }
    }
}

impl Sample {
    /// Takes its data off the front of `rest`, and says whether that was cut short.
    fn take(header: &[u8], rest: &mut &[u8], family: Family) -> (Self, bool) {
        let (size, start, span) = (2 * words(header, 22), words(header, 26), 2 * words(header, 28));
        let mut take = |count: usize| rest.split_off(..count.min(rest.len())).unwrap_or_default();
        let mut data: Vec<i8> = match take(size.min(5)) {
            // ModPlug's packing: a table of sixteen steps, then four bits for each sample.
            b"ADPCM" => {
                let (steps, codes) = (take(16), take(size / 2));
                let step = |level: &mut i8, code: u8| {
                    *level = level.wrapping_add(*steps.get(usize::from(code))? as i8);
                    Some(*level)
                };
                codes.iter().flat_map(|byte| [byte & 15, byte >> 4]).scan(0, step).collect()
            }
            first => first.iter().chain(take(size - first.len())).map(|&byte| byte as i8).collect(),
        };
        let is_short = data.len() < size;
        // The first SoundTrackers counted the loop's start in bytes, and later programs in words.
        let in_bytes = 2 * start + span > size && start + span <= size;
        let loop_start = Some(if in_bytes { start } else { 2 * start }).filter(|&at| span > 2 && at < data.len());
        data.truncate(loop_start.map_or(size, |start| start + span));
        let finetune = match family {
            // Five bits of sixteenths, downwards.
            Family::HisMastersNoise => -f32::from((header[24] << 3) as i8) / 128.0,
            _ => finetune(header[24]),
        };
        (Self { data, loop_start, volume: header[25].min(64), finetune, size }, is_short)
    }
}

/// How many patterns an order list implies.
fn patterns_in<'a>(orders: impl IntoIterator<Item = &'a u8>) -> usize {
    usize::from(orders.into_iter().copied().max().unwrap_or(0)) + 1
}

/// Mod's Grave wrote eight channels under the signature for four. Only the size gives that away.
fn is_mods_grave(headers: &[u8], song: &[u8], body: &[u8], sample_bytes: usize) -> bool {
    let pattern_bytes = patterns_in(&song[2..][..ORDERS]) * ROWS * 8 * 4;
    song[1] == 0
        && headers.chunks(SAMPLE_HEADER).all(|header| header[24] == 0 && (header[25] == 64 || words(header, 22) == 0))
        && pattern_bytes + sample_bytes == body.len() & !1
        && body[..pattern_bytes].chunks(4).all(|cell| cell[0] < 32)
}

impl Module {
    pub fn parse(file: &[u8], warnings: &mut Vec<Error>) -> Result<Self> {
        let (mut family, mut channels) = signed(file).unwrap_or((Family::SoundTracker, 4));
        let song_at = TITLE + family.samples() * SAMPLE_HEADER;
        let (head, body) = file
            .split_at_checked(song_at + 2 + ORDERS + family.signature_bytes())
            .ok_or_else(|| Error::truncated("it ends in its header"))?;
        let (headers, song) = (&head[TITLE..song_at], &head[song_at..]);
        if song[0] == 0 {
            return Err(Error::new("it holds no audio: its order list is empty"));
        }
        let sample_bytes: usize = headers.chunks(SAMPLE_HEADER).map(|header| 2 * words(header, 22)).sum();
        if family == Family::Common && is_mods_grave(headers, song, body, sample_bytes) {
            family = Family::Later;
            channels = 8;
        }
        // StarTrekker keeps each pattern of eight channels as two of four.
        let split = family == Family::StarTrekker && channels == 8;
        let table: Vec<u8> = song[2..][..ORDERS].iter().map(|pattern| pattern >> u8::from(split)).collect();
        let orders = table[..usize::from(song[0]).min(ORDERS)].to_vec();

        // Patterns named past the song's end are stored too, unless those entries are filler or leftover bytes.
        let named = orders.iter().chain(table.iter().filter(|&&pattern| pattern < 128));
        let [all, named, played] =
            [patterns_in(&table), patterns_in(named), patterns_in(&orders)].map(|count| count * ROWS * channels * 4);
        let size = [all, named, played].into_iter().find(|size| size + sample_bytes <= body.len()).unwrap_or(named);
        let (patterns, mut data) =
            body.split_at_checked(size).ok_or_else(|| Error::truncated("it ends in its patterns"))?;
        let mut cells: Vec<_> = patterns.as_chunks().0.iter().map(|bytes| Cell::parse(bytes, family)).collect();
        if split {
            let stored = |at: usize| at / 512 * 512 + at % 8 / 4 * 256 + at % 512 / 8 * 4 + at % 4;
            cells = (0..cells.len()).map(|at| cells[stored(at)]).collect();
        }

        let (mut samples, mut was_short) = (Vec::new(), false);
        for header in headers.chunks(SAMPLE_HEADER) {
            let (sample, is_short) = Sample::take(header, &mut data, family);
            if sample.size > 2 && std::mem::replace(&mut was_short, is_short) {
                return Err(Error::truncated("it ends before its last sample"));
            }
            samples.push(sample);
        }
        warnings.extend(was_short.then(|| Error::truncated("its last sample is cut short")));

        let is_amiga =
            channels == 4 && cells.iter().all(|cell| cell.period == 0 || AMIGA_PERIODS.contains(&cell.period));
        // In that byte SoundTracker kept its tempo, NoiseTracker often 120, and ProTracker 127.
        let (tempo, restart) = (song[1], usize::from(song[1]));
        let restarts = family != Family::SoundTracker && restart < orders.len() && !matches!(restart, 120 | 127);
        let restart = if restarts { restart } else { 0 };
        Ok(Self { family, channels, samples, orders, restart, tempo, is_amiga, cells })
    }

    /// The rows of every pattern, played or not.
    pub fn stored_rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.channels)
    }

    pub fn row(&self, order: usize, row: usize) -> &[Cell] {
        &self.cells[(usize::from(self.orders[order]) * ROWS + row) * self.channels..][..self.channels]
    }
}
